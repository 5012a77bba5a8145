"""Which path the zoo's files take. The size report holds them to their budgets."""

from pathlib import Path

import pytest

import dottok
from dottok.editing.describe import describe
from dottok.format import Container
from dottok.system import bundled
from support import zoo
from support.downloads import hub_file
from support.sweeps import models


def described(name):
    return describe(zoo.tok_path(name).read_bytes())


@pytest.mark.parametrize(
    ("name", "alphabet", "features"),
    [
        ("gpt2", "bytes", "bpe added_tokens scan_gpt2"),
        ("llama3", "bytes", "bpe added_tokens scan_cl100k"),
        ("cl100k", "bytes", "bpe added_tokens scan_cl100k"),
        ("gpt-oss", "bytes", "bpe added_tokens scan_o200k"),
        ("deepseek-v4", "bytes", "bpe added_tokens scan_deepseek"),
        ("gemma3", "swapped", "bpe bpe_chars added_tokens replace"),
        ("bert-uncased", "text", "wordpiece added_tokens split_classes char_map unicode_forms"),
        ("xlm-roberta", "swapped", "unigram added_tokens split_classes prepend charsmap"),
    ],
)
@pytest.mark.slow
def test_takes_the_fast_path(name, alphabet, features):
    description = described(name)
    assert (description["alphabet"], description["encode_features"]) == (alphabet, features.split())


@pytest.mark.parametrize(
    ("name", "control", "plain"),
    [
        ("qwen3", ["<|im_start|>", "<think>", "<tool_call>", "<|fim_prefix|>"], []),
        ("deepseek-v4", ["<｜User｜>", "<｜Assistant｜>"], []),
        ("gemma3", ["<start_of_turn>", "<bos>"], ["\n", "\n\n", "▁▁", "<table>"]),
    ],
)
@pytest.mark.slow
def test_control_tokens(name, control, plain):
    found = described(name)["control_tokens"]
    assert [token for token in control + plain if token in found] == control


@pytest.mark.parametrize("name", models(zoo.ENTRIES, rest=pytest.mark.slow))
@pytest.mark.filterwarnings("error::UserWarning")
def test_it_converts_and_loads_without_a_warning(name):
    assert zoo.tok_path(name).with_name(zoo.WARNINGS).read_text("utf-8") == ""
    assert zoo.tokenizer(name).encode("Hi")


def test_the_embedded_gpt2_is_a_fresh_conversion(tmp_path):
    entry = zoo.ENTRIES["gpt2"]
    for name in ("tokenizer.json", "tokenizer_config.json", "config.json"):
        (tmp_path / name).write_bytes(hub_file(entry["hub"], entry["revision"], name))
    assert Path(bundled.DEFAULT_TOKENIZER).read_bytes() == dottok.convert(tmp_path)
    assert dottok.Tokenizer.default().bos_token == dottok.Tokenizer.default().unk_token == "<|endoftext|>"


@pytest.mark.parametrize("name", ["gpt2", "t5", "mistral-v1"])
def test_a_container_is_written_back_as_it_was_read(name):
    data = zoo.tok_path(name).read_bytes()
    assert Container.from_bytes(data).to_bytes() == data
