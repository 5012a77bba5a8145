"""Random walks under a reply's masks, read back by the reply parser."""

import random
from functools import cache

import pytest

from dottok import TokError
from support import chat_templates, masks, reply_models
from support.sweeps import sampled

PARAMETERS = {
    "get_weather": {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "d"},
            "days": {"type": "integer", "minimum": 1, "maximum": 14, "description": "d"},
            "unit": {"type": "string", "enum": ["C", "°F"], "description": "d"},
            "exact": {"type": "boolean", "description": "d"},
        },
        "required": ["city", "days"],
    },
    "get": {"type": "object", "properties": {}},
    "place-order": {
        "type": "object",
        "properties": {
            "item": {
                "type": "object",
                "description": "d",
                "properties": {"sku": {"type": "string", "pattern": "^[0-9]{3}$"}, "price": {"type": "number"}},
                "required": ["sku"],
                "additionalProperties": False,
            },
            "tags": {"type": "array", "items": {"type": "string", "maxLength": 4}, "maxItems": 2, "description": "d"},
            "note": {"anyOf": [{"type": "string", "minLength": 2}, {"type": "null"}], "description": "d"},
        },
        "required": ["item"],
    },
}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": "d", "parameters": parameters}}
    for name, parameters in PARAMETERS.items()
]
PUNCTUATION = b"\"'<>/\\{}[](),=: \n"
ANSWER = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}

#: A template of each family of calls, with the quick ones first.
FAMILIES = (
    *("Qwen-Qwen3-0.6B", "Qwen3.5-4B", "google-gemma-4-31B-it", "LFM2.5-8B-A1B", "meta-llama-Llama-3.2-3B-Instruct"),
    *("mistralai-Mistral-Nemo-Instruct-2407", "Mistral-Small-3.2-24B-Instruct-2506", "openai-gpt-oss-120b", "GLM-4.6"),
    *("deepseek-ai-DeepSeek-V3.1", "deepseek-ai-DeepSeek-V4", "moonshotai-Kimi-K2", "meetkai-functionary-medium-v3.2"),
    *("MiniMax-M3", "openbmb-MiniCPM5-1B", "CohereForAI-c4ai-command-r7b-12-2024-tool_use", "upstage-Solar-Open-100B"),
    *("Kimi-K3", "poolside-Laguna-XS.2", "Apertus-8B-Instruct"),
)
EACH_FAMILY = sampled(FAMILIES, *FAMILIES[:4])
#: Their templates write no calls, so their edges are written down.
DESCRIBED = ("ibm-granite-granite-3.3-2B-Instruct", "LFM2.5-Instruct", "Kimi-K2-Instruct")
pytestmark = pytest.mark.slow


class Model:
    def __init__(self, source, tok=None):
        self.tok, self.cases = tok or reply_models.tokenizer(source), reply_models.cases(source)
        self.prompts = [self.encode(prompt) for prompt in dict.fromkeys(case.prompt for case in self.cases)]
        self.replies = [self.encode(case.reply) for case in self.cases]

    def encode(self, text):
        return self.tok.encode(text, add_special_tokens=False)

    def walk(self, rng, **options):
        """Random ids, and runs of those that the template writes, as they are what a syntax may trip over."""
        reply, run = self.tok.reply_stream(rng.choice(self.prompts), **{"tools": TOOLS, **options}), []
        while not reply.finished:
            allowed = masks.allowed(self.tok, reply).tolist()
            assert allowed and len(reply.ids) < 20_000, self.text(reply)
            if not run and rng.random() < 0.7:
                ids = rng.choice(self.replies)
                run = ids[rng.randrange(len(ids)) :][: rng.choice([3, 12, 40])]
            if not run or run[0] not in allowed:
                telling = [id for id in allowed if id >= 256 or self.tok.token_bytes(id) in PUNCTUATION]
                run = [rng.choice(rng.choice([allowed, telling or allowed]))]
            reply.step(run.pop(0))
        return reply

    def text(self, reply):
        return repr(self.tok.decode(reply.ids, skip_special_tokens=False))

    def check(self, reply, tool_choice="auto", json_schema=None):
        message, text = reply.message, self.text(reply)
        calls = [call["function"] for call in message.get("tool_calls", [])]
        assert reply.finish_reason == ("tool_calls" if calls else "stop"), text
        for call in calls:
            assert call["name"] in PARAMETERS, text
            schema = {**PARAMETERS[call["name"]], "additionalProperties": False}
            assert masks.validator(schema).is_valid(call["arguments"]), (call, text)
        if tool_choice == "none":
            assert not calls, text
        elif tool_choice != "auto":
            assert calls and not message["content"].strip(), text
            assert tool_choice == "required" or [call["name"] for call in calls] == [tool_choice], text
        if json_schema and not calls:
            assert masks.validator(json_schema).is_valid(masks.load(message["content"])), text

    def takes(self, case, **options):
        """How much of the case's own reply the masks allow."""
        reply = self.tok.reply_stream(self.encode(case.prompt), tools=case.tools, any_order=True, **options)
        for id in [*self.encode(case.reply), self.tok.stop_token_ids[0]]:
            if reply.finished or id not in masks.allowed(self.tok, reply):
                break
            reply.step(id)
        return reply


@cache
def model_of(name):
    return Model(chat_templates.published()[name])


@pytest.mark.parametrize("block", sampled(range(10), 0))
@pytest.mark.parametrize("name", sampled(FAMILIES + DESCRIBED, *FAMILIES[:4]))
def test_a_walk_gives_what_was_asked_for(name, block):
    model = model_of(name)
    choices = ("required", "required", "get_weather", "auto", "none")
    for seed, options in enumerate([*({"tool_choice": choice} for choice in choices), {"json_schema": ANSWER}]):
        model.check(model.walk(random.Random(10 * block + seed), **options), **options)


@pytest.mark.parametrize("name", EACH_FAMILY)
def test_the_replies_that_a_template_writes_are_allowed(name):
    model = model_of(name)
    # Masks allow no content after a call, no quote that a template leaves unescaped, and nested values only as JSON.
    kinds = {"content", "reasoning", "one call", "no arguments", "reasoning and call", "strings like other values"}
    kinds |= {"nested", "two calls", "three calls"} if name != "MiniMax-M3" else set()
    cases = [case for case in model.cases if case.kind in kinds]
    assert any(case.calls for case in cases)
    for case in cases:
        reply = model.takes(case, tool_choice="required" if case.calls else "auto")
        assert reply.finished, model.text(reply)


def after(text, *, thinks=False, name=FAMILIES[0], **options):
    """Whether a model may begin its reply with a text."""
    model = model_of(name)
    question = [{"role": "user", "content": "Well?"}]
    prompt = model.tok.apply_chat_template(question, add_generation_prompt=True, variables={"enable_thinking": thinks})
    reply = model.tok.reply_stream(prompt, **{"tools": TOOLS, **options})
    return all(id in masks.allowed(model.tok, reply) and reply.step(id) is not None for id in model.encode(text))


def test_each_choice_allows_only_its_own():
    call = '<tool_call>\n{"name": "get", "arguments": {}}\n</tool_call>'
    assert after(f"So. {call}\n{call}") and not after(call.replace("get", "put"))
    assert after("So.", tool_choice="none") and not after("<tool_call>", tool_choice="none")
    assert after(f"{call}\n{call}", tool_choice="required") and not after("So", tool_choice="required")
    for named in ("get", {"type": "function", "function": {"name": "get"}}):
        assert after(call + "</s>", tool_choice=named)
        assert not after(f"{call}\n<tool_call>", tool_choice=named)
        assert not after(call.replace("get", "get_"), tool_choice=named)


def test_nullable_counts_in_a_tool_but_not_in_a_json_schema():
    def schema(**more):
        return {"type": "object", "properties": {"n": {"type": "integer", **more}}, "required": ["n"]}

    call = '<tool_call>\n{"name": "f", "arguments": {"n": null}}'
    assert after(call, tools=[{"name": "f", "parameters": schema(nullable=True)}])
    assert not after(call, tools=[{"name": "f", "parameters": schema(nullable=False)}])
    assert not after('{"n": null}', json_schema=schema(nullable=True))


def tools_with(**properties):
    return [
        {"type": "function", "function": {"name": "f", "description": "d", "parameters": {"properties": properties}}}
    ]


def test_keys_may_come_in_the_order_of_a_template_that_sorts_them():
    tools = tools_with(unit={"type": "integer"}, city={"type": "integer"})
    assert after("<|tool_call>call:f{city:1,unit:2}", name="google-gemma-4-31B-it", tools=tools)
    assert not after('<tool_call>\n{"name": "f", "arguments": {"city": 1, "unit"', tools=tools)


@pytest.mark.parametrize("text", ["2024-01-02", "1.2.3"])
def test_an_unquoted_string_may_start_like_a_number(text):
    call = f"<tool_call>\n<function=f>\n<parameter=a>\n{text}\n</parameter>\n</function>"
    assert after(call, name="Qwen3-Coder", tools=tools_with(a={"type": ["string", "integer"]}))


def test_a_plain_string_cannot_pass_for_one_that_the_template_wraps():
    start, options = '<function name="f"><param name="a">', {"name": "openbmb-MiniCPM5-1B", "tools": tools_with(a={})}
    assert after(f"{start}<![CDATA[x]]></param>", **options)
    assert not after(f"{start}<![CDATA[x</param>", **options)


def test_reasoning_is_free_until_it_is_closed():
    assert after('<think>\nAnything {\n</think>\n\n{"a": "b"}</s>', thinks=True, json_schema=ANSWER)
    assert not after("<think>", thinks=False)
    assert not after("<think></think><think>", thinks=True)
    assert not after("So.<think>", thinks=True)
    assert not after("<think></s>", thinks=True, tool_choice="required")


def test_a_continued_message_counts():
    tok = model_of(FAMILIES[0]).tok
    messages = [{"role": "user", "content": "Well?"}, {"role": "assistant", "content": '{"a": "b"'}]
    prompt = tok.apply_chat_template(messages, continue_final_message=True)
    allowed = masks.allowed(tok, tok.reply_stream(prompt, json_schema=ANSWER))
    assert tok.decode(allowed).strip() == "}"
    with pytest.raises(TokError, match="the prompt has begun"):
        masks.allowed(tok, tok.reply_stream(prompt, json_schema={"type": "array"}))


def test_only_a_mask_raises():
    tok = model_of(FAMILIES[0]).tok
    tools = [{"name": "f", "parameters": {"properties": {"a": {"contains": {}}}}}]
    for options, message in [
        ({"tools": TOOLS, "tool_choice": "put"}, "tool_choice: there is no such tool"),
        ({"tool_choice": "required"}, "no such tool"),
        ({"tools": tools}, "tools/0/parameters/properties/a/contains: this can't be enforced"),
    ]:
        reply = tok.reply_stream([], **options)
        with pytest.raises(TokError, match=message):
            masks.allowed(tok, reply)
    reply = tok.reply_stream([], json_schema=ANSWER)
    reply.step(tok.encode("x")[0])
    with pytest.raises(TokError, match="the mask didn't allow"):
        masks.allowed(tok, reply)


def test_a_model_without_calls_cannot_be_made_to_call():
    tok = model_of("microsoft-Phi-3.5-mini-instruct").tok
    with pytest.raises(TokError, match="can't be held"):
        masks.allowed(tok, tok.reply_stream([], tools=TOOLS, tool_choice="required"))
