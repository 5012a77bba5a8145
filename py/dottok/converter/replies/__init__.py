"""From chat templates to the machine that reads a model's replies: docs/reply-format.md."""

from dottok.converter.replies.sections import add_syntax, derive_on_the_spot, syntax_faults

__all__ = ["add_syntax", "derive_on_the_spot", "syntax_faults"]
