"""From the Spec's added tokens to the file's entries: their patterns, their outputs, and which are control tokens."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from dottok.converter.passes.step_lists import StepLists
from dottok.converter.passes.steps import BytesToChars, Fuse, Step, write_steps
from dottok.converter.passes.vocabulary import Vocabulary
from dottok.converter.spec import AddedToken, Spec
from dottok.engine.core import Core
from dottok.errors import TokError, brief
from dottok.format import AddedFlag, Alphabet, Container, Field, Kind, ModelKind, Op
from dottok.format.added_tokens import Entry
from dottok.format.alphabets import SPACE_MARK, bytes_to_chars, chars_to_bytes, swap

_ROLE_MARKER = re.compile(r"<\|.+\|>|<｜.+｜>", re.DOTALL)


def build_entries(spec: Spec, lists: StepLists, vocabulary: Vocabulary) -> list[Entry]:
    tokens = _tokens_with_entries(spec, vocabulary)
    made = vocabulary.made_among(token.id for token in tokens)
    core = cache(lambda: _normalizing_core(lists.normalizer))
    templates = list(spec.chat_templates.values())
    entries: dict[tuple[bool, bytes | int], Entry] = {}
    # Of tokens that normalize to one pattern the reference takes any. Here it is the one so named, or else the first.
    for token, pattern in sorted(
        ((token, _pattern(token, lists, core)) for token in tokens),
        key=lambda pair: (pair[1] != pair[0].name.encode(), pair[0].id),
    ):
        is_spelling = token.id in made and spec.model.tokens[token.id] == token.name
        output = _output(token, pattern, lists, is_spelling)
        matched = b"" if (token.normalized, pattern) in entries else pattern
        entry = Entry(token.id, token.name, matched, output, _flags(token, templates))
        entries[token.normalized, matched or token.id] = entry
    return list(entries.values())


def _tokens_with_entries(spec: Spec, vocabulary: Vocabulary) -> list[AddedToken]:
    """The added tokens, and those plain ones that have no stored text or are named as control tokens."""
    tokens = {token.id: token for token in spec.added_tokens}
    if len(tokens) < len(spec.added_tokens):
        raise TokError("two added tokens have the same id; give each its own")
    control = set(spec.control)
    for token_id, name in spec.model.tokens.items():
        if token_id not in tokens and (token_id not in vocabulary.texts or name in control):
            tokens[token_id] = AddedToken(token_id, name, pattern="", output=name)
    if missing := control - {token.name for token in tokens.values()}:
        raise TokError(f"control names {brief(min(missing))}, which is no token; spell it as the vocabulary does")
    return [replace(token, control=True) if token.name in control else token for token in tokens.values()]


def _normalizing_core(normalizer: list[Step]) -> Core:
    container = Container()
    write_steps(container, Kind.NORMALIZER, normalizer)
    record = dict.fromkeys(Field, 0) | {Field.KIND: ModelKind.WORDLEVEL, Field.VOCAB_SIZE: 1, Field.TEXT_SIZE: 1}
    container[Kind.MODEL] = list(record.values())
    container[Kind.TOKEN_RUNS], container[Kind.TOKEN_SIZES], container[Kind.TOKEN_BYTES] = [0, 1], [1], b"a"
    container[Kind.SINGLE_TEMPLATE] = container[Kind.PAIR_TEMPLATE] = [0, 0]
    write_steps(container, Kind.DECODER, [Fuse()])
    return Core(container.to_bytes())


def _pattern(token: AddedToken, lists: StepLists, core: Callable[[], Core]) -> bytes:
    if token.pattern is not None:
        return (swap(token.pattern) if token.normalized and lists.normalizer_swaps else token.pattern).encode()
    if not (token.normalized and lists.normalizer):
        return token.name.encode()
    pattern = core().normalize(token.name)
    if not pattern:
        # The reference would match it everywhere, and so cut every text into single characters.
        raise TokError(f"the added token {brief(token.name)} normalizes to nothing; set its `normalized` to false")
    return pattern


def _output(token: AddedToken, pattern: bytes, lists: StepLists, is_spelling: bool) -> bytes:
    """`is_spelling`: the model makes this token too, so a byte-level decoder reads its name as bytes."""
    text = token.name if token.output is None else token.output
    is_spelling |= token.output is not None
    if token.normalized and token.output is None and token.pattern is None:
        # The reference decodes a normalized token to its normalized text.
        text = swap(pattern.decode()) if lists.normalizer_swaps else pattern.decode()
        is_spelling |= BytesToChars() in lists.normalizer
    if lists.alphabet == Alphabet.BYTES:
        return (chars_to_bytes(text) if is_spelling else None) or text.encode()
    if lists.decoder[0].op == Op.CHARS_TO_BYTES and not is_spelling:
        return bytes_to_chars(text.encode()).encode()
    return (swap(text) if lists.alphabet == Alphabet.SWAPPED else text).encode()


def is_spelled_in(chat_templates: list[str], name: str) -> bool:
    """Whitespace doesn't count, since templates have it as ordinary text."""
    return bool(name.replace(SPACE_MARK, " ").strip()) and any(name in template for template in chat_templates)


def _flags(token: AddedToken, chat_templates: list[str]) -> AddedFlag:
    in_template = is_spelled_in(chat_templates, token.name)
    wanted = {
        AddedFlag.SPECIAL: token.special,
        AddedFlag.CONTROL: token.control or token.special or in_template or _ROLE_MARKER.fullmatch(token.name),
        AddedFlag.NORMALIZED: token.normalized,
        AddedFlag.SINGLE_WORD: token.single_word,
        AddedFlag.LSTRIP: token.lstrip,
        AddedFlag.RSTRIP: token.rstrip,
    }
    return AddedFlag(sum(flag for flag, is_set in wanted.items() if is_set))
