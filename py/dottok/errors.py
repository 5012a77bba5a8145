"""The one exception that dottok raises for bad files, text and arguments, and how a value stands in its message."""


class TokError(ValueError):
    """A failure whose one-line message names the cause and the cure."""

    def __str__(self) -> str:
        # A message may quote a file, and a file may hold line ends or a terminal's escape sequences.
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in super().__str__())


class OutOfMemoryError(TokError, MemoryError):
    """Memory ran out during a call. The tokenizer still works."""

    def __str__(self) -> str:
        return "out of memory: pass less at a time, or free some memory"


def brief(value: object) -> str:
    """A value as it can stand in a one-line message."""
    text = {list: "a list", dict: "an object", type(None): "null"}.get(type(value)) or repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
