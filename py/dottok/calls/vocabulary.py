"""Looking up tokens by name and by id."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import SupportsIndex, TypeVar, overload

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import CallError, Reply, Request
from dottok.lib import abi

T = TypeVar("T")
Bytes = bytes  # Inside TokenBytes, that name is an attribute's.


class TokenBytes(Sequence[bytes]):
    """The bytes of a run of ids, end to end: id `i` has `bytes[starts[i] : starts[i + 1]]`. It reads as a list does."""

    def __init__(self, joined: Bytes, starts: "array[int]") -> None:
        self.bytes, self.starts = joined, starts

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, id: SupportsIndex) -> Bytes: ...

    @overload
    def __getitem__(self, id: slice) -> list[Bytes]: ...

    def __getitem__(self, id: SupportsIndex | slice) -> Bytes | list[Bytes]:
        chosen = range(len(self))[id]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self.bytes[self.starts[chosen] : self.starts[chosen + 1]]

    def __iter__(self) -> Iterator[Bytes]:
        return (self.bytes[start:end] for start, end in pairwise(self.starts))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (TokenBytes, list)) and list(self) == list(other)


def token_to_id(core: Core, token: str) -> int | None:
    return _found(core, abi.CALL_TOKEN_TO_ID, values.read_number, {"text": values.utf8(token)})


def id_to_token(core: Core, id: SupportsIndex) -> str | None:
    return _found(core, abi.CALL_ID_TO_TOKEN, values.read_text, {"words": values.words(values.whole_number(id, "id"))})


def _found(core: Core, number: int, read: Callable[[Reply], T], request: Request) -> T | None:
    try:
        return core.call(number, read, **request)
    except CallError as error:
        if error.status != abi.NOT_FOUND:
            raise
        return None


def token_bytes(core: Core, first_id: SupportsIndex, count: int) -> TokenBytes:
    def read(reply: Reply) -> TokenBytes:
        return TokenBytes(reply.data.tobytes(), array("I", bytes(4) + reply.words.tobytes()))

    return core.call(abi.CALL_TOKEN_BYTES, read, words=values.words(values.whole_number(first_id, "id"), count))
