"""Tells a published byte-level vocabulary by its tokens, for a source that doesn't say how it splits text."""

from __future__ import annotations

from collections.abc import Mapping

#: By llama.cpp's name for the split, an early token and a late one. Tokens that a later model appends change neither.
#: Llama 3's vocabulary extends cl100k's, and so comes first.
_PROBES = [
    ("llama-bpe", {20002: "Coord", 126715: "anglicky"}),
    ("dbrx", {20002: "Coord", 98752: "Thor"}),
    ("qwen2", {20005: "liche", 143830: "europ"}),
    ("gpt-4o", {20001: "Checked", 198496: "ulto"}),
    ("llama4", {20006: "ieurs", 198483: "cyjnych"}),
    ("tekken", {20002: "async", 129571: "checking"}),
    ("deepseek-v3", {20018: "stack", 126476: "bounds"}),
    ("deepseek-llm", {20000: "Socket", 99987: "osted"}),
    ("deepseek-coder", {20001: "variable", 30754: "sched"}),
    ("command-r", {20003: "achelor", 254492: "allur"}),
    ("falcon", {20000: "amples", 63523: "ranj"}),
    ("refact", {20000: "possible", 47715: "Abstractions"}),
    ("starcoder", {20002: "newcommand", 47651: "erramient"}),
    ("smollm", {20003: "discovery", 47651: "checker"}),
    ("mpt", {20007: "Double", 48931: "isesti"}),
    ("roberta-bpe", {20016: "uming", 48763: "Discussion"}),
    ("gpt-2", {20012: "Community", 48756: "worthiness"}),
]


def family_of(names: Mapping[int, str]) -> str | None:
    return next((family for family, probes in _PROBES if all(names.get(id) == probes[id] for id in probes)), None)
