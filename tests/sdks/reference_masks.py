"""The conformance suite's masks, from trying each of the reference's tokens. Nothing here runs dottok."""

from sdks.conformance_file import call, error, get
from sdks.reference_cases import MARKERS, bytes_of_tokens, ids_of
from sdks.reference_chats import TOOL, chat_reference
from support.samples import reference_of

_CHOICES = ["yes", "yesterday 😀", "нет"]


def masks(model):
    if model not in ("gpt2", "gemma3", "qwen3"):
        return
    every, reference = bytes_of_tokens(model), reference_of(model)
    stop, added = reference.token_to_id(MARKERS[model]), reference.get_added_tokens_decoder()

    def encoded(text):
        return ids_of(model, text, template=False)

    def mask(*rests):
        """The steps that want the tokens with which one of `rests` starts. An empty one may stop."""
        starts = {rest.encode()[:size] for rest in rests for size in range(1, len(rest.encode()) + 1)}
        ids = [
            id for id, text in enumerate(every) if (text in starts and id not in added) or (id == stop and "" in rests)
        ]
        return [
            call("maskLogits", {"logits": {"$logits": len(every) + 70}}, want=ids),
            call("fillMask", {"words": {"$mask": len(every) // 32 + 2}}, want=ids),
        ]

    def accepts(text):
        return [call("accept", {"id": id}, want=True) for id in encoded(text)]

    steps = [get("isComplete", False), call("accept", {"id": stop}, want=False), *mask(*_CHOICES), *accepts("yes")]
    steps += [get("isComplete", True), *mask("", "terday 😀")]
    steps += [call("copy", then=[*accepts("terday"), get("isComplete", False), *mask(" 😀")]), get("isComplete", True)]
    steps += [call("rollback"), *accepts("нет"), *mask(""), call("rollback", {"count": len(encoded("нет"))})]
    steps += [*mask(*_CHOICES), call("rollback", {"count": 1}, want=error("invalidArgument"))]
    steps += [call("maskLogits", {"logits": {"$logits": 100}}, want=error("invalidArgument"))]
    yield call("matcher", {}, {"choices": _CHOICES, "stopIds": [stop]}, then=steps)
    yield call("matcher", {}, {"regex": "yes(terday 😀)?|нет"}, then=mask(*_CHOICES))
    yield call("matcher", {}, {"choices": ["Hello world"]}, then=[call("forcedIds", want=encoded("Hello world"))])
    schema = {"type": "object", "properties": {"a": {"type": "null"}, "b": {"const": True}}, "required": ["a", "b"]}
    steps = [*accepts('{"b":tr'), *mask("ue")]
    yield call("matcher", {}, {"jsonSchema": schema, "anyOrder": True, "maxWhitespace": 0}, then=steps)
    yield call("matcher", {}, {"regex": "(?=a)"}, want=error("invalidArgument"))
    yield call("matcher", want=error("invalidArgument"))
    if model != "qwen3":
        return

    messages = [{"role": "user", "content": "Rain?"}]
    prompt = {"promptIds": chat_reference(model).apply_chat_template(messages, add_generation_prompt=True)["input_ids"]}
    tools, masking = [{"$json": TOOL}], {"logits": {"$logits": len(every)}}

    def after(text, *steps):
        return [call("extend", {"ids": encoded(text)}), *steps]

    yield call("replyStream", prompt, {"jsonSchema": {"const": True}}, then=after("tr", *mask("ue")))
    for choice in ("auto", "required", "weather"):
        steps = after('<tool_call>\n{"name": "we', *mask("ather")) + after("at", *mask("her"))
        yield call("replyStream", prompt, {"tools": tools, "toolChoice": choice}, then=steps)
    for choice, text in (("required", "Hi"), ("none", "<tool_call>")):
        steps = after(text, call("maskLogits", masking, want=error("invalidArgument")))
        yield call("replyStream", prompt, {"tools": tools, "toolChoice": choice}, then=steps)
