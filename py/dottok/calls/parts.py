"""Prompts built from parts, and image and video placeholders."""

import warnings
from typing import Any

from dottok.engine import values
from dottok.engine.core import Core, id_capacity
from dottok.engine.encoder import CallError
from dottok.errors import TokError
from dottok.lib import abi
from dottok.prompts import Run, Trusted


def encode_parts(core: Core, parts: object, /) -> tuple[list[int], list[tuple[int, int]]]:
    items = values.as_list(parts, "parts")
    records = abi.ffi.new("dottok_part[]", len(items))
    texts = []
    for record, item in zip(records, items, strict=True):
        if isinstance(item, Run):
            record.kind, record.size, record.id = abi.PART_RUN, item.count, item.id
        else:
            texts.append(values.utf8(item))
            record.kind = abi.PART_TRUSTED if isinstance(item, Trusted) else abi.PART_UNTRUSTED
            record.size = values.whole_number(len(texts[-1]), "a part's size in bytes")
    data = b"".join(texts)
    runs = [record for record in records if record.kind == abi.PART_RUN]
    capacity = id_capacity(len(data), len(items)) + sum(run.size for run in runs)

    arguments = (data, values.struct_buffer(records), len(items))
    try:
        ids = core.fill(
            "dottok_encode_parts", arguments, values.read_list, item_size=4, capacity=capacity, input_size=len(data)
        )
    except CallError as error:
        if error.status == abi.UNKNOWN_ID:
            raise TokError(
                f"part {error.result} is a Run of {items[error.result].id}, which is not an id here"
            ) from None
        raise
    return ids, [(run.start, run.start + run.size) for run in runs]


def expand_media(
    core: Core, ids: Any, counts: Any, image_id: int | None, video_id: int | None, strict: bool
) -> list[int]:
    source, repeats = values.u32_buffer(ids, "ids"), values.u32_buffer(counts, "counts")
    id_count, item_count = len(source) // 4, len(repeats) // 4
    media = abi.ffi.new("dottok_media *")
    media.image_id = 0 if image_id is None else values.whole_number(image_id, "image_token_id")
    media.video_id = 0 if video_id is None else values.whole_number(video_id, "video_token_id")

    arguments = (source, id_count, repeats, item_count, values.struct_buffer(media))
    capacity = id_count + sum(repeats.cast("I"))
    expanded = core.fill("dottok_expand_media", arguments, values.read_list, item_size=4, capacity=capacity)
    if media.placeholders != item_count:
        message = (
            f"the ids hold {media.placeholders} image or video placeholder(s), but {item_count} count(s) were given: "
            "pass one count for each item, and check image_token_id"
        )
        if strict:
            raise TokError(message)
        warnings.warn(message, stacklevel=3)
    return expanded
