"""Masks for `generate` of `transformers`, which is not imported."""

from __future__ import annotations

import operator
from typing import Any

from dottok.calls.constraints import Masked, Matcher
from dottok.calls.replies import ReplyStream
from dottok.errors import TokError


class LogitsProcessor:
    """`model.generate(..., logits_processor=[LogitsProcessor(matcher)])`, on any device and for any type of float.

    Each row of a batch or a beam search gets a copy of the matcher. A reply takes one row, and is given its ids.
    """

    def __init__(self, source: Matcher | ReplyStream) -> None:
        self._source = source
        self._prompts: list[list[int]] = []
        self._length_max = 0
        #: For each row, a matcher and the ids that it has accepted.
        self._rows: dict[int, tuple[Matcher, list[int]]] = {}

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        rows: list[list[int]] = input_ids.tolist()
        # Within one call of `generate`, the prompts stay and the rows grow by at most one id at a time.
        if len(rows[0]) > self._length_max + 1 or not self._prompts or self._prompts[0] != rows[0][: self._start]:
            self._prompts, self._length_max = rows, 0
        self._length_max = max(self._length_max, len(rows[0]))
        import numpy

        masks = numpy.zeros(scores.shape, numpy.float32)
        for row, ids in enumerate(rows):
            self._after(row, ids[self._start :]).mask_logits(masks[row])
        return scores + scores.new_tensor(masks)

    @property
    def _start(self) -> int:
        return len(self._prompts[0])

    def _after(self, row: int, ids: list[int]) -> Masked:
        source = self._source
        if isinstance(source, ReplyStream):
            if row or ids[: len(source.ids)] != source.ids:
                raise TokError("a reply follows one sequence, once: make one for each, without beams or an assistant")
            source.extend(ids[len(source.ids) :])
            return source
        if row not in self._rows:
            self._rows[row] = source.copy(), []
        matcher, accepted = self._rows[row]
        # Beams change rows, and an assistant's ids are taken back.
        is_same = [*map(operator.eq, accepted, ids), False]
        kept = is_same.index(False)
        matcher.rollback(len(accepted) - kept)
        del accepted[kept:]
        for id in ids[kept:]:
            if not matcher.accept(id):
                break  # The row has ended, and this is padding.
            accepted.append(id)
        return matcher
