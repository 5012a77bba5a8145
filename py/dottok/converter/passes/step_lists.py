"""A tokenizer's three lists of steps, written for the alphabet that serves it best."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dottok.converter.passes.lowering import check_insertions, lower_decoder, lower_encoder
from dottok.converter.passes.simplify import simplify
from dottok.converter.passes.steps import BytesToChars, CharsToBytes, Fuse, Prepend, Replace, Step
from dottok.converter.spec import Bpe, LengthMax, Spec, Unigram
from dottok.errors import TokError
from dottok.format import Alphabet
from dottok.format.alphabets import SPACE_MARK, chars_to_bytes, swap

_MARK_SPACES = Replace(" ", SPACE_MARK)
_UNMARK_SPACES = Replace(SPACE_MARK, " ")


@dataclass(frozen=True)
class StepLists:
    normalizer: list[Step]
    pre_tokenizer: list[Step]
    decoder: list[Step]
    alphabet: Alphabet = Alphabet.TEXT
    #: Whether the text is in the swapped alphabet already when it leaves the normalizer.
    normalizer_swaps: bool = False


def build_step_lists(spec: Spec) -> StepLists:
    plain = StepLists(lower_encoder(spec.normalizer), lower_encoder(spec.pre_tokenizer), lower_decoder(spec.decoder))
    check_insertions(plain.normalizer + plain.pre_tokenizer)
    lists = _on_bytes(plain, spec) or _swapped(plain, spec) or plain
    if isinstance(spec.model, LengthMax) and lists.alphabet != Alphabet.BYTES:
        raise TokError("a length-max model works on bytes; give it a ByteLevel pre-tokenizer and decoder")
    return replace(
        lists,
        normalizer=simplify(lists.normalizer),
        pre_tokenizer=simplify(lists.pre_tokenizer, earlier=lists.normalizer),
        decoder=[step for step in lists.decoder if not step.does_nothing()],
    )


def _on_bytes(plain: StepLists, spec: Spec) -> StepLists | None:
    """Spelling bytes as characters before the model, and back after it, cancel out if tokens are stored as bytes."""
    if plain.pre_tokenizer[-1:] != [BytesToChars()] or plain.decoder[:2] != [CharsToBytes(), Fuse()]:
        return None
    model = spec.model
    if not isinstance(model, LengthMax) and not (isinstance(model, Bpe) and _merges_bytes(model)):
        return None
    return StepLists(plain.normalizer, plain.pre_tokenizer[:-1], plain.decoder[1:], Alphabet.BYTES)


def _merges_bytes(model: Bpe) -> bool:
    if chars_to_bytes(model.prefix + model.suffix) is None:
        return False
    if model.byte_ids:
        # The reference would fall back on the bytes of a missing byte's spelling.
        singles = {name for name in model.tokens.values() if len(name) == 1 and chars_to_bytes(name)}
        return len(singles) == 256 and not model.prefix and not model.suffix
    # A name that spells no bytes is no token of the model, so it must never be a part of a merge that can happen.
    unknown = model.unknown_id
    if unknown not in model.tokens or chars_to_bytes(model.tokens[unknown]):
        return True
    return not any(unknown in merge[:2] for merge in model.merges)


def _swapped(plain: StepLists, spec: Spec) -> StepLists | None:
    """Exchanges the space and its mark from where the source marks spaces to where its decoder unmarks them.

    Marking spaces and then exchanging the two is the same as unmarking, which ordinary text passes untouched. Likewise,
    unmarking gives the same result whether the two were exchanged or not.
    """
    encoder = plain.normalizer + plain.pre_tokenizer
    if _MARK_SPACES not in encoder or _UNMARK_SPACES not in plain.decoder or spec.trim_offsets:
        return None
    start, end = encoder.index(_MARK_SPACES), plain.decoder.index(_UNMARK_SPACES)
    in_normalizer = start < len(plain.normalizer)
    # Marking goes ahead of a prefix without spaces, which then needs no second rewrite.
    while start not in (0, len(plain.normalizer)) and _is_unspaced_prefix(encoder[start - 1]):
        encoder[start - 1 : start + 1] = _MARK_SPACES, encoder[start - 1]
        start -= 1
    later = encoder[start + 1 :]
    swapped = [twin for step in later + plain.decoder[:end] if (twin := step.swapped())]
    if len(swapped) < len(later) + end or not _model_can_swap(spec, later):
        return None
    if in_normalizer and any(token.normalized and (token.lstrip or token.rstrip) for token in spec.added_tokens):
        return None
    encoder[start:] = [_UNMARK_SPACES, *swapped[: len(later)]]
    decoder = [*swapped[len(later) :], *plain.decoder[end:]]
    split = len(plain.normalizer)
    return StepLists(encoder[:split], encoder[split:], decoder, Alphabet.SWAPPED, in_normalizer)


def _is_unspaced_prefix(step: Step) -> bool:
    return isinstance(step, Prepend) and " " not in step.text and not step.unless_present


def _model_can_swap(spec: Spec, later_steps: list[Step]) -> bool:
    """Byte fallback spells the stored text, so neither of the two characters may ever reach it."""
    model = spec.model
    if not isinstance(model, Bpe | Unigram) or not model.byte_ids:
        return True
    if isinstance(model, Bpe) and (model.prefix or model.suffix):
        return False
    adds_spaces = any(
        step.leaves(" ") or (isinstance(step, Replace) and " " in step.needed_text()) for step in later_steps
    )
    unknown = "" if model.unknown_id is None else model.tokens.get(model.unknown_id, "")
    return SPACE_MARK in model.tokens.values() and not adds_spaces and swap(unknown) == unknown
