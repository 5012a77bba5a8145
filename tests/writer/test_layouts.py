"""The compact layout stores the same tokenizer as the plain one, and each of its rules is checked."""

import random
from unittest import mock

import pytest

import dottok
from dottok.editing.differences import compare
from dottok.format import Container, Field, Kind, ModelKind, layouts
from dottok.format.layouts import compacted
from support import zoo
from support.file_changes import MALFORMED, MODEL, add, append, cases, drop, opens, put, refused, together, vocab_size
from support.small_files import in_version_2, small_file


@pytest.mark.parametrize("name", ["bert-uncased", "t5", "roberta"])
def test_both_layouts_hold_the_same(name):
    compact = zoo.tok_path(name).read_bytes()
    with mock.patch.object(layouts, "COMPACT_COUNT_MIN", 2**32):
        plain = dottok.convert(zoo.source_path(name).parent)
    assert [bool(Container.from_bytes(data)[Kind.ID_SWAPS]) for data in (compact, plain)] == [True, False]
    assert not any(vars(compare(plain, compact)).values())
    assert dottok.Tokenizer(compact).all_token_bytes() == dottok.Tokenizer(plain).all_token_bytes()


@pytest.mark.parametrize("seed", range(20))
def test_sorted_tokens_of_every_size_come_back(seed, backend):
    """Sizes lie on both sides of what the vector path takes, and ids have gaps."""
    rng = random.Random(seed)
    texts = ["a"]
    for _ in range(300):
        texts.append(rng.choice(texts)[: rng.randrange(40)] + "".join(rng.choices("abé", k=rng.choice([0, 1, 3, 14]))))
    tokens = dict(zip(sorted(rng.sample(range(400), len(texts))), texts, strict=True))
    file = small_file("wordpiece")
    file[Kind.ADDED_IDS] = range(400, 400 + len(file[Kind.ADDED_IDS]))
    file[Kind.TOKEN_RUNS], file[Kind.BYTE_IDS] = layouts.runs_of(tokens), []
    file[Kind.TOKEN_SIZES] = [len(text.encode()) for text in texts]
    file[Kind.TOKEN_BYTES] = "".join(texts).encode()
    together(put(MODEL, Field.VOCAB_SIZE, 404), put(MODEL, Field.TEXT_SIZE, len(file[Kind.TOKEN_BYTES])))(file)
    put(MODEL, Field.UNKNOWN, min(tokens) + 1)(file)
    tok = dottok.Tokenizer(in_version_2(file).to_bytes(), backend=backend)
    assert [tok.id_to_token(id) for id in range(400)] == [tokens.get(id) for id in range(400)]


def test_small_vocabularies_stay_plain():
    assert not compacted(small_file("unigram"))[Kind.SORTED_SIZES]
    assert not in_version_2(small_file("wordlevel"))[Kind.SORTED_SIZES]


RULES = {
    "more swaps than ids": ("bpe_bytes", append(Kind.ID_SWAPS, *[0] * 20), MALFORMED),
    "a swap past the end": ("unigram", put(Kind.ID_SWAPS, 1, vocab_size(-1)), MALFORMED),
    "a part's place past the end": ("bpe_bytes", put(Kind.MERGE_LEFTS, 0, vocab_size()), MALFORMED),
    "sorted tokens in another model": ("wordpiece", put(MODEL, Field.KIND, ModelKind.WORDLEVEL), MALFORMED),
    "sorted tokens beside others": ("unigram", append(Kind.TOKEN_RUNS, 0, 0), MALFORMED),
    "more sorted tokens than ids": ("wordpiece", append(Kind.SORTED_SIZES, *[0] * 20), MALFORMED),
    "shares more than there is": (
        "unigram",
        together(add(Kind.SORTED_SIZES, 0, 1), add(MODEL, Field.TEXT_SIZE, 1)),
        MALFORMED,
    ),
    "too few bytes": ("unigram", drop(Kind.TOKEN_BYTES), MALFORMED),
    "too many bytes": ("unigram", append(Kind.TOKEN_BYTES, 97), MALFORMED),
    "text size": ("wordpiece", add(MODEL, Field.TEXT_SIZE, 1), MALFORMED),
    "a token too long": ("wordpiece", put(Kind.SORTED_SIZES, 0, 4097 * 16), "token length"),
}


@cases(RULES)
def test_a_broken_rule_is_refused(case, backend):
    model, change, cause = case
    file = opens(in_version_2(small_file(model)), backend)
    assert file[Kind.ID_SWAPS]
    change(file)
    refused(file, backend, cause)
