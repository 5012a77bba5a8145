"""What a template writes around an assistant's turn, its reasoning and its content."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from dottok.converter.replies import probes
from dottok.converter.replies.gaps import Gap
from dottok.converter.replies.graph import (
    CLOSED,
    CONTENT,
    END,
    PROMPT,
    REASONING,
    START,
    WRAPPED,
    Action,
    Code,
    Edge,
    Graph,
    spell,
)
from dottok.converter.replies.probes import Probes, Shape, turn

_REASONING_TAG = re.compile(r"</?((?:\w+:)?(?:think|thinking|thought|reasoning)(?::\w+)?)>")
#: For templates that never write a message's reasoning, but name these.
_REASONING_PAIRS = [
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("◁think▷", "◁/think▷"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
]
_CONTENT_PAIRS = [("<response>", "</response>"), ("<answer>", "</answer>")]
_CALL_SLOTS = ("name", "id")
_HEADER_PIECE_COUNT_MAX = 24


@dataclass(frozen=True)
class Tokens:
    """What a tokenizer has, by name."""

    markers: Collection[str]
    stops: Collection[str]
    eos: str | None
    #: Whether a text's first token comes with a space, as in SentencePiece.
    leads_with_space: bool


class Turns:
    """Adds the edges of all but the calls, and tells how calls fit among them."""

    def __init__(self, graph: Graph, asker: Probes, tokens: Tokens, source: str, shape: Shape | None) -> None:
        self._graph, self._probes = graph, asker
        self._prompts = [
            asker.cut(text)
            for mode in probes.MODES
            for has_tools in (True, False)
            if (text := asker.text([], mode, prompted=True, has_tools=has_tools)) is not None
        ]
        self._traces = [trace for text in self._replies(shape) if (trace := asker.trace(text)) and trace.slots]
        # A stop token that a reply goes on after ends it only where it doesn't.
        passed = {text for gap in self._gaps(REASONING, CONTENT) for text in gap.texts} - {tokens.eos}
        self.tokens = replace(tokens, stops={*tokens.stops} - passed)
        self._named_pair = self._find_named_pair(source)
        #: Those that stand only between turns.
        self._turn_markers: list[str] = []
        self.header = self._find_header()
        unprompted = asker.cut(asker.text([]) or "")
        self._question_closers = [] if unprompted.places(self.header) else unprompted.texts
        self.opener = self.closer = Gap()
        self._find_reasoning()
        self.ending, self.has_stop = self._find_ending()
        #: What closes the content both before a call and at the end.
        self._content_closer = Gap()
        self.content_openers: list[Gap] = []
        #: The states from which calls start, and the text up to a call's name or id.
        self.call_openers: list[tuple[str, Gap]] = []
        answered = turn(calls=[{"a": 1}], shape=replace(shape, is_answered=True)) if shape else []
        #: A call, its result, and the next prompt.
        self._tool_round = (asker.text(answered, prompted=True) if answered else None) or ""
        self._add_reasoning()
        self._add_content(source)
        self._add_headers()

    def _replies(self, shape: Shape | None) -> Iterator[str | None]:
        text, thought = probes.CONTENT, probes.REASONING
        for mode in probes.MODES:
            yield self._probes.text(turn(text), mode)
            yield self._probes.text(turn(text, thought), mode)
            if shape:
                for content, reasoning in (("", ""), (text, ""), ("", thought), (text, thought)):
                    yield self._probes.text(turn(content, reasoning, [{"a": 1}], shape), mode)
        yield self._probes.text(turn(text), has_tools=False)
        yield self._probes.text(turn(text, thought), has_tools=False)

    def _gaps(self, source: str, *targets: str) -> list[Gap]:
        """Those that the template has written between such slots, up to a reply's first call."""
        found = []
        for trace in self._traces:
            slots = [START, *trace.slots, END]
            for pair, gap in zip(pairwise(slots), trace.gaps, strict=True):
                if pair[0] == source and pair[1] in targets:
                    found.append(gap)
                if pair[1] in _CALL_SLOTS:
                    break
        return found

    def _find_named_pair(self, source: str) -> tuple[Gap, Gap]:
        text = "".join(map(str, self._prompts)) + source
        pairs = [(f"<{tag}>", f"</{tag}>") for tag in _REASONING_TAG.findall(text)]
        pairs += (pair for pair in _REASONING_PAIRS if pair[0].strip() in text)
        opener, closer = pairs[0] if pairs else ("", "")
        return self._probes.cut(opener), self._probes.cut(closer)

    def _find_header(self) -> Gap:
        """The shortest end of what every prompt and reply starts with that tells an assistant's turn from the rest."""
        if len({gap.head(1) for gap in (*self._prompts, *(trace.gaps[0] for trace in self._traces))}) > 1:
            # A mode may add words to the question.
            self._prompts = [prompt.from_first_tag() for prompt in self._prompts]
            for trace in self._traces:
                trace.gaps[0] = trace.gaps[0].from_first_tag()
        starts = [trace.gaps[0] for trace in self._traces] or self._prompts or [Gap()]
        common = starts[0].head(starts[0].shared(*starts))
        # A prompt may have more turns before the assistant's.
        self._prompts = [prompt.rest(max(prompt.places(common), default=0)) for prompt in self._prompts]
        count = common.shared(*self._prompts)
        for tag in reversed(self._named_pair):
            count -= len(tag) * common.head(count).ends_with(tag)
        spaces = [gap.rest(count).lead for gap in self._prompts or starts]
        whole = Gap(common.pieces[:count], min(spaces, key=len))
        self._prompts = [prompt.rest(count).without_lead(whole.tail) for prompt in self._prompts]
        for trace in self._traces:
            trace.gaps[0] = trace.gaps[0].rest(count).without_lead(whole.tail)
        inner = {text for trace in self._traces for gap in trace.gaps[:-1] for text in gap.texts}
        self._turn_markers = [piece.text for piece in whole.pieces if piece.is_marker and piece.text not in inner]
        opening, in_replies = self._probes.opening(), [gap for trace in self._traces for gap in trace.gaps[:-1]]
        for at in reversed(range(count)):
            end = whole.rest(at).without_lead()
            # One that names the role may stand inside a reply, where it starts the turn afresh.
            is_distinct = any(map(str.isalpha, end.texts)) or not any(gap.places(end) for gap in in_replies)
            if whole.pieces[at].is_tag and is_distinct and len(whole.places(end)) == 1 and not opening.places(end):
                return end
        return whole.rest(max(0, count - _HEADER_PIECE_COUNT_MAX)).without_lead()

    def _find_reasoning(self) -> None:
        self.opener, self.closer = self._named_pair
        to_content, to_call = self._gaps(REASONING, CONTENT), self._gaps(REASONING, *_CALL_SLOTS)
        gaps = to_content + to_call
        if not gaps or not (count := gaps[0].shared(*gaps)):
            return
        if not to_content:
            tags = [index for index, piece in enumerate(gaps[0].pieces) if piece.is_tag]
            count = self.header_end(gaps[0]) or (tags[0] + 1 if tags else count)
        self.closer = gaps[0].spaced_head(self.header_end(gaps[0].head(count)) or count)
        openers = self._gaps(START, REASONING)
        self.opener = next(filter(None, [*openers, *self._prompts[:1]]), Gap())

    def _find_ending(self) -> tuple[Gap, bool]:
        last = next(iter(self._gaps(CONTENT, END)), Gap())
        if not last:
            # The turn is left open, until the next one starts.
            trace = self._probes.trace(self._probes.text([*turn(probes.CONTENT), {"role": "user", "content": "?"}]))
            if trace and trace.gaps[-1] and trace.gaps[-1].pieces[0].is_marker:
                last = trace.gaps[-1].head(1)
        return self.until_stop(last)

    def until_stop(self, gap: Gap) -> tuple[Gap, bool]:
        """What the model writes of the text after its message, and whether a stop token follows that."""
        if (stop := gap.first(self.tokens.stops)) is not None:
            return gap.spaced_head(stop), True
        if (at := gap.first(self._turn_markers)) is None:
            return gap, False
        # The first of them also end a user's turn; the others start the next.
        closers = {self._turn_markers[0], *self._question_closers}
        return gap.head(at + len(list(takewhile(closers.__contains__, gap.texts[at:])))), False

    def ends_turn(self, gap: Gap) -> bool:
        return gap.ends_with(self.ending.rest(-1)) or gap.rest(-1).first(self._turn_markers) is not None

    def header_end(self, gap: Gap) -> int:
        """Where the last header in it ends, or 0."""
        return max((at + len(self.header) for at in gap.places(self.header)), default=0)

    def crosses_turns(self, gap: Gap) -> bool:
        """Whether a model would have stopped on the way."""
        stop = gap.first(self.tokens.stops)
        return stop is not None and (gap.texts[stop] == self.tokens.eos or bool(self.header_end(gap)))

    def _after_reasoning(self, gap: Gap) -> Gap:
        """What is left of a gap from the start, once any empty reasoning has passed."""
        if (rest := gap.after(self.opener)).starts_with(self.closer):
            gap = rest.after(self.closer)
        return gap.rest(end).without_lead() if (end := self.header_end(gap)) else gap

    def _from_start(self, *targets: str) -> list[Gap]:
        gaps = self._gaps(START, *targets) + [self.opener + gap for gap in self._gaps(REASONING, *targets)]
        return [
            self._after_reasoning(gap) for gap in gaps if not self.crosses_turns(gap.after(self.opener + self.closer))
        ]

    def _add_reasoning(self) -> None:
        graph = self._graph
        if not (self.opener and self.closer):
            return
        graph.link(START, self.opener, REASONING)
        for source in (REASONING, START):
            graph.link(source, self.closer, CLOSED)
        # Harmony's models also end a turn in their reasoning.
        if (end := self.header_end(self.closer)) and end > len(self.header):
            graph.link(REASONING, self.closer.head(end - len(self.header)), CLOSED, peek=(Code.END,))

    def _add_content(self, source: str) -> None:
        graph = self._graph
        # Some templates write content where a model's reasoning is.
        openers = [gap for gap in self._from_start(CONTENT) if not gap.starts_with(self.opener)]
        self.content_openers = list(dict.fromkeys(filter(None, openers)))
        for opener in self.content_openers:
            graph.link(START, opener, CONTENT)
        space = max((gap.tail for gap in openers if not gap), key=len, default="")
        space += " " * (self.tokens.leads_with_space and not space.endswith(" "))
        graph.add(Edge(START, CONTENT, (space,) if space else ()))
        for pair in _CONTENT_PAIRS if self.closer and not self.content_openers else ():
            # MiniMax puts such tags around a tool's result instead.
            if all(tag in source for tag in pair) and pair[1] not in self._tool_round.partition(probes.RESULT)[2]:
                graph.link(START, self._probes.cut(pair[0]), WRAPPED)
                graph.link(WRAPPED, self._probes.cut(pair[1]), CLOSED)
        self._find_call_openers()
        if self._content_closer:
            graph.link(CONTENT, self._content_closer, CLOSED)
            self.add_ending(CLOSED, self.ending.rest(len(self._content_closer)), self.has_stop)
        self.add_ending(CONTENT, self.ending, self.has_stop)
        if REASONING in graph.kinds and not self.has_stop and self.ending.rest(-1).first(self._turn_markers) == 0:
            graph.link(REASONING, self.ending.rest(-1).head(1), END, Action.LENIENT)
        for state in (CONTENT, REASONING):
            if self.ending.lead and state in graph.kinds:
                graph.add(Edge(state, END, (self.ending.lead, Code.END)))
        for prompt in map(self._after_reasoning, self._prompts):
            if prompt and not prompt.starts_with(self.opener) and len(prompt) <= _HEADER_PIECE_COUNT_MAX:
                graph.link(START, prompt, CLOSED)

    def add_ending(self, source: str, gap: Gap, has_stop: bool) -> None:
        """Where no stop token ends the turn, its last marker does."""
        if gap:
            self._graph.link(source, gap.head(len(gap)), CLOSED if has_stop or not gap.pieces[-1].is_tag else END)

    def _find_call_openers(self) -> None:
        from_content = []
        for gap in self._gaps(CONTENT, *_CALL_SLOTS):
            if self.crosses_turns(gap):
                self.call_openers.append((START, self._after_reasoning(gap.rest(self.header_end(gap)))))
            elif end := self.header_end(gap):
                self._graph.link(CONTENT, gap.head(end), CLOSED)
                self.call_openers.append((START, gap.rest(end)))
            elif 0 < (count := gap.shared(self.ending)) < len(self.ending) + self.has_stop and gap.head(count).has_tag:
                self._content_closer = gap.head(count)
                self.call_openers.append((START, gap.rest(count)))
            else:
                from_content.append(gap)
        from_start = [self._after_content(gap) for gap in self._from_start(*_CALL_SLOTS)]
        from_start = [gap for gap in from_start if not gap.starts_with(self.opener)]
        self.call_openers[:0] = [(START, gap) for gap in from_start] + [(CONTENT, gap) for gap in from_content]
        starts = [gap for source, gap in self.call_openers if source == START] or from_content
        self.call_openers += [(START, gap) for gap in starts] + [(CONTENT, gap) for gap in starts if gap.has_tag]
        self.call_openers = list(dict.fromkeys(self.call_openers))

    def _after_content(self, gap: Gap) -> Gap:
        for opener in (*self.content_openers, Gap()):
            if (rest := gap.after(opener)).starts_with(self._content_closer):
                return rest.after(self._content_closer)
        return gap

    def _add_headers(self) -> None:
        headers = [self.header]
        _, result, after_result = self._tool_round.rpartition(probes.RESULT)
        if result and not (gap := self._probes.cut(after_result)).places(self.header):
            gap = gap.spaced_head(min(gap.places(self.opener) + gap.places(self.closer), default=len(gap)))
            tags = [index for index, piece in enumerate(gap.pieces) if piece.is_tag]
            headers += [gap.rest(tags[-1]).without_lead()] if tags else []
        for header in filter(None, headers):
            self._graph.add(Edge(PROMPT, START, tuple(spell(header))))
        if self.header.has_tag:
            # After a tool's result, some templates leave it to the model.
            self._graph.link(START, self.header, CLOSED, Action.LENIENT)
        if self.opener.has_tag:
            self._graph.add(Edge(PROMPT, START, (Code.PEEK, *spell(self.opener.without_lead()), Code.SPACES, Code.END)))
