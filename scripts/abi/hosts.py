"""The numbers that JS, Java, Dart and Python's converter need. Swift and cffi read the headers."""

import json
import re
from collections.abc import Callable, Iterator

from .manifest import NOTICE, Node, constants, declarations, number, snake, statuses

ABOUT = "The numbers of dottok.h and dottok_managed.h"
WASM_SIZES = {"char": 1, "uint16_t": 2, "int64_t": 8, "uint64_t": 8, "double": 8}
DART_NUMBERS = {"uint32_t": "Uint32", "int32_t": "Int32", "dottok_status": "Int32", "size_t": "Size"}
DART_STRUCTURES = ("Error", "Allocator", "Settings", "Request", "Reply")

Numbers = list[tuple[str, int]]


def wasm_layout(node: Node) -> Numbers:
    """Where each field of a structure starts in WASM, and the size of the whole, in bytes."""
    name, offset, alignment_max, found = snake(node["name"]).upper(), 0, 1, []
    for field in node["members"]:
        base, _, length = field["type"].rstrip("]").partition("[")
        if base.startswith("dottok_") and not base.endswith(("*", "_status")):
            return []  # Only a native library's settings hold another structure.
        size = WASM_SIZES.get(base, 4)
        offset += -offset % size
        found.append((f"{name}_{field['name'].upper()}_AT", offset))
        offset += size * int(length or 1)
        alignment_max = max(alignment_max, size)
    return [*found, (f"SIZEOF_{name}", offset + -offset % alignment_max)]


def word_layout(node: Node) -> Numbers:
    """For a structure that has only words, and so travels as a call's words: each one's index, and their number."""
    if any(field["type"] != "uint32_t" for field in node["members"]):
        return []
    name = snake(node["name"]).upper()
    indexes = [(f"{name}_{field['name'].upper()}_WORD", index) for index, field in enumerate(node["members"])]
    return [*indexes, (f"{name}_WORDS", len(indexes))]


def groups(manifest: Node, layout: Callable[[Node], Numbers]) -> list[Numbers]:
    found = [[(name, value) for name, value, _ in statuses(manifest)]]
    for node in declarations(manifest):
        if node["kind"] == "number":
            found.append([(node["name"].upper(), node["value"])])
        elif node["kind"] == "constants":
            found.append([(name, value) for name, value, _ in constants(node)])
        elif node["kind"] == "structure" and node["members"]:
            found.append(layout(node))
    return [group for group in found if group]


def matrix_names(manifest: Node) -> list[str]:
    return [item["name"] for node in declarations(manifest) if node["name"] == "Matrix" for item in node["members"]]


def javascript(manifest: Node) -> str:
    lines = (
        "".join(f"export const {name} = {number(value).lower()};\n" for name, value in group)
        for group in groups(manifest, wasm_layout)
    )
    names = "".join(f'  "{name}",\n' for name in matrix_names(manifest))
    about = f"{ABOUT}, and their fields' offsets in bytes. A minifier inlines them."
    return "\n".join([f"// {about}\n// {NOTICE}\n", *lines, f"export const MATRIX_NAMES = [\n{names}];\n"])


def java(manifest: Node) -> str:
    lines = (
        "".join(f"    static final int {name} = {number(value)};\n" for name, value in group)
        for group in groups(manifest, word_layout)
    )
    head = f"// {NOTICE}\npackage dottok;\n\n/** {ABOUT}. */\nfinal class Abi {{\n    private Abi() {{}}\n"
    return "\n".join([head, *lines]) + "}\n"


def camel(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name.lower())


def dart_field(field: Node) -> str:
    c_type, name = field["type"].removeprefix("const "), camel(field["name"])
    if "*" in c_type:
        return f"  external Pointer<{'Uint32' if c_type.startswith('uint32_t') else 'Void'}> {name};\n"
    if c_type.startswith("char["):
        return f"  @Array({c_type[5:-1]})\n  external Array<Uint8> {name};\n"
    if c_type in DART_NUMBERS:
        return f"  @{DART_NUMBERS[c_type]}()\n  external int {name};\n"
    return f"  external {c_type.removeprefix('dottok_').title()} {name};\n"


def dart(manifest: Node) -> str:
    structures = (
        f"final class {node['name']} extends Struct {{\n{''.join(map(dart_field, node['members']))}}}\n"
        for node in declarations(manifest)
        if node["name"] in DART_STRUCTURES
    )
    lines = (
        "".join(f"const {camel(name)} = {number(value)};\n" for name, value in group)
        for group in groups(manifest, word_layout)
    )
    return "\n".join([f"// {ABOUT}, and their structures.\n// {NOTICE}\n", "import 'dart:ffi';\n", *lines, *structures])


def feature_needs(manifest: Node) -> Iterator[str]:
    names = manifest["features"]
    for name, mask in zip(names, manifest["features_with_needs"], strict=True):
        needs = [need for bit, need in enumerate(names) if mask >> bit & 1 and need != name]
        yield f'    "{name}": {json.dumps(needs)},\n'


def call_features(manifest: Node) -> Iterator[str]:
    for node in declarations(manifest):
        for call in node["members"]:
            if call["source"] and call["feature"]:
                yield f'    "{call["name"]}": "{call["feature"]}",\n'


def python(manifest: Node) -> str:
    features = "".join(f'    "{name}",\n' for name in manifest["features"][: manifest["file_feature_count"]])
    operations = "".join(f"    {step['name'].upper()} = {step['value']}\n" for step in manifest["operations"])
    return (
        '"""Generated by scripts/generate_abi.py from the features, calls and steps in zig: change it there."""\n\n'
        "from enum import IntEnum\n\n"
        f"#: What a file may need, in the order of their bits.\nFEATURES = (\n{features})\n\n"
        "#: Every flag of a build, and those that it switches on with it.\n"
        f"FEATURE_NEEDS: dict[str, list[str]] = {{\n{''.join(feature_needs(manifest))}}}\n\n"
        "#: The flag that each call of the managed layer needs, if any.\n"
        f"CALL_FEATURES = {{\n{''.join(call_features(manifest))}}}\n\n\n"
        f"class Op(IntEnum):\n{operations}"
    )
