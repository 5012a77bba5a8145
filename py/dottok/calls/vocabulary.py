"""Looking up tokens by name and by id."""

from array import array
from itertools import pairwise
from typing import SupportsIndex

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.encoder import CallError
from dottok.errors import TokError
from dottok.lib import abi


def token_to_id(core: Core, token: str) -> int | None:
    name = values.utf8(token)
    try:
        return core.ask("dottok_token_to_id", (name, len(name)))
    except CallError as error:
        if error.status != abi.NOT_FOUND:
            raise
        return None


def id_to_token(core: Core, id: SupportsIndex) -> str | None:
    try:
        return core.fill("dottok_id_to_token", (values.whole_number(id, "id"),), values.read_text, item_size=1)
    except CallError as error:
        if error.status != abi.NOT_FOUND:
            raise
        return None


def token_bytes(core: Core, first_id: SupportsIndex, count: int) -> list[bytes]:
    ends = array("I", bytes(4 * count))
    arguments = (values.whole_number(first_id, "id"), count, memoryview(ends).cast("B"))
    try:
        data = core.fill("dottok_token_bytes", arguments, bytes, item_size=1, capacity=16 * count)
    except CallError as error:
        if error.status != abi.UNKNOWN_ID:
            raise
        raise TokError(f"id {first_id} is not in the vocabulary: use the tokenizer that made it") from None
    return [data[start:end] for start, end in pairwise([0, *ends])]
