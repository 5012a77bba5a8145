"""The one exception that dottok raises for bad files, text and arguments."""


class TokError(ValueError):
    """A failure whose one-line message names the cause and the cure."""


class OutOfMemoryError(TokError, MemoryError):
    """Memory ran out during a call. The tokenizer still works."""

    def __str__(self) -> str:
        return "out of memory: pass less at a time, or free some memory"
