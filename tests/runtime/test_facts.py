import json

import pytest
import tokenizers

from dottok import Tokenizer, convert
from dottok.format import Container, Kind, Setting
from support import zoo
from support.samples import control_tokens, opened, reference_of
from support.sweeps import models


@pytest.mark.parametrize("name", models())
def test_the_kinds_of_tokens_are_the_references(name, backend):
    tok, added = opened(name, backend), dict(sorted(reference_of(name).get_added_tokens_decoder().items()))
    assert tok.added_token_ids == list(added)
    assert tok.special_token_ids == [id for id, token in added.items() if token.special]
    assert tok.control_token_ids == sorted(control_tokens(name).values())
    for id, token in tok.added_tokens_decoder.items():
        assert token._asdict() == {field: getattr(added[id], field) for field in token._fields}


@pytest.mark.parametrize(
    "name",
    models(
        ["bert-uncased", "minilm", "mpnet", "modernbert", "xlm-roberta", "gemma3", "gpt-oss"], rest=pytest.mark.slow
    ),
)
def test_roles_and_settings_are_the_configs(name, backend):
    tok = opened(name, backend)
    config = json.loads(zoo.source_path(name).with_name("tokenizer_config.json").read_bytes())
    for role in ("cls_token", "sep_token", "mask_token"):
        if token := config.get(role):
            content = token["content"] if isinstance(token, dict) else token
            assert (getattr(tok, role), tok.special_tokens_map[role]) == (content, content)
            assert getattr(tok, f"{role}_id") == reference_of(name).token_to_id(content)
    assert tok.model_max_length == (config["model_max_length"] if config["model_max_length"] < 1e20 else None)
    assert tok.padding_side == config.get("padding_side", "right")


@pytest.mark.slow
def test_a_model_without_them_has_none(backend):
    tok = opened("llama3-ranks", backend)
    assert (tok.cls_token, tok.sep_token_id, tok.mask_token, tok.model_max_length) == (None,) * 4
    assert tok.stop_token_ids == tok.special_token_ids == []


@pytest.mark.parametrize(
    ("configs", "template", "expected"),
    [
        ({}, None, ["<eos>"]),
        (
            {"generation_config.json": {"eos_token_id": [3, 999]}, "config.json": {"eos_token_id": 0}},
            None,
            ["a", "<eos>", "<stop>"],
        ),
        ({}, "{% for m in messages %}<stop>{{ m.content }}<end_of_turn>\n{% endfor %}", ["<eos>", "<end_of_turn>"]),
    ],
)
def test_stop_ids_come_from_eos_the_configs_and_the_template(configs, template, expected, tmp_path, backend):
    reference = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, unk_token="a"))
    reference.add_special_tokens(["<eos>", "<end_of_turn>", "<stop>"])
    reference.save(str(tmp_path / "tokenizer.json"))
    for name, content in (
        configs | {"tokenizer_config.json": {"eos_token": "<eos>", "chat_template": template}}
    ).items():
        (tmp_path / name).write_text(json.dumps(content))
    assert Tokenizer(convert(tmp_path), backend=backend).stop_token_ids == [*map(reference.token_to_id, expected)]


@pytest.mark.slow
def test_a_file_without_the_later_settings_gives_what_it_knows(backend):
    def older(name, length=None, strategy=None):
        container = Container.from_bytes(opened(name, backend).to_bytes())
        settings = list(container[Kind.SETTINGS][: Setting.CLS_ID])
        for setting, value in {Setting.TRUNCATE_LENGTH: length, Setting.TRUNCATE_STRATEGY: strategy}.items():
            settings[setting] = 0 if value is None else value + 1
        container[Kind.SETTINGS] = settings
        container[Kind.STOP_IDS] = []
        return Tokenizer(container.to_bytes(), backend=backend)

    modernbert = older("modernbert", length=8192)
    assert (modernbert.mask_token, modernbert.model_max_length) == ("[MASK]", 8192)
    assert older("qwen3").stop_token_ids == [reference_of("qwen3").token_to_id("<|im_end|>")]
    # Its length to truncate to is not the model's.
    assert older("minilm", length=128, strategy=0).model_max_length is None


def test_changing_a_list_does_not_change_the_tokenizer():
    tok = Tokenizer.default()
    tok.stop_token_ids.append(1)
    assert tok.stop_token_ids == [50256]
