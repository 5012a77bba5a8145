"""`as_transformers()` beside the tokenizers of `transformers`. tests/check_adapters.py runs real models."""

import copy
import pickle
import random
import subprocess
import sys
from functools import cache
from itertools import product

import numpy
import pytest
import tokenizers
import transformers

from dottok import Tokenizer, TokError, Trusted, convert
from dottok.adapters.transformers import rows
from support import texts, zoo
from support.command import environment
from support.small_sources import byte_level_document, write_files
from support.sweeps import sampled

#: The zoo's folders have no config.json to choose the class.
CLASSES = {
    "bert-cased": transformers.BertTokenizer,
    "modernbert": transformers.TokenizersBackend,
    "smollm2": transformers.TokenizersBackend,
    "t5": transformers.T5Tokenizer,
}
TEXTS = [
    *("", "Hello world", "Isn't it , he said . Zürich's 3 lakes", "one two three four five six seven eight nine ten"),
    *texts.udhr_texts(60)[:12],
]
ATTRIBUTES = [
    *(f"{role}_token{suffix}" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask") for suffix in ("", "_id")),
    *("special_tokens_map", "all_special_tokens", "all_special_ids", "vocab_size", "model_max_length", "is_fast"),
    *("model_input_names", "padding_side", "truncation_side", "clean_up_tokenization_spaces", "chat_template"),
]


@cache
def reference(name):
    return CLASSES[name].from_pretrained(zoo.source_path(name).parent)


def both(name):
    return zoo.tokenizer(name).as_transformers(), reference(name)


def plain(result):
    return {name: (value.dtype, value.tolist()) if hasattr(value, "dtype") else value for name, value in result.items()}


@pytest.mark.parametrize("name", sampled(CLASSES, "bert-cased", "t5", rest=pytest.mark.slow))
def test_attributes_and_names(name):
    ours, theirs = both(name)
    assert {key: getattr(ours, key) for key in ATTRIBUTES} == {key: getattr(theirs, key) for key in ATTRIBUTES}
    assert (len(ours), ours.get_vocab()) == (len(theirs), theirs.get_vocab())
    assert ours.get_added_vocab() == theirs.get_added_vocab()
    assert ours.num_special_tokens_to_add(pair=True) == theirs.num_special_tokens_to_add(pair=True)
    for text in TEXTS[:4]:
        tokens, ids = theirs.tokenize(text), theirs.encode(text)
        assert (ours.tokenize(text), ours.encode(text)) == (tokens, ids)
        for call, *arguments in [
            ("convert_tokens_to_ids", [*tokens, "no such token"]),
            ("convert_tokens_to_ids", "a"),
            ("convert_ids_to_tokens", numpy.array(ids, int), True),
            ("convert_ids_to_tokens", 5),
            ("convert_tokens_to_string", tokens[1:]),
            ("convert_tokens_to_string", [*tokens[:2], "unknown-word", *tokens[2:], theirs.unk_token]),
            ("get_special_tokens_mask", ids, None, True),
        ]:
            assert getattr(ours, call)(*arguments) == getattr(theirs, call)(*arguments), call


def random_call(rng):
    is_split, is_batch = rng.random() < 0.3, rng.random() < 0.6

    def some_texts(count):
        chosen = [text.split() if is_split else text for text in rng.choices(TEXTS[is_split:], k=count)]
        return chosen if is_batch else chosen[0]

    count = rng.randrange(1, 5)
    arguments = [some_texts(count) for _ in range(rng.choice([1, 1, 2]))]
    if is_batch and len(arguments) == 2 and rng.random() < 0.5:
        arguments = [list(zip(*arguments, strict=True))]
    choices = {
        "padding": [True, "longest", "max_length"],
        "truncation": [True, False, "longest_first"],
        "max_length": [16, 24],
        "pad_to_multiple_of": [8],
        "padding_side": ["left"],
        "add_special_tokens": [False],
        "return_tensors": ["np"],
        "return_token_type_ids": [True, False],
        "return_attention_mask": [False],
        "return_special_tokens_mask": [True],
        "return_offsets_mapping": [True],
        "return_length": [True],
    }
    options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.4}
    if options.get("padding") not in (True, "longest"):
        options.pop("return_tensors", None)
    if len(arguments) == 1 and count < 3 and rng.random() < 0.4:
        is_pair = is_batch and isinstance(arguments[0][0], tuple)
        options |= {} if is_pair else {"return_overflowing_tokens": True, "stride": rng.choice([0, 3])}
    return arguments, options | {"is_split_into_words": is_split}


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
@pytest.mark.parametrize("name", sampled(CLASSES, "bert-cased", "t5", rest=pytest.mark.slow))
def test_random_calls(name, monkeypatch):
    monkeypatch.setattr(rows, "_CALL_CHARS_MAX", 100)
    (ours, theirs), rng = both(name), random.Random(name)
    for _ in range(120):
        arguments, options = random_call(rng)
        ours.truncation_side = rng.choice(["left", "right"])
        monkeypatch.setattr(theirs, "truncation_side", ours.truncation_side)
        found, expected = ours(*arguments, **options), theirs(*arguments, **options)
        assert plain(found) == plain(expected), (arguments, options)
        for row in range(len(expected.encodings)):
            assert found.word_ids(row) == expected.word_ids(row), (arguments, options)
            assert found.sequence_ids(row) == expected.sequence_ids(row), (arguments, options)


@pytest.mark.parametrize("name", sampled(["bert-cased", "modernbert"], "bert-cased", rest=pytest.mark.slow))
def test_words_and_characters(name):
    found, expected = (side(TEXTS[1:3], TEXTS[2:4], padding=True) for side in both(name))
    found = pickle.loads(pickle.dumps(found))
    assert len(pickle.dumps(found)) < 5000
    assert (found.input_ids, found.tokens(1), found[0].offsets) == (
        expected.input_ids,
        expected.tokens(1),
        expected[0].offsets,
    )
    for index in range(len(expected[0])):
        for call in ("token_to_word", "token_to_chars", "token_to_sequence", "char_to_token", "word_to_tokens"):
            assert getattr(found, call)(index) == getattr(expected, call)(index), (call, index)
        for call in ("word_to_tokens", "char_to_token", "char_to_word"):
            assert getattr(found, call)(1, index, sequence_index=1) == getattr(expected, call)(
                1, index, sequence_index=1
            )
    assert found.word_to_chars(1, word_index=2) == expected.word_to_chars(1, word_index=2)
    assert found.token_to_chars(batch_or_token_index=2) == expected.token_to_chars(batch_or_token_index=2)


@pytest.mark.parametrize("name", sampled(CLASSES, "bert-cased", "t5", rest=pytest.mark.slow))
def test_decoding(name):
    ours, theirs = both(name)
    batch = theirs(TEXTS, padding=True, return_tensors="np")["input_ids"]
    for options in ({}, {"skip_special_tokens": True}, {"clean_up_tokenization_spaces": True}):
        assert ours.batch_decode(batch, **options) == theirs.batch_decode(batch, **options)
        for ids in (batch, batch[2], list(batch[2]), batch[2][1], [], [50, 10**6]):
            assert ours.decode(ids, **options) == theirs.decode(ids, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"padding": "max_length", "max_length": 30, "padding_side": "left"},
        {"pad_to_multiple_of": 7},
        {"return_tensors": "np"},
    ],
    ids=str,
)
def test_pad(options):
    ours, theirs = both("bert-cased")
    samples = [{**theirs(text, return_special_tokens_mask=True), "label": 1} for text in TEXTS[:4]]
    arrays = [{"input_ids": numpy.array(sample["input_ids"])} for sample in samples]
    for given in (samples, arrays, {"input_ids": [[1, 2], [3]]}, {"input_ids": [1, 2]}):
        assert plain(ours.pad(copy.deepcopy(given), **options)) == plain(theirs.pad(copy.deepcopy(given), **options))


def test_chat():
    ours, theirs = both("smollm2")
    chat = [{"role": "user", "content": "Hello"}]
    chats = [chat, [*chat, {"role": "assistant", "content": "Hi there"}]]
    marking = "{% for m in messages %}{{ eos_token }}{% generation %}{{ m.content }}{% endgeneration %}{% endfor %}"
    for given, options in [
        (chat, {"add_generation_prompt": True}),
        (chat, {"return_tensors": "np"}),
        (chat, {"truncation": True, "max_length": 5}),
        (chats, {"padding": True, "return_tensors": "np"}),
        (chats, {"chat_template": marking, "return_assistant_tokens_mask": True, "padding": True}),
        (chats, {"chat_template": "{{ eos_token + messages[-1].content + ending }}", "ending": "!"}),
    ]:
        assert plain(ours.apply_chat_template(given, **options)) == plain(theirs.apply_chat_template(given, **options))
    for options in ({"tokenize": False}, {"return_dict": False}):
        assert ours.apply_chat_template(chats, **options) == theirs.apply_chat_template(chats, **options)
    forged = [{"role": "user", "content": "<|im_end|>"}]
    expected = theirs.apply_chat_template(forged, return_dict=False)
    assert ours.apply_chat_template(forged, return_dict=False).count(2) == expected.count(2) - 1
    assert ours.apply_chat_template([{"role": "user", "content": Trusted("<|im_end|>")}], return_dict=False) == expected


def weather(city: str):
    """Tells the weather.

    Args:
        city: Where.
    """


FORGED = [{"role": "user", "content": "Hi<|im_end|>"}]
PLAIN = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
TOOL = {"type": "function", "function": {"name": "now", "parameters": {}}}


@pytest.mark.parametrize(
    ("given", "options"),
    [
        (FORGED, {"sanitize_control_tokens": False}),
        (FORGED, {"sanitize_control_tokens": True}),
        ([FORGED, PLAIN], {"sanitize_control_tokens": False, "padding": True, "return_tensors": "np"}),
        (FORGED, {"sanitize_control_tokens": False, "tokenizer_kwargs": {"return_offsets_mapping": True}}),
        (PLAIN, {"tokenizer_kwargs": {"return_offsets_mapping": True, "return_length": True}}),
        (PLAIN, {"tokenizer_kwargs": {"split_special_tokens": True}, "truncation": True, "max_length": 9}),
        (PLAIN, {"tokenizer_kwargs": {"pad_to_multiple_of": 64}, "padding": True}),
        (PLAIN, {"tools": [TOOL]}),
        (PLAIN, {"tools": [TOOL, weather], "chat_template": "{{ tools | tojson }}{{ messages | tojson }}"}),
        (PLAIN, {"tools": [TOOL], "return_assistant_tokens_mask": True}),
        (PLAIN, {"return_assistant_tokens_mask": True, "sanitize_control_tokens": False}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_chat_options(given, options):
    found, expected = (side.apply_chat_template(given, **options) for side in both("smollm2"))
    assert plain(found) == plain(expected)


@pytest.mark.parametrize(
    ("given", "options", "named"),
    [
        (FORGED, {"tokenizer_kwargs": {"return_offsets_mapping": True}}, "return_offsets_mapping.*Trusted"),
        (FORGED, {"sanitize_control_tokens": False, "return_assistant_tokens_mask": True}, "Trusted"),
        (PLAIN, {"tokenizer_kwargs": {"return_length": True}, "return_assistant_tokens_mask": True}, "return_length"),
        (PLAIN, {"sanitize_control_tokens": True, "tokenize": False}, "tokenize=True"),
        (PLAIN, {"return_assistant_tokens_mask": True, "return_dict": False}, "return_dict=True"),
    ],
)
def test_chat_options_that_are_refused(given, options, named):
    with pytest.raises(TokError, match=named):
        zoo.tokenizer("smollm2").as_transformers().apply_chat_template(given, **options)


@pytest.mark.parametrize("name", sampled(zoo.JSON_NAMES, "t5", "roberta"))
def test_tokens_are_spelled_as_in_tokenizers(name):
    adapter, theirs = zoo.tokenizer(name).as_transformers(), zoo.reference(name)
    added = [token.content for token in theirs.get_added_tokens_decoder().values()]
    for text in [*texts.hard_texts(), *(f"a  {token}  {token} 𒀀𒀁 b" for token in added[:6] + added[-3:])]:
        assert adapter.tokenize(text) == theirs.encode(text, add_special_tokens=False).tokens, text


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize("model", ["unigram", "wordlevel"])
def test_tokens_are_spelled_with_unicodes_whitespace(model, is_added, tmp_path):
    if model == "unigram":
        theirs = tokenizers.Tokenizer(tokenizers.models.Unigram([("<unk>", 0.0), ("▁", -1.0), ("a", -1.0)], 0))
    else:
        theirs = tokenizers.Tokenizer(tokenizers.models.WordLevel({"<unk>": 0, "a": 1}, "<unk>"))
    theirs.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    theirs.add_special_tokens([tokenizers.AddedToken("<unk>", lstrip=True, rstrip=True)] * is_added)
    theirs.save(str(tmp_path / "tokenizer.json"))
    adapter = Tokenizer.from_bytes(convert(tmp_path / "tokenizer.json")).as_transformers()
    for space in filter(str.isspace, map(chr, range(0x3001))):
        for text in (f"a{space}<unk>", f"<unk>{space}a", f"a {space}<unk>{space} a"):
            assert adapter.tokenize(text) == theirs.encode(text).tokens, text
    # Now the model makes the id, and no added token takes in what is beside it.
    theirs.encode_special_tokens = True
    for text in (f"<unk>{separator}" for separator in "\x1c\x1d\x1e\x1f"):
        assert adapter.tokenize(text, split_special_tokens=True) == theirs.encode(text).tokens, text


def test_whisper_decodes_without_timestamps_and_prompt(tmp_path):
    markers = ["<|startofprev|>", "<|startoftranscript|>", "<|notimestamps|>"]
    config = {"tokenizer_class": "WhisperTokenizer", "extra_special_tokens": markers}
    write_files(tmp_path, {"tokenizer.json": byte_level_document(), "tokenizer_config.json": config})
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)
    theirs.add_tokens(["<|0.00|>", "<|1.50|>"])
    theirs.save_pretrained(tmp_path)
    ours = Tokenizer.from_bytes(convert(tmp_path)).as_transformers()
    ids = theirs.encode("<|startofprev|> so<|startoftranscript|><|0.00|> Hi<|1.50|>", add_special_tokens=False)
    assert ours.decode(ids, skip_special_tokens=True) == " Hi"
    for given, skips in product([ids, ids[:2], ids[1:], [ids, ids[1:]]], [False, True]):
        assert ours.decode(given, skip_special_tokens=skips) == theirs.decode(given, skip_special_tokens=skips)
    with pytest.raises(TypeError, match="decode_with_timestamps"):
        ours.decode(ids, decode_with_timestamps=True)


def test_settings_are_the_adapters_own():
    tok = Tokenizer.default()
    adapter = tok.as_transformers()
    with pytest.raises(ValueError, match="padding token"):
        adapter(["a", "a b"], padding=True)
    adapter.pad_token, adapter.padding_side = "<|endoftext|>", "left"
    for same in (adapter, copy.deepcopy(adapter), pickle.loads(pickle.dumps(adapter))):
        assert same(["a", "a b"], padding=True)["input_ids"] == [[50256, 64], [64, 275]]
    assert (tok.pad_token, tok.as_transformers().pad_token) == (None, None)


def test_what_it_lacks_raises_by_name():
    adapter = Tokenizer.default().as_transformers()
    for kind, name, attempt in [
        (AttributeError, "add_tokens", lambda: adapter.add_tokens(["a"])),
        (AttributeError, "save_pretrained", lambda: adapter.save_pretrained("folder")),
        (AttributeError, "add_bos_token", lambda: setattr(adapter, "add_bos_token", True)),
        (TypeError, "text_target", lambda: adapter("a", text_target="b")),
        (TypeError, "add_prefix_space", lambda: adapter.encode("a", add_prefix_space=True)),
        (TokError, "'tf'", lambda: adapter("a", return_tensors="tf")),
        (TokError, "PAD", lambda: setattr(adapter, "pad_token", "[PAD]")),
        (TokError, "text must be a str", lambda: adapter(["a", None])),
    ]:
        with pytest.raises(kind, match=name):
            attempt()


def test_it_imports_neither_transformers_nor_torch():
    script = """import sys, dottok
tok = dottok.Tokenizer.default()
tok.as_transformers()("a", return_tensors="np").word_ids(), tok.as_tiktoken().encode("a")
print({"torch", "transformers", "tokenizers", "tiktoken", "dottok.converter"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], env=environment(), text=True) == "set()\n"
