"""The `settings` and `stop_ids` sections: tokens' roles, the stop ids, and what the source says of its model."""

from __future__ import annotations

import warnings

from dottok.converter.spec import Spec
from dottok.format import Container, Kind, Setting

_ROLES = {
    "bos_token": Setting.BOS_ID,
    "eos_token": Setting.EOS_ID,
    "pad_token": Setting.PAD_ID,
    "unk_token": Setting.UNK_ID,
    "cls_token": Setting.CLS_ID,
    "sep_token": Setting.SEP_ID,
    "mask_token": Setting.MASK_ID,
}


def write_settings(container: Container, spec: Spec, vocab_size: int) -> None:
    settings = dict(spec.settings)
    ids = {name: token_id for token_id, name in sorted(spec.model.tokens.items())}
    ids |= {token.name: token.id for token in spec.added_tokens}
    for role, setting in _ROLES.items():
        if settings.get(setting, 0) >= vocab_size:
            warnings.warn(f"the {role}'s id {settings.pop(setting)} is outside the vocabulary; ignored", stacklevel=1)
        if role in spec.special_tokens and spec.special_tokens[role] in ids:
            settings.setdefault(setting, ids[spec.special_tokens[role]])
    if spec.model.unknown_id is not None:
        settings.setdefault(Setting.UNK_ID, spec.model.unknown_id)
    if spec.model_max_length is not None:
        settings[Setting.MODEL_MAX_LENGTH] = spec.model_max_length
    if spec.model_input_names is not None:
        settings[Setting.USES_TYPE_IDS] = int("token_type_ids" in spec.model_input_names)
    if spec.single_template != [("A", 0)]:
        settings.pop(Setting.NO_POST_PROCESSOR, None)
    numbers = [settings.get(setting, -1) + 1 for setting in Setting if setting <= max(settings, default=-1)]
    container[Kind.SETTINGS] = numbers
    write_stop_ids(container, {id for id in spec.stop_ids if 0 <= id < vocab_size})


def write_stop_ids(container: Container, stop_ids: set[int]) -> None:
    """Adds to those that the file has. EOS is always one, and alone it needs no section."""
    eos_ids = {number - 1 for number in container[Kind.SETTINGS][Setting.EOS_ID : Setting.EOS_ID + 1] if number}
    if stop_ids - eos_ids:
        container[Kind.STOP_IDS] = sorted({*stop_ids, *eos_ids, *container[Kind.STOP_IDS]})
