"""A tokenizer's chat templates to the one program that holds them all."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from dottok.converter.chat.assembly import Program
from dottok.converter.chat.parsing import BrokenTemplateError, parse
from dottok.converter.chat.statements import Statements
from dottok.converter.chat.unicode import unicode_section
from dottok.converter.chat.uses import Uses
from dottok.errors import TokError, brief


@dataclass(frozen=True)
class Compiled:
    program: bytes
    unicode: bytes
    #: By template: the constructs that fail by name if they are reached.
    unsupported: dict[str, list[str]]
    #: By template: why it fails on every conversation, as it does in `transformers`.
    broken: dict[str, str]
    variables: set[str]

    def warnings(self) -> list[str]:
        lacks = [
            f"the chat template {name!r} uses {', '.join(constructs)}, which the core can't run"
            for name, constructs in self.unsupported.items()
        ]
        return [f"the chat template {name!r} is not valid Jinja: {why}" for name, why in self.broken.items()] + lacks


def compile_templates(
    templates: Mapping[str, str], special_tokens: Mapping[str, object], renamed: Mapping[str, str] | None = None
) -> Compiled:
    """`special_tokens` are the roles, such as `bos_token`. A template's own faults are no error here.

    `renamed` gives other names to the variables that the templates read.
    """
    names = sorted(templates)
    program = Program.of_templates(names)
    roles = {role: text for role, text in special_tokens.items() if isinstance(text, str)}
    unsupported, broken = {}, {}
    for name, function in zip(names, list(program.functions), strict=True):
        function_count = len(program.functions)
        try:
            tree = parse(templates[name])
            compiler = Statements(roles, Uses.of(tree))
            compiler.renamed.update(renamed or {})
            compiler.template(tree, function)
        except (BrokenTemplateError, RecursionError) as error:
            broken[name] = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            del program.functions[function_count:]
            function.fail_always(broken[name])
            continue
        if compiler.unsupported:
            unsupported[name] = list(compiler.unsupported)
    return Compiled(program.to_bytes(), unicode_section(program.tables), unsupported, broken, program.variables)


def check_source(source: str) -> None:
    """For a template that the user gives. A model's own is stored whatever it says, as `transformers` stores it."""
    if "{" not in source:
        raise TokError(f"the chat template {brief(source)} has no Jinja tag: pass a template's source, not a name")
    try:
        source.encode()
        parse(source)
    except (BrokenTemplateError, UnicodeEncodeError) as error:
        raise TokError(f"the chat template is not valid Jinja: {error}") from None
