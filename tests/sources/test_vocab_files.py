"""vocab.txt, and vocab.json with merges.txt, give what transformers gives."""

import json
import random

import pytest
import tokenizers
import transformers

from dottok import Tokenizer, TokError, convert
from support import small_sources, texts, zoo
from support.small_sources import BERT_WORDS, vocab_json_files, write_files

CONFIG = "tokenizer_config.json"
BERT_VOCAB = "\n".join(BERT_WORDS) + "\n"


def assert_like_transformers(folder, class_name):
    theirs = getattr(transformers, class_name).from_pretrained(folder)
    ours = Tokenizer.from_bytes(convert(folder))
    rng = random.Random(1)
    vocabulary = [theirs.decode([id]) for id in rng.choices(range(len(theirs)), k=500)]
    vocabulary += [token for token in theirs.get_added_vocab() if token != "<mask>"] * 10
    assert ours.vocab_size == len(theirs)
    for text in [*texts.udhr_texts(300), *texts.random_texts(rng, 300, vocabulary)]:
        ids = theirs.encode(text)
        assert ours.encode(text) == ids, repr(text)
        if class_name != "CLIPTokenizer":
            assert ours.decode(ids) == theirs.backend_tokenizer.decode(ids, skip_special_tokens=False), repr(text)
    pair = ours("all human", "beings", return_token_type_ids=True)
    expected = theirs("all human", "beings", return_token_type_ids=True)
    assert pair["input_ids"].tolist() == [expected["input_ids"]]
    assert pair["token_type_ids"].tolist() == [expected["token_type_ids"]]
    for role in ("bos", "eos", "pad", "unk"):
        assert getattr(ours, f"{role}_token_id") == getattr(theirs, f"{role}_token_id"), role
    return ours, theirs


def wordpiece_vocab(name):
    ids = zoo.reference(name).get_vocab()
    return "".join(f"{token}\n" for token in sorted(ids, key=ids.get))


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("bert-uncased", {}),
        ("bert-cased", {"do_lower_case": False}),
        ("bert-cased", {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False}),
        ("bert-cased", {"do_lower_case": True, "strip_accents": False, "additional_special_tokens": ["[E1]", "[E2]"]}),
        ("mpnet", {"tokenizer_class": "MPNetTokenizer"}),
    ],
)
def test_vocab_txt(tmp_path, name, config):
    write_files(tmp_path, {"vocab.txt": wordpiece_vocab(name), CONFIG: config})
    assert_like_transformers(tmp_path, config.get("tokenizer_class", "BertTokenizer"))


def test_a_repeated_line_keeps_its_row(tmp_path):
    path = write_files(tmp_path, {"vocab.txt": BERT_VOCAB + "hello\n\u2028\nlast\n\n"})
    tokenizer, size = Tokenizer.from_bytes(convert(path)), len(BERT_WORDS)
    assert tokenizer.encode("Hello last", add_special_tokens=False) == [size, size + 2]
    assert tokenizer.decode([BERT_WORDS.index("hello")]) == "hello"


def extended(names):
    files = vocab_json_files()
    files["vocab.json"] |= {name: id for id, name in enumerate(names, len(files["vocab.json"]))}
    return files


@pytest.mark.parametrize(
    ("class_name", "config"),
    [
        ("GPT2Tokenizer", {}),
        ("GPT2Tokenizer", {"add_prefix_space": True, "add_bos_token": True}),
        ("RobertaTokenizer", {}),
        ("Qwen2Tokenizer", {"added_tokens_decoder": {"605": {"content": "<think>", "special": False}}}),
    ],
)
def test_vocab_json(tmp_path, class_name, config):
    files = extended(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    write_files(tmp_path, files | {CONFIG: config | {"tokenizer_class": class_name}})
    assert_like_transformers(tmp_path, class_name)


def test_clip(tmp_path):
    trained = tokenizers.Tokenizer(tokenizers.models.BPE())
    trained.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(
        [tokenizers.pre_tokenizers.WhitespaceSplit(), tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    options = {"special_tokens": ["<|startoftext|>", "<|endoftext|>"], "end_of_word_suffix": "</w>"}
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=700, show_progress=False, **options)
    trained.train_from_iterator(small_sources.corpus(), trainer)
    write_files(
        tmp_path, vocab_json_files(json.loads(trained.to_str())) | {CONFIG: {"tokenizer_class": "CLIPTokenizer"}}
    )
    ours, theirs = assert_like_transformers(tmp_path, "CLIPTokenizer")
    ids = theirs.encode("All  human beings", add_special_tokens=False)
    assert ours.decode(ids) == theirs.decode(ids) == "all human beings"


@pytest.mark.parametrize("name", ["gpt2", "roberta"])
@pytest.mark.slow
def test_bare_files_equal_the_models_tokenizer_json(tmp_path, name):
    zoo.reference(name).model.save(str(tmp_path))
    tokenizer = Tokenizer.from_bytes(convert(tmp_path / "vocab.json"))
    for text in [*texts.hard_texts(), "a <mask> b"]:
        assert tokenizer.encode(text) == zoo.reference(name).encode(text).ids


def test_a_bare_vocabulary_that_is_not_known_needs_a_choice(tmp_path):
    write_files(tmp_path, vocab_json_files())
    with pytest.raises(TokError, match="--pattern"):
        convert(tmp_path)
    for name in ("GPT2", "Qwen2"):
        theirs = getattr(transformers, f"{name}Tokenizer").from_pretrained(tmp_path)
        text = "It's e\u0301 (all human)\n\n 12"
        assert Tokenizer(convert(tmp_path, pattern=name)).encode(text) == theirs.encode(text)


def test_added_tokens_json(tmp_path):
    files = {"vocab.txt": BERT_VOCAB, "added_tokens.json": {"covid": len(BERT_WORDS)}}
    ids = Tokenizer.from_bytes(convert(write_files(tmp_path, files))).encode("COVID!", add_special_tokens=False)
    assert ids == [len(BERT_WORDS), BERT_WORDS.index("!")]


def test_what_the_files_leave_open_is_refused(tmp_path):
    pair = vocab_json_files() | {CONFIG: {"tokenizer_class": "GPT2Tokenizer"}}
    cut = "".join(pair["merges.txt"].splitlines(keepends=True)[:200])
    cases = {
        "do_lower_case": {"vocab.txt": BERT_VOCAB + "Hello\n"},
        "bertjapanese": {"vocab.txt": BERT_VOCAB, CONFIG: {"tokenizer_class": "BertJapaneseTokenizer"}},
        "never_split": {"vocab.txt": BERT_VOCAB, CONFIG: {"never_split": ["a-b"]}},
        "needs its merges.txt": {"vocab.json": pair["vocab.json"]},
        "vits.*no reader": {"vocab.json": {"A": 0, "|": 1}, "config.json": {"model_type": "vits"}},
        "not byte-level": {"vocab.json": {"a": 0, "b": 1}, "merges.txt": ""},
        "cut short": pair | {"merges.txt": cut},
        "'nope', which the vocabulary lacks": pair | {"merges.txt": pair["merges.txt"] + "a nope\n"},
        "duplicate id 5": pair | {"vocab.json": pair["vocab.json"] | {"again": 5}},
    }
    for index, (message, files) in enumerate(cases.items()):
        with pytest.raises(TokError, match=message):
            convert(write_files(tmp_path / str(index), files))
