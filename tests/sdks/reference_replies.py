"""The conformance suite's replies, with messages from `transformers`' parser. Nothing here runs dottok."""

import json

from sdks.conformance_file import call, error, exactly, get
from sdks.reference_cases import MARKERS, UNKNOWN_ID, config_of, ids_of
from sdks.reference_chats import TOOL, chat_reference
from support.reply_reference import response_template

_QUESTION = [{"role": "user", "content": "Rain?"}]
_WORDS = "Bring a coat 🌧\n\nor <b>two</b>, 你好"
_ARGUMENTS = '{"city": "Zürich \\"</tool\\" 😀", "days": 2.5, "tags": [true, null, {"n": -7}]}'
_CALL = f'<tool_call>\n{{"name": "weather", "arguments": {_ARGUMENTS}}}\n</tool_call>'


def _steps(ids):
    return [*(call("step", {"id": id}) for id in ids), call("finish")]


def replies(model):
    if model == "gpt2" or "chat_template" not in config_of(model):
        return
    reference, end = chat_reference(model), MARKERS[model]
    prompt = reference.apply_chat_template(_QUESTION, add_generation_prompt=True, return_dict=False)

    def stream(steps, joined, **options):
        return call("replyStream", {"promptIds": prompt}, options, then=steps, joined=joined)

    ids = ids_of(model, _WORDS + end, template=False)
    message = exactly({"role": "assistant", "content": _WORDS})
    yield call("parseResponse", {"ids": ids}, {"prefix": prompt}, want=message)
    steps = [get("finished", False), *_steps([UNKNOWN_ID, *ids, ids[0]]), get("finished", True)]
    steps += [get("ids", [UNKNOWN_ID, *ids]), get("finishReason", "stop"), get("message", message)]
    yield stream(steps, {"content": _WORDS})
    steps = [call("extend", {"ids": ids[:-1]}), call("finish"), get("finishReason", "length")]
    yield stream(steps, {"content": _WORDS})
    yield stream([*_steps(ids), get("finishReason", "stop")], {"content": _WORDS.partition("or <")[0]}, stop=["or <"])
    yield call("replyStream", {"promptIds": prompt}, {"stop": [""]}, want=error("invalidArgument"))
    if model == "qwen3":
        yield from _calls(model, reference, prompt, stream)


def _calls(model, reference, prompt, stream):
    tools = [{"$json": TOOL}]
    ids = ids_of(model, f"<think>\nLook it up 😀\n</think>\n\n{_WORDS}\n{_CALL}\n{_CALL}<|im_end|>", template=False)
    message = reference.parse_response(ids, response_template("qwen3"), prefix=prompt, tools=[json.loads(TOOL)])
    assert len(message["tool_calls"]) == 2
    yield call("parseResponse", {"ids": ids}, {"prefix": prompt, "tools": tools}, want=message)
    steps = [*_steps(ids), get("finishReason", "tool_calls"), get("message", message), get("brokenCalls", [])]
    joined = {"content": message["content"], "reasoning": message["reasoning_content"]}
    yield stream(steps, joined | {"tool_call_delta": _ARGUMENTS * 2}, tools=tools)

    events = [
        {"type": kind, "index": index, "name": "weather", **fields}
        for index in range(2)
        for kind, fields in (
            ("tool_call_start", {"text": "", "complete": False}),
            ("tool_call_delta", {"text": _ARGUMENTS}),
            ("tool_call_end", {"text": _ARGUMENTS, "complete": True}),
        )
    ]
    ids = ids_of(model, f"{_CALL}\n{_CALL}<|im_end|>", template=False)
    yield stream([call("extend", {"ids": ids}, want=events)], {"content": ""}, tools=tools)

    half = _CALL.partition(', "days"')[0]
    for ending, reason in (("", "length"), ("<|im_end|>", "malformed")):
        steps = [*_steps(ids_of(model, half + ending, template=False)), get("finishReason", reason)]
        steps += [get("message", exactly({"role": "assistant", "content": ""})), get("brokenCalls", [half])]
        yield stream(steps, {"tool_call_end": half}, tools=tools)
