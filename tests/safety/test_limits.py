"""Each limit of docs/safety.md on a file. A maker takes a size: its file opens at the limit, and not just past it."""

import pytest

from dottok import Run, Tokenizer, TokError
from dottok.format import (
    HEADER,
    STEP_SIZE,
    Field,
    Kind,
    Op,
    Section,
)
from dottok.format.tables import Automaton, CharTable, Trie
from support.file_changes import (
    MERGE_LISTS,
    MODEL,
    NORMALIZER,
    PRE_TOKENIZER,
    add,
    added,
    append,
    argument,
    cases,
    opens,
    put,
    refused,
    section,
    together,
)
from support.small_files import ADDED, FUSE, REWRITES, Step, small_file, table


def changed(*changes, model="wordlevel"):
    file = small_file(model)
    together(*changes)(file)
    return file


def with_sections(count):
    file = small_file()
    file.sections += [Section(Kind.TABLE, b"")] * (count - len(file.sections))
    return file


def with_stored_token(size):
    more = (append(Kind.TOKEN_SIZES, size), append(Kind.TOKEN_BYTES, *b"x" * size), add(Kind.TOKEN_RUNS, 1, 1))
    return changed(*more, add(MODEL, Field.TEXT_SIZE, size))


def with_doubling_merges(count):
    """Each merge joins the one before to itself, from the two bytes of id 258."""
    parts = [258, *range(1001, 1000 + count)]
    return changed(
        *(append(kind, *parts) for kind in MERGE_LISTS),
        append(Kind.MERGE_RUNS, 1001 - 262, count),
        put(MODEL, Field.VOCAB_SIZE, 2000),
        add(MODEL, Field.TEXT_SIZE, sum(4 << index for index in range(count))),
        model="bpe_bytes",
    )


def with_automaton(class_count, state_count):
    automaton = Automaton(table(default=1), (0,) * (2 * class_count), bytes(class_count * state_count))
    return small_file(pre_tokenizer=[Step(Op.SPLIT, (automaton, 1, 0))])


def with_step_text(size, step, part):
    file = small_file(pre_tokenizer=[step])
    section(file, argument(*part)).numbers = b"x" * size
    if step.op == Op.MAP:
        put(argument(1), slice(None), [size, 0, 0])(file)
    return file


DOUBLE = Step(Op.REPLACE, ("a", "aa"))
LIMITS = {
    "sections": (with_sections, 1024, "steps"),
    "ids": (lambda count: changed(put(MODEL, Field.VOCAB_SIZE, count)), 2_097_151, "vocabulary"),
    "stored token": (with_stored_token, 4096, "token length"),
    "merges that double a token": (with_doubling_merges, 11, "token length"),
    "added token": (lambda size: changed(added((b"<" * size, *ADDED[0][1:]))), 4096, "token length"),
    "text in a step": (lambda size: with_step_text(size, REWRITES["prepend"], (0,)), 4096, "token length"),
    "string in a step": (lambda size: with_step_text(size, REWRITES["map"], (1, 1)), 4096, "token length"),
    "prefix": (lambda size: changed(put(Kind.PREFIX, slice(None), b"#" * size), model="wordpiece"), 64, "token length"),
    "suffix": (lambda size: changed(put(Kind.SUFFIX, slice(None), b"#" * size), model="bpe_affixes"), 64, "token len"),
    "template": (lambda count: changed(put(Kind.PAIR_TEMPLATE, slice(4, None), [2, 0] * (count - 2))), 256, "steps"),
    "states": (lambda count: with_automaton(2, count), 65_536, "automaton"),
    "transitions": (lambda count: with_automaton(128, count), 4_194_304 // 128, "automaton"),
    "normalizer growth": (lambda count: small_file(normalizer=[DOUBLE] * count), 16, "growth"),
    "pre-tokenizer growth": (lambda count: small_file(pre_tokenizer=[Step(Op.BYTES_TO_CHARS)] * count), 16, "growth"),
    "decoder growth": (lambda count: small_file(decoder=[DOUBLE] * count + [FUSE]), 16, "growth"),
}


@cases(LIMITS)
def test_limits(case, backend):
    make, limit, cause = case
    opens(make(limit), backend)
    refused(make(limit + 1), backend, f"limit on .*{cause}")


@pytest.mark.parametrize("kind", [NORMALIZER, PRE_TOKENIZER])
def test_limit_on_steps(kind, backend):
    file = opens(small_file(**{kind.name.lower(): [REWRITES["strip"]] * 128}), backend)
    append(kind, *file[kind][:STEP_SIZE])(file)
    refused(file, backend, "limit on steps")


def test_limits_on_sizes_that_a_file_only_claims(backend):
    refused(changed(put(MODEL, Field.TEXT_SIZE, (128 << 20) + 1)), backend, "limit on vocabulary")
    refused(changed(put(MODEL, Field.VOCAB_SIZE, 2**32 - 1)), backend, "limit on vocabulary")


def test_limit_on_merges(backend):
    file = small_file()
    for kind in MERGE_LISTS:
        file[kind] = bytes(2_097_152)
    refused(file, backend, "limit on vocabulary")


def test_limit_on_file_size(backend):
    size = (256 << 20) + 1
    refused(HEADER.pack(b"DTOK", 1, 0, size, 0).ljust(size, b"\0"), backend, "limit on file size")


def test_limit_on_work(backend):
    # From each place the automaton reads to the end of the text, and then takes the one character.
    rescanning = Automaton(table(default=1), (1, 1, 1, 1), (0, 0, 0, 2, 1 << 16, 1 << 16 | 3, 0, 3))
    growing = Step(Op.MAP, (table("a", 1), (b"a" * 4096,)))
    growing_keys = Step(
        Op.CHARSMAP, (CharTable.from_mapping({97: 256}), Trie.from_mapping({"a": 1}), (b"a" * 4096,), None)
    )
    for steps, size in (([Step(Op.SPLIT, (rescanning, 1, 0))], 20_000), ([growing] * 4, 1), ([growing_keys] * 4, 1)):
        tokenizer = Tokenizer.from_bytes(small_file(pre_tokenizer=steps).to_bytes(), backend=backend)
        with pytest.raises(TokError, match="limit on regex and rewriting"):
            tokenizer.encode("a" * size)
        assert tokenizer.encode("b", add_special_tokens=False) == [ord("b")]


def test_merging_a_token_into_itself_ends(backend):
    """Each merge leaves a wider hole, which must not be walked again."""
    a = ord("a")
    file = changed(
        put(Kind.MERGE_LEFTS, slice(None), [a]),
        put(Kind.MERGE_RIGHTS, slice(None), [a]),
        put(Kind.MERGE_RUNS, slice(None), [a, 1]),
        put(MODEL, Field.FLAGS, 0),
        put(MODEL, Field.TEXT_SIZE, lambda file: len(file[Kind.TOKEN_BYTES])),
        model="bpe_bytes",
    )
    tokenizer = Tokenizer.from_bytes(file.to_bytes(), backend=backend)
    assert tokenizer.encode("a" * 1_000_000, add_special_tokens=False) == [a]


def test_too_much_output_names_its_own_limit(backend):
    tokenizer = Tokenizer.default(backend=backend)
    with pytest.raises(TokError, match=r"2\^28 numbers"):
        tokenizer("a", padding="max_length", max_length=1 << 27, pad_token_id=0)
    with pytest.raises(TokError, match=r"2\^28 numbers"):
        tokenizer.encode_parts([Run(1, (1 << 28) + 1)])
    text = " a" * 4200
    with pytest.raises(TokError, match=r"2\^24 rows"):
        tokenizer(text, text, truncation=True, max_length=2, return_overflowing_tokens=True)
