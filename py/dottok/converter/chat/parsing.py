"""Jinja2's own parser, set up as `transformers` sets it up. Nothing here ever evaluates a template."""

from __future__ import annotations

import warnings
from functools import cache, lru_cache
from importlib import resources

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser

SOURCE_LENGTH_MAX = 2**18


class BrokenTemplateError(Exception):
    """`transformers` can't compile this template, so it fails on every conversation."""


class _GenerationTag(Extension):
    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("generation"), [], [], body).set_lineno(line)


class _ReturnTag(Extension):
    tags = {"return"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.ExprStmt(parser.parse_expression())


@cache
def environment() -> jinja2.Environment:
    # These two options keep Jinja from working out constants, on which a template could spend any time and memory.
    return jinja2.Environment(
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=[_GenerationTag, loopcontrols],
        optimized=False,
        finalize=jinja2.pass_context(lambda _, value: value),
    )


@lru_cache(maxsize=4)
def parse(source: str) -> nodes.Template:
    if len(source) > SOURCE_LENGTH_MAX:
        raise BrokenTemplateError(f"it is over the limit of {SOURCE_LENGTH_MAX:,} characters")
    try:
        tree = environment().parse(source)
        # Jinja works out these options whatever its settings. We run only `autoescape false`.
        for modifier in tree.find_all(nodes.EvalContextModifier):
            for option in modifier.options:
                option.value = option.value if isinstance(option.value, nodes.Const) else nodes.Const(True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)
            # Jinja's own compiler finds what the parser doesn't, such as an unknown filter or a stray break.
            environment().compile(tree)
    except jinja2.TemplateSyntaxError as error:
        raise BrokenTemplateError(f"line {error.lineno}: {error.message}") from None
    except SyntaxError as error:
        raise BrokenTemplateError(error.msg) from None
    except (RecursionError, MemoryError):
        raise BrokenTemplateError("it is nested too deeply") from None
    except (AssertionError, ValueError) as error:
        raise BrokenTemplateError(str(error)) from None
    return tree


def is_generation(block: nodes.CallBlock) -> bool:
    return isinstance(block.call.node, nodes.ExtensionAttribute)


@cache
def library() -> dict[str, nodes.Macro]:
    """The macros of library/, by name. A `return` is an ExprStmt."""
    parser = jinja2.Environment(
        line_statement_prefix="%", line_comment_prefix="#", extensions=[_ReturnTag, loopcontrols]
    )
    files = (resources.files(__package__) / "library").iterdir()
    trees = [parser.parse(file.read_text("utf-8")) for file in files if file.name.endswith(".jinja")]
    return {macro.name: macro for tree in trees for macro in tree.body if isinstance(macro, nodes.Macro)}
