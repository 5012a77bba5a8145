"""dottok.h and dottok_managed.h."""

import re
import textwrap
from collections.abc import Iterator

from .manifest import NOTICE, Node, constants, doc_before, number, snake, source_of, statuses

WIDTH = 120

OPENING = f"""\
/* dottok: a small, fast and exact tokenizer. This header is the core, and dottok_managed.h looks after its memory. The
 * WASM module exports the same functions, with 32-bit pointers and size_t.
 *
 * The core allocates nothing, keeps no global state and never aborts. An opened tokenizer is immutable, so threads
 * may share it; each thread needs an encoder of its own. To close either, free its memory.
 *
 * Most calls return a status and end in `result`, whose meaning follows the status:
 *
 *   DOTTOK_OK                 the answer: for a call with an output buffer, the number of elements written
 *   DOTTOK_OUTPUT_TOO_SMALL   the capacity needed, in elements
 *   DOTTOK_MEMORY_TOO_SMALL   the bytes to supply: to dottok_open, or else to dottok_encoder_set_scratch
 *   DOTTOK_INVALID_UTF8       the offset of the first bad byte
 *   DOTTOK_UNKNOWN_ID         the index of the id
 *
 * After any failure the call can be repeated. A repeat that gets further may ask for more scratch, so loop.
 * Text is UTF-8 with a size, not NUL-terminated. A pointer may be NULL where its size or capacity is 0.
 * A function marked [name] exists only in builds with that feature.
 *
 * {NOTICE}
 */
#ifndef DOTTOK_H
#define DOTTOK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

typedef struct dottok_tokenizer dottok_tokenizer;
typedef struct dottok_encoder dottok_encoder;
typedef int32_t dottok_status;"""

MANAGED_OPENING = f"""\
/* dottok's managed layer: the calls of dottok.h with their memory looked after, and those of chat and constraints.
 * Every host is thin over it, and it suits C and C++ programs too. It needs no libc.
 *
 *     dottok_error error;
 *     dottok_managed *tokenizer = dottok_managed_open(file, file_size, NULL, &error);
 *     dottok_request request = {{.call = DOTTOK_CALL_ENCODE, .text = "Hi", .text_size = 2}};
 *     dottok_reply reply;
 *     if (dottok_managed_call(tokenizer, &request, &reply, &error) == DOTTOK_OK) use(reply.data, reply.count);
 *     dottok_managed_release(&reply);
 *     dottok_managed_free(tokenizer);
 *
 * Any number of threads may share a tokenizer, and one may close it while others use it. An object behind a handle
 * belongs to one thread at a time. A call marked [name] exists only in builds with that feature.
 *
 * {NOTICE}
 */
#ifndef DOTTOK_MANAGED_H
#define DOTTOK_MANAGED_H

#include "dottok.h"

#ifdef __cplusplus
extern "C" {{
#endif"""

CLOSING = "#ifdef __cplusplus\n}\n#endif\n\n#endif\n"


def comment(text: str, width: int = WIDTH) -> str:
    return "/* " + "\n * ".join(textwrap.wrap(text, width - 6, break_on_hyphens=False)) + " */\n" if text else ""


def declare(c_type: str, name: str) -> str:
    """`const char*` and `text` give `const char *text`."""
    if c_type.endswith(")"):
        returns, parameters = c_type.split("(")
        return declare(returns, f"(*{name})({parameters.replace('*', ' *')}")
    base, stars, length = re.split(r"(\**)(\[\d+\]|)$", c_type, maxsplit=1)[:3]
    return f"{snake(base)} {stars}{name}{length}"


def block(opening: str, rows: list[tuple[str, str]], closing: str) -> str:
    width = max((len(code) for code, note in rows if note), default=0)
    if any(width + len(note) > WIDTH - 11 for _, note in rows):
        lines = [textwrap.indent(comment(note, WIDTH - 4) + code, "    ") for code, note in rows]
    else:
        lines = [f"    {code.ljust(width)} /* {note} */" if note else f"    {code}" for code, note in rows]
    return "\n".join([opening, *lines, closing])


def enum(rows: list[tuple[str, int, str]]) -> str:
    commas = [","] * (len(rows) - 1) + [""]
    lines = [(f"DOTTOK_{name} = {value}{comma}", note) for (name, value, note), comma in zip(rows, commas, strict=True)]
    return block("enum {", lines, "};")


def structure(node: Node) -> str:
    name = f"dottok_{snake(node['name'])}"
    if not node["members"]:
        return f"typedef struct {name} {name};"
    source = source_of(node["source"])
    rows = [
        (declare(field["type"], field["name"]) + ";", doc_before(source, field["name"])) for field in node["members"]
    ]
    return block("typedef struct {", rows, f"}} {name};")


def function(node: Node, source: str) -> str:
    signature = source.split(f"pub fn {node['name']}(")[1].split(") callconv(.c)")[0]
    names = re.findall(r'(\w+)"?: ', re.sub(r"//.*", "", signature))
    parameters = [declare(item["type"], name) for item, name in zip(node["members"], names, strict=True)]
    head = declare(node["returns"], f"dottok_{node['name']}(")
    # Lines break only between parameters.
    unbreakable = ", ".join(parameter.replace(" ", "~") for parameter in parameters or ["void"]) + ");"
    return textwrap.fill(unbreakable, WIDTH, initial_indent=head, subsequent_indent=" " * len(head)).replace("~", " ")


def section(family: Node) -> Iterator[str]:
    source = source_of(family["source"])
    title, *rest = (line[3:].strip() for line in source.splitlines() if line.startswith("//!"))
    yield f"/* ---- {title.rstrip('.')} ---- */\n{comment(' '.join(rest).strip())}".rstrip()
    for node in family["declarations"]:
        doc = doc_before(source, f"pub (?:const|fn) {node['name']}")
        match node["kind"]:
            case "number":
                code = f"#define DOTTOK_{node['name'].upper()} {number(node['value'])}"
            case "constants":
                code = enum(constants(node))
            case "structure":
                code = structure(node)
            case _:
                code = function(node, source)
        yield comment(f"[{node['feature']}] {doc}".strip() if node["feature"] else doc) + code


def _sections(manifest: Node, *, is_managed: bool) -> list[str]:
    return [part for family in manifest["families"] if family["is_managed"] == is_managed for part in section(family)]


def core(manifest: Node) -> str:
    return "\n\n".join([OPENING, enum(statuses(manifest)), *_sections(manifest, is_managed=False), CLOSING])


def managed(manifest: Node) -> str:
    return "\n\n".join([MANAGED_OPENING, *_sections(manifest, is_managed=True), CLOSING])
