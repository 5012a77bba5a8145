"""A tokenizer's chat templates to the one program that holds them all."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from jinja2 import nodes

from dottok.converter.chat.assembly import Program
from dottok.converter.chat.parsing import BrokenTemplateError, parse
from dottok.converter.chat.statements import Statements
from dottok.converter.chat.unicode import unicode_section
from dottok.errors import TokError, brief

_MARKUP_FILTERS = ("safe", "escape", "e", "forceescape")


@dataclass(frozen=True)
class Compiled:
    program: bytes
    unicode: bytes
    #: By template: the constructs that fail by name if they are reached.
    unsupported: dict[str, list[str]]
    #: By template: why it fails on every conversation, as it does in `transformers`.
    broken: dict[str, str]

    def warnings(self) -> list[str]:
        lacks = [
            f"the chat template {name!r} uses {', '.join(constructs)}, which the core can't run"
            for name, constructs in self.unsupported.items()
        ]
        return [f"the chat template {name!r} is not valid Jinja: {why}" for name, why in self.broken.items()] + lacks


def compile_templates(templates: Mapping[str, str], special_tokens: Mapping[str, object]) -> Compiled:
    """`special_tokens` are the roles, such as `bos_token`. A template's own faults are no error here."""
    names = sorted(templates)
    program = Program.of_templates(names)
    roles = {role: text for role, text in special_tokens.items() if isinstance(text, str)}
    unsupported, broken = {}, {}
    for name, function in zip(names, list(program.functions), strict=True):
        function_count = len(program.functions)
        try:
            tree = parse(templates[name])
            compiler = Statements(roles, has_markup=_has_markup(tree), has_loose_formats=_has_loose_formats(tree))
            compiler.template(tree, function)
        except (BrokenTemplateError, RecursionError) as error:
            broken[name] = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            del program.functions[function_count:]
            function.fail_always(broken[name])
            continue
        if compiler.unsupported:
            unsupported[name] = list(compiler.unsupported)
    return Compiled(program.to_bytes(), unicode_section(program.tables), unsupported, broken)


def check_source(source: str) -> None:
    """For a template that the user gives. A model's own is stored whatever it says, as `transformers` stores it."""
    if "{" not in source:
        raise TokError(f"the chat template {brief(source)} has no Jinja tag: pass a template's source, not a name")
    try:
        source.encode()
        parse(source)
    except (BrokenTemplateError, UnicodeEncodeError) as error:
        raise TokError(f"the chat template is not valid Jinja: {error}") from None


def _has_markup(tree: nodes.Template) -> bool:
    """Whether a string can become safe: by a filter, which `map` may name."""
    filters = (node.name for node in tree.find_all(nodes.Filter))
    texts = (node.value for node in tree.find_all(nodes.Const))
    return any(name in _MARKUP_FILTERS for name in (*filters, *texts))


def _has_loose_formats(tree: nodes.Template) -> bool:
    """Whether a string that looks like a printf format stands anywhere but in the place where it is used."""
    used: list[nodes.Node | None] = [node.left for node in tree.find_all(nodes.Mod)]
    used += [node.node for node in tree.find_all(nodes.Filter) if node.name == "format"]
    for call in tree.find_all(nodes.Call):
        used += call.args if isinstance(call.node, nodes.Name) and call.node.name == "strftime_now" else []
    places = set(map(id, used))
    texts = [node.value for node in tree.find_all(nodes.Const) if id(node) not in places]
    texts += [node.data for block in tree.find_all(nodes.AssignBlock) for node in block.find_all(nodes.TemplateData)]
    return any(isinstance(text, str) and re.search("%[sdr]", text) for text in texts)
