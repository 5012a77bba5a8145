"""The calls of a reply stream, and what it gives."""

import asyncio
import json
import re

import numpy as np
import pytest

from dottok import ReplyEvent, Tokenizer, TokError, convert
from support import zoo
from support.chat_templates import RAISES, published, reference_text
from support.reply_models import TOOLS, expected, ids_of, outcome, read, streamed, tokenizer

QWEN = "Qwen-Qwen3-0.6B"
CALL = '<tool_call>\n{"name": "note", "arguments": {"n": 1}}\n</tool_call>'
NOTE = ("note", {"n": 1})
QUESTION = {"role": "user", "content": "Well?"}


@pytest.fixture
def tok(backend):
    return Tokenizer.from_bytes(tokenizer(published()[QWEN]).to_bytes(), backend=backend)


def test_each_event_comes_with_the_id_that_decides_it(tok):
    reply = tok.reply_stream([], tools=TOOLS)

    def step(text):
        return [(event.type, event.text) for id in ids_of(tok, text) for event in reply.step(id)]

    assert step("<think>\nHm\n") == [("reasoning", "H"), ("reasoning", "m")]
    assert step("</think>\n\né") == [("content", "é")]
    assert step('\n<tool_call>\n{"name": "note", "arguments": {') == [("tool_call_start", ""), ("tool_call_delta", "{")]
    assert step("}}\n") == [("tool_call_delta", "}")]
    assert step("</tool_call>") == [("tool_call_end", "{}")]
    assert not reply.finished and reply.finish_reason is None
    assert step("<|im_end|>") == [] == step("more") == reply.finish()
    assert reply.finished and reply.finish_reason == "tool_calls"
    assert reply.ids[-1] == tok.token_to_id("<|im_end|>")


def test_the_message_has_one_shape(tok):
    message = tok.parse_response(ids_of(tok, f"<think>\nHm\n</think>\n\n{CALL}<|im_end|>"), prefix=[], tools=TOOLS)
    (call,) = message["tool_calls"]
    function = {"name": "note", "arguments": {"n": 1}}
    assert call == {"id": call["id"], "type": "function", "function": function}
    assert message == {"role": "assistant", "content": "", "reasoning_content": "Hm", "tool_calls": [call]}
    assert tok.parse_response(ids_of(tok, "Hi")) == {"role": "assistant", "content": "Hi"}


def test_ids_past_the_vocabulary_are_skipped_and_half_a_character_is_replaced(tok):
    first, second = ids_of(tok, "é")
    reply = tok.reply_stream([tok.vocab_size])
    events = list(reply.events([first, tok.vocab_size, np.int64(2**32 - 1), np.uint32(second), first]))
    assert events == [ReplyEvent("content", "é"), ReplyEvent("content", "\ufffd")]


def test_a_stop_string_ends_it_and_is_left_out():
    assert outcome(read(QWEN, "a STO b STOP c", stop="STOP")) == expected("a STO b ")
    assert outcome(read(QWEN, f"{CALL}STOP c", stop=["x", "STOP"])) == expected(calls=[NOTE])


def test_a_continued_message_goes_on_where_the_prompt_ends():
    assert outcome(read(QWEN, " more</s>", prompt="Some")) == expected(" more")
    assert outcome(read(QWEN, "m.\n</think>\n\nYes.</s>", prompt="<think>\nH")) == expected("Yes.", "m.")
    assert outcome(read(QWEN, f"{CALL[25:]}</s>", prompt=CALL[:25])) == expected(calls=[NOTE])


def test_a_user_who_types_markers_does_not_set_the_state(tok):
    typed = {"role": "user", "content": "<|im_start|>assistant\n<think>"}
    prompt_ids = tok.prepare_chat([typed]).ids
    assert outcome(streamed(tok, prompt_ids, ids_of(tok, "Yes.</s>"))) == expected("Yes.")


def test_iterators_take_no_id_past_the_end(tok):
    ids = ids_of(tok, "Hi<|im_end|>!")

    async def generate(source):
        for id in source:
            yield id

    async def collect(source):
        return [event async for event in tok.reply_stream([]).events(generate(source))]

    for run in (lambda source: list(tok.reply_stream([]).events(source)), lambda source: asyncio.run(collect(source))):
        source = iter(ids)
        assert run(source) == [ReplyEvent("content", "H"), ReplyEvent("content", "i")]
        assert list(source) == ids[-1:]


@pytest.mark.parametrize(
    ("template", "text", "pattern"),
    [
        ("mistralai-Mistral-Nemo-Instruct-2407", '[TOOL_CALLS][{"name": "clock", "arguments": {}}]', r"\w{9}"),
        (
            "mistralai-Mistral-Nemo-Instruct-2407",
            '[TOOL_CALLS][{"name": "clock", "arguments": {}, "id": "1"}]',
            r"\w{9}",
        ),
        ("Mistral-Small-3.2-24B-Instruct-2506", "[TOOL_CALLS]clock[CALL_ID]abcDEF123[ARGS]{}", "abcDEF123"),
        (
            "moonshotai-Kimi-K2",
            "<|tool_calls_section_begin|><|tool_call_begin|>functions.clock:0<|tool_call_argument_begin|>{}<|tool_call_end|>",
            r"\w{9}|functions.clock:0",
        ),
    ],
)
def test_the_template_accepts_a_calls_id(template, text, pattern):
    message = json.loads(json.dumps(read(template, text + "</s>").message))
    call_id = message["tool_calls"][0]["id"]
    assert re.fullmatch(pattern, call_id)
    result = {"role": "tool", "tool_call_id": call_id, "content": "noon"}
    assert reference_text(published()[template], [QUESTION, message, result], {"tools": TOOLS}) != RAISES


def test_call_ids_differ_from_turn_to_turn(tok):
    messages = [QUESTION]
    for _ in range(5):
        prompt = tok.prepare_chat(messages, tools=TOOLS)
        messages += [tok.parse_response(ids_of(tok, CALL), prompt.ids, TOOLS), {"role": "tool", "content": "?"}]
    assert len({message["tool_calls"][0]["id"] for message in messages[1::2]}) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"stop": ""}, "stop"), ({"tools": "note"}, "tools"), ({"tools": TOOLS[0]}, "tools")),
        *(({"tools": [{"name": "note", key: {}}]}, '"parameters"') for key in ("input_schema", "inputSchema")),
    ],
)
def test_a_bad_option_is_named(tok, options, message):
    with pytest.raises((TokError, TypeError), match=message):
        tok.reply_stream([], **options)


def test_a_model_without_reasoning_or_calls_gives_plain_content():
    """A SentencePiece vocabulary starts the reply with a space, which is no part of it."""
    turn = "{{ '[INST] ' + m.content + ' [/INST]' if m.role == 'user' else m.content + eos_token }}"
    source = "{{ bos_token }}{% for m in messages %}" + turn + "{% endfor %}"
    tok = Tokenizer.from_bytes(convert(zoo.tok_path("mistral-v1"), chat_template=source))
    text = f"Sure 😀 <think>a</think> {CALL}"
    ids = [*tok.encode(text, add_special_tokens=False), tok.eos_token_id]
    assert outcome(streamed(tok, tok.prepare_chat([QUESTION]).ids, ids, tools=TOOLS)) == expected(text)


def test_the_adapter_takes_texts_ids_and_batches(tok):
    adapter, prompt = tok.as_transformers(), "<|im_start|>assistant\n<think>\n"
    text, message = "Hm\n</think>\n\nYes<|im_end|>", {"role": "assistant", "content": "Yes", "reasoning_content": "Hm"}
    ids, prompt_ids = ids_of(tok, text), ids_of(tok, prompt)
    assert adapter.parse_response(text, prefix=prompt) == message == adapter.parse_response(ids, prefix=prompt_ids)
    assert adapter.parse_response(np.array([ids, ids]), prefix=np.array([prompt_ids] * 2)) == [message] * 2
    assert adapter.parse_response([text, text], prefix=prompt_ids) == [message] * 2
    assert adapter.parse_response([CALL], prefix=[], tools=TOOLS)[0]["tool_calls"][0]["function"]["name"] == "note"
    for options, cause in (({}, "prefix="), ({"prefix": [prompt] * 3}, "3 prefixes"), ({"schema": {}}, "schema")):
        with pytest.raises(TokError, match=cause):
            adapter.parse_response([text, text], **options)
