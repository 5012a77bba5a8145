"""The core's chat calls."""

from __future__ import annotations

import struct
from typing import NamedTuple

from dottok.engine.backend import Argument, Backend, Pointer
from dottok.engine.core import Core, id_capacity
from dottok.engine.encoder import SCRATCH_SIZE, Encoder
from dottok.errors import TokError
from dottok.lib import abi

_PART_SIZE = abi.ffi.sizeof("dottok_part")
_TOKEN_SIZE = abi.ffi.sizeof("dottok_token")
_SPAN_SIZE = 8
_CAPACITY_MIN = 1 << 17
_SHARED_COUNT_MIN = 1 << 18
#: dottok_prompt, by the size of a pointer.
_PROMPTS = {4: struct.Struct("<6I"), 8: struct.Struct("<6Q")}


class Prompt(NamedTuple):
    text: bytes
    #: As arrays of dottok_part, and of starts and ends.
    parts: bytes
    assistant_spans: bytes


def render(encoder: Encoder, file: bytes | None, request: bytes) -> Prompt:
    """With the templates of `file`, or else of the tokenizer's own."""
    source = (encoder.file.data, encoder.file.size) if file is None else (file, len(file))
    # Scratch holds nothing between the encoder's calls.
    return render_in(encoder.file.backend, source, request, encoder.scratch, SCRATCH_SIZE)


def render_in(
    backend: Backend, file: tuple[Argument, int], request: bytes, memory: Pointer = None, capacity: int = _CAPACITY_MIN
) -> Prompt:
    if not backend.has("dottok_chat_render"):
        raise TokError("this WASM module lacks the feature `chat`: add it with `dottok build`")
    # The dottok_prompt lies at the start of the memory, where it can be read after a failure too.
    layout = _PROMPTS[backend.pointer_size]
    while True:
        if memory is None:
            memory = backend.borrow(capacity)
        room = (memory + layout.size, capacity - layout.size)
        status, result = backend.call("dottok_chat_render", (*file, request, len(request), memory, *room))
        if status != abi.MEMORY_TOO_SMALL:
            break
        memory, capacity = None, layout.size + result
    text, size, parts, part_count, spans, span_count = layout.unpack(backend.read(memory, layout.size))

    def read(address: int, size: int) -> bytes:
        return backend.read(backend.pointer(address), size) if size else b""

    if status != abi.OK:
        message = read(text, size) or backend.read(backend.invoke("dottok_strerror", status))
        raise TokError(message.decode())
    return Prompt(read(text, size), read(parts, part_count * _PART_SIZE), read(spans, span_count * _SPAN_SIZE))


def _id_list(output: memoryview, stride: int = 1) -> list[int]:
    """In a long list equal ids are one object, since an object for each takes ten times the prompt's own size."""
    ids = output.cast("I")[::stride]
    shared: dict[int, int] = {}
    return ids.tolist() if len(ids) < _SHARED_COUNT_MIN else list(map(shared.setdefault, ids, ids))


def encode(core: Core, prompt: Prompt) -> list[int]:
    size, count = len(prompt.text), len(prompt.parts) // _PART_SIZE
    arguments = (prompt.text, prompt.parts, count)
    capacity = id_capacity(size)
    # With no scratch set aside in advance, a WASM instance reuses the pages that rendering has touched.
    return core.fill("dottok_encode_parts", arguments, _id_list, item_size=4, capacity=capacity)


def encode_with_mask(core: Core, prompt: Prompt) -> tuple[list[int], list[int]]:
    def work(encoder: Encoder) -> tuple[list[int], list[int]]:
        size, spans = len(prompt.text), prompt.assistant_spans
        arguments = (prompt.text, prompt.parts, len(prompt.parts) // _PART_SIZE, 0)
        count, tokens = encoder.call("dottok_encode_parts_offsets", arguments, size, _TOKEN_SIZE, id_capacity(size))
        if not count:
            return [], []
        mask = memoryview(bytearray(count))
        encoder.file.backend.call(
            "dottok_chat_mask", (spans, len(spans) // _SPAN_SIZE, tokens.toreadonly(), count), mask
        )
        return _id_list(tokens, _TOKEN_SIZE // 4), mask.tolist()

    return core.use(work)
