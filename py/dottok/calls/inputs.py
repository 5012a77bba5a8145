"""Model inputs: the options of `tok(...)` as the core takes them, and its matrices as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dottok.calls.batches import PackedTexts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.encoder import CallError
from dottok.errors import TokError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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
        False: abi.TRUNCATE_OFF,
        True: abi.TRUNCATE_STORED,
        "do_not_truncate": abi.TRUNCATE_OFF,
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
    core: Core, text: object, text_pair: object, request: Any, flags: int, *, type_ids: bool
) -> dict[str, NDArray[np.int64]]:
    import numpy

    texts, request.pairs = _alternating_texts(text, text_pair)
    packed = PackedTexts(texts)
    if request.offsets:
        flags |= values.offset_unit(texts)
    arguments = (*packed.arguments, flags, values.struct_buffer(request))
    capacity = 5 * (len(packed.data) + len(texts) * max(request.max_length, min(packed.longest, 512) + 8))

    def read(output: memoryview) -> dict[str, NDArray[np.int64]]:
        numbers = numpy.frombuffer(output, numpy.int64)
        rows, width = request.rows, request.width
        ids, types, mask = numbers[: 3 * rows * width].reshape(3, rows, width)
        samples, offsets = numpy.split(numbers[3 * rows * width :], [rows])
        arrays = {
            "input_ids": ids,
            "token_type_ids": types if type_ids else None,
            "attention_mask": mask,
            "offset_mapping": offsets.reshape(rows, width, 2) if request.offsets else None,
            "overflow_to_sample_mapping": samples if request.overflow else None,
        }
        return {name: array.copy() for name, array in arrays.items() if array is not None}

    try:
        return core.fill(
            "dottok_model_inputs", arguments, read, item_size=8, capacity=capacity, input_size=len(packed.data)
        )
    except CallError as error:
        raise packed.explain(error) from None


def _alternating_texts(text: object, text_pair: object) -> tuple[list[Any], bool]:
    """Every text in the core's order, and whether they come in pairs."""
    if isinstance(text, (str, bytes, bytearray)):
        return ([text], False) if text_pair is None else ([text, text_pair], True)
    texts = values.as_list(text, "text")
    if text_pair is not None:
        seconds = values.as_list(text_pair, "text_pair")
        if len(seconds) != len(texts):
            raise TokError(f"text has {len(texts)} items and text_pair has {len(seconds)}: give one pair for each text")
        texts = list(zip(texts, seconds, strict=True))
    elif not (texts and all(isinstance(item, (tuple, list)) and len(item) == 2 for item in texts)):
        return texts, False
    return [item for pair in texts for item in pair], True
