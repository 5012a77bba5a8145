"""The classes whose rules are Python code around a SentencePiece model or a vocabulary, said in a Spec's terms."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from dataclasses import replace

from dottok.converter import spec, unicode
from dottok.converter.passes import steps
from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass, facts
from dottok.converter.readers.auto_tokenizer.rebuilding import roles_of
from dottok.converter.readers.json_models import read_vocabulary
from dottok.converter.readers.json_values import Node
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.sentencepiece_model import NEVER_BEST
from dottok.converter.readers.token_templates import surround, token_ids
from dottok.converter.sources.folder import VOCAB
from dottok.converter.spec import AddedToken, Spec
from dottok.errors import TokError, brief
from dottok.format import U32_MAX
from dottok.format.alphabets import SPACE_MARK
from dottok.format.tables import CodePointSet

_ALONE = "for the ids of sentencepiece, name this one file"
#: As Python's `str.lower` and `\s` have them.
_FINAL_SIGMA = r"(?<=[\p{Cased}\p{Mn}])Σ(?!\p{Case_Ignorable}*\p{Cased})"
_SPACES = r"[\s\x1c-\x1f]+"
_LANGUAGE = re.compile(r">>[\w-]+<<", re.ASCII)
#: Noncharacters that the normalizer puts in, for added tokens to match by. What is left of them is unknown text.
_CODE_START, _STRETCH_START, _STRETCH_END, _WORD_GOES_ON = "\ufdd0\ufdd1\ufdd2\ufdd3"


def _marian(plain: Spec, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    if folder.config["separate_vocabs"].value:
        raise TokError(f"separate_vocabs: a .tok has one vocabulary for encoding and decoding, not two; {_ALONE}")
    result = _renumbered(plain, cls, folder)
    _add_tokens(result, cls, folder)
    _add_language_codes(result)
    _enclose(result, None, _role_id(result, "eos_token"))
    return result


def _add_language_codes(result: Spec) -> None:
    """A code such as `>>fr<<` counts only at the start, so a mark is put there. What follows starts a word."""
    added = {token.id for token in result.added_tokens}
    names = {id: name for id, name in result.model.tokens.items() if id not in added and _LANGUAGE.fullmatch(name)}
    if not names:
        return
    choice = "|".join(name[2:] for name in names.values())
    result.normalizer.insert(0, spec.Replace(spec.Regex(rf"\A>>(?=(?:{choice}))"), _CODE_START))
    result.added_tokens += (AddedToken(id, name, normalized=True) for id, name in names.items())
    result.pre_tokenizer[:0] = [
        spec.Prepend(SPACE_MARK, unless_present=True),
        spec.Replace(SPACE_MARK + _WORD_GOES_ON, ""),
    ]


def _m2m100(plain: Spec, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    result = _renumbered(plain, cls, folder)
    codes = folder.config["language_codes"].choice(
        {key: facts()["lists"][key] for key in ("m2m100", "wmt21")}, "m2m100"
    )
    first = len(folder.json(VOCAB).value)
    languages = {code: AddedToken(id, f"__{code}__", special=True) for id, code in enumerate(codes, first)}
    result.added_tokens += languages.values()
    _add_tokens(result, cls, folder)
    _enclose(result, folder.config["src_lang"].choice(languages, "en").id, _role_id(result, "eos_token"))
    return result


def _siglip(plain: Spec, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    if spec.Strip(U32_MAX, 0, " ") not in plain.normalizer or plain.normalizer[-1] != spec.Prepend(SPACE_MARK):
        raise TokError(f"{cls} needs a model with remove_extra_whitespaces and add_dummy_prefix; {_ALONE}")
    lowercase = [spec.Replace(spec.Regex(_FINAL_SIGMA), "ς"), spec.MapChars("lowercase")]
    no_punctuation = steps.Map(*unicode.CharMap.from_sets([(CodePointSet.of(string.punctuation), b"")]))
    # Only the text's start gets a mark. The class hides the model's own prefix behind a token that it then cuts off.
    plain.normalizer = [
        spec.Replace(SPACE_MARK, " "),
        spec.Prepend(SPACE_MARK, first_only=True),
        *(lowercase if folder.config["do_lower_case"].flag(True) else []),  # type: ignore[list-item]
        no_punctuation,
        spec.Replace(spec.Regex(_SPACES), " "),
        spec.Strip(1, 1, " "),
        *(step for step in plain.normalizer[:-1] if step != spec.Strip(U32_MAX, 0, " ")),
    ]
    for token in plain.added_tokens:
        token.pattern = ""
    _add_tokens(plain, cls, folder, strips=True)
    surround(plain, None, _role_id(plain, "eos_token"))
    plain.notes.append(
        f"{cls} adds a hidden token's score to each sum, so in a long run such as '00000000000000000' the same pieces"
        " may come in another order"
    )
    return plain


WRAPPERS: dict[str, Callable[[Spec, TokenizerClass, ModelFolder], Spec]] = {
    "Marian": _marian,
    "M2M100": _m2m100,
    "Siglip": _siglip,
}


def read_wav2vec2(vocabulary: Node, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    """Each character is a token, and decoding is CTC's."""
    if folder.config["do_lower_case"].value:
        raise TokError(
            f"do_lower_case: {cls} then changes text to capitals, which no step of the core does; set it false"
        )
    ids, tokens = read_vocabulary(vocabulary)
    delimiter = folder.config["word_delimiter_token"].value
    delimiter = delimiter if isinstance(delimiter, str) and delimiter else "|"
    result = Spec(
        source=VOCAB,
        model=spec.WordLevel(tokens=tokens),
        normalizer=[spec.Replace(" ", delimiter)],
        pre_tokenizer=[spec.FixedLength(1)],
        added_tokens=[AddedToken(id, name) for name, id in ids.items() if name[1:]],
    )
    _add_tokens(result, cls, folder)
    for token in result.added_tokens:
        token.lstrip = token.rstrip = token.lstrip or bool(token.name[1:] and token.name in ids)
        token.special &= token.name != delimiter
    result.model.unknown_id = _role_id(result, "unk_token")
    blank = [spec.Replace(result.special_tokens["pad_token"], "")] if "pad_token" in result.special_tokens else []
    space = spec.Replace(delimiter, folder.config["replace_word_delimiter_char"].text(" "))
    result.decoder = [spec.DropRepeats(), *blank, space, spec.Fuse(), spec.Strip(U32_MAX, 1, " ")]
    return result


def _role_id(result: Spec, role: str) -> int:
    if role not in result.special_tokens:
        raise TokError(f"{role} is null, but the model's class needs one; name it in tokenizer_config.json")
    return token_ids(result)[result.special_tokens[role]]


def _enclose(result: Spec, first: int | None, last: int) -> None:
    """These ids stand around a text, and around a pair as a whole."""
    surround(result, first, last)
    result.pair_template = [*result.single_template[:-1], ("B", 1), (last, 1)]


def _add_tokens(result: Spec, cls: TokenizerClass, folder: ModelFolder, *, strips: bool = False) -> None:
    """The listed tokens, and the special ones. Python matches them all in the raw text."""
    roles = roles_of(cls, folder)
    result.special_tokens = {role: token.name for role, token in roles.items()}
    ids = token_ids(result)
    tokens = {token.name: token for token in result.added_tokens}
    for token in [*roles.values(), *folder.extra_tokens()]:
        if token.name not in ids:
            ids[token.name] = max(ids.values()) + 1
        id = ids[token.name]
        tokens[token.name] = replace(token, id=id, lstrip=token.lstrip or strips, rstrip=token.rstrip or strips)
    for token in folder.listed_tokens():
        is_special = token.special or (token.name in tokens and tokens[token.name].special)
        tokens[token.name] = replace(token, special=is_special)
    result.added_tokens = [replace(token, normalized=bool(token.pattern)) for token in tokens.values()]


def _renumbered(plain: Spec, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    """The class takes the pieces as text, and looks each up in vocab.json. An unknown stretch is such a text too."""
    if VOCAB not in folder.names():
        raise TokError(f"{cls} takes its ids from a {VOCAB} beside this model; add that file, or {_ALONE}")
    ids, names = read_vocabulary(folder.json(VOCAB))
    model, unknown = plain.model, roles_of(cls, folder).get("unk_token")
    if missing := [name for name in model.tokens.values() if name not in ids]:
        raise TokError(
            f"{VOCAB} lacks {len(missing):,} of the model's pieces, such as {brief(missing[0])}. {cls} gives them all"
            f" the unknown id, and a .tok can't give several pieces one id; {_ALONE}"
        )
    if not unknown or unknown.name not in ids or any(not token.special for token in plain.added_tokens):
        raise TokError(
            f"{cls} needs its unk_token in {VOCAB}, and dottok a model without user-defined pieces; {_ALONE}"
        )
    assert isinstance(model, spec.Bpe | spec.Unigram)
    new_id = {id: ids[name] for id, name in model.tokens.items()}
    pieces = set(model.tokens.values())
    known = {name for name in pieces if len(name) == 1}
    strangers = (
        {} if model.byte_ids else {ids[name]: name for name in ids if name not in pieces and known.isdisjoint(name)}
    )
    strangers = {id: name for id, name in strangers.items() if name and not _LANGUAGE.fullmatch(name)}
    if isinstance(model, spec.Bpe):
        model.merges = [(new_id[left], new_id[right], new_id[made]) for left, right, made in model.merges]
    else:
        model.scores = dict.fromkeys(names, NEVER_BEST) | {new_id[id]: one for id, one in model.scores.items()}
    model.tokens = {id: name for id, name in names.items() if id not in strangers or name[1:]}
    model.unknown_id = ids[unknown.name]
    model.byte_ids = {byte: new_id[id] for byte, id in model.byte_ids.items()}
    result = replace(plain, added_tokens=[], settings={}, special_tokens={})
    if strangers:
        _add_stretches(result, strangers, known, has_codes=any(map(_LANGUAGE.fullmatch, ids)) and cls.name == "Marian")
    return result


def _add_stretches(result: Spec, names: dict[int, str], known: set[str], *, has_codes: bool) -> None:
    """Tokens in a script that the model lacks. Each counts only where it is a whole stretch of unknown characters."""
    ranges = CodePointSet.of(map(ord, known | {_CODE_START})).ranges()
    other = "[^" + "".join(rf"\x{{{first:X}}}-\x{{{last:X}}}" for first, last in ranges) + "]"
    result.normalizer += [
        spec.Replace(spec.Regex(f"(?<={other})(?!{other})"), _STRETCH_END + _WORD_GOES_ON * has_codes),
        spec.Replace(spec.Regex(f"(?<!{other})(?={other})"), _STRETCH_START),
    ]
    result.added_tokens += (
        AddedToken(id, name, normalized=True, pattern=_STRETCH_START + name + _STRETCH_END)
        for id, name in names.items()
    )
