"""Section 32 of docs/chat-format.md: what probing has found out about a file's templates."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace

from jinja2 import nodes

from dottok.converter.chat.assembly import Program
from dottok.converter.chat.instructions import STRING_END, Op, varint
from dottok.converter.chat.library_calls import name_node
from dottok.converter.chat.scopes import Variable
from dottok.converter.chat.shapes import MEDIA_TYPES, Features, Shape, Trial
from dottok.converter.chat.statements import Statements
from dottok.converter.chat.uses import Uses

VERSION = 1
_FORM_ROLES = ("user", "assistant", "system", "tool")


def facts_section(trials: Mapping[str, Trial], reply_markers: Mapping[str, Collection[str]]) -> bytes:
    """Both are by the template's name."""
    features = json.dumps(asdict(features_of(trials)), separators=(",", ":")).encode()
    fields = []
    for name in sorted(trials):
        markers = sorted((marker.encode() for marker in reply_markers[name]), key=lambda each: (-len(each), each))
        fields += [
            b"".join(marker + STRING_END for marker in markers),
            bytes(sorted({marker[0] for marker in markers})),
        ]
        fields.append(_shaping_program(trials[name].shape))
    return bytes([VERSION]) + features + STRING_END + b"".join(varint(len(field)) + field for field in fields)


def features_of(trials: Mapping[str, Trial]) -> Features:
    """Of the templates that the core chooses, without tools and with them."""
    plain = trials.get("default") or trials.get("tool_use")
    if plain is None:
        return Features()
    calling = trials.get("tool_use", plain).features
    return replace(plain.features, tools=calling.tools, parallel_calls=calling.parallel_calls)


def _shaping_program(shape: Shape) -> bytes:
    # A role that the template didn't show takes the user's form.
    forms = [shape.forms.get(role, shape.forms.get("user", "either")) for role in _FORM_ROLES]
    parts = [" ".join(shape.parts.get(role, shape.parts["user"])) for role in _FORM_ROLES]
    kinds = set(" ".join(parts).split())
    contents = shape.call_contents.split()
    constants = {name.upper(): value for name, value in asdict(shape).items()} | {
        "FORMS": " ".join(forms),
        "ANY_FORM": forms[0] if len(set(forms)) == 1 else "",
        "TAKES_LISTS": set(forms) != {"text"} or bool(kinds),
        "PARTS": ",".join(parts) if len(set(parts)) > 1 else parts[0],
        "PARTS_DIFFER": len(set(parts)) > 1,
        # Media must not pass for any other part, which is printed.
        "MINDS_MEDIA": bool(kinds & {"<any>", *MEDIA_TYPES}),
        **{
            f"TAKES_{kind.upper()}_PART": f"<{kind}>" in kinds
            for kind in ("any", "text", "string", "content", "leading")
        },
        "WRAPS": bool({"parts", "part"} & set(forms)),
        "WRAPS_USER": forms[0] in ("parts", "part"),
        "FOLDS": not (shape.has_first_system and shape.has_later_system and shape.has_second_system),
        "SPELLS_CALLS": bool(shape.call_spelling),
        **{name.upper(): text for name, text in shape.call_spelling.items()},
        "CALL_CONTENT": next(content for content in contents if content != "text"),
        **{f"TAKES_CALL_{content.upper()}": content in contents for content in ("text", "empty", "absent")},
    }
    program = Program.of_templates([""])
    compiler = Statements({}, Uses())
    compiler.constants.update(constants)
    scope = compiler.library_scope(program.functions[0], {name: Variable(name) for name in ("messages", "tools")})
    arguments: list[nodes.Expr] = [name_node("messages"), name_node("tools")]
    compiler.library_call("shaped_messages", arguments, scope)
    scope.function.add(Op.RETURN)
    return program.to_bytes()
