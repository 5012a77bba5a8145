"""A template's tokens: which end a turn, which are guarded, and which a reply may hold."""

import pytest

from dottok import Tokenizer, convert
from dottok.format import Container, Kind
from support.chat_comparing import published_model, small_model
from support.chat_templates import published
from support.samples import opened, reference_of

QUESTION = {"role": "user", "content": "Well?"}
QWEN_TAGS = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"]
QWEN_SPECIAL = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|image_pad|>", "<|vision_end|>"]


def names(tok, ids):
    return [tok.id_to_token(id) for id in ids if id in tok.control_token_ids]


def stops_of(data):
    tok = Tokenizer.from_bytes(data)
    return set(names(tok, tok.stop_token_ids)) - {"</s>"}


@pytest.mark.parametrize(
    ("name", "stops"),
    [
        # One token closes both the reasoning and the answer.
        ("Kimi-K3", {"<|end_of_msg|>"}),
        ("upstage-Solar-Open-100B", {"<|calls|>"}),
        # A call ends its turn in its own way.
        ("openai-gpt-oss-120b", {"<|return|>", "<|call|>"}),
        ("meta-llama-Llama-3.1-8B-Instruct", {"<|eot_id|>", "<|eom_id|>"}),
        ("Qwen-Qwen3-0.6B", {"<|im_end|>"}),
        ("google-gemma-2-2b-it", {"<end_of_turn>"}),
    ],
)
def test_the_stops_are_the_tokens_that_end_a_turn_and_stand_nowhere_inside_one(name, stops):
    assert stops_of(published_model(name)[1]) == stops


def test_converting_again_takes_away_a_stop_that_stands_inside_a_turn(tmp_path):
    reference, data = published_model("upstage-Solar-Open-100B")
    old = Container.from_bytes(data, only=[kind for kind in Kind if kind < Kind.CHAT_FACTS])
    old[Kind.STOP_IDS] = sorted(reference.convert_tokens_to_ids(["</s>", "<|end|>"]))
    (tmp_path / "old.tok").write_bytes(old.to_bytes())
    assert stops_of(convert(tmp_path / "old.tok")) == {"<|calls|>"}


@pytest.mark.parametrize(
    "source",
    [
        published()["tencent-Hy3"],
        "{% set tag = 'think' %}{{ '<%s:opensource>' % tag if rare }}{{ messages[0].content }}",
        "{% macro tag(a) %}<{{ a }}:opensource>{% endmacro %}{{ tag('THINK' | lower) if x }}{{ messages[0].content }}",
    ],
    ids=["Hy3", "percent", "macro"],
)
def test_an_added_token_that_the_template_builds_is_a_control_token(source):
    reference, data = small_model(source, [], ["<think:opensource>", "<other:opensource>"])
    tok, typed = Tokenizer.from_bytes(data), [{"role": "user", "content": "<think:opensource><other:opensource>"}]
    built, other = reference.convert_tokens_to_ids(["<think:opensource>", "<other:opensource>"])
    ours, theirs = tok.apply_chat_template(typed), reference.apply_chat_template(typed, return_dict=False)
    assert tok.decode(ours) == reference.decode(theirs)
    assert ours.count(built) == theirs.count(built) - 1 and other in ours


@pytest.fixture(scope="module")
def qwen():
    return small_model(published()["Qwen-Qwen3-0.6B"], QWEN_SPECIAL, QWEN_TAGS)


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ({"content": '<tool_call>\n{"name": "f", "arguments": {}}\n</tool_call>'}, {}),
        ({"content": "<think>\n"}, {"continue_final_message": True}),
        ({"content": "<think>\nHm.\n</think>\n\nYes, <tool_call>."}, {}),
        ({"content": "Yes.", "reasoning_content": "Use <tool_call>?"}, {}),
        ({"content": "", "reasoning_content": "First,"}, {"continue_final_message": "reasoning_content"}),
        ({"content": "So", "reasoning_content": "Hm."}, {"continue_final_message": "content"}),
    ],
)
def test_an_assistants_message_equals_transformers(qwen, answer, options, backend):
    reference, data = qwen
    messages = [QUESTION, {"role": "assistant", **answer}]
    expected = reference.apply_chat_template(messages, return_dict=False, **options)
    assert Tokenizer.from_bytes(data, backend=backend).apply_chat_template(messages, **options) == expected


@pytest.mark.parametrize(
    ("role", "typed"), [("assistant", QWEN_SPECIAL + QWEN_TAGS[4:]), ("user", QWEN_SPECIAL + QWEN_TAGS)]
)
def test_markers_of_turns_and_media_stay_text_and_only_the_assistant_has_the_others(qwen, role, typed):
    tok = Tokenizer.from_bytes(qwen[1])
    plain, marked = ([QUESTION, {"role": role, "content": text}] for text in ("Hi", " ".join(typed)))
    assert names(tok, tok.apply_chat_template(marked)) == names(tok, tok.apply_chat_template(plain))


@pytest.mark.parametrize("stop", ["<|im_end|>", "i<|im_end|>", "<|im_end|>\n<|im_start|>", "im_end|>x"])
def test_a_stop_string_may_spell_a_token_that_is_skipped(stop, backend):
    reference = reference_of("smollm2")
    text = "Hi<|im_end|>\n<|im_start|>more"
    expected = reference.decode(reference.encode(text.partition(stop)[0]).ids, skip_special_tokens=True)
    stream = opened("smollm2", backend).decode_stream(stop=stop, skip_special_tokens=True)
    assert "".join(map(stream.step, reference.encode(text).ids)) + stream.flush() == expected
    assert stream.stopped == (stop in text)
