"""Has the core read back what the template writes, so that a wrong syntax is an error and never a wrong message."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from dottok.calls.decoding import decode
from dottok.calls.replies import ReplyStream
from dottok.converter.replies import probes
from dottok.converter.replies.arguments import SAMPLE
from dottok.converter.replies.graph import Graph
from dottok.converter.replies.probes import Probes, Shape, turn
from dottok.engine import values
from dottok.engine.core import Core
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.lib import abi

_TOOLS = [probes.tool(probes.NAMES[0], dict(zip(probes.KEYS, ("string", "integer"), strict=True)))]


def syntax_file(section: bytes) -> bytes:
    file = Container()
    file[Kind.REPLY_SYNTAX] = section
    return file.to_bytes()


class RoundTrip:
    def __init__(self, open_core: Callable[[], Core], marker_ids: Mapping[str, int], eos: str | None) -> None:
        self._open_core, self._marker_ids, self._eos = open_core, marker_ids, eos

    def loses_calls(self, graph: Graph, asker: Probes, shape: Shape) -> bool:
        message = self._read(graph, asker.text(turn(calls=[SAMPLE], shape=shape)))
        if message is None:
            return False
        calls = [call["function"] for call in message.get("tool_calls", [])]
        return calls != [{"name": probes.NAMES[0], "arguments": SAMPLE}]

    def loses_reasoning(self, graph: Graph, asker: Probes) -> bool:
        text = asker.text(turn(probes.CONTENT, probes.REASONING)) or ""
        _, thought, rest = text.partition(probes.REASONING)
        if not thought:
            return False
        # Some templates write what opens it only in the prompt.
        messages = (self._read(graph, each) for each in (text, f"{asker.text([], prompted=True)}{thought}{rest}"))
        return all(message and thought not in message.get("reasoning_content", "") for message in messages)

    @cached_property
    def _core(self) -> Core:
        return self._open_core()

    def _read(self, graph: Graph, text: str | None) -> dict[str, Any] | None:
        """None if the tokenizer itself loses some of the text."""
        if text is None:
            return None
        prompt, start, reply = text.partition(probes.SENTINEL_START)
        try:
            prompt_ids, ids = map(self._encode, (prompt, start + reply + (self._eos or "")))
            if "".join(text.split()) not in "".join(decode(self._core, prompt_ids + ids, 0).split()):
                return None
            stream = ReplyStream(self._core, syntax_file(graph.to_bytes(self._marker_ids)), prompt_ids, _TOOLS)
        except TokError:
            return None
        stream.extend(ids)
        stream.finish()
        return stream.message

    def _encode(self, text: str) -> list[int]:
        flags = abi.NO_SPECIAL_TOKENS | abi.NO_PREFIX_SPACE
        return self._core.call(abi.CALL_ENCODE, values.read_list, text=values.utf8(text), flags=flags)
