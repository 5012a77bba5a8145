"""`dottok chat`, and what `convert`, `info` and `verify` do with chat templates."""

import json

import pytest

from dottok import Tokenizer
from dottok.format import Container, Kind
from support import zoo
from support.chat_comparing import small_model
from support.chat_templates import at_fixed_time
from support.command import error, output, run

SOURCE = (
    "{{ bos_token }}{{ strftime_now('%Y') if dated }}{{ tools | length if tools }}{% for m in messages %}"
    "<|{{ m.role }}|>{{ m.content }}<|end|>\n{% endfor %}{{ '<|assistant|>' if add_generation_prompt }}"
)
MESSAGES = [{"role": "user", "content": "Hé"}]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The reference, its folder, the .tok, and the .tok as it was before templates were compiled."""
    folder = tmp_path_factory.mktemp("chat")
    reference, _ = small_model(SOURCE)
    reference.add_tokens(["<plan>"])
    reference.save_pretrained(folder / "source")
    output("convert", folder / "source", "-o", folder / "new.tok")
    file = Container.from_bytes((folder / "new.tok").read_bytes())
    file.sections = [each for each in file.sections if each.kind <= Kind.METADATA]
    (folder / "old.tok").write_bytes(file.to_bytes())
    return reference, folder / "source", folder / "new.tok", folder / "old.tok"


def test_chat_prints_the_ids_or_the_text(model, tmp_path):
    reference, _, tok, _ = model
    (path := tmp_path / "conversation.json").write_text(
        "\ufeff" + json.dumps(MESSAGES, indent=1), "utf-8", newline="\r\n"
    )
    ids = reference.apply_chat_template(MESSAGES, add_generation_prompt=True, return_dict=False)
    assert output("chat", "-t", tok, path, "--add-generation-prompt") == " ".join(map(str, ids)) + "\n"
    request = {"messages": MESSAGES, "tools": [{}], "add_generation_prompt": True, "dated": True}
    with at_fixed_time():
        text = reference.apply_chat_template(MESSAGES, [{}], add_generation_prompt=True, dated=True, tokenize=False)
    assert (
        output("chat", "-t", tok, "--format", "text", "--now", "2024-02-09", stdin=json.dumps(request).encode()) == text
    )


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        ("[", [], "is not JSON"),
        ('{"text": "Hi"}', [], "a list of messages"),
        ('["Hi"]', [], "must hold dicts"),
        ("[]", [], "empty"),
        ("[{}]", ["--now", "today"], "--now takes"),
        ("[{}]", ["--chat-template", "absent.jinja"], "no chat template is named"),
    ],
)
def test_chat_names_what_is_wrong(model, given, options, cause):
    assert cause in error("chat", "-t", model[2], *options, stdin=given.encode())


def test_convert_adds_the_program_and_the_stop_id_to_an_old_file(model, tmp_path):
    reference, _, new, old = model
    assert "default (not compiled: run dottok convert" in output("info", old)
    output("convert", old, "-o", tmp_path / "again.tok")
    assert "default (compiled, " in output("info", tmp_path / "again.tok")
    for path in (new, old, tmp_path / "again.tok"):
        tok = Tokenizer.from_file(path)
        assert tok.apply_chat_template(MESSAGES) == reference.apply_chat_template(MESSAGES, return_dict=False)
        assert (tok.token_to_id("<|end|>") in tok.stop_token_ids) == (path != old)


@pytest.mark.parametrize("source", [1, 3], ids=["folder", "tok"])
def test_convert_stores_another_template_and_guards_its_markers(model, source, tmp_path):
    (tmp_path / "mended.jinja").write_bytes("\ufeff<plan>\r\n{{ messages[0].content }}".encode())
    output("convert", model[source], "--chat-template", tmp_path / "mended.jinja", "-o", tmp_path / "mended.tok")
    tok = Tokenizer.from_file(tmp_path / "mended.tok")
    ids = tok.apply_chat_template([{"role": "user", "content": "<plan>"}])
    assert tok.decode(ids) == "<plan>\n<plan>" and ids.count(tok.token_to_id("<plan>")) == 1
    assert "conversations differ" in error("verify", tmp_path / "mended.tok", "--against", model[1])


def test_convert_and_info_name_what_the_core_cannot_run(model, tmp_path):
    (template := tmp_path / "t.jinja").write_text("{{ messages | urlize }}")
    status, _, warning = run("convert", model[3], "--chat-template", template, "-o", tmp_path / "t.tok")
    assert status == 0 and "the filter 'urlize'" in warning
    assert "can't run the filter 'urlize'" in " ".join(output("info", tmp_path / "t.tok").split())
    template.write_text("{% if %}")
    assert "not valid Jinja: line 1" in error(
        "convert", model[3], "--chat-template", template, "-o", tmp_path / "t.tok"
    )


def test_a_file_of_format_version_2_has_its_program_too(tmp_path):
    source = zoo.tok_path("bert-uncased")
    (template := tmp_path / "t.jinja").write_text("[CLS] {{ messages[0].content }} [SEP]")
    output("convert", source, "--chat-template", template, "-o", tmp_path / "t.tok")
    assert "format 2" in output("info", tmp_path / "t.tok")
    ids = output("chat", "-t", tmp_path / "t.tok", stdin=json.dumps(MESSAGES).encode())
    assert list(map(int, ids.split())) == zoo.reference("bert-uncased").encode("Hé").ids


def test_verify_compares_conversations(model):
    assert "same text and ids on 63 conversations" in output("verify", model[2], "--against", model[1])
