"""The conformance suite's conversations, with results from `transformers`. Nothing here runs dottok."""

import json
import re

import transformers

from sdks.conformance_file import call, error, get
from sdks.reference_cases import MARKERS, UNKNOWN_ID, config_of, ids_of, reference_of, roles_of, whole
from support import zoo
from support.packages import MARKING_TEMPLATE

#: Its keys are not in sorted order, and its numbers and escapes are not as Python writes them.
TOOL = r"""{"type": "function", "function": {"name": "weather", "description": "\"M\u00e9t\u00E9o\" \ud83c\udf27\n<&>",
  "parameters": {"type": "object", "required": ["city"], "strict": true, "default": null, "properties": {
    "city": {"type": "string", "enum": ["Zürich", ""]}, "tags": {"items": {}, "default": []},
    "days": {"type": "number", "examples": [7, -0.50, 1E2, 0.00001, 1.5e+16, 12345678901234567890123]}}}}}"""
TOOL_TURNS = [
    {"role": "user", "content": "Rain?"},
    {
        "role": "assistant",
        "content": "",
        "tool_calls": [
            {"type": "function", "function": {"name": "weather", "arguments": {"days": 2.5, "city": "Bern"}}}
        ],
    },
    {"role": "tool", "content": '{"rain": true}'},
]
_STAND_IN = "\ue000"


def _turns(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


def plain(value):
    """An argument as `transformers` takes it."""
    match value:
        case {"$trusted": text}:
            return text
        case {"$json": text}:
            return json.loads(text)
        case dict():
            return {key: plain(item) for key, item in value.items()}
        case list():
            return [*map(plain, value)]
    return whole(value) if isinstance(value, str) else value


def chat_reference(model):
    """Built around the reference itself, since a model's own class may rewrite its tokenizer.json."""
    return transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(zoo.source_path(model)),
        chat_template=config_of(model).get("chat_template", MARKING_TEMPLATE),
        **{f"{role}_token": name for role, name in roles_of(model).items()},
    )


def chats(model):
    def applied(messages, want, **options):
        return call("applyChatTemplate", {"messages": messages}, options, want=want)

    greeting = _turns(("user", "Hi"))
    if model == "gpt2":
        turns = _turns(("user", "Hi 😀"), ("assistant", " Привет, you"), ("user", "Bye"), ("assistant", " Bye"))
        found = chat_reference(model).apply_chat_template(turns, return_dict=True, return_assistant_tokens_mask=True)
        assert set(found["assistant_masks"]) == {0, 1}
        want = {"ids": found["input_ids"], "mask": found["assistant_masks"]}
        yield call("applyChatTemplateWithMask", {"messages": turns}, want=want)
        return
    if "chat_template" not in config_of(model):
        yield applied(greeting, error("chatTemplate"))
        return
    reference = chat_reference(model)

    def apply(messages, options, **output):
        return reference.apply_chat_template(
            plain(messages),
            tools=plain(options.get("tools")),
            add_generation_prompt=options.get("addGenerationPrompt", False),
            continue_final_message=options.get("continueFinalMessage", False),
            **plain(options.get("variables", {})),
            **output,
        )

    def both(messages, **options):
        yield applied(messages, apply(messages, options, return_dict=False), **options)
        yield call("renderChatTemplate", {"messages": messages}, options, want=apply(messages, options, tokenize=False))

    marker, tool = MARKERS[model], {"$json": TOOL}
    turns = _turns(("system", "Be brief."), ("user", " Hi 😀\0 \ud83d 你好\n"), ("assistant", "\ufeffSure,"))
    yield from both(greeting, addGenerationPrompt=True, now={"$time": [2025, 3, 4, 5, 6, 7]})
    yield from both(turns, chatTemplate="default")
    yield from both(turns, continueFinalMessage=True)
    yield from both(_turns(("user", {"$trusted": f"a{marker}b"})))
    yield from both(greeting, addGenerationPrompt=True, variables={"enable_thinking": False})
    if "tools" in reference.chat_template:
        yield from both(_turns(("user", "Rain?")), tools=[tool], addGenerationPrompt=True)
    else:
        yield applied(greeting, error("chatTemplate"), tools=[tool])
    if model == "qwen3":
        yield from both(_turns(("user", "Hi"), ("assistant", "<tool_call>\n{}\n</tool_call>")))
        yield from both(_turns(("user", "Hi"), ("assistant", "<think>\n")), continueFinalMessage=True)
        reasoning = {"role": "assistant", "content": "", "reasoning_content": "First,"}
        yield from both([*greeting, reasoning], continueFinalMessage="reasoning_content")
        yield applied(_turns(("User", "Hi")), error("chatTemplate"))
        yield from both(TOOL_TURNS, tools=[tool, tool], addGenerationPrompt=True)
    if model == "gemma3":
        yield from both(_turns(("user", [{"type": "image"}, {"type": "text", "text": "What is this?"}])))
        yield applied(_turns(("user", "a"), ("user", "b")), error("chatTemplate"))

    # A marker that a user types is plain text, and the template's own stay.
    text = apply(_turns(("user", f"a{_STAND_IN}b")), {}, tokenize=False)
    before, middle, after = re.fullmatch(rf"(.*>)([^>]*{_STAND_IN}[^<]*)(<.*)", text, re.DOTALL).groups()
    typed = ids_of(model, middle.replace(_STAND_IN, marker), template=False, split=True)
    ids = [*ids_of(model, before, template=False), *typed, *ids_of(model, after, template=False)]
    yield applied(_turns(("user", f"a{marker}b")), ids)

    yield applied([], error("invalidArgument"))
    yield applied([{"content": "Hi"}], error("invalidArgument"))
    yield call("applyChatTemplateWithMask", {"messages": greeting}, want=error("chatTemplate"))
    yield applied(turns, error("chatTemplate"), chatTemplate="missing")


#: What each template has, as its source shows.
_FEATURES = {"qwen3": "tools parallelCalls reasoning systemRole", "gemma3": "systemRole images", "llama3": "systemRole"}


def prepared_chats(model):
    if model != "gpt2":
        names = ("tools", "parallelCalls", "reasoning", "systemRole", "images")
        yield get("chatFeatures", {name: name in _FEATURES.get(model, "").split() for name in names})
    if model not in _FEATURES:
        return

    def ids_for(messages, **options):
        return chat_reference(model).apply_chat_template(messages, return_dict=False, **options)

    def prepared(messages, ids, reused=0, dropped=0, **options):
        want = {"ids": ids, "reused": reused, "dropped": dropped}
        return call("prepareChat", {"messages": messages}, options, want=want)

    turns = _turns(("system", "Be brief."), ("user", "Hi 😀"), ("assistant", "Hello"), ("user", "Rain?"))
    whole, least = (ids_for(kept, add_generation_prompt=True) for kept in (turns, turns[::3]))
    yield prepared([{**turn, "content": [{"type": "text", "text": turn["content"]}]} for turn in turns], whole)
    yield prepared(turns, ids_for(turns), addGenerationPrompt=False)
    yield prepared(turns[:3], ids_for(turns[:3], continue_final_message=True), continueFinalMessage=True)
    yield prepared(turns, whole, reused=len(whole) - 1, maxTokens=len(whole), cachedIds=[*whole, UNKNOWN_ID])
    yield prepared(turns, least, dropped=2, maxTokens=len(whole) - 1)
    yield call("prepareChat", {"messages": turns}, {"maxTokens": len(least) - 1}, want=error("limit"))

    # The model wrote its answer letter by letter.
    prompt = ids_for(turns[:2], add_generation_prompt=True)
    cached = [*prompt, *map(reference_of(model).token_to_id, "Hello")]
    yield prepared(turns, [*cached, *whole[len(prompt) + 1 :]], reused=len(cached), cachedIds=cached)
