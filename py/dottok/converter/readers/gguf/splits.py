"""What each name in `tokenizer.ggml.pre` stands for: how llama.cpp really splits text, and its other defaults.

Some of its regexes only select a hand-written splitter, and its engine reads `\\p{Lu}` and its kin as `\\p{L}`. The
patterns here give the pieces that it gives.
"""

from __future__ import annotations

from functools import partial
from itertools import groupby
from typing import NamedTuple

from dottok.converter import spec
from dottok.converter.readers.gguf.characters import scan, with_older_classes
from dottok.converter.regex.families import ASCII_CASE, NO_CONTRACTIONS
from dottok.converter.unicode.classes import CL100K, O200K
from dottok.errors import TokError, brief
from dottok.format import Behavior


class Pre(NamedTuple):
    #: Applied in turn. A pattern alone isolates its matches.
    splits: tuple[str | tuple[str, Behavior], ...]
    ignore_merges: bool = False
    adds_bos: bool = False
    #: Whatever `add_bos_token` says.
    always_adds_bos: bool = False
    has_default_bos: bool = True
    on_bytes: bool = True
    marks_spaces: bool = False
    #: A run of line feeds that is a token gets that token, whatever the merges say.
    keeps_line_feeds: bool = False


_CONTRACTIONS = "(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SIGNS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_ASCII_SIGNS = r"!-/:-@\[-`{-~"
_DIGIT, _THREE_DIGITS, _DIGITS = r"\p{N}", r"\p{N}{1,3}", r"\p{N}+"
_THOUSANDS = (r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))", Behavior.MERGED_WITH_PREVIOUS)
_LINES = (r"\n", Behavior.CONTIGUOUS)
_GPT2 = spec.GPT2_REGEX
_BLOOM = r" ?[^(\s|.,!?…。，、।۔،)]+"
_KANA_AND_HAN = r"[\u4e00-\u9fa5\u3040-\u30ff]+"
#: Whitespace outside ASCII matches nothing but `\s`.
_DEEPSEEK_SCRIPTS = r"[\u0800-\u9fa5\uac00-\ud7ff&&\S]+"
_DEEPSEEK_WORDS = rf"[{_ASCII_SIGNS}][A-Za-z]+|[^\r\n\p{{L}}\p{{P}}\p{{S}}]?[\p{{L}}\p{{M}}]+| ?[\p{{P}}\p{{S}}]+"
_DEEPSEEK_LETTERS = (
    r"\s?[A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af\u0370-\u0373"
    r"\u0376\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f"
    r"\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77"
    r"\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d"
    r"\u1f80-\u1fb4\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ff4"
    r"\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128\u212a-\u212d\u212f-\u2134\u2139"
    r"\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d"
    r"\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a"
    r"\uff41-\uff5a\x{10400}-\x{1044F}\x{104B0}-\x{104D3}\x{104D8}-\x{104FB}\x{10C80}-\x{10CB2}\x{10CC0}-\x{10CF2}"
    r"\x{118A0}-\x{118DF}\x{1E900}-\x{1E943}]+"
)
_AFMOE_SCRIPTS = (
    r"[\u4e00-\u9fff\u3400-\u4dbf\u8c48-\ufaff\u3040-\u309f\u30a0-\u30ff\uff65-\uff9f\u2f00-\u2fdf\u0e40-\u0e7f"
    r"\u0e80-\u0eff\u1780-\u17ff\u1000-\u109f\uaa60-\uaa7f\ua9e0-\ua9ff\uac00-\ud7af\u1100-\u11ff]+"
)
_YOUTU_SCRIPTS = (
    r"[\uac00-\ud7a3\u3131-\u318e]+|[\uff01\u2026\u201c\u201d\u2018\u2019\u2014\uff1a\uff1b\uff0c\u3001-\u303f"
    r"\ufe30-\ufe4f]+|[\u3105-\u312f]+|[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+"
)
_KIMI_HAN = r"\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\x{20000}-\x{2A6DF}\x{2A700}-\x{2EBEF}\x{2F800}-\x{2FA1F}"
_JAIS_SPACES = (
    r"\s*[\r\n]+|" + "".join(rf"\s{{{1 << power}}}(?!\S)|" for power in range(9, 1, -1)) + r"\s{1,2}(?!\S)|\s"
)


def _cl100k(digits: str, words: str = r"\p{L}+", signs: str = _SIGNS + r"[\r\n]*", spaces: str = _SPACES) -> str:
    return "|".join([_CONTRACTIONS, _LEAD + words, digits, signs, spaces])


def _o200k(digits: str, letters: str, ending: str = _CONTRACTIONS + "?", *, by_case: bool = True) -> str:
    """Only ASCII has letter case here, unlike in the original."""
    upper, lower = (f"[{letters}&&[^{other}]]" if by_case else f"[{letters}]" for other in ("a-z", "A-Z"))
    words = [f"{_LEAD}{upper}*{lower}+{ending}", f"{_LEAD}{upper}+{lower}*{ending}"]
    return "|".join([*words, digits, _SIGNS + r"[\r\n/]*", _SPACES])


_LLAMA3, _QWEN2 = _cl100k(_THREE_DIGITS), _cl100k(_DIGIT)
_LETTERS = r"\p{L}\p{M}"
_GPT4O, _TEKKEN = _o200k(_THREE_DIGITS, _LETTERS), _o200k(_DIGIT, _LETTERS, ending="")
#: The patterns that a scanner can stand in for.
_SCANNERS = {
    _LLAMA3: partial(scan, CL100K, 3, ASCII_CASE),
    _QWEN2: partial(scan, CL100K, 1, ASCII_CASE),
    _GPT4O: partial(scan, O200K, 3, ASCII_CASE),
    _TEKKEN: partial(scan, O200K, 1, NO_CONTRACTIONS),
}
_KIMI = "|".join(
    [
        f"[{_KIMI_HAN}]+",
        rf"{_LEAD}[\p{{L}}&&[^{_KIMI_HAN}]]+{_CONTRACTIONS}?",
        _THREE_DIGITS,
        _SIGNS + r"[\r\n]*",
        _SPACES,
    ]
)
_PRES = {
    "default": Pre((r"[\p{P}$+<=>^~|]+", _GPT2, _DIGITS, "[0-9]{3}")),
    "gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert jina-v1-en jina-v2-code"
    " roberta-bpe exaone4 mpt olmo jais trillion granite-docling": Pre((_GPT2,)),
    "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2": Pre((_DIGIT, _GPT2)),
    "falcon": Pre((r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}")),
    "chameleon": Pre(
        ("<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", r"[\t\n]| {4}| {2}", _DIGIT, rf"[\p{{P}}{_ASCII_SIGNS}]", _GPT2),
        adds_bos=True,
    ),
    "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano": Pre(
        (_LLAMA3,), ignore_merges=True, adds_bos=True
    ),
    "dbrx smaug-bpe": Pre((_LLAMA3,)),
    "chatglm-bpe": Pre((_LLAMA3,), has_default_bos=False),
    "glm4 glm5": Pre((_LLAMA3,), ignore_merges=True, has_default_bos=False),
    "jais-2": Pre((_cl100k(_THREE_DIGITS, spaces=_JAIS_SPACES),)),
    "minicpm5": Pre((_THREE_DIGITS, _cl100k(_DIGITS)), ignore_merges=True),
    "qwen2 deepseek-r1-qwen kormo f2llmv2 megrez stablelm2 hunyuan solar-open grok-2 bailingmoe bailingmoe2"
    " llada-moe domyn-edge": Pre((_QWEN2,)),
    "qwen35": Pre((_cl100k(_DIGIT, r"[\p{L}\p{M}]+", r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*"),)),
    "seed-coder": Pre((_cl100k(_DIGIT, signs=_SIGNS),)),
    "ufakzeka": Pre((_QWEN2.removeprefix(_CONTRACTIONS + "|"),)),
    "laguna": Pre((_LINES, _QWEN2)),
    "exaone-moe": Pre((_cl100k(_DIGIT, r"(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+", _SIGNS + r"[\r\n/]?"),)),
    "gpt-4o llama4 kanana2 talkie minimax-m2": Pre((_GPT4O,)),
    "tekken pixtral nemotron-3.5-embed": Pre((_TEKKEN,), ignore_merges=True, adds_bos=True),
    "tekken-num3": Pre(
        (_o200k(rf"{_THOUSANDS[0]}|\p{{N}}{{1,2}}", _LETTERS, ending=""),), ignore_merges=True, adds_bos=True
    ),
    "k2-horizon": Pre((_cl100k(_THREE_DIGITS, r"[\p{L}\p{M}\u200c\u200d]+").replace("[sS]", "[sS\u017f]"),)),
    "flint": Pre(
        (_THREE_DIGITS, _KANA_AND_HAN, rf"{_LEAD}[{_LETTERS}]+{_CONTRACTIONS}?| ?[\p{{P}}\p{{S}}]+[\r\n]*|{_SPACES}")
    ),
    "zonos3": Pre((r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",)),
    "soprano": Pre((_DIGIT, r"\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+"), on_bytes=False),
    "granite-embed-multi-97m": Pre((_GPT4O,), ignore_merges=True),
    "inkling2": Pre((_GPT4O,), ignore_merges=True, has_default_bos=False),
    "tiny_aya cohere2moe": Pre((_THOUSANDS, _o200k(_THREE_DIGITS, _LETTERS, by_case=False))),
    "youtu": Pre((_YOUTU_SCRIPTS, _o200k(_DIGIT, _LETTERS, by_case=False)), ignore_merges=True),
    "kimi-k2": Pre((_KIMI,)),
    "deepseek-llm": Pre(
        (
            r"[\r\n]",
            _DEEPSEEK_LETTERS,
            r"\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3001\u3002]+",
            r"\s+\z",
            _DEEPSEEK_SCRIPTS,
            _DIGITS,
        )
    ),
    "deepseek-coder": Pre((r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_SCRIPTS, _DIGIT)),
    "deepseek-v3 hunyuan-dense joyai-llm hy_v4": Pre(
        (_THREE_DIGITS, _KANA_AND_HAN, rf"{_DEEPSEEK_WORDS}[\r\n]*|{_SPACES}")
    ),
    "spark2_5": Pre((_THREE_DIGITS, _KANA_AND_HAN, rf"{_DEEPSEEK_WORDS}|[\r\n]|\s+(?!\S)|\s+", _DIGIT)),
    "afmoe": Pre((_THOUSANDS, _AFMOE_SCRIPTS, rf"{_DEEPSEEK_WORDS}[\r\n]*|{_SPACES}")),
    "poro-chat bloom gpt3-finnish": Pre((_BLOOM,)),
    "viking": Pre((_BLOOM, _DIGIT)),
    "superbpe": Pre((_DIGITS, ("[0-9]{3}(?=(?:[0-9]{3})*(?![0-9]))", Behavior.MERGED_WITH_NEXT))),
    "gemma4 granite-embed-multi-311m": Pre(
        (_LINES,), always_adds_bos=True, on_bytes=False, marks_spaces=True, keeps_line_feeds=True
    ),
    "mmbert": Pre((_LINES,), on_bytes=False, marks_spaces=True, keeps_line_feeds=True),
    "sarvam-moe domyn-small": Pre((_LINES,), on_bytes=False, marks_spaces=True),
    "whitespace": Pre((r"\S+",), on_bytes=False),
}
PRES = {name: pre for names, pre in _PRES.items() for name in names.split()}


def find_pre(name: str) -> Pre:
    if name not in PRES:
        raise TokError(
            f"tokenizer.ggml.pre: {brief(name)} is unknown, so how to split text is too; upgrade dottok, or convert"
            " the model that the GGUF was made from"
        )
    return PRES[name]


def split_steps(pre: Pre) -> list[spec.PreTokenizer]:
    if len(pre.splits) == 1 and pre.splits[0] in _SCANNERS:
        return [_SCANNERS[str(pre.splits[0])]()]
    pairs = [(split, Behavior.ISOLATED) if isinstance(split, str) else split for split in pre.splits]
    steps: list[spec.PreTokenizer] = []
    # A literal range holds newer characters too. DeepSeek's has none, and its three splits make one scanner.
    for by_category, group in groupby(pairs, lambda pair: r"\p" in pair[0] or pair[0] == _KANA_AND_HAN):
        splits = [spec.Split(spec.Regex(pattern), behavior) for pattern, behavior in group]
        steps += with_older_classes(splits) if by_category else splits
    return steps
