"""Templates for sources that have no post-processor."""

from __future__ import annotations

from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.spec import Spec


def token_ids(spec: Spec) -> dict[str, int]:
    ids = {name: id for id, name in sorted(spec.model.tokens.items())}
    return ids | {token.name: token.id for token in spec.added_tokens}


def surround(spec: Spec, before: int | None, after: int | None) -> None:
    """Puts these ids around each text."""
    start, end = ([] if id is None else [id] for id in (before, after))
    spec.single_template = [*((id, 0) for id in start), ("A", 0), *((id, 0) for id in end)]
    spec.pair_template = [*spec.single_template, *((id, 1) for id in start), ("B", 1), *((id, 1) for id in end)]


def add_bos_and_eos(spec: Spec, folder: ModelFolder, *, bos: bool, eos: bool) -> None:
    """Follows `add_bos_token` and `add_eos_token`, which default to the arguments."""
    ids = token_ids(spec)

    def wanted(role: str, default: bool) -> int | None:
        token = folder.roles.get(role)
        name = token.name if token else spec.special_tokens.get(role, "")
        return ids.get(name) if folder.config[f"add_{role}"].flag(default) else None

    surround(spec, wanted("bos_token", bos), wanted("eos_token", eos))
