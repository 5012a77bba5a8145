"""Looking up tokens by name and by id."""

from collections.abc import Callable
from itertools import pairwise
from typing import SupportsIndex, TypeVar

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import CallError, Reply, Request
from dottok.lib import abi

T = TypeVar("T")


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


def token_bytes(core: Core, first_id: SupportsIndex, count: int) -> list[bytes]:
    def read(reply: Reply) -> list[bytes]:
        data = reply.data.tobytes()
        return [data[start:end] for start, end in pairwise([0, *reply.words])]

    return core.call(abi.CALL_TOKEN_BYTES, read, words=values.words(values.whole_number(first_id, "id"), count))
