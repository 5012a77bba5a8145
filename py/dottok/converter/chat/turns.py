"""What a template shows of how the model ends its turn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dottok.calls.chat import rendering
from dottok.calls.chat.value_tree import tree_bytes
from dottok.engine.core import Core
from dottok.errors import TokError

_QUESTION, _ANSWER = "QUESTION-7f3a", "ANSWER-7f3a"


def end_of_turn(file: bytes, control_tokens: Iterable[str]) -> str | None:
    """The control token that the file's default template writes right after an assistant's text, if it writes one."""
    names = sorted(filter(str.strip, control_tokens), key=len, reverse=True)

    def token_after(word: str, *messages: Mapping[str, str]) -> str | None:
        request = tree_bytes({"messages": list(messages), "now": [2000, 1, 1, 0, 0, 0]})
        try:
            text = rendering.text(Core(None), request, file).encode()
        except TokError:
            return None
        _, found, rest = text.decode().partition(word)
        return next((name for name in names if found and rest.lstrip().startswith(name)), None)

    question, answer = {"role": "user", "content": _QUESTION}, {"role": "assistant", "content": _ANSWER}
    if last := token_after(_ANSWER, question, answer):
        return last
    # Some templates leave the last turn open. A token that doesn't also end the user's turn only starts the next one.
    earlier = token_after(_ANSWER, question, answer, question)
    return earlier if earlier == token_after(_QUESTION, question, answer, question) else None
