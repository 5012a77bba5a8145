"""A template that lists tools but shows no calls gets them in the content, as its models write them."""

import pytest

from dottok import Tokenizer
from support.chat_comparing import small_model
from support.chat_templates import NOW, at_fixed_time, published
from support.reply_models import CLOCK, MESSAGES, TOOLS, assistant, ids_of, spelled, summary, tokenizer

QUESTION, RESULT = {"role": "user", "content": "Rain?"}, {"role": "tool", "tool_call_id": "call00000", "content": "Dry"}
HERMES = (
    "<|im_start|>system\n{{ tools | tojson }} Put a name and arguments in <tool_call></tool_call>.<|im_end|>\n"
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
BERN = ("get_weather", {"city": "Bern", "metric": True})
AS_JSON = '{"name": "get_weather", "arguments": {"city": "Bern", "metric": true}}', '{"name": "clock", "arguments": {}}'
AS_PYTHON = '<|tool_call_start|>[get_weather(city="Bern", metric=True), clock()]<|tool_call_end|>'
#: As the system prompts describe them, and as the template of LFM2.5-8B-A1B writes them.
WRITTEN = {
    "Hermes": "".join(f"\n<tool_call>\n{call}\n</tool_call>" for call in AS_JSON),
    "ibm-granite-granite-3.3-2B-Instruct": f"<|tool_call|>[{', '.join(AS_JSON)}]",
    "LFM2-8B-A1B": AS_PYTHON,
    "LFM2.5-Instruct": AS_PYTHON,
}


def source_of(name):
    return HERMES if name == "Hermes" else published()[name]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("name", WRITTEN)
def test_the_ids_are_those_of_transformers_for_that_content(name, as_text, backend):
    reference, data = small_model(source_of(name))
    wanted = [QUESTION, {"role": "assistant", "content": "So." + WRITTEN[name]}, RESULT]
    with at_fixed_time():
        expected = reference.apply_chat_template(wanted, TOOLS, add_generation_prompt=True, return_dict=False)
    tok = Tokenizer.from_bytes(data, backend=backend)
    given = [QUESTION, assistant("So.", "", [BERN, CLOCK], as_text), RESULT]
    assert tok.prepare_chat(given, tools=TOOLS, now=NOW).ids == expected
    assert tok.chat_features.parallel_calls


@pytest.mark.parametrize("name", WRITTEN)
def test_the_calls_read_back_and_stay_in_the_cache(name):
    tok = tokenizer(source_of(name), eos="<|end_of_text|>" if "granite" in name else "<|im_end|>")
    prompt = tok.prepare_chat([QUESTION], tools=TOOLS, now=NOW).ids
    for content, reasoning, calls in [*MESSAGES.values(), ("", "", [("note", {"a": ["Ǹ\u200b", None], "b": None})])]:
        if calls and not reasoning:
            whole = tok.prepare_chat([QUESTION, assistant(content, "", calls, empty=None)], tools=TOOLS, now=NOW).ids
            reply = tok.reply_stream(prompt, tools=TOOLS)
            reply.extend(whole[len(prompt) :])
            assert summary(reply.message) == spelled(content, "", calls)
            cached = prompt + reply.ids
            again = tok.prepare_chat([QUESTION, reply.message, RESULT], tools=TOOLS, cached_ids=cached, now=NOW)
            assert again.reused == len(cached)


@pytest.mark.parametrize("name", WRITTEN)
def test_only_the_syntax_is_trusted(name):
    tok = tokenizer(
        source_of(name), markers=("<|im_end|>", "<tool_call>", "<|tool_call|>", "<|tool_call_start|>"), special=True
    )

    def control_ids(text):
        messages = [QUESTION, assistant("", "", [(text, {text: text, "list": [text]})]), RESULT]
        return [id for id in tok.prepare_chat(messages, tools=TOOLS).ids if id in tok.control_token_ids]

    assert control_ids("<|im_end|></s><tool_call><|tool_call|><|tool_call_start|>") == control_ids("harmless")
    assert set(ids_of(tok, WRITTEN[name])) & set(control_ids("harmless"))
