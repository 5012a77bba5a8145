"""The `model` of a tokenizer.json."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterator

from dottok.converter import spec
from dottok.converter.readers.json_values import JsonFloat, Node
from dottok.errors import brief
from dottok.format import IDS_MAX

#: How far below its worst piece the reference scores an unknown character.
_UNKNOWN_PENALTY = 10.0
_SCORE_MAX = 3e38


def read_model(node: Node, *, exact_scores: bool) -> spec.Model:
    """`exact_scores` reads Unigram scores with correct rounding, which the reference does not."""
    readers: dict[str, Callable[[Node], spec.Model]] = {
        "BPE": _bpe,
        "Unigram": lambda node: _unigram(node, exact_scores),
        "WordPiece": _wordpiece,
        "WordLevel": _wordlevel,
    }
    return node["type"].choice(readers, _implied_type(node))(node)


def _implied_type(node: Node) -> str:
    if node["merges"]:
        return "BPE"
    if node["max_input_chars_per_word"]:
        return "WordPiece"
    return "Unigram" if isinstance(node["vocab"].value, list) else "WordLevel"


def read_vocabulary(node: Node) -> tuple[dict[str, int], dict[int, str]]:
    ids: dict[str, int] = node.as_type(dict)
    for name, token_id in ids.items():
        if type(token_id) is not int or not 0 <= token_id < IDS_MAX:
            node.fail(f"{brief(name)} has the id {brief(token_id)}; ids must be whole numbers below {IDS_MAX:,}")
    tokens = {token_id: name for name, token_id in ids.items()}
    if len(tokens) < len(ids):
        [(shared, _)] = Counter(ids.values()).most_common(1)
        first, second = [brief(name) for name, token_id in ids.items() if token_id == shared][:2]
        node.fail(f"duplicate id {shared}, for both {first} and {second}; give each token its own")
    return ids, tokens


def _byte_ids(node: Node, ids: dict[str, int]) -> dict[int, int]:
    names = {byte: f"<0x{byte:02X}>" for byte in range(256)} if node["byte_fallback"].flag(False) else {}
    return {byte: ids[name] for byte, name in names.items() if name in ids}


def _bpe(node: Node) -> spec.Bpe:
    ids, tokens = read_vocabulary(node["vocab"])
    if node["dropout"].value:
        warnings.warn("BPE dropout is for training, and is ignored", stacklevel=1)
    prefix = node["continuing_subword_prefix"].text("")
    unknown = node["unk_token"].text() if node["unk_token"] else None
    return spec.Bpe(
        tokens=tokens,
        unknown_id=None if unknown is None else ids.get(unknown),
        missing_unknown=None if unknown in ids else unknown,
        merges=_merges(node["merges"], ids, prefix),
        byte_ids=_byte_ids(node, ids),
        prefix=prefix,
        suffix=node["end_of_word_suffix"].text(""),
        fuse_unknown=node["fuse_unk"].flag(False),
        ignore_merges=node["ignore_merges"].flag(False),
    )


def _merges(node: Node, ids: dict[str, int], prefix: str) -> list[tuple[int, int, int]]:
    merges: dict[tuple[int, int], int] = {}
    prefix_size = len(prefix.encode())
    for left, right in _merge_names(node):
        # The reference cuts off as many bytes as the prefix has, without looking at them.
        joined = left + (right.encode()[prefix_size:].decode(errors="surrogateescape") if prefix else right)
        try:
            pair, result = (ids[left], ids[right]), ids[joined]
        except KeyError as missing:
            node.fail(
                f"the merge of {brief(left)} and {brief(right)} needs {brief(missing.args[0])}, "
                "which the vocabulary lacks; add the token or remove the merge"
            )
        # A repeated merge takes the later rank.
        merges.pop(pair, None)
        merges[pair] = result
    return [(left, right, result) for (left, right), result in merges.items()]


def _merge_names(node: Node) -> Iterator[list[str]]:
    for index, merge in enumerate(node.as_type(list)):
        if type(merge) is str and merge.startswith("#version"):
            continue
        names = merge.split(" ") if type(merge) is str else merge
        if type(names) is not list or len(names) != 2 or type(names[0]) is not str or type(names[1]) is not str:
            node.fail(f"merge {index} is not a pair of tokens, but {brief(merge)}; export the tokenizer again")
        yield names


def _unigram(node: Node, exact_scores: bool) -> spec.Unigram:
    vocabulary = node["vocab"]
    in_order = "a Unigram vocabulary lists [piece, score] pairs whose ids are their places, never sparse or reordered"
    if isinstance(vocabulary.value, dict):
        vocabulary.fail(f"found an object, but {in_order}")
    tokens: dict[int, str] = {}
    scores: dict[int, float] = {}
    for token_id, entry in enumerate(vocabulary.as_type(list)):
        if type(entry) is not list or len(entry) != 2 or type(entry[0]) is not str:
            vocabulary.fail(f"entry {token_id} is malformed: {in_order}")
        tokens[token_id], score = entry
        if type(score) not in (int, float, JsonFloat) or not abs(score) < _SCORE_MAX:
            vocabulary.fail(f"entry {token_id} has the score {brief(score)}; it must be a finite 32-bit number")
        scores[token_id] = score.as_serde_reads_it() if type(score) is JsonFloat and not exact_scores else float(score)
    unknown_id = node["unk_id"].count() if node["unk_id"] else None
    if unknown_id is not None and unknown_id not in tokens:
        node["unk_id"].fail(f"{unknown_id} is not in the vocabulary; it must be below {len(tokens)}")
    return spec.Unigram(
        tokens=tokens,
        unknown_id=unknown_id,
        scores=scores,
        unknown_score=min(scores.values(), default=0.0) - _UNKNOWN_PENALTY,
        byte_ids=_byte_ids(node, {name: token_id for token_id, name in tokens.items()}),
    )


def _wordpiece(node: Node) -> spec.WordPiece:
    ids, tokens = read_vocabulary(node["vocab"])
    return spec.WordPiece(
        tokens=tokens,
        unknown_id=ids.get(node["unk_token"].text()),
        prefix=node["continuing_subword_prefix"].text(),
        word_chars_max=node["max_input_chars_per_word"].count(),
    )


def _wordlevel(node: Node) -> spec.WordLevel:
    ids, tokens = read_vocabulary(node["vocab"])
    return spec.WordLevel(tokens=tokens, unknown_id=ids.get(node["unk_token"].text()))
