"""From a Spec to the bytes of a .tok. The same Spec always gives the same bytes."""

from __future__ import annotations

from collections.abc import Iterable

from dottok.converter import unicode
from dottok.converter.chat import add_program
from dottok.converter.passes.boundaries import find_boundaries
from dottok.converter.passes.entries import build_entries
from dottok.converter.passes.step_lists import StepLists, build_step_lists
from dottok.converter.passes.steps import Step, write_argument, write_steps
from dottok.converter.passes.vocabulary import Vocabulary, build_vocabulary
from dottok.converter.replies import add_syntax
from dottok.converter.spec import Spec, Template, Unigram, WordPiece
from dottok.converter.writer.settings import write_settings, write_stop_ids
from dottok.converter.writer.vocabulary import write_scores, write_vocabulary
from dottok.engine.core import Core
from dottok.errors import TokError, brief
from dottok.format import (
    TEMPLATE_ITEMS_MAX,
    Container,
    Field,
    Kind,
    ModelFlag,
    Op,
    feature_bits,
)
from dottok.format.added_tokens import EDGE_FLAGS, Entry, check_id_count, write_entries
from dottok.format.layouts import compacted
from dottok.format.metadata import metadata_bytes
from dottok.system.progress import Report


def write(spec: Spec, progress: Report | None = None) -> bytes:
    report = progress or (lambda stage, share: None)
    try:
        data = compacted(_build_container(spec, report)).to_bytes()
    except UnicodeEncodeError as error:
        raise TokError(f"{brief(error.object)} has a lone surrogate; export the tokenizer again") from None
    # The core has the last word on the limits, so a file that is written also opens.
    Core(data)
    report("Writing", 1.0)
    return data


def _build_container(spec: Spec, report: Report) -> Container:
    vocab_size = max([*spec.model.tokens, *(token.id for token in spec.added_tokens)], default=-1) + 1
    check_id_count(vocab_size)
    if not vocab_size:
        raise TokError("the vocabulary is empty; train or load the tokenizer before saving it")
    report("Compiling steps", 0.0)
    lists = build_step_lists(spec)
    vocabulary = build_vocabulary(spec.model, lists.alphabet, lambda share: report("Pruning merges", 0.1 + 0.7 * share))
    report("Writing", 0.8)
    entries = build_entries(spec, lists, vocabulary)
    for token_id in {entry.id for entry in entries} - vocabulary.made_among(entry.id for entry in entries):
        vocabulary.texts.pop(token_id, None)
    if lists.decoder[0].op == Op.DROP_REPEATS:
        _check_distinct(vocabulary.texts | {entry.id: entry.output for entry in entries})

    container = Container()
    container[Kind.MODEL] = [0] * len(Field)
    container[Kind.MODEL] = _model_record(container, spec, lists, vocabulary, entries, vocab_size)
    write_steps(container, Kind.NORMALIZER, lists.normalizer)
    write_steps(container, Kind.PRE_TOKENIZER, lists.pre_tokenizer)
    write_steps(container, Kind.DECODER, lists.decoder)
    if any(item == "B" for item, _ in spec.single_template):
        raise TokError("post_processor: the template for one text names the sequence B; remove it")
    container[Kind.SINGLE_TEMPLATE] = _template(spec.single_template, vocab_size)
    container[Kind.PAIR_TEMPLATE] = _template(spec.pair_template, vocab_size)
    if boundaries := find_boundaries(lists, vocabulary, entries):
        container[Kind.BOUNDARIES] = [write_argument(container, boundaries.table), boundaries.restart_bits]
    write_settings(container, spec, vocab_size)
    container[Kind.METADATA] = _metadata(spec)
    write_entries(container, entries)
    write_stop_ids(container, add_program(container))
    write_vocabulary(container, vocabulary)
    if isinstance(spec.model, Unigram):
        write_scores(container, spec.model, vocab_size)
    add_syntax(container, spec.reply_edges)
    return container


def _check_distinct(outputs: dict[int, bytes]) -> None:
    """The reference tells a repeat by its text, and the core by its id."""
    if len(set(outputs.values())) < len(outputs):
        raise TokError("decoder: CTC with two tokens of the same text is not supported; remove one of them")


def _model_record(
    container: Container, spec: Spec, lists: StepLists, vocabulary: Vocabulary, entries: list[Entry], vocab_size: int
) -> list[int]:
    has_edges = spec.trim_offsets or any(entry.flags & EDGE_FLAGS for entry in entries)
    flags = vocabulary.flags | spec.plain_overflow_types * ModelFlag.PLAIN_OVERFLOW_TYPES
    if spec.trim_offsets:
        flags |= ModelFlag.TRIM_OFFSETS | spec.keep_prefix_space * ModelFlag.KEEP_PREFIX_SPACE
    record = {
        Field.KIND: vocabulary.kind,
        Field.ENCODE_FEATURES: feature_bits(vocabulary.features()) | _features(lists.normalizer + lists.pre_tokenizer),
        Field.DECODE_FEATURES: feature_bits(["decoder_steps"] if lists.decoder[1:] else []) | _features(lists.decoder),
        Field.VOCAB_SIZE: vocab_size,
        Field.TEXT_SIZE: sum(map(len, vocabulary.texts.values())),
        Field.ALPHABET: lists.alphabet,
        Field.FLAGS: flags,
        Field.UNKNOWN: 0 if vocabulary.unknown_id is None else vocabulary.unknown_id + 1,
        Field.WORD_CHARS_MAX: spec.model.word_chars_max if isinstance(spec.model, WordPiece) else 0,
        Field.EDGE_CLASSES: write_argument(
            container, unicode.edge_classes(spec.strips_ascii_only) if has_edges else None
        ),
    }
    return [int(record.get(field, 0)) for field in Field]


def _features(steps: Iterable[Step]) -> int:
    return feature_bits(name for step in steps for name in step.features())


def _template(template: Template, vocab_size: int) -> list[int]:
    if not 0 < len(template) <= TEMPLATE_ITEMS_MAX:
        raise TokError(f"post_processor: a template has {len(template)} items; it needs 1 to {TEMPLATE_ITEMS_MAX}")
    numbers: list[int] = []
    for item, type_id in template:
        if isinstance(item, int) and item >= vocab_size:
            raise TokError(f"post_processor: the id {item} is outside the vocabulary; add it as a special token")
        numbers += (item + 2 if isinstance(item, int) else "AB".index(item), type_id)
    return numbers


def _metadata(spec: Spec) -> bytes:
    fields: dict[str, object] = {
        "chat_templates": spec.chat_templates,
        "special_tokens": spec.special_tokens,
        "source": spec.source,
        "model_vocab_size": len(spec.model.tokens),
    }
    fields["notes"] = spec.notes
    present = {key: value for key, value in fields.items() if value}
    if spec.extra_special_tokens is not None:
        present["extra_special_tokens"] = spec.extra_special_tokens
    return metadata_bytes(present)
