"""Format version 2 stores the same tokenizer as version 1, and each of its rules is checked."""

import random
from unittest import mock

import pytest

import dottok
from dottok.editing.differences import compare
from dottok.format import Container, Field, Kind, ModelKind, layouts
from dottok.format.layouts import in_version
from support import zoo
from support.file_changes import MALFORMED, MODEL, add, append, cases, drop, opens, put, refused, together, vocab_size
from support.small_files import in_version_2, small_file


def version_of(data):
    return int.from_bytes(data[4:6], "little")


@pytest.mark.parametrize(("name", "version"), [("bert-uncased", 2), ("t5", 2), ("roberta", 2), ("gpt2", 1)])
def test_version_1_can_be_asked_for_and_holds_the_same(name, version):
    newest = zoo.tok_path(name).read_bytes()
    oldest = dottok.convert(zoo.source_path(name).parent, format_version=1)
    assert (version_of(newest), version_of(oldest)) == (version, 1)
    assert dottok.convert(zoo.tok_path(name), format_version=1) == oldest
    assert not any(vars(compare(oldest, newest)).values())
    assert dottok.Tokenizer(newest).all_token_bytes() == dottok.Tokenizer(oldest).all_token_bytes()


def test_added_tokens_and_their_tables_survive_both_ways():
    grown = dottok.append_special_tokens(zoo.tok_path("t5").read_bytes(), ["a b"])
    plain = in_version(Container.from_bytes(grown), 1).to_bytes()
    assert (version_of(grown), version_of(plain)) == (2, 1)
    text = "Hello a b world " * 50
    assert dottok.Tokenizer(plain).truncate(text, 9) == dottok.Tokenizer(grown).truncate(text, 9)
    assert not any(vars(compare(plain, grown)).values())


@pytest.mark.parametrize("version", [0, 3, "1", True])
def test_other_versions_are_refused(version):
    with pytest.raises(dottok.TokError, match="no format version"):
        dottok.convert(zoo.source_path("gpt2"), format_version=version)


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


def test_small_vocabularies_stay_in_version_1():
    assert in_version(small_file("unigram"), 2).version == 1
    with mock.patch.object(layouts, "COMPACT_COUNT_MIN", 0):
        assert in_version(small_file("wordlevel"), 2).version == 1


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
    assert file.version == 2
    change(file)
    refused(file, backend, cause)
