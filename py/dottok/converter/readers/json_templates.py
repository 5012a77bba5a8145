"""The `post_processor` of a tokenizer.json."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from dottok.converter.readers.json_components import Readers, read_sequence
from dottok.converter.readers.json_values import Node
from dottok.converter.spec import Spec, Template
from dottok.format import Setting

_SEQUENCES: dict[str, Literal["A", "B"]] = {"A": "A", "B": "B"}


@dataclass
class _Templates:
    single: Template
    pair: Template
    plain_overflow_types: bool = False


@dataclass
class _TrimOffsets:
    keep_prefix_space: bool


_Effect = _Templates | _TrimOffsets


def read_post_processor(node: Node, spec: Spec) -> None:
    """Sets the templates and the offset flags of `spec`."""
    if node.value is None:
        spec.settings[Setting.NO_POST_PROCESSOR] = 1
    effects = read_sequence(node, "processors", _PROCESSORS)
    if sum(isinstance(effect, _Templates) for effect in effects) > 1:
        node.fail("a Sequence in which two post-processors add tokens is not supported; join them into one template")
    for effect in effects:
        if isinstance(effect, _TrimOffsets):
            spec.trim_offsets, spec.keep_prefix_space = True, effect.keep_prefix_space
        else:
            spec.single_template, spec.pair_template = effect.single, effect.pair
            spec.plain_overflow_types = effect.plain_overflow_types


def _byte_level(node: Node) -> list[_Effect]:
    return [_TrimOffsets(node["add_prefix_space"].flag())] if node["trim_offsets"].flag() else []


def _token_id(node: Node) -> int:
    if len(node.items()) != 2:
        node.fail("expected a token and its id; export the tokenizer again")
    return node.items()[1].count()


def _bert_or_roberta(node: Node) -> list[_Effect]:
    first, separator = _token_id(node["cls"]), _token_id(node["sep"])
    single: Template = [(first, 0), ("A", 0), (separator, 0)]
    # The reference tells the two apart by these fields, whatever the type says.
    if not (node["trim_offsets"] and node["add_prefix_space"]):
        return [_Templates(single, [*single, ("B", 1), (separator, 1)])]
    return [*_byte_level(node), _Templates(single, [*single, (separator, 0), ("B", 0), (separator, 0)])]


def _template(node: Node, special_tokens: Node) -> Template:
    template: Template = []
    for item in node.items():
        fields = item["Sequence"] or item["SpecialToken"] or item
        type_id = fields["type_id"].count(0)
        if item["Sequence"] or item["seq"]:
            template.append(((item["seq"] or fields["id"]).choice(_SEQUENCES), type_id))
        else:
            ids = special_tokens[fields["id"].text()]["ids"] if item["SpecialToken"] else item["ids"]
            template += [(token_id.count(), type_id) for token_id in ids.items()]
    return template


def _template_processing(node: Node) -> list[_Effect]:
    special_tokens = node["special_tokens"]
    single, pair = _template(node["single"], special_tokens), _template(node["pair"], special_tokens)
    # The reference gives a template's type ids to the first window only. The "2.0" dialect has no `special_tokens`,
    # and writes every post-processor as a template.
    return [_Templates(single, pair, plain_overflow_types=bool(special_tokens))]


_PROCESSORS: Readers[_Effect] = {
    "BertProcessing": _bert_or_roberta,
    "ByteLevel": _byte_level,
    "RobertaProcessing": _bert_or_roberta,
    "TemplateProcessing": _template_processing,
}
