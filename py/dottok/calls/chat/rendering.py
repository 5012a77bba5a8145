"""The core's chat calls. `file` is a .tok whose templates stand in for the tokenizer's, or None."""

from __future__ import annotations

import json

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply, Request
from dottok.errors import TokError
from dottok.lib import abi
from dottok.prompts import ChatFeatures, PreparedChat

_SHARED_COUNT_MIN = 1 << 18


def request_of(tree: bytes, file: bytes | None) -> Request:
    return {"value": tree} if file is None else {"value": tree, "buffer": file}


def text(core: Core, tree: bytes, file: bytes | None) -> str:
    """With a `file`, `Core(None)` will do."""
    return core.call(abi.CALL_CHAT_TEXT, values.read_text, **request_of(tree, file))


def ids(core: Core, tree: bytes, file: bytes | None) -> list[int]:
    return core.call(abi.CALL_CHAT, read_ids, **request_of(tree, file))


def ids_and_mask(core: Core, tree: bytes, file: bytes | None) -> tuple[list[int], list[int]]:
    return core.call(
        abi.CALL_CHAT_MASK, lambda reply: (read_ids(reply), reply.words.tolist()), **request_of(tree, file)
    )


def prepared(core: Core, tree: bytes, file: bytes | None, cached_ids: memoryview) -> PreparedChat:
    request: Request = {**request_of(tree, file), "ids": cached_ids}
    return core.call(abi.CALL_PREPARE_CHAT, lambda reply: PreparedChat(read_ids(reply), *reply.words), **request)


def features(core: Core, file: bytes | None) -> ChatFeatures:
    request: Request = {} if file is None else {"buffer": file}
    try:
        found = json.loads(core.call(abi.CALL_CHAT_FEATURES, values.read_text, **request))
        return ChatFeatures(*(found[name] is True for name in ChatFeatures._fields))
    except (ValueError, TypeError, KeyError):
        raise TokError("the chat template in this .tok is malformed: convert it again") from None


def read_ids(reply: Reply) -> list[int]:
    """In a long list equal ids are one object, since an object for each takes ten times the prompt's own size."""
    found = reply.data.cast("I")
    shared: dict[int, int] = {}
    return found.tolist() if len(found) < _SHARED_COUNT_MIN else list(map(shared.setdefault, found, found))
