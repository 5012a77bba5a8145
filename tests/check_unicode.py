"""Compares the converter's Unicode tables with the reference libraries, on every scalar value.

python tests/check_unicode.py [NAME ...]
"""

import base64
import json
import sys
from functools import cache, partial

import sentencepiece
import tiktoken
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

from dottok.converter import unicode
from dottok.converter.passes.lowering import lower_encoder
from dottok.converter.passes.simplify import simplify
from dottok.converter.readers.json_components import read_pre_tokenizer
from dottok.converter.readers.json_values import Node
from dottok.converter.regex import char_class
from dottok.converter.unicode.data import load_group, load_sets
from dottok.format.tables import CODE_POINT_COUNT, SURROGATES, CodePointSet
from support import plain_unicode as plain
from support import zoo

BATCH_SIZE = 64


def is_vacant(text):
    """Whether the plane of its last character is unassigned or private. One context is enough there."""
    return ord(text[-1]) >> 16 not in (0, 1, 2, 3, 14)


def differences(ours, theirs, contexts, chars):
    """The texts on which the two disagree. A context has a slot, {0}, for the character."""
    for start in range(0, len(chars), BATCH_SIZE):
        batch = chars[start : start + BATCH_SIZE]
        texts = [context.format(char) for char in batch for context in contexts[: 1 if is_vacant(char) else None]]
        joined = "".join(texts)
        if ours(joined) != theirs(joined):
            yield from [text for text in texts if ours(text) != theirs(text)] or [joined]


def check_map(char_map, normalizer, chars):
    return differences(partial(plain.apply_map, *char_map), normalizer.normalize_str, ["{0}"], chars)


def check_bert(chars):
    def ours(text):
        text = plain.apply_form(unicode.unicode_form("NFD"), plain.apply_map(*unicode.bert_clean(True, True), text))
        return plain.apply_map(*after_nfd, text)

    after_nfd = unicode.bert_strip_marks().then(unicode.lowercase())
    return differences(ours, normalizers.BertNormalizer(strip_accents=True).normalize_str, ["{0}"], chars)


def check_form(name, chars):
    decomposed = "".join(nfd for char in chars if (nfd := normalizers.NFD().normalize_str(char)) != char)
    contexts = ["a{0}\u0301", "e\u0345{0}\u0334", "\u1100{0}\u1161", "\uac00{0}\u11a8"]
    ours, theirs = partial(plain.apply_form, unicode.unicode_form(name)), getattr(normalizers, name)().normalize_str
    yield from differences(ours, theirs, contexts, chars)
    yield from differences(ours, theirs, ["{0}"], decomposed)


def check_split(table, pre_tokenizer, chars, contexts=("a{0}{0}!{0} ",)):
    def theirs(text):
        return [piece for piece, _ in pre_tokenizer.pre_tokenize_str(text)]

    return differences(partial(plain.split_classes, table), theirs, contexts, chars)


def check_scripts(chars):
    table = unicode.script_classes()
    peers = {value: chr(start) for start, value in zip(table.starts, table.values, strict=True) if value > 2}
    beside_peers = [peers.get(table[ord(char)], "a") + char for char in chars]
    return check_split(table, pre_tokenizers.UnicodeScripts(), beside_peers, ["{0}!"])


def check_edges(chars):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
    tokenizer.add_tokens([AddedToken("<word>", single_word=True), AddedToken("<strip>", lstrip=True)])
    table = unicode.edge_classes()
    for char in chars:
        value = (0 not in tokenizer.encode(char + "<strip>").ids) + 2 * (1 not in tokenizer.encode(char + "<word>").ids)
        if table[ord(char)] != value:
            yield char


@cache
def charsmap_blob():
    normalizer = json.loads(zoo.source_path("t5").read_bytes())["normalizer"]
    return base64.b64decode(normalizer.get("normalizers", [normalizer])[0]["precompiled_charsmap"])


def check_charsmap(chars):
    # The first of each pair is a key, so the result shows whether the pair was taken as one cluster.
    contexts = ["\n{0}\n", "\u00aa{0}\n", "{0}\u00aa\n", "\u00aa\u200d{0}\n", "{0}\u0301\n", "e{0}\n", "\r{0}\n"]
    ours = partial(plain.apply_charsmap, unicode.charsmap(charsmap_blob(), sentencepiece=False))
    return differences(ours, normalizers.Precompiled(charsmap_blob()).normalize_str, contexts, chars)


def check_sentencepiece_charsmap(chars):
    model = sentencepiece_model_pb2.ModelProto.FromString(zoo.source_path("t5-spm").read_bytes())
    options = dict.fromkeys(["add_dummy_prefix", "escape_whitespaces", "remove_extra_whitespaces"], False)
    theirs = sentencepiece.SentencePieceNormalizer(model_proto=model.SerializeToString(), **options).normalize
    ours = partial(
        plain.apply_charsmap, unicode.charsmap(model.normalizer_spec.precompiled_charsmap, sentencepiece=True)
    )
    return differences(ours, theirs, ["{0}\u0301", "e{0}\u0302\u0301", "\u1100{0}\u11a8"], chars)


def class_patterns(dialect):
    """Every set that a regex can name."""
    posix = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit".split()  # noqa: SIM905
    names = [name for group in ("categories", "scripts", "binary", "aliases") for name in load_group("regex", group)]
    names += ["Any", "Assigned", "Word"]
    if dialect == "oniguruma":
        names += [*posix, *(f"In{block}" for block in load_group("regex", "blocks"))]
    else:
        names += [f"scx={script}" for script in load_sets("regex", "script_extensions")]
    items = [*(f"\\{letter}" for letter in "dhswDHSW"), *(f"\\p{{{name}}}" for name in names)]
    return [*items, r"[\w]", r"[\p{Word}]", r"(?i)[^\p{Lu}]", r"(?i)[^\p{Ll}]", *(f"[[:{name}:]]" for name in posix)]


def matched_chars(pattern, dialect, text):
    if dialect == "oniguruma":
        pieces = pre_tokenizers.Split(Regex(f"(?:{pattern})+"), "removed", invert=True).pre_tokenize_str(text)
        return "".join(piece for piece, _ in pieces)
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("test", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return bytes(encoding.encode_ordinary(text)).decode()


def check_class(pattern, dialect, chars):
    """On the given characters, and on both sides of each end of each range."""
    try:
        matched_chars(pattern, dialect, "")
    except Exception:  # The engine doesn't know the name, so no tokenizer uses it.
        return
    members, _ = char_class(pattern, dialect)
    text = "".join(chars) + "".join(scalars(bound + side for bound in members.bounds for side in (-1, 0)))
    expected, got = matched_chars(pattern, dialect, text), "".join(char for char in text if ord(char) in members)
    if got != expected:
        yield from (f"{pattern} on {char}" for char in sorted(set(got) ^ set(expected)))


def check_classes(dialect, chars):
    # Private-use and unassigned characters come in a few long ranges, whose ends are tried in any case.
    categories = load_sets("regex", "categories")
    assigned = ~(categories["Cn"] | categories["Co"])
    chars = [char for char in chars if ord(char) in assigned]
    for pattern in class_patterns(dialect):
        yield from check_class(pattern, dialect, chars)


def scalars(points):
    return [chr(point) for point in points if 0 <= point < CODE_POINT_COUNT and point not in SURROGATES]


def lowered_split(reference):
    """Checks the table that the converter makes of this pre-tokenizer."""
    [step] = simplify(lower_encoder(read_pre_tokenizer(Node(json.loads(reference.__getstate__())))))
    return partial(check_split, step.table, reference)


CHECKS = {
    "lowercase": partial(check_map, unicode.lowercase(), normalizers.Lowercase()),
    "strip_accents": partial(check_map, unicode.strip_accents(), normalizers.StripAccents()),
    "nmt": partial(check_map, unicode.nmt(), normalizers.Nmt()),
    "bert_normalizer": check_bert,
    **{name: partial(check_form, name) for name in ("NFC", "NFD", "NFKC", "NFKD")},
    "whitespace": partial(check_split, unicode.whitespace_classes(), pre_tokenizers.Whitespace()),
    "whitespace_split": lowered_split(pre_tokenizers.WhitespaceSplit()),
    "bert_split": lowered_split(pre_tokenizers.BertPreTokenizer()),
    "digits": lowered_split(pre_tokenizers.Digits(False)),
    "single_digits": lowered_split(pre_tokenizers.Digits(True)),
    "scripts": check_scripts,
    "edges": check_edges,
    "charsmap": check_charsmap,
    "sentencepiece_charsmap": check_sentencepiece_charsmap,
    "oniguruma_classes": partial(check_classes, "oniguruma"),
    "fancy_regex_classes": partial(check_classes, "fancy_regex"),
}


def main(names):
    chars = scalars(~CodePointSet())
    failed = False
    for name in names or CHECKS:
        found = list(CHECKS[name](chars))
        print(f"{name}: {len(found)} differences", *(f"{text!a:.80}" for text in found[:10]), flush=True)
        failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
