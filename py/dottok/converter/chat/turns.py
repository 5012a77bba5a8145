"""What a template shows of its control tokens: which end the model's turn, and which stand only inside its reply."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from jinja2 import nodes

from dottok.converter.chat.parsing import BrokenTemplateError, parse
from dottok.converter.chat.samples import ANSWER, NAME, NEXT_QUESTION, QUESTION, RESULT, SYSTEM, VALUES, Message
from dottok.converter.chat.shapes import Trial

#: Many templates leave reasoning and calls in the content, and so never write these themselves.
_REPLY_NAME = re.compile(
    r"^(?!.*(mode|effort|budget|instruction|response|result|output)).*(think|thought|reasoning|(tool|function).?call|python_tag)",
    re.IGNORECASE,
)
#: The core sets the first four, and the others are parameters of `render`.
_TAKEN_NAMES = ("messages", "tools", "documents", "add_generation_prompt", "self", "prompted")
_VARIABLE_COUNT_MAX = 24


class Reply(NamedTuple):
    """What follows the question, cut at the last word of the assistant's."""

    is_call: bool
    before: str
    #: Where the conversation ends with it, and where it goes on, up to the next message's text.
    tail: str
    between: str


@dataclass
class Markers:
    stops: set[str] = field(default_factory=set)
    #: Those that more of the same reply may follow.
    inside: set[str] = field(default_factory=set)
    after_answer: set[str] = field(default_factory=set)
    #: Those that stand nowhere but in a reply.
    of_replies: set[str] = field(default_factory=set)


class Turns:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        question = trial.said("user", QUESTION)
        self._unprompted, self._prompted = (
            trial.render(question, prompted=prompted).partition(QUESTION)[2] for prompted in (False, True)
        )
        self._replies = list(dict.fromkeys(self._sample_replies({})))
        self._usual_count = len(self._replies)
        variants = _variants(trial)
        self._replies = list(
            dict.fromkeys([*self._replies, *(each for one in variants for each in self._sample_replies(one))])
        )
        system = trial.said("system", SYSTEM)
        self._openings = {trial.render(system, question, **one).partition(QUESTION)[0] for one in [{}, *variants]}

    def texts(self) -> list[str]:
        """All that the template was seen to write."""
        return [
            self._prompted,
            *self._openings,
            *(reply.before + reply.tail + reply.between for reply in self._replies),
        ]

    def markers(self, control_tokens: Collection[str]) -> Markers:
        whole = "\0".join(self.texts())
        seen = sorted((name for name in control_tokens if name.strip() and name in whole), key=len, reverse=True)
        pattern = re.compile("(" + "|".join([*map(re.escape, seen), "(?!)"]) + ")")
        tokens = pattern.findall
        header, openers = self._start_of_turn(pattern)
        found = Markers(inside={name for reply in self._replies for name in tokens(reply.before)[len(header) :]})
        openers -= found.inside
        outside = set(header)
        for reply in sorted(self._replies, key=lambda reply: reply.is_call):
            tail, between = tokens(reply.tail), tokens(reply.between)
            if tail or reply.is_call:
                ending = _until(openers, _common([tail, between]) or tail)
            else:
                # The last turn is left open. A lone token that doesn't also end the user's only starts the next one.
                ending = between[:1] if between[1:] or between == header[:1] else []
            if not reply.is_call:
                found.after_answer.update((tail or between)[:1])
            if not (reply.is_call and found.stops & {*ending, *between}):
                found.stops.update([name for name in ending if name not in found.inside][-1:])
            own = _until(found.stops | openers, tail)
            found.of_replies.update(own)
            outside.update(between[len(_common([own, between])) :])

        named = set(filter(_REPLY_NAME.search, control_tokens))
        pairs = [(name.replace("/", "", 1), name) for name in named if "/" in name]
        paired = {name for pair in pairs if pair[0] in named for name in pair}
        named -= set(tokens("\0".join(self._openings)))
        found.of_replies = ((found.of_replies | found.inside | named) - outside | paired) - found.stops
        return found

    def _start_of_turn(self, pattern: re.Pattern[str]) -> tuple[list[str], set[str]]:
        """The tokens between the question and every reply, and those of them or of the prompt that open a turn."""
        # Split gives text and tokens by turns.
        header = _common([pattern.split(reply.before) for reply in self._replies[: self._usual_count]])[1::2]
        prompted, unprompted = pattern.findall(self._prompted), pattern.findall(self._unprompted)
        if prompted and prompted == header[: len(prompted)]:
            header = prompted
        # Some templates add the prompt whether or not it is asked for.
        closer_count = 1 if prompted == unprompted else len(_common([prompted, unprompted]))
        return header, set(prompted[closer_count:])

    def _sample_replies(self, variables: dict[str, Any]) -> Iterator[Reply]:
        trial = self.trial
        question, answer = trial.said("user", QUESTION), trial.said("assistant", ANSWER)
        going_on = [trial.said("user", NEXT_QUESTION)]
        samples: list[tuple[Message, str, list[Message]]] = [
            (answer, ANSWER, going_on),
            (trial.calling(), VALUES[0], [trial.result()]),
        ]
        samples += [
            (trial.calling(2, content), VALUES[1], [trial.result(0), trial.result(1)]) for content in (None, "text")
        ]
        for plain, word, following in samples:
            later = trial.render(question, plain, *following, **variables).rpartition(word)
            between = re.split(f"{NEXT_QUESTION}|{RESULT}", later[2])[0] if later[1] else ""
            for message in (plain, trial.reasoned(plain)):
                before, found, tail = (
                    trial.render(question, message, **variables).rpartition(QUESTION)[2].rpartition(word)
                )
                if found and "'thinking'" not in before:
                    yield Reply(word != ANSWER, before, tail, between)


def _variants(trial: Trial) -> list[dict[str, Any]]:
    """Each of the template's own variables, switched on and off: Llama ends a call otherwise with `builtin_tools`."""
    try:
        tree = parse(trial.prober.source)
    except BrokenTemplateError:
        return []
    tests = [node.test for node in tree.find_all(nodes.If)] + [node.test for node in tree.find_all(nodes.CondExpr)]
    tested = [
        node.name for test in tests for node in (test, *test.find_all(nodes.Name)) if isinstance(node, nodes.Name)
    ]
    names = [name for name in dict.fromkeys(tested) if name in trial.prober.variables and name not in _TAKEN_NAMES]
    names = [name for name in names if not name.endswith("_token")][:_VARIABLE_COUNT_MAX]
    return [{name: value} for name in names for value in ([NAME], True, False)]


def _until(ends: Collection[str], names: list[str]) -> list[str]:
    return list(takewhile(lambda name: name not in ends, names))


def _common(lists: Sequence[list[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))]
