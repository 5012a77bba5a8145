"""The one exception that dottok raises for bad files, text and arguments."""


class TokError(ValueError):
    """A failure whose one-line message names the cause and the cure."""

    def __str__(self) -> str:
        # A message may quote a file, and a file may hold line ends or a terminal's escape sequences.
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in super().__str__())


class OutOfMemoryError(TokError, MemoryError):
    """Memory ran out during a call. The tokenizer still works."""

    def __str__(self) -> str:
        return "out of memory: pass less at a time, or free some memory"
