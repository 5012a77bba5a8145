"""The converter: a source goes through a reader to a Spec, and through the writer to a .tok.

`dottok.convert` names both this package and the public function. Python rebinds the name to the package whenever one
of its modules is imported, so the package itself is callable.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dottok.convert.sources import Source


def convert(
    source: str | os.PathLike[str] | Source,
    output: str | os.PathLike[str] | None = None,
    *,
    pattern: str | None = None,
    control: Iterable[str] = (),
    special_tokens: Iterable[str] | Mapping[str, int | None] = (),
    revision: str | None = None,
    subfolder: str | None = None,
    follow: str | None = None,
    format_version: int | None = None,
    chat_template: str | None = None,
) -> bytes:
    """Converts a source to a .tok, and writes it to `output` if that is given.

    The source is a tokenizer file, a GGUF, a model folder, a Hub id, `ollama:NAME` or `openai:NAME`. `subfolder` is
    where in a model its tokenizer is. With `follow="transformers"` the ids are those of `AutoTokenizer`.
    `control` names further tokens that untrusted text must never produce. `revision` is a Hub branch, tag or commit.
    A tiktoken rank file needs `pattern`, a family's name or a regex, and takes `special_tokens`: names with their ids,
    or names alone, which follow the highest id in order. The oldest runtimes need `format_version=1`.
    `chat_template` is Jinja source to store in place of the model's own templates.
    """
    from dottok.convert.conversion import run

    return run(
        source,
        output,
        pattern=pattern,
        control=control,
        special_tokens=special_tokens,
        revision=revision,
        subfolder=subfolder,
        follow=follow,
        format_version=format_version,
        chat_template=chat_template,
    )


class _CallablePackage(ModuleType):
    # `inspect.signature` follows `__wrapped__`. It would take the first parameter of `__call__` for `self`.
    __call__ = __wrapped__ = staticmethod(convert)

    def __reduce__(self) -> tuple[object, ...]:
        # Process pools pickle the callable that they are given.
        from importlib import import_module

        return import_module, (__name__,)


sys.modules[__name__].__class__ = _CallablePackage
