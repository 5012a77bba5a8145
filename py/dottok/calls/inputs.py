"""Model inputs: the options of `tok(...)` as the core takes them, and its matrices as arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from math import prod
from typing import TYPE_CHECKING, Any

from dottok.calls.batches import Cut, PackedTexts
from dottok.calls.excerpts import ask_of_excerpts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.encoder import CallError
from dottok.errors import TokError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

#: The matrices that flags add, in the core's order.
EXTRAS = {"word_ids": abi.WORD_IDS, "sequence_ids": abi.SEQUENCE_IDS, "special_tokens_mask": abi.SPECIAL_TOKENS_MASK}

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
    *, stride: int, max_length: int | None, pad_to_multiple_of: int | None, pad_token_id: int | None, **choices: object
) -> Any:
    """A `dottok_inputs` with these options, where 0 stands for one that is not given."""
    request = abi.ffi.new("dottok_inputs *")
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


def model_inputs(
    core: Core, text: object, text_pair: object, request: Any, flags: int, *, type_ids: bool, cut: Cut | None
) -> dict[str, NDArray[np.int64]]:
    """`cut` is how the request truncates, if that is all that it keeps of each text."""
    is_split = bool(flags & abi.SPLIT_INTO_WORDS)
    texts, request.pairs = _alternating_texts(text, text_pair, _is_word_list if is_split else _is_text)
    text_count = len(texts)
    joins: Sequence[bool] = ()
    if is_split:
        texts, joins = _words_in_a_row(texts)
    if request.offsets:
        flags |= values.offset_unit([text for text in texts if text is not _NO_WORD])

    def ask(excerpts: Sequence[Any], goes_on: Sequence[bool]) -> dict[str, NDArray[np.int64]]:
        packed = PackedTexts(excerpts, goes_on=joins or goes_on)
        arguments = (*packed.arguments, flags | (abi.TEXT_CONTINUES if goes_on else 0), values.struct_buffer(request))
        capacity = 5 * (len(packed.data) + text_count * max(request.max_length, min(packed.longest, 512) + 8))
        read = partial(_read_matrices, request=request, flags=flags, type_ids=type_ids)
        try:
            return core.fill(
                "dottok_model_inputs", arguments, read, item_size=8, capacity=capacity, input_size=len(packed.data)
            )
        except CallError as error:
            raise packed.explain(error) from None

    return ask_of_excerpts(texts, *cut, ask) if cut and not is_split else ask(texts, ())


def _read_matrices(output: memoryview, *, request: Any, flags: int, type_ids: bool) -> dict[str, NDArray[np.int64]]:
    import numpy

    matrix = (request.rows, request.width)
    shapes = {
        "input_ids": matrix,
        "token_type_ids": matrix,
        "attention_mask": matrix,
        "overflow_to_sample_mapping": (request.rows,),
        **({"offset_mapping": (*matrix, 2)} if request.offsets else {}),
        **{name: matrix for name, flag in EXTRAS.items() if flags & flag},
    }
    parts = numpy.split(numpy.frombuffer(output, numpy.int64), list(accumulate(map(prod, shapes.values()))))
    arrays = {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=False)}
    samples = arrays.pop("overflow_to_sample_mapping")
    if request.overflow:
        arrays["overflow_to_sample_mapping"] = samples
    if not type_ids:
        del arrays["token_type_ids"]
    return {name: array.copy() for name, array in arrays.items()}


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
