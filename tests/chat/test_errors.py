"""A chat that would lose part of its input is an error, and an error says where."""

import re

import pytest

from dottok import Tokenizer, TokError
from support.chat_comparing import published_model, small_model
from support.command import error

QUESTION = {"role": "user", "content": "Well?"}
TOOL = {"type": "function", "function": {"name": "f", "description": "d", "parameters": {"properties": {}}}}
QWEN, CODER, GEMMA = "Qwen-Qwen3-0.6B", "Qwen3-Coder", "google-gemma-2-2b-it"


def calling(arguments):
    call = {"type": "function", "function": {"name": "f", "arguments": arguments}}
    return [QUESTION, {"role": "assistant", "content": "Hm."}, QUESTION, {"role": "assistant", "tool_calls": [call]}]


@pytest.mark.parametrize(
    ("name", "messages", "options", "message"),
    [
        (GEMMA, [QUESTION], {"tools": [TOOL]}, "never reads the tools"),
        (QWEN, [QUESTION, {"content": "Hi"}], {}, "at messages[1] has no role"),
        (QWEN, [{"role": "User", "content": "Hi"}], {}, "drops the message at messages[0] for its role 'User'"),
        (QWEN, [QUESTION], {"return_assistant_tokens_mask": True}, "no generation block"),
        (QWEN, [QUESTION], {"add_generation_prompt": "false"}, "'add_generation_prompt' must be of type bool"),
        (QWEN, [QUESTION], {"continue_final_message": "false"}, "text to continue in 'false'"),
        (CODER, calling("{}"), {}, "at messages[3].tool_calls[0].function.arguments: it wants a value of type dict"),
        (
            CODER,
            [{"role": "user", "content": [{}]}],
            {},
            "at messages[0].content: it wants a value of type str, not list",
        ),
        (
            CODER,
            [{"role": "user"}],
            {},
            "at messages[0].content: it wants a value of type str, and 'content' is undefined",
        ),
        (QWEN, calling({"at": b""}), {}, "messages[3].content"),
        (GEMMA, [QUESTION, QUESTION], {}, "near messages[1].role: Conversation roles must alternate"),
    ],
)
def test_the_error_says_what_and_where(name, messages, options, message, backend):
    with pytest.raises(TokError, match=re.escape(message)):
        Tokenizer.from_bytes(published_model(name)[1], backend=backend).apply_chat_template(messages, **options)


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("{{ messages[0].content + 1 }}", "messages[0].content"),
        ("{{ 'a' + messages[0].n }}", "messages[0].n"),
        ("{% for x in messages[0].n %}{% endfor %}", "messages[0].n"),
        ("{% for x in tools[0].list[1] %}{% endfor %}", "tools[0].list[1]"),
        ("{{ tools[0].list[0].a.b }}", "tools[0].list[0].a"),
        ("{% set m = messages[0] %}{{ tools[0].list }}{{ m.content.items() }}", "messages[0].content"),
        ("{{ documents[0].text.strip() }}", "documents[0].text"),
        ("{{ absent + 'a' }}", "absent"),
        ("{{ messages | tojson }}", "messages[0].image"),
    ],
)
def test_the_place_is_found_for_any_value(source, place):
    messages = [{"role": "user", "content": "Hi", "n": 5, "image": object()}]
    options = {"tools": [{"list": [{}, None]}], "variables": {"documents": [{"text": []}]}}
    with pytest.raises(TokError, match=rf"(at|near) (variables\.)?{re.escape(place)}:"):
        Tokenizer.default().apply_chat_template(messages, chat_template=source, **options)


def test_what_loses_nothing_is_no_error():
    reference, data = published_model(GEMMA)
    expected = reference.apply_chat_template([QUESTION], return_dict=False)
    assert Tokenizer.from_bytes(data).apply_chat_template([QUESTION], tools=[]) == expected
    reference, data = published_model(CODER)
    messages = [{"role": "User", "content": "Hi"}, {"role": "critic", "content": ""}]
    expected = reference.apply_chat_template(messages, return_dict=False)
    assert Tokenizer.from_bytes(data).apply_chat_template(messages) == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ('[{"role": "user", "content": "a", "content": "b"}]', "repeats a key"),
        ('{"messages": [{"role": "user"}], "add_generation_prompt": "false"}', "add_generation_prompt"),
    ],
)
def test_the_command_refuses_json_that_is_ambiguous(given, cause, tmp_path):
    (tmp_path / "model.tok").write_bytes(small_model("{{ messages }}")[1])
    assert cause in error("chat", "-t", tmp_path / "model.tok", stdin=given.encode())
