"""Model inputs: the options of `tok(...)` as the core takes them, and its matrices as arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dottok.calls.texts import PackedTexts, call_with_excerpts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply, Request
from dottok.errors import TokError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MATRIX_NAMES = {number: name[7:].lower() for name, number in vars(abi).items() if name.startswith("MATRIX_")}

# What stands for a text of no words. It is neither a str nor bytes to `offset_unit`.
_NO_WORD = bytearray()
_SIDES = {None: abi.SIDE_STORED, "right": abi.SIDE_RIGHT, "left": abi.SIDE_LEFT}
_CHOICES: dict[str, dict[Any, int]] = {
    "padding": {
        None: abi.PAD_OFF,
        False: abi.PAD_OFF,
        True: abi.PAD_STORED,
        "do_not_pad": abi.PAD_OFF,
        "longest": abi.PAD_LONGEST,
        "max_length": abi.PAD_MAX_LENGTH,
    },
    "truncation": {
        None: abi.TRUNCATE_OFF,
        False: abi.TRUNCATE_NEVER,
        True: abi.TRUNCATE_STORED,
        "do_not_truncate": abi.TRUNCATE_NEVER,
        "longest_first": abi.TRUNCATE_LONGEST_FIRST,
        "only_first": abi.TRUNCATE_ONLY_FIRST,
        "only_second": abi.TRUNCATE_ONLY_SECOND,
    },
    "padding_side": _SIDES,
    "truncation_side": _SIDES,
}


def new_request(
    *,
    stride: int,
    max_length: int | None,
    pad_to_multiple_of: int | None,
    pad_token_id: int | None,
    overflow: bool,
    offsets: bool,
    **choices: object,
) -> Any:
    """A `dottok_inputs` with these options, where 0 stands for one that is not given."""
    request = abi.ffi.new("dottok_inputs *")
    request.overflow, request.offsets = bool(overflow), bool(offsets)
    request.stride = values.whole_number(stride, "stride")
    if max_length is not None:
        request.max_length = values.whole_number(max_length, "max_length", least=1)
    if pad_to_multiple_of is not None:
        request.pad_to_multiple_of = values.whole_number(pad_to_multiple_of, "pad_to_multiple_of", least=1)
    if pad_token_id is not None:
        request.pad_id, request.has_pad_id = values.whole_number(pad_token_id, "pad_token_id"), 1
    for name, choice in choices.items():
        if choice not in _CHOICES[name]:
            known = ", ".join(repr(key) for key in _CHOICES[name] if key is not None)
            raise TokError(f"{name} must be one of {known}, not {choice!r}")
        setattr(request, name, _CHOICES[name][choice])
    return request


def input_flags(
    *, type_ids: bool | None, word_ids: bool, sequence_ids: bool, special_tokens_mask: bool, is_split_into_words: bool
) -> int:
    """With `type_ids` None, the file says whether they come."""
    wanted = {
        abi.TYPE_IDS: type_ids,
        abi.NO_TYPE_IDS: type_ids is not None and not type_ids,
        abi.WORD_IDS: word_ids,
        abi.SEQUENCE_IDS: sequence_ids,
        abi.SPECIAL_TOKENS_MASK: special_tokens_mask,
        abi.SPLIT_INTO_WORDS: is_split_into_words,
    }
    return sum(flag for flag, is_wanted in wanted.items() if is_wanted)


def model_inputs(core: Core, text: object, text_pair: object, inputs: Any, flags: int) -> dict[str, NDArray[np.int64]]:
    is_split = bool(flags & abi.SPLIT_INTO_WORDS)
    texts, inputs.pairs = _alternating_texts(text, text_pair, _is_word_list if is_split else _is_text)
    if is_split:
        texts, joins = _words_in_a_row(texts)
    if inputs.offsets:
        flags |= values.offset_unit([text for text in texts if text is not _NO_WORD])
    request: Request = {"words": values.struct_buffer(inputs), "flags": flags}
    if is_split:
        return PackedTexts(texts, goes_on=joins).call(core, abi.CALL_MODEL_INPUTS, _read_matrices, request)
    return call_with_excerpts(core, abi.CALL_MODEL_INPUTS, _read_matrices, texts, request)


def _read_matrices(reply: Reply) -> dict[str, NDArray[np.int64]]:
    import numpy

    numbers = numpy.frombuffer(reply.data, numpy.int64)
    rows, width, *places = reply.words
    shapes = {abi.MATRIX_OVERFLOW_TO_SAMPLE_MAPPING: (rows,), abi.MATRIX_OFFSET_MAPPING: (rows, width, 2)}
    return {
        _MATRIX_NAMES[matrix]: numbers[start:end].reshape(shapes.get(matrix, (rows, width))).copy()
        for matrix, start, end in zip(places[::3], places[1::3], places[2::3], strict=True)
    }


def _is_text(value: object) -> bool:
    return isinstance(value, (str, bytes, bytearray))


def _is_word_list(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and (not value or _is_text(value[0]))


def _alternating_texts(text: object, text_pair: object, is_one: Callable[[object], bool]) -> tuple[list[Any], bool]:
    """Every text in the core's order, and whether they come in pairs."""
    if not is_one(text):
        text = values.as_list(text, "text")
    if is_one(text):
        return ([text], False) if text_pair is None else ([text, text_pair], True)
    texts = values.as_list(text, "text")
    if text_pair is not None:
        seconds = values.as_list(text_pair, "text_pair")
        if len(seconds) != len(texts):
            raise TokError(f"text has {len(texts)} items and text_pair has {len(seconds)}: give one pair for each text")
        texts = list(zip(texts, seconds, strict=True))
    elif not (texts and all(isinstance(item, (tuple, list)) and len(item) == 2 and not is_one(item) for item in texts)):
        return texts, False
    return [item for pair in texts for item in pair], True


def _words_in_a_row(texts: list[Any]) -> tuple[list[Any], list[bool]]:
    """All the words, and for each whether the next is of the same text."""
    lists = [values.as_list(text, "with is_split_into_words, each text") or [_NO_WORD] for text in texts]
    joins = [index < len(words) for words in lists for index in range(1, len(words) + 1)]
    return [word for words in lists for word in words], joins
