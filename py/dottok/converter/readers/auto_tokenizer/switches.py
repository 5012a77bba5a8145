"""Sets a config's switches, such as `do_lower_case`, in the steps of a tokenizer.json. The rest of them stay."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass
from dottok.converter.readers.model_folder import ModelFolder
from dottok.format.alphabets import SPACE_MARK

Step = dict[str, Any]

_LISTS = {"normalizer": "normalizers", "pre_tokenizer": "pretokenizers", "decoder": "decoders"}
#: The switches of BERT's classes, as fields of a BertNormalizer.
_BERT_FIELDS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
    "clean_text": "clean_text",
}
_PREFIX = {"type": "Prepend", "prepend": SPACE_MARK}
_MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE_MARK}
_FIRST_SPACE = {"type": "Strip", "content": " ", "start": 1, "stop": 0}


def switched_steps(document: dict[str, Any], cls: TokenizerClass, folder: ModelFolder) -> dict[str, Any]:
    """The entries of the document that change. A switch that the class doesn't take, or that is null, changes none."""
    before = {stage: _flat(document.get(stage), key) for stage, key in _LISTS.items()}
    stages = _Stages(copy.deepcopy(before), cls, folder)
    for key in cls.switches:
        if not folder.config[key]:
            continue
        is_on = folder.config[key].flag()
        if "tokenize_chinese_chars" in cls.switches:
            for step in stages.find("normalizer", "BertNormalizer"):
                step[_BERT_FIELDS[key]] = is_on
        elif key in _SETTERS:
            _SETTERS[key](stages, is_on)
    return {
        stage: {"type": "Sequence", _LISTS[stage]: steps}
        for stage, steps in stages.steps.items()
        if steps != before[stage]
    }


class _Stages:
    def __init__(self, steps: dict[str, list[Step]], cls: TokenizerClass, folder: ModelFolder) -> None:
        self.steps, self._cls, self._folder = steps, cls, folder

    def find(self, stage: str, *kinds: str) -> list[Step]:
        return [step for step in self.steps[stage] if step.get("type") in kinds]

    def set_prefix_space(self, is_on: bool) -> None:
        # After a split, ByteLevel puts a space before every piece. transformers 4 never set that, so no model that it
        # saved was trained so. Version 5 marks the configs that it saves.
        if len(self.steps["pre_tokenizer"]) == 1 or self._folder.config["backend"]:
            for step in self.find("pre_tokenizer", "ByteLevel"):
                step["add_prefix_space"] = is_on
        is_llama = self._cls.name in ("Llama", "CodeLlama")
        on = "first" if is_llama and not self._folder.config["legacy"].value else "always"
        off = "first" if self._cls.name == "DebertaV2" else "never"
        changed = False
        for step in self.find("pre_tokenizer", "Metaspace"):
            scheme = step.get("prepend_scheme", "always" if step.get("add_prefix_space", True) else "never")
            if is_on != (scheme not in ("never", off)):
                changed = True
                for twin in (step, *self.find("decoder", "Metaspace")):
                    twin.pop("add_prefix_space", None)
                    twin["prepend_scheme"] = on if is_on else off
        # Older files of Llama's kind mark spaces in the normalizer.
        normalizer = self.steps["normalizer"]
        if is_llama and _MARK_SPACES in normalizer and is_on != (_PREFIX in normalizer):
            changed = True
            self._put("normalizer", _PREFIX, is_on, normalizer.index(_MARK_SPACES))
        if changed and self._cls.name == "Llama":
            self._put("decoder", _FIRST_SPACE, is_on, len(self.steps["decoder"]))

    def set_lowercase(self, is_on: bool) -> None:
        place = 0 if self._cls.name == "DebertaV2" else self._first_of("Precompiled")
        self._put("normalizer", {"type": "Lowercase"}, is_on, place)

    def keep_accents(self, is_on: bool) -> None:
        if is_on == bool(self.find("normalizer", "StripAccents")):
            for kind in ("NFKD", "StripAccents"):
                self._put("normalizer", {"type": kind}, not is_on, self._first_of("Lowercase", "Precompiled"))

    def split_punctuation(self, is_on: bool) -> None:
        self._put("pre_tokenizer", {"type": "Punctuation", "behavior": "Isolated"}, is_on, 0)

    def _first_of(self, *kinds: str) -> int:
        normalizer = self.steps["normalizer"]
        return next((at for at, step in enumerate(normalizer) if step.get("type") in kinds), len(normalizer))

    def _put(self, stage: str, step: Step, is_wanted: bool, place: int) -> None:
        if not is_wanted:
            self.steps[stage] = [other for other in self.steps[stage] if other != step]
        elif step not in self.steps[stage]:
            self.steps[stage].insert(place, step)


#: `legacy` is not among them: only version 5 rebuilds a tokenizer.json by it.
_SETTERS: dict[str, Callable[[_Stages, bool], None]] = {
    "add_prefix_space": _Stages.set_prefix_space,
    "do_lower_case": _Stages.set_lowercase,
    "keep_accents": _Stages.keep_accents,
    "split_by_punct": _Stages.split_punctuation,
}


def _flat(step: Step | None, key: str) -> list[Step]:
    if step is None:
        return []
    return [inner for item in step[key] for inner in _flat(item, key)] if key in step else [step]
