"""A folder with a SentencePiece model and no tokenizer.json, as its class reads it."""

from __future__ import annotations

from dataclasses import replace

from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass, own_code
from dottok.converter.readers.auto_tokenizer.differences import FOLLOW
from dottok.converter.readers.auto_tokenizer.python_classes import WRAPPERS
from dottok.converter.readers.auto_tokenizer.rebuilding import (
    class_tokens,
    roles_of,
    templates_of,
    variant_of,
    with_steps,
)
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.sentencepiece_model import Piece, PieceKind, parse_pieces, read_sentencepiece
from dottok.converter.readers.token_templates import add_bos_and_eos, token_ids
from dottok.converter.readers.tokenizer_json import read_tokenizer_json
from dottok.converter.spec import AddedToken, Spec
from dottok.errors import TokError, brief
from dottok.format.added_tokens import check_id_count

#: The classes that put the pieces, with their own ids, into a pipeline of `tokenizers`.
_REBUILT = ("DebertaV2", "Gemma", "Llama", "T5")
#: For a file that is named alone: the classes that keep the library's ids, and whether they add BOS and EOS by default.
_KEEPING_IDS = {
    **dict.fromkeys(("llama", "codellama", "mistral", "mixtral", "phi3", "gemma", "gemma2", "gemma3"), (True, False)),
    **dict.fromkeys(("t5", "mt5", "umt5", "speecht5"), (False, True)),
}
_SENTINELS = 100


def read_sentencepiece_folder(data: bytes, cls: TokenizerClass | None, folder: ModelFolder) -> Spec:
    code = own_code(folder)
    if not folder.whole_model or cls is None or code or cls.name == "SpeechT5":
        return _as_the_library(data, cls, folder, code)
    if cls.name in WRAPPERS:
        spec = WRAPPERS[cls.name](read_sentencepiece(data), cls, folder)
    elif cls.name in _REBUILT:
        spec = _rebuilt(data, cls, folder)
    else:
        cure = "dottok has no reader for the rest" if cls.in_python else FOLLOW
        raise TokError(
            f"{cls} does not give this SentencePiece model's own ids, and the model holds only a part of its rules;"
            f" {cure}; for the ids of sentencepiece, name this one file"
        )
    return spec


def _as_the_library(data: bytes, cls: TokenizerClass | None, folder: ModelFolder, code: str | None) -> Spec:
    spec = read_sentencepiece(data)
    if cls and cls.roles and folder.family not in _KEEPING_IDS and not code:
        folder.disagree(f"{cls} does not give this SentencePiece model's own ids")
        return spec
    if code:
        folder.disagree(
            f"auto_map: the model's own {brief(code)} is code that dottok never runs, and may give other ids",
            can_follow=False,
        )
    elif cls and cls.name != "SpeechT5":
        spec.notes.append(f"the ids are sentencepiece's, and {cls} differs on some texts; for its ids give the folder")
    folder.add_listed_tokens(spec)
    if folder.whole_model and "<extra_id_0>" not in (ids := token_ids(spec)):
        sentinels = enumerate(_sentinels(folder, 0), max(ids.values()) + 1)
        spec.added_tokens += [AddedToken(id, name, special=True) for id, name in sentinels]
    bos, eos = _KEEPING_IDS.get(folder.family, (False, False))
    add_bos_and_eos(spec, folder, bos=bos, eos=eos or bool(folder.config["extra_ids"]))
    if cls and cls.name == "SpeechT5":
        spec.pair_template = [("A", 0), ("B", 1), *((item, 1) for item, _ in spec.single_template[1:])]
    return spec


def _sentinels(folder: ModelFolder, default: int) -> list[str]:
    """T5 counts its <extra_id_N> down to the end of the vocabulary."""
    count = folder.config["extra_ids"].count(default)
    check_id_count(count)
    return [f"<extra_id_{number}>" for number in reversed(range(count))]


def _rebuilt(data: bytes, cls: TokenizerClass, folder: ModelFolder) -> Spec:
    pieces, charsmap = parse_pieces(data)
    variant = variant_of(cls, folder, charsmap)
    is_bpe = variant.model["type"] == "BPE"
    sentinels = _sentinels(folder, _SENTINELS) if cls.name == "T5" else []
    pieces += [Piece(id, name, 0.0, PieceKind.CONTROL) for id, name in enumerate(sentinels, len(pieces))]
    ids = {piece.name: piece.id for piece in pieces}
    role = roles_of(cls, folder).get("unk_token")
    unknown = role.name if role else None
    model = dict(variant.model)
    if is_bpe:
        model |= {"vocab": ids, "merges": _merges(pieces), "unk_token": model["unk_token"] and unknown}
    else:
        model["vocab"] = [[piece.name, piece.score] for piece in pieces]
        if not isinstance(model["unk_id"], int) or cls.name == "DebertaV2":
            model["unk_id"] = next((piece.id for piece in pieces if piece.kind == PieceKind.UNKNOWN), None)
    spec = replace(with_steps(read_tokenizer_json({"model": model}), variant), source="sentencepiece")

    matched = (PieceKind.CONTROL, PieceKind.USER_DEFINED) if is_bpe else (PieceKind.CONTROL,)
    own = [AddedToken(0, name, special=kind == PieceKind.CONTROL) for _, name, _, kind in pieces if kind in matched]
    tokens = class_tokens(spec, cls, folder, own)
    # T5 adds its sentinels beside whatever the config lists.
    tokens = {name: AddedToken(ids[name], name, special=True) for name in sentinels} | tokens
    spec.added_tokens = list(tokens.values())
    if variant.keeps_templates:
        spec.special_tokens = {role: token.name for role, token in roles_of(cls, folder).items()}
        add_bos_and_eos(spec, folder, bos=False, eos=False)
    else:
        spec.single_template, spec.pair_template = templates_of(variant, cls, folder, token_ids(spec))
    return spec


def _merges(pieces: list[Piece]) -> list[list[str]]:
    """By score, as the model was trained. transformers 5 goes by id, and so parts runs of spaces otherwise."""
    names = dict.fromkeys(piece.name for piece in sorted(pieces, key=lambda piece: -piece.score))
    cuts = ((name[:cut], name[cut:]) for name in names for cut in range(1, len(name)))
    return [[left, right] for left, right in cuts if left in names and right in names]
