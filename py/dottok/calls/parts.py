"""Prompts built from parts, and image and video placeholders."""

from typing import Any

from dottok.calls.texts import PackedTexts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply
from dottok.lib import abi
from dottok.prompts import Run, Trusted


def encode_parts(core: Core, parts: object, /) -> tuple[list[int], list[tuple[int, int]]]:
    items = values.as_list(parts, "parts")
    records = abi.ffi.new("dottok_part[]", len(items))
    for record, item in zip(records, items, strict=True):
        if isinstance(item, Run):
            record.kind, record.size, record.id = abi.PART_RUN, item.count, item.id
        elif isinstance(item, Trusted):
            record.kind = abi.PART_TRUSTED
    words = values.struct_buffer(records)

    def read(reply: Reply) -> tuple[list[int], list[tuple[int, int]]]:
        words[:] = reply.words.cast("B")
        runs = (record for record in records if record.kind == abi.PART_RUN)
        return values.read_list(reply), [(run.start, run.start + run.size) for run in runs]

    texts = PackedTexts(["" if isinstance(item, Run) else item for item in items])
    return texts.call(core, abi.CALL_ENCODE_PARTS, read, {"words": words})


def expand_media(
    core: Core, ids: Any, counts: Any, image_id: int | None, video_id: int | None, strict: bool
) -> list[int]:
    source, repeats = values.u32_buffer(ids, "ids"), values.u32_buffer(counts, "counts")
    media = abi.ffi.new("dottok_media *")
    media.image_id = 0 if image_id is None else values.whole_number(image_id, "image_token_id")
    media.video_id = 0 if video_id is None else values.whole_number(video_id, "video_token_id")
    words = b"".join([values.struct_buffer(media), values.words(bool(strict)), repeats])
    return core.call(abi.CALL_EXPAND_MEDIA, values.read_list, ids=source, words=words)
