"""`dottok parse`."""

import json

import pytest

from support import command
from support.chat_templates import published
from support.reply_models import TOOLS, expected, ids_of, summary, tokenizer

CALL = "<tool_call>\n<function=note>\n<parameter=text>\n7\n</parameter>\n</function>\n</tool_call>"
TEXT = f"Hm\x1b\x9b\n</think>\n\n{CALL}<|im_end|>"
WANTED = expected("", "Hm\x1b\x9b", [("note", {"text": "7"})])


@pytest.fixture
def tok(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tok = tokenizer(published()["Qwen3.5-4B"])
    (tmp_path / "model.tok").write_bytes(tok.to_bytes())
    conversation = {"messages": [{"role": "user", "content": "Well?"}], "tools": TOOLS, "enable_thinking": True}
    (tmp_path / "chat.json").write_text(json.dumps(conversation), "utf-8-sig")
    return tok


def parse(*arguments, stdin=""):
    out = command.output("parse", "-t", "model.tok", *arguments, stdin=stdin.encode())
    assert out.replace("\n", "").isprintable()
    return [*map(json.loads, out.splitlines())]


@pytest.mark.parametrize("layout", ["ids", "text"])
def test_it_takes_the_prompt_that_chat_prints_and_the_tools_of_its_conversation(tok, tmp_path, layout):
    prompt = command.output("chat", "chat.json", "-t", "model.tok", "--add-generation-prompt", "--format", layout)
    (tmp_path / "prompt").write_text(prompt, "utf-8")
    reply = TEXT if layout == "text" else json.dumps(ids_of(tok, TEXT))
    (found,) = parse("--prompt", "prompt", "--tools", "chat.json", *["--text"] * (layout == "text"), stdin=reply)
    assert (summary(found["message"]), found["finish_reason"]) == WANTED


def test_a_reply_for_each_line_with_its_broken_calls(tok):
    lines = "".join(json.dumps({"ids": ids_of(tok, text)}) + "\r\n\r\n" for text in ("Hi</s>", "<tool_call>?"))
    empty = {"role": "assistant", "content": ""}
    assert parse("--field", "ids", stdin=lines) == [
        {"line": 1, "message": empty | {"content": "Hi"}, "finish_reason": "stop"},
        {"line": 3, "message": empty, "finish_reason": "length", "broken_calls": ["<tool_call>?"]},
    ]


def test_errors_name_their_cause(tok, tmp_path):
    (tmp_path / "tools.json").write_text('{"name": "note"}')
    assert "-t SOURCE" in command.run("parse", "1", variables={"DOTTOK_TOKENIZER": ""}).err
    assert "'Hi' is not a token id" in command.error("parse", "-t", "model.tok", "Hi")
    assert "a list of tools" in command.error("parse", "-t", "model.tok", "1", "--tools", "tools.json")
    assert "model.tok" in command.error("parse", "-t", "model.tok", "1", "--tools", "model.tok")
