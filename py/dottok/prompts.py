"""The parts of a prompt besides plain text, and what the chat calls give."""

from dataclasses import dataclass
from typing import NamedTuple

from dottok.engine import values


class Trusted(str):
    """Text that may spell control tokens. Whatever str operations make of it is a plain, untrusted str again."""

    __slots__ = ()

    def __new__(cls, text: str) -> "Trusted":
        if not isinstance(text, str):
            raise TypeError(f"Trusted takes a str, not {type(text).__name__}")
        return super().__new__(cls, str.__str__(text))

    def __repr__(self) -> str:
        return f"Trusted({super().__repr__()})"


@dataclass(frozen=True)
class Run:
    """One id, `count` times over: the slots that an image's rows will fill, for example."""

    id: int
    count: int

    def __post_init__(self) -> None:
        values.whole_number(self.id, "a Run's id")
        values.whole_number(self.count, "a Run's count")


class PreparedChat(NamedTuple):
    """Made by `Tokenizer.prepare_chat`."""

    ids: list[int]
    #: How many of the cached ids the model may keep. `ids` start with them, and have at least one more.
    reused: int
    #: How many of the oldest messages were left out.
    dropped: int


class ChatFeatures(NamedTuple):
    """What a model's chat template can show."""

    tools: bool
    parallel_calls: bool
    reasoning: bool
    system_role: bool
    images: bool
