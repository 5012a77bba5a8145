"""The Jinja sandbox: set up as `transformers` sets up its own, and keeping track of trusted text."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any, NoReturn

import jinja2
from jinja2 import filters, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.nodes import EvalContext
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from dottok.calls.chat.traced import (
    Hide,
    as_text,
    concatenate,
    follow,
    hide_arguments,
    is_trusted,
    mask_of,
    runs,
    trust,
)

# Filters that only the rewritten template uses. No source can spell these names.
_TRUST, _TEXT, _CONCATENATE = "<trust>", "<text>", "<concatenate>"


@lru_cache(maxsize=16)
def compile_template(source: str) -> jinja2.Template:
    environment = _Sandbox()
    tree = _Tracer().visit(environment.parse(source))
    return environment.from_string(tree.set_environment(environment))


class _Tracer(NodeTransformer):
    """Makes the template's own text trusted, and reroutes the operations that Jinja does on plain strings."""

    def visit_Const(self, node: nodes.Const) -> nodes.Expr:
        return _filtered(_TRUST, node) if isinstance(node.value, str) else node

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Expr:
        return _filtered(_TRUST, nodes.Const(node.data, lineno=node.lineno))

    def visit_Concat(self, node: nodes.Concat) -> nodes.Expr:
        return _filtered(_CONCATENATE, nodes.List([self.visit(item) for item in node.nodes], lineno=node.lineno))

    def visit_Output(self, node: nodes.Output) -> nodes.Output:
        node.nodes = [_filtered(_TEXT, self.visit(item)) for item in node.nodes]
        return node


def _filtered(name: str, node: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its content."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True), lineno=line)


class _Sandbox(ImmutableSandboxedEnvironment):
    concat = staticmethod(concatenate)

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, loopcontrols])
        self.filters.update(indent=_indent, join=_join, safe=_safe, tojson=_tojson)
        self.filters = {name: _keeping_trust(function) for name, function in self.filters.items()}
        # Taking the context keeps Jinja from folding these into plain constants.
        self.filters[_TRUST] = jinja2.pass_context(lambda _, text: trust(text))
        self.filters[_TEXT] = jinja2.pass_context(lambda _, value: as_text(value))
        self.filters[_CONCATENATE] = jinja2.pass_context(lambda _, items: concatenate(map(as_text, items)))
        self.globals.update(raise_exception=_raise_exception)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        sandboxed = super().wrap_str_format(value)
        if sandboxed is None or value.__name__ != "format":
            return sandboxed

        def traced_format(*positional: Any, **named: Any) -> str:
            def render(hide: Hide) -> str:
                hidden = dict(zip(named, hide_arguments(named.values(), hide), strict=True))
                return sandboxed(*hide_arguments(positional, hide), **hidden)

            return follow(render, trusted_frame=is_trusted(value.__self__))

        return traced_format


def _keeping_trust(function: Callable[..., Any]) -> Callable[..., Any]:
    """What any filter makes of trusted values alone is trusted."""

    @wraps(function)
    def wrapper(*positional: Any, **named: Any) -> Any:
        result = function(*positional, **named)
        if type(result) is not str:
            return result
        given = [item for item in positional if not isinstance(item, (Context, EvalContext, jinja2.Environment))]
        return trust(result) if is_trusted([given, list(named.values())]) else result

    return wrapper


@jinja2.pass_environment
def _join(environment: jinja2.Environment, value: Iterable[Any], d: str = "", attribute: Any = None) -> str:
    if attribute is not None:
        value = map(filters.make_attrgetter(environment, attribute), value)
    return as_text(d).join(map(as_text, value))


def _indent(s: str, *options: Any, **named: Any) -> str:
    def render(hide: Hide) -> str:
        lines = "".join(
            line.replace(text := line.splitlines()[0], text and hide(text), 1) for line in s.splitlines(True)
        )
        return filters.do_indent(lines, *options, **named)

    return filters.do_indent(s, *options, **named) if isinstance(s, Markup) else follow(render, trusted_frame=False)


class _TracedMarkup(Markup):
    _mask: bytes

    def __repr__(self) -> str:
        return repr(Markup(self))


def _safe(value: Any) -> Markup:
    markup = _TracedMarkup(value)
    markup._mask = mask_of(as_text(value))
    return markup


def _tojson(
    x: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    """Unlike Jinja's own filter, this escapes nothing for HTML."""

    def hide_trusted(value: Any, hide: Hide) -> Any:
        if isinstance(value, dict):
            return {key: hide_trusted(item, hide) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [hide_trusted(item, hide) for item in value]
        return hide(value) if isinstance(value, str) and 1 in mask_of(value) else value

    def render(hide: Hide) -> str:
        value = hide_trusted(x, hide)
        return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)

    def spell(text: str) -> str:
        escaped = ((json.dumps(run, ensure_ascii=ensure_ascii)[1:-1], trusted) for run, trusted in runs(text))
        return concatenate(trust(run) if trusted else run for run, trusted in escaped)

    return follow(render, trusted_frame=False, spell=spell)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
