"""Texts on which to compare two tokenizers that should agree."""

import random
from collections.abc import Iterator

from dottok.tokenizer import Tokenizer

_SAMPLES = (
    "",
    " ",
    "Hello, world! It's 9:45; they'RE here, and we'll pay $1,234,567.89.",
    "  two leading spaces,   three inside, and two trailing  ",
    "line one\r\nline two\n\n\n\tindented\n",
    "def area(r: float) -> float:\n    return 3.14159 * r**2  # camelCase_and_snake/path/to\n",
    "Ça coûte 5 €, naïve Straße, İstanbul, ΟΔΟΣ; e\u0301 a\u0323\u0307 ﬁ ½ Ｆｕｌｌ",
    "Привет, мир! Γειά σου κόσμε. Բարեւ. გამარჯობა.",
    "你好，世界。こんにちは、カタカナ。안녕하세요 \u1112\u1161\u11ab",
    "مرحبا بالعالم שלום नमस्ते दुनिया สวัสดีครับ ሰላም",
    "👩\u200d👩\u200d👧 🇳🇱 ❤\ufe0f 𠜎 \U000e0041",
    "\x00\x01\x7f\x85\xa0\u200b\u2028\u3000\ufeff\ufffd▁",
    "a" * 300 + " " * 50 + "7" * 40,
)
_RANDOM_TEXTS = 300
_TOKENS_PER_TEXT = 24
_TOKENS_AT_EACH_END = 300


def sample_texts(tokenizer: Tokenizer, id_count: int) -> list[str]:
    """The same texts every time, some made of the tokens below `id_count`."""
    return [*_SAMPLES, *_vocabulary_texts(tokenizer, id_count)]


def _vocabulary_texts(tokenizer: Tokenizer, id_count: int) -> Iterator[str]:
    """Texts of the file's own tokens: random ones, and those at both ends, where the special tokens are."""
    generator = random.Random(0)
    ids = range(id_count)
    ends = sorted({*ids[:_TOKENS_AT_EACH_END], *ids[-_TOKENS_AT_EACH_END:]})
    groups = [ends[start : start + _TOKENS_PER_TEXT] for start in range(0, len(ends), _TOKENS_PER_TEXT)]
    groups += [generator.choices(ids, k=_TOKENS_PER_TEXT) for _ in range(_RANDOM_TEXTS if ids else 0)]
    return (tokenizer.decode(group, skip_unknown_ids=True) for group in groups)
