"""Special tokens are appended without moving an id, and `compare` tells such a change from any other."""

import json
import random

import pytest
import tokenizers

from dottok import CHAT_TOKENS, Tokenizer, TokError, Trusted, append_special_tokens, convert
from dottok.editing.differences import compare
from support import texts, zoo
from support.small_sources import byte_level_document, length_max_document, write_files
from support.sweeps import sampled


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return convert(write_files(tmp_path_factory.mktemp("base"), {"tokenizer.json": length_max_document(16_384)}))


def names_from(data, first_id):
    tokenizer = Tokenizer.from_bytes(data)
    return [tokenizer.id_to_token(id) for id in range(first_id, tokenizer.vocab_size)]


def slots(numbers):
    return [f"<|reserved_{number}|>" for number in numbers]


def test_chat_tokens_and_then_one_more(base, backend):
    order = (
        "<|im_start|> <|im_end|> <think> </think> <begin_solution> <end_solution> <tool_call> </tool_call>"
        " <tool_response> </tool_response> <|system|> <|user|> <|assistant|> <|fim_prefix|> <|fim_middle|>"
        " <|fim_suffix|> <|endoftext|>"
    )
    chat = append_special_tokens(base)
    assert names_from(chat, 16_384) == [*order.split(), *slots(range(111))]
    more = append_special_tokens(chat, ["<|audio|>"])
    assert names_from(more, 16_384) == [*CHAT_TOKENS, "<|audio|>", *slots(range(1, 111))]

    old, new = Tokenizer.from_bytes(base), Tokenizer.from_bytes(more, backend=backend)
    assert new.vocab_size == 16_512
    assert new.encode("<|im_start|>hi<|audio|>") == [16_384, *old.encode("hi"), 16_401]
    assert new.token_to_id("<|reserved_0|>") is None
    for text in [*texts.udhr_texts(500), *texts.random_texts(random.Random(1), 200)]:
        assert new.encode(text) == old.encode(text)


def test_a_second_run_changes_nothing(base):
    names = ["<a>", "<eos>", "<a>", "<|reserved_1|>", "<b>"]
    once = append_special_tokens(base, names, multiple=8)
    assert names_from(once, 16_384) == ["<a>", "<|reserved_1|>", "<b>", *slots([0, 2, 3, 4, 5])]
    assert append_special_tokens(once, names, multiple=8) == once
    assert append_special_tokens(base, []) == base


def test_slots_are_used_up_before_the_vocabulary_grows(base):
    first = append_special_tokens(base, ["<a>", "<b>"], multiple=4)
    assert names_from(append_special_tokens(first, ["<c>", "<d>"]), 16_384) == ["<a>", "<b>", "<c>", "<d>"]
    grown = append_special_tokens(first, ["<c>", "<d>", "<e>"], multiple=4)
    assert names_from(grown, 16_384) == ["<a>", "<b>", "<c>", "<d>", "<e>", *slots(range(3))]
    assert not compare(first, grown).breaking


def test_gaps_stay_empty(tmp_path):
    document = byte_level_document()
    document["model"]["vocab"]["<far>"] = 603
    data = append_special_tokens(convert(write_files(tmp_path, {"x": document})), ["<a>"], multiple=1)
    assert names_from(data, 600) == [None, None, None, "<far>", "<a>"]


@pytest.mark.parametrize("name", sampled(["gpt2", "mistral-v1", "bert-uncased", "t5"], "mistral-v1", "bert-uncased"))
def test_new_tokens_act_as_the_references_special_tokens(name):
    names = ["<|im_start|>", "<new café token>", "<a▁b>", "ing"]
    reference = tokenizers.Tokenizer.from_str(zoo.reference(name).to_str())
    reference.add_special_tokens(names)
    old = zoo.tok_path(name).read_bytes()
    tokenizer = Tokenizer.from_bytes(append_special_tokens(old, names, multiple=1))
    assert [tokenizer.token_to_id(name) for name in names] == [reference.token_to_id(name) for name in names]
    for text in texts.random_texts(random.Random(2), 200, [*names, " ", "sing", "word"]):
        ids = reference.encode(text).ids
        assert tokenizer.encode(text) == ids
        assert tokenizer.decode(ids, skip_special_tokens=True) == reference.decode(ids)
    assert tokenizer.decode([reference.token_to_id(names[1])]) == names[1]
    assert tokenizer.count(names[1] * 2000, limit=2005) == len(reference.encode(names[1] * 2000).ids)
    assert tokenizer.encode_parts([Trusted(names[0]), names[0]])[0].count(reference.token_to_id(names[0])) == 1
    assert not compare(old, tokenizer.to_bytes()).breaking


def test_bad_arguments(base):
    for names, multiple in (([""], 1), (["\ud800"], 1), (["a" * 5000], 1), (["<a>"], 0), (["<a>"], 10**12), (["é"], 1)):
        with pytest.raises(TokError):
            append_special_tokens(base, names, multiple=multiple)
    for arguments in (("x.tok",), (base, "<a>"), (base, [1])):
        with pytest.raises(TypeError):
            append_special_tokens(*arguments)
    with pytest.raises(TokError, match="truncated"):
        append_special_tokens(base[:-1])


def swap_ids(document):
    vocab = document["model"]["vocab"]
    vocab["a"], vocab["b"] = vocab["b"], vocab["a"]


def drop_last(document):
    del document["model"]["vocab"]["".join(document["model"]["merges"].pop())]


def append_merge(document):
    document["model"]["vocab"]["@@"] = 600
    document["model"]["merges"].append(["@", "@"])


def append_added(document):
    document["added_tokens"].append(document["added_tokens"][0] | {"id": 600, "content": "<a>", "lstrip": True})


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (swap_ids, "'a', is now 'b'"),
        (drop_last, "is gone"),
        (lambda document: document["model"]["merges"].reverse(), "merges differ"),
        (lambda document: document["model"].update(ignore_merges=True), "parameters differ"),
        (lambda document: document.update(normalizer={"type": "NFC"}), "normalizer differs"),
        (lambda document: document["pre_tokenizer"].update(add_prefix_space=True), "pre tokenizer differs"),
        (lambda document: document["added_tokens"][0].update(rstrip=True), "matched or decoded in another way"),
        (lambda document: document["added_tokens"].clear(), "no longer an added token"),
        (append_merge, None),
        (append_added, None),
    ],
)
def test_compare(tmp_path, edit, problem):
    document = byte_level_document()
    old = convert(write_files(tmp_path, {"x": document}))
    edit(document)
    found = compare(old, convert(write_files(tmp_path, {"x": json.dumps(document)})))
    if problem is None:
        assert found.additions
        assert not found.breaking
    else:
        assert problem in "\n".join(found.breaking)


def test_compare_sees_a_renamed_or_removed_appended_token(base):
    with_a, with_b = (append_special_tokens(base, [name]) for name in ("<a>", "<b>"))
    assert compare(with_a, with_b).breaking == ["id 16384, '<a>', is now '<b>'"]
    assert len(compare(with_a, base).breaking) == 128


def test_the_order_of_adding_a_template_and_its_tokens_does_not_matter(base, tmp_path):
    template = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    write_files(tmp_path, {"plain.tok": base, "tokens.tok": append_special_tokens(base)})
    template_first = convert(tmp_path / "plain.tok", chat_template=template)
    both = append_special_tokens(template_first), convert(tmp_path / "tokens.tok", chat_template=template)
    for tokenizer in map(Tokenizer.from_bytes, both):
        assert tokenizer.token_to_id("<|im_end|>") in tokenizer.stop_token_ids
    assert any("stop ids" in note for note in compare(template_first, both[0]).notes)


def test_an_added_token_that_is_named_becomes_a_control_token(tmp_path):
    source = tokenizers.Tokenizer.from_str(json.dumps(byte_level_document()))
    source.add_tokens(["<x>"])
    source.save(str(tmp_path / "tokenizer.json"))
    old = convert(tmp_path / "tokenizer.json")
    new, id = append_special_tokens(old, ["<x>"]), source.token_to_id("<x>")
    assert [id in Tokenizer.from_bytes(data).encode_parts(["<x>"])[0] for data in (old, new)] == [True, False]
    assert compare(old, new).breaking == []
