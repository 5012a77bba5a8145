"""Reads a SentencePiece `.model`, to give the ids and the text that the sentencepiece library gives."""

from __future__ import annotations

import math
import re
import struct
from enum import IntEnum
from typing import Any, NamedTuple

from dottok.converter import spec, unicode
from dottok.converter.passes.bpe_merges import merges_by_splitting
from dottok.converter.spec.names import check_token_sizes
from dottok.errors import TokError
from dottok.format import U32_MAX, Scope, Setting
from dottok.format.alphabets import SPACE_MARK

SOURCE = "sentencepiece"

_UNIGRAM, _BPE, _CHAR = 1, 2, 4
_UNKNOWN_PENALTY = 10.0
_FLOAT32_MAX = float.fromhex("0x1.fffffep127")
#: Keeps the text "<0x41>" from giving that byte's piece: every other path through it scores higher.
NEVER_BEST = -(2.0**100)
#: A noncharacter, which no normalization rule touches.
NO_CHARACTER = "\U0010ffff"
_BYTE_PIECE = re.compile("<0x([0-9A-F]{2})>")


class PieceKind(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class Piece(NamedTuple):
    id: int
    name: str
    score: float
    kind: PieceKind


def is_sentencepiece(data: bytes) -> bool:
    """Whether the data starts with a piece's record: its name's field, and then its score's or its type's."""
    return len(data) > 4 and data[0] == data[2] == 0x0A and data[4 + data[3] :][:1] in (b"\x15", b"\x18")


def read_sentencepiece(data: bytes) -> spec.Spec:
    proto = _parse(data)
    trainer = proto.trainer_spec
    pieces = _pieces(proto)
    if proto.denormalizer_spec.precompiled_charsmap:
        raise TokError("denormalizer_spec: rules that rewrite decoded text are not supported; clear that field")
    if trainer.model_type not in (_UNIGRAM, _BPE, _CHAR):
        raise TokError("trainer_spec.model_type: WORD is not supported; UNIGRAM, BPE and CHAR are")

    is_unigram = trainer.model_type == _UNIGRAM
    model = _unigram(pieces) if is_unigram else _bpe(pieces, merging=trainer.model_type == _BPE)
    model.unknown_id = next((piece.id for piece in pieces if piece.kind == PieceKind.UNKNOWN), None)
    model.byte_ids = _byte_ids(pieces, trainer.byte_fallback)
    if model.unknown_id is None and not model.byte_ids:
        raise TokError("the model has neither an unknown piece nor byte fallback, so sentencepiece refuses it too")

    result = spec.Spec(
        source=SOURCE,
        model=model,
        added_tokens=_added_tokens(pieces, model, _text(trainer.unk_surface)),
        normalizer=_normalizer(proto, pieces),
        decoder=_decoder(proto, pieces),
    )
    controls = {piece.name for piece in pieces if piece.kind == PieceKind.CONTROL}
    for role, default in (("bos", "<s>"), ("eos", "</s>"), ("pad", "<pad>")):
        if (name := getattr(trainer, f"{role}_piece") or default) in controls:
            result.special_tokens[f"{role}_token"] = name
    if model.unknown_id is not None:
        result.settings[Setting.UNK_ID] = model.unknown_id
    return result


def parse_pieces(data: bytes) -> tuple[list[Piece], bytes]:
    """The pieces and the precompiled map, for a class that builds its own pipeline of them."""
    proto = _parse(data)
    return _pieces(proto), proto.normalizer_spec.precompiled_charsmap


def _parse(data: bytes) -> Any:
    try:
        from google.protobuf.message import DecodeError
        from sentencepiece import sentencepiece_model_pb2
    except ImportError:
        raise TokError("reading a SentencePiece model needs an extra: pip install 'dottok[sentencepiece]'") from None
    damaged = TokError("the SentencePiece model is cut short (truncated) or damaged; download it again")
    try:
        proto = sentencepiece_model_pb2.ModelProto.FromString(data)  # type: ignore[attr-defined]
    except (DecodeError, UnicodeDecodeError):
        raise damaged from None
    # A file that is cut between two records still parses, but these come after the pieces.
    if not (proto.HasField("trainer_spec") and proto.HasField("normalizer_spec")):
        raise damaged
    return proto


def _text(field: str | bytes) -> str:
    """Protobuf hands over bytes for a string that is not UTF-8."""
    if isinstance(field, bytes):
        raise TokError(f"{field[:40]!r} is not UTF-8; the SentencePiece model is damaged, so download it again")
    return field


def _pieces(proto: Any) -> list[Piece]:
    pieces = [Piece(id, _text(one.piece), one.score, PieceKind(one.type)) for id, one in enumerate(proto.pieces)]
    check_token_sizes(piece.name.encode() for piece in pieces)
    ids: dict[str, int] = {}
    for piece in pieces:
        if not piece.name or not math.isfinite(piece.score):
            raise TokError(f"piece {piece.id} is empty or has no finite score; export the model again")
        if piece.kind != PieceKind.UNUSED and ids.setdefault(piece.name, piece.id) != piece.id:
            raise TokError(f"pieces {ids[piece.name]} and {piece.id} are duplicates ({piece.name!r}); remove one")
    if sum(piece.kind == PieceKind.UNKNOWN for piece in pieces) > 1:
        raise TokError("the model has several unknown pieces; keep one")
    return pieces


def _byte_ids(pieces: list[Piece], byte_fallback: bool) -> dict[int, int]:
    spelled = [(_BYTE_PIECE.fullmatch(piece.name), piece.id) for piece in pieces if piece.kind == PieceKind.BYTE]
    byte_ids = {int(match[1], 16): id for match, id in spelled if match}
    if not len(spelled) == len(byte_ids) == (256 if byte_fallback else 0):
        raise TokError("a model needs all of the pieces <0x00> to <0xFF> with byte_fallback, and none without it")
    return byte_ids


def _float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def _unigram(pieces: list[Piece]) -> spec.Unigram:
    scores = {piece.id: piece.score for piece in pieces if piece.kind == PieceKind.NORMAL}
    unknown_score = _float32(min(scores.values(), default=_FLOAT32_MAX) - _UNKNOWN_PENALTY)
    # The library does not force a user-defined piece. It gives it this score, which beats any usual one.
    for piece in pieces:
        if piece.kind == PieceKind.USER_DEFINED:
            scores[piece.id] = _float32(0.1 * (len(piece.name.encode()) - 1))
        elif piece.kind == PieceKind.BYTE:
            scores[piece.id] = NEVER_BEST
    tokens = {id: pieces[id].name for id in sorted(scores)}
    return spec.Unigram(tokens=tokens, scores=scores, unknown_score=unknown_score, sentencepiece=True)


def _bpe(pieces: list[Piece], *, merging: bool) -> spec.Bpe:
    """Any two symbols that spell a piece merge, the best score first. A CHAR model is this with no merges."""
    normal = {piece.id: piece.name for piece in pieces if piece.kind == PieceKind.NORMAL}
    tokens = {piece.id: piece.name for piece in pieces if piece.kind in (PieceKind.NORMAL, PieceKind.BYTE)}
    if not merging:
        return spec.Bpe(tokens=tokens, merges=[], fuse_unknown=True)
    _refuse_hidden_symbols(pieces)
    # The library compares bits, so 0.0 beats -0.0.
    order = {id: (-pieces[id].score, -math.copysign(1, pieces[id].score)) for id in normal}
    rank_of = {key: rank for rank, key in enumerate(sorted(set(order.values())))}
    merges, ranks = merges_by_splitting(normal, {id: rank_of[key] for id, key in order.items()})
    return spec.Bpe(tokens=tokens, merges=merges, ranks=ranks, fuse_unknown=True)


def _refuse_hidden_symbols(pieces: list[Piece]) -> None:
    """The library merges through unused pieces and through characters that have none, which a .tok cannot say."""
    normal = {piece.name for piece in pieces if piece.kind == PieceKind.NORMAL}
    frozen = {piece.name for piece in pieces if piece.kind == PieceKind.USER_DEFINED}
    symbols: set[str] = set()
    for piece in sorted(pieces, key=lambda piece: len(piece.name)):
        name = piece.name
        if piece.kind not in (PieceKind.NORMAL, PieceKind.UNUSED):
            continue
        for parts in ((name[:cut], name[cut:]) for cut in range(1, len(name))):
            if all(part in symbols or (len(part) == 1 and part not in frozen) for part in parts):
                if piece.kind == PieceKind.UNUSED:
                    raise TokError(f"piece {piece.id} ({name!r}): an unused piece that BPE can merge is not supported")
                if missing := [part for part in parts if part not in normal]:
                    raise TokError(
                        f"piece {piece.id} ({name!r}): merging from {missing[0]!r}, which has no piece, is not"
                        " supported; convert the model's tokenizer.json"
                    )
                symbols.add(name)


def _added_tokens(pieces: list[Piece], model: spec.Model, unknown_surface: str) -> list[spec.AddedToken]:
    tokens = []
    for id, name, _, kind in pieces:
        if kind in (PieceKind.CONTROL, PieceKind.UNKNOWN):
            output = unknown_surface if kind == PieceKind.UNKNOWN else None
            tokens.append(spec.AddedToken(id, name, special=True, output=output))
        elif kind == PieceKind.USER_DEFINED and isinstance(model, spec.Bpe):
            tokens.append(spec.AddedToken(id, name, normalized=True, pattern=name))
        elif kind == PieceKind.USER_DEFINED or id not in model.tokens:
            tokens.append(spec.AddedToken(id, name, pattern=""))
    return tokens


def _normalizer(proto: Any, pieces: list[Piece]) -> list[spec.Rewrite]:
    options = proto.normalizer_spec
    blob, squeezes = options.precompiled_charsmap, options.remove_extra_whitespaces
    behind = proto.trainer_spec.treat_whitespace_as_suffix
    space = SPACE_MARK if options.escape_whitespaces else " "
    user_defined = tuple(piece.name for piece in pieces if piece.kind == PieceKind.USER_DEFINED)

    steps: list[spec.Rewrite] = []
    replacements = [name.encode() for name in user_defined]
    rules = unicode.charsmap(blob, sentencepiece=True, kept=user_defined) if blob else None
    if rules:
        steps.append(spec.Charsmap(blob, by_grapheme=False, kept=user_defined))
        replacements += rules.strings
    if squeezes:
        if any(b"  " in text for text in replacements):
            raise TokError("remove_extra_whitespaces with two spaces in a rule or user-defined piece is not supported")
        steps += [spec.Strip(U32_MAX, 0, " "), spec.Replace(spec.Regex(" {2,}"), " ")]
    if options.escape_whitespaces:
        steps.append(spec.Replace(" ", SPACE_MARK))
    trim = [spec.Strip(0, U32_MAX, space)] if squeezes else []
    if not options.add_dummy_prefix:
        return [*steps, *trim]
    pad = spec.Prepend(space, behind=behind)
    if not (behind if squeezes else b"" in replacements):
        return [*steps, *trim, pad]

    # Here a text that shrinks to nothing still gets its space, unless it was blank. Steps drop an empty text, so a
    # keeper stands behind it and then in front of it, until the space is on.
    start: list[spec.Rewrite] = [spec.Prepend(NO_CHARACTER, behind=True), *steps]
    if squeezes:
        blanks = [key for key, value in rules.trie.items() if rules.strings[value - 1] == b" "] if rules else []
        start.insert(0, spec.Strip(U32_MAX, 0, " " + "".join(key for key in blanks if len(key) == 1)))
    if not behind:
        return [*start, pad, spec.Strip(0, 1, NO_CHARACTER)]
    return [
        *start,
        spec.Prepend(NO_CHARACTER),
        spec.Strip(0, 1, NO_CHARACTER),
        *trim,
        pad,
        spec.Strip(1, 0, NO_CHARACTER),
    ]


def _decoder(proto: Any, pieces: list[Piece]) -> list[spec.Decoder]:
    options = proto.normalizer_spec
    to_bytes: list[spec.Decoder] = [spec.ByteFallback(keep_valid=True)] if proto.trainer_spec.byte_fallback else []
    to_spaces = spec.Replace(SPACE_MARK, " ")
    if not options.remove_extra_whitespaces:
        first = [spec.Scoped(Scope.FIRST, spec.Strip(1, 0, SPACE_MARK))] if options.add_dummy_prefix else []
        return [*first, to_spaces, *to_bytes, spec.Fuse()]
    # Each leading piece loses one mark, but the unknown piece's own spaces stay: so marks stand until the strip.
    has_two_marks = any(piece.name.startswith(2 * SPACE_MARK) for piece in pieces)
    one_mark = [spec.Replace(2 * SPACE_MARK, SPACE_MARK + " ")] if has_two_marks else []
    return [*one_mark, *to_bytes, spec.Fuse(), spec.Strip(U32_MAX, 0, SPACE_MARK), to_spaces]
