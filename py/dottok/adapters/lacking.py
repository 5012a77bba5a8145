"""What an adapter lacks raises by name, and is never silently ignored."""

from typing import TYPE_CHECKING, ClassVar


class Adapter:
    #: How a message calls this adapter.
    _LABEL: ClassVar[str]

    if not TYPE_CHECKING:  # A type checker should still report a name that is missing.

        def __getattr__(self, name):
            raise AttributeError(f"{self._LABEL} has no {name!r}; docs/adapters.md lists what it has")
