"""Token masks, which hold a model's output to a schema, a pattern or a list of choices."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from dottok.calls.decoding import stop_id_buffer
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Handle, Reply
from dottok.errors import TokError
from dottok.lib import abi

#: A JSON Schema, its text, or a pydantic model's class.
Schema: TypeAlias = Mapping[str, Any] | bool | str | type


class Masked:
    """What has a mask for the next id."""

    _core: Core

    def _matcher(self) -> Handle:
        raise NotImplementedError

    def fill_mask(self, words: Any) -> None:
        """Sets bit `id % 32` of `words[id // 32]` for each allowed id, and clears the others."""
        buffer = _writable(words, "words", "iIlL", "32-bit integers")
        self._core.call_object(abi.CALL_MATCHER_FILL_MASK, values.read_number, handle=self._matcher(), buffer=buffer)

    def mask_logits(self, logits: Any) -> None:
        """Makes the logit of each id that is not allowed minus infinity, in place."""
        buffer = _writable(logits, "logits", "f", "float32")
        self._core.call_object(abi.CALL_MATCHER_MASK_LOGITS, values.read_number, handle=self._matcher(), buffer=buffer)


class Matcher(Masked):
    """Says which tokens may come next. Made by `Tokenizer.matcher`, for one thread at a time."""

    def __init__(self, core: Core, handle: Handle) -> None:
        self._core, self._handle = core, handle

    def _matcher(self) -> Handle:
        return self._handle

    @property
    def is_complete(self) -> bool:
        """Whether the output may end here."""
        return bool(self._core.call_object(abi.CALL_MATCHER_ACCEPT, _first_word, handle=self._handle))

    def accept(self, id: SupportsIndex) -> bool:
        """Moves past a token, if the mask allows it. Otherwise nothing changes."""
        ids = values.words(values.whole_number(id, "id"))
        return bool(self._core.call_object(abi.CALL_MATCHER_ACCEPT, values.read_number, handle=self._handle, ids=ids))

    def rollback(self, count: int = 1) -> None:
        """Takes back the last `count` accepted ids."""
        words = values.words(values.whole_number(count, "count"))
        self._core.call_object(abi.CALL_MATCHER_ROLLBACK, values.read_number, handle=self._handle, words=words)

    def forced_ids(self) -> list[int]:
        """Ids that must come next, and so need no sampling. Pass each to `accept`."""
        return self._core.call_object(abi.CALL_MATCHER_FORCED_IDS, values.read_list, handle=self._handle)

    def copy(self) -> Matcher:
        """Another matcher at the same place, which goes its own way."""
        return Matcher(self._core, self._core.call_object(abi.CALL_MATCHER_COPY, handle_of, handle=self._handle))

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Matcher:
        return self.copy()


def matcher(
    core: Core,
    json_schema: Schema | None,
    regex: str | None,
    choices: Iterable[str] | None,
    stop_ids: int | values.Ids | None,
    **options: object,
) -> Matcher:
    if stop_ids is not None:
        options["stop_ids"] = list(array("I", bytes(stop_id_buffer(stop_ids))))
    if choices is not None:
        options["choices"] = values.as_list(choices, "choices")
    request = _json({"json_schema": plain_schema(json_schema), "regex": regex, **options})
    return Matcher(core, core.call_object(abi.CALL_MATCHER_NEW, handle_of, text=request))


def plain_schema(schema: Schema | None) -> object:
    if isinstance(schema, str):
        try:
            return json.loads(schema.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise TokError(f"json_schema is not JSON ({error}): pass a schema, or its text") from None
    # Pydantic's models have the first, and its TypeAdapter the second.
    for name in ("model_json_schema", "json_schema"):
        if callable(describe := getattr(schema, name, None)):
            return describe()
    return schema


def _json(request: object) -> bytes:
    try:
        return _encoder.encode(request).encode()
    except (ValueError, RecursionError) as error:
        raise TokError(f"the constraint is not JSON: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a constraint holds only JSON's types, not {type(value).__name__}")


_encoder = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=_plain)


def _writable(array: Any, name: str, formats: str, items: str) -> memoryview:
    try:
        # A PyTorch tensor shares its memory only through NumPy.
        view = memoryview(array.detach().numpy() if hasattr(array, "detach") else array)
        is_one_row = view.ndim == 1 or view.shape[-1:] == (view.nbytes // 4,)  # type: ignore[index]
        if view.itemsize == 4 and view.format.lstrip("@=<") in formats and is_one_row and not view.readonly:
            return view.cast("B")
    except TypeError:
        pass
    raise TypeError(f"{name} must be one writable, contiguous row of {items} in the CPU's memory")


def _first_word(reply: Reply) -> int:
    return reply.words[0]


def handle_of(reply: Reply) -> Handle:
    return reply.handle
