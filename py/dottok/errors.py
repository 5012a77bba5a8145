"""The one exception that dottok raises for bad files, text and arguments."""


class TokError(ValueError):
    """A failure whose one-line message names the cause and the cure."""
