"""`dottok verify`."""

from __future__ import annotations

import random
from argparse import Namespace
from collections.abc import Callable, Iterator

from dottok import Tokenizer
from dottok.cli.loading import open_tokenizer
from dottok.cli.terminal import escaped
from dottok.cli.text_input import TextReader, label_of
from dottok.errors import TokError
from dottok.progress import progress_bar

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
_DIFFERENCES_SHOWN = 5

_Encode = Callable[[str], list[int]]


def verify(arguments: Namespace) -> int:
    if arguments.against is None and (arguments.pattern or arguments.revision):
        raise TokError("--pattern and --revision describe the source; add --against SOURCE")
    native = open_tokenizer(arguments.tokenizer)
    wasm = open_tokenizer(arguments.tokenizer, "wasm")
    reader = TextReader(arguments.files, arguments.encoding)
    files = [(label_of(path), reader.whole(path)) for path in arguments.files]

    comparisons: list[tuple[str, _Encode, _Encode]] = [("wasm", native.encode, wasm.encode)]
    id_count = native.vocab_size
    if arguments.against is not None:
        from dottok.cli.references import load_reference

        reference = load_reference(arguments.against, arguments.revision, arguments.pattern)
        comparisons.append((reference.name, _encode_like(native, reference.plain_text), reference.encode))
        # Tokens that were appended since the conversion are not the reference's to know.
        id_count = min(id_count, reference.id_count)

    texts = [*((repr(text[:60]), text) for text in (*_SAMPLES, *_vocabulary_texts(native, id_count))), *files]
    differences: list[str] = []
    with progress_bar() as report:
        for index, (label, text) in enumerate(texts):
            report("Verifying", index / len(texts))
            for name, ours, theirs in comparisons:
                if difference := _difference(ours(text), theirs(text), name):
                    differences.append(f"{label}: {difference}")
            ids = native.encode(text)
            if native.decode(ids) != wasm.decode(ids):
                differences.append(f"{label}: native and wasm decode differently")

    for difference in differences[:_DIFFERENCES_SHOWN]:
        print(escaped(difference))
    if differences:
        raise TokError(f"{len(differences):,} differences on {len(texts):,} texts; is this the file's own source?")
    *others, last = ["native", *(name for name, _, _ in comparisons)]
    print(f"ok: {', '.join(others)} and {last} give the same ids on {len(texts):,} texts")
    if arguments.against is None:
        print("To compare with the source's own library too, add --against SOURCE.")
    return 0


def _encode_like(tokenizer: Tokenizer, plain_text: bool) -> _Encode:
    return lambda text: tokenizer.encode(text, add_special_tokens=not plain_text, split_special_tokens=plain_text)


def _vocabulary_texts(tokenizer: Tokenizer, id_count: int) -> Iterator[str]:
    """Texts of the file's own tokens: random ones, and those at both ends, where the special tokens are."""
    generator = random.Random(0)
    ids = range(id_count)
    ends = sorted({*ids[:_TOKENS_AT_EACH_END], *ids[-_TOKENS_AT_EACH_END:]})
    groups = [ends[start : start + _TOKENS_PER_TEXT] for start in range(0, len(ends), _TOKENS_PER_TEXT)]
    groups += [generator.choices(ids, k=_TOKENS_PER_TEXT) for _ in range(_RANDOM_TEXTS if ids else 0)]
    return (tokenizer.decode(group, skip_unknown_ids=True) for group in groups)


def _difference(ours: list[int], theirs: list[int], name: str) -> str | None:
    if ours == theirs:
        return None
    shorter = min(len(ours), len(theirs))
    at = next((index for index in range(shorter) if ours[index] != theirs[index]), shorter)
    return f"from token {at}, native gives {ours[at : at + 6]} and {name} gives {theirs[at : at + 6]}"
