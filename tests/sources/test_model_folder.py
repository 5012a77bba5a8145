"""What lies beside a tokenizer goes into the file: roles, chat templates, padding, truncation and media ids."""

import inspect

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.converter.sources import load_source
from dottok.editing.describe import describe
from support import zoo
from support.small_sources import byte_level_document, write_files

CONFIG = "tokenizer_config.json"
MESSAGES = [{"role": "user", "content": "hi"}]


def converted(folder, files, **options):
    write_files(folder, {"tokenizer.json": byte_level_document()} | files)
    return Tokenizer.from_bytes(convert(folder, **options))


def id_of(name):
    return byte_level_document()["model"]["vocab"][name]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({CONFIG: {"chat_template": "config"}}, "config"),
        ({CONFIG: {"chat_template": "config"}, "chat_template.jinja": "file"}, "file"),
        ({CONFIG: {"chat_template": "config"}, "chat_template.json": {"chat_template": "processor"}}, "processor"),
        ({"chat_template.jinja": "file", "chat_template.json": {"chat_template": "processor"}}, "processor"),
        ({"processor_config.json": {"chat_template": "own"}, "chat_template.json": {"chat_template": "old"}}, "own"),
        ({"processor_config.json": {"chat_template": None}, CONFIG: {"chat_template": "config"}}, "config"),
        ({CONFIG: {"chat_template": None}, "chat_template.json": {"chat_template": "processor"}}, "processor"),
        ({}, None),
    ],
)
def test_which_chat_template_wins(tmp_path, files, expected):
    assert converted(tmp_path, files).chat_template == expected


@pytest.mark.parametrize(
    "files",
    [
        {
            CONFIG: {
                "chat_template": [
                    {"name": "default", "template": "a"},
                    {"name": "tool_use", "template": "b{{ tools | length }}"},
                ]
            }
        },
        {"chat_template.jinja": "a", "additional_chat_templates/tool_use.jinja": "b{{ tools | length }}"},
    ],
)
def test_named_chat_templates(tmp_path, files):
    tokenizer = converted(tmp_path, files)
    assert tokenizer.apply_chat_template(MESSAGES, tokenize=False) == "a"
    assert tokenizer.apply_chat_template(MESSAGES, tools=[{"type": "function"}], tokenize=False) == "b1"


def test_roles_in_every_spelling(tmp_path):
    config = {
        "bos_token": {"__type": "AddedToken", "content": "a"},
        "eos_token": "b",
        "unk_token": None,
        "add_bos_token": True,
        "extra_special_tokens": {"image_token": "x"},
        "chat_template": "{{ bos_token }}{{ eos_token }}{{ pad_token }}{{ image_token }}",
    }
    tokenizer = converted(tmp_path, {CONFIG: config, "special_tokens_map.json": {"pad_token": {"content": "c"}}})
    assert [tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id] == [*map(id_of, "abc")]
    assert tokenizer.unk_token_id is None
    assert tokenizer.apply_chat_template(MESSAGES, tokenize=False) == "abcx"


def test_an_old_folder_that_names_no_roles_still_pads_and_truncates():
    tokenizer = zoo.tokenizer("bert-uncased")
    assert (tokenizer.pad_token, tokenizer.unk_token) == ("[PAD]", "[UNK]")
    assert tokenizer("word " * 600, truncation=True)["input_ids"].shape == (1, 512)


def test_sides_and_length(tmp_path):
    config = {"pad_token": "<|endoftext|>", "padding_side": "left", "truncation_side": "left", "model_max_length": 3}
    ids = converted(tmp_path, {CONFIG: config})(["1", "1!2!3"], padding=True, truncation=True)["input_ids"]
    assert ids.tolist() == [[0, 0, id_of("1")], [*map(id_of, "2!3")]]


@pytest.mark.parametrize(("stated", "length"), [(int(1e30), None), ("1e30", None), ("2048", 2048), (512.0, 512)])
def test_the_models_length(tmp_path, stated, length):
    assert converted(tmp_path, {CONFIG: {"model_max_length": stated}}).model_max_length == length


@pytest.mark.parametrize(
    "config",
    [
        {"image_token_id": 100, "video_token_id": 101},
        {"image_token_index": 100, "video_token_index": 101, "vision_config": None},
        {
            "image_token_id": 0,
            "video_token_id": None,
            "vision_config": {"image_token_id": 100, "video_token_index": 101},
        },
        {"image_token_index": 100, "video_token_id": 101, "vision_config": {"image_token_id": 7}},
    ],
)
def test_media_ids(tmp_path, config):
    tokenizer = converted(tmp_path, {"config.json": config})
    assert tokenizer.expand_media([100, 7, 101, 100], [2, 3, 1]) == [100, 100, 7, 101, 101, 101, 100]


def test_control_names(tmp_path):
    assert "a" in describe(converted(tmp_path, {}, control=["a"]).to_bytes())["control_tokens"]
    with pytest.raises(TokError, match="no token"):
        converted(tmp_path, {}, control=["<nope>"])


def test_tokens_that_only_the_config_lists(tmp_path):
    tokenizer = converted(tmp_path, {CONFIG: {"added_tokens_decoder": {"600": {"content": "<late>"}}}})
    assert tokenizer.encode("<late>") == [600]


@pytest.mark.parametrize("config", [{"padding_side": "up"}, {"chat_template": 5}, {"eos_token": {"content": 5}}, []])
def test_a_wrong_value_is_named(tmp_path, config):
    with pytest.raises(TokError, match=".".join([CONFIG, *config])):
        converted(tmp_path, {CONFIG: config})


def test_the_digest_follows_every_file_that_is_read(tmp_path):
    names = ["tokenizer.json", CONFIG, "config.json", "chat_template.jinja", "additional_chat_templates/rag.jinja"]
    digests = set()
    for content in ("{}", "{ }"):
        for name in names:
            write_files(tmp_path, {name: content})
            digests.add(load_source(tmp_path).digest())
    assert len(digests) == 2 * len(names)
    write_files(tmp_path, {"model.safetensors": b"weights"})
    assert load_source(tmp_path).digest() in digests


def test_convert_shows_its_whole_signature():
    assert list(inspect.signature(convert).parameters)[:4] == ["source", "output", "pattern", "control"]
