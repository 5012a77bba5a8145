"""Reads a tiktoken rank file: on each line, a token's bytes in base64 and its rank, which is also its id."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping

from dottok.converter import regex, spec
from dottok.converter.passes.bpe_merges import merges_by_splitting
from dottok.converter.readers.json_values import Node
from dottok.converter.spec.names import check_token_sizes
from dottok.errors import TokError
from dottok.format import IDS_MAX, Behavior
from dottok.format.alphabets import UTF8_BYTES, bytes_to_chars

SOURCE = "tiktoken"

_LINE = re.compile(r"[ \t]*([A-Za-z0-9+/=]+)[ \t]+([0-9]{1,18})[ \t]*")
_END_OF_TEXT = "<|endoftext|>"
_HARMONY_STOPS = ("<|return|>", "<|call|>")


def is_rank_file(text: str) -> bool:
    lines = [line for line in text[:4096].split("\n") if line.strip()][:2]
    return len(lines) == 2 and all((match := _LINE.fullmatch(line)) and len(match[1]) % 4 == 0 for line in lines)


def read_rank_file(text: str, pattern: str | None, special_tokens: Mapping[str, int | None]) -> spec.Spec:
    tokens = parse_ranks(text)
    result = byte_pair_spec(SOURCE, tokens, split_regex(pattern))
    names = {id: repr(token) for id, token in tokens.items()}
    next_id = max(tokens) + 1
    for name, given_id in special_tokens.items():
        id = next_id if given_id is None else given_id
        if not 0 <= id < IDS_MAX:
            raise TokError(f"the special token {name!r} has id {id}, outside the limit of 0 to {IDS_MAX - 1:,}")
        if id in names:
            raise TokError(f"duplicate id {id}: the special token {name!r} and {names[id]}; choose a free id")
        names[id] = repr(name)
        next_id = max(next_id, id + 1)
        result.added_tokens.append(spec.AddedToken(id, name, special=True))
    return result


def read_encoding(text: str, settings: Node) -> spec.Spec:
    """One of OpenAI's encodings. Harmony gives one id two names, of which the reserved one is left out."""
    ids: dict[str, int] = settings["special_tokens"].as_type(dict)
    names = {ids[name]: name for name in sorted(ids, key=lambda name: "reserved" not in name)}
    result = read_rank_file(text, settings["pattern"].text(), {names[id]: id for id in sorted(names)})
    if _END_OF_TEXT in ids:
        result.special_tokens["eos_token"] = _END_OF_TEXT
    result.stop_ids = [ids[name] for name in _HARMONY_STOPS if name in ids]
    result.notes += [
        f"tiktoken also gives {name} the id of {names[id]}; a token has one name here, so the first is plain text"
        for name, id in ids.items()
        if names[id] != name
    ]
    return result


def split_regex(pattern: str | None) -> str:
    """The regex that a family's name stands for; any other pattern is a regex itself."""
    families = ", ".join(regex.NAMED_PATTERNS)
    if not pattern:
        raise TokError(f"a tiktoken rank file does not say how to split text; give --pattern: {families}, or a regex")
    name = pattern.lower().removesuffix("_base")
    if name in regex.NAMED_PATTERNS:
        return regex.NAMED_PATTERNS[name]
    if re.fullmatch(r"[\w-][\w.-]*", pattern):
        # As a regex, a mistyped name would match nothing, and all text would be dropped.
        raise TokError(f"--pattern {pattern} is no family that dottok knows; give one of {families}, or a regex")
    return pattern


def parse_ranks(text: str) -> dict[int, bytes]:
    tokens: dict[int, bytes] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        match = _LINE.fullmatch(line)
        if not match:
            raise TokError(f"line {number} is not base64 and a rank ({line[:40]!r}); the file is cut short or damaged")
        rank = int(match[2])
        if rank in tokens:
            raise TokError(f"line {number} has the duplicate id {rank}; the file is cut short or damaged")
        # Whisper's files end with an empty token, which they write as a lone `=`.
        tokens[rank] = b"" if match[1] == "=" else token_from_base64(match[1], f"line {number}")
    return tokens


def token_from_base64(spelled: str, where: str) -> bytes:
    try:
        return base64.b64decode(spelled, validate=True)
    except ValueError:
        raise TokError(f"{where}: {spelled[:40]!r} is not base64; the file is damaged, so download it again") from None


def byte_pair_spec(source: str, tokens: dict[int, bytes], pattern: str) -> spec.Spec:
    """tiktoken's algorithm: of the adjacent parts that spell a token, those with the lowest id merge first."""
    check_token_sizes(tokens.values())
    ids: dict[bytes, int] = {}
    for id, token in tokens.items():
        if ids.setdefault(token, id) != id:
            raise TokError(f"ids {ids[token]} and {id} are duplicates of one token, {token!r}; remove one")
    if missing := [byte for byte in UTF8_BYTES if bytes([byte]) not in ids]:
        raise TokError(f"no token is the byte 0x{missing[0]:02X}, so some text has no ids; is the file cut short?")
    names = {id: bytes_to_chars(token) for id, token in sorted(tokens.items()) if token}
    merges, ranks = merges_by_splitting(names, {id: id for id in names})
    matches = spec.Split(spec.Regex(pattern, "fancy_regex"), Behavior.REMOVED, invert=True)
    return spec.Spec(
        source=source,
        model=spec.Bpe(tokens=names, merges=merges, ranks=ranks, ignore_merges=True),
        added_tokens=[spec.AddedToken(ids[b""], "", pattern="")] if b"" in ids else [],
        pre_tokenizer=[matches, spec.BytesToChars()],
        decoder=[spec.CharsToBytes(), spec.Fuse()],
    )
