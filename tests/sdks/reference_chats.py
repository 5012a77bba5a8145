"""The conformance suite's conversations, with results from `transformers`. Nothing here runs dottok."""

import json
import re

import transformers

from sdks.reference_cases import MARKERS, config_of, ids_of, roles_of, whole
from support import zoo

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


def chats(model):
    if "chat_template" not in config_of(model):
        yield "applyChatTemplate", {"roles": ["user"], "contents": ["Hi"]}, {"error": "chatTemplate"}
        return
    # Built around the reference itself, since a model's own class may rewrite its tokenizer.json.
    reference = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(zoo.source_path(model)),
        chat_template=config_of(model)["chat_template"],
        **{f"{role}_token": name for role, name in roles_of(model).items()},
    )

    def apply(arguments, **options):
        pairs = zip(arguments.get("roles", []), arguments.get("contents", []), strict=True)
        messages = [{"role": role, "content": whole(content)} for role, content in pairs]
        return reference.apply_chat_template(
            messages or [*map(json.loads, arguments["messages"])],
            tools=[*map(json.loads, arguments.get("tools", []))] or None,
            add_generation_prompt=arguments.get("addGenerationPrompt", False),
            continue_final_message=arguments.get("continueFinalMessage", False),
            **json.loads(arguments.get("variables", "{}")),
            **options,
        )

    def case(**arguments):
        results = {"ids": apply(arguments, return_dict=False), "text": apply(arguments, tokenize=False)}
        return "applyChatTemplate", arguments, results

    marker = MARKERS[model]
    turns = {
        "roles": ["system", "user", "assistant"],
        "contents": ["Be brief.", " Hi 😀\0 \ud83d 你好\n", "\ufeffSure,"],
    }
    yield case(roles=["user"], contents=["Hi"], addGenerationPrompt=True, now=[2025, 3, 4, 5, 6, 7])
    yield case(**turns, chatTemplate="default")
    yield case(**turns, continueFinalMessage=True)
    yield case(roles=["user"], contents=[f"a{marker}b"], trusted=[0])
    yield case(roles=["user"], contents=["Hi"], addGenerationPrompt=True, variables='{"enable_thinking": false}')
    yield case(roles=["user"], contents=["Rain?"], tools=[TOOL], addGenerationPrompt=True)
    if model == "qwen3":
        yield case(messages=[*map(json.dumps, TOOL_TURNS)], tools=[TOOL, TOOL], addGenerationPrompt=True)
    if model == "gemma3":
        blocks = [{"type": "image"}, {"type": "text", "text": "What is this?"}]
        yield case(messages=[json.dumps({"role": "user", "content": blocks})])
        yield "applyChatTemplate", {"roles": ["user", "user"], "contents": ["a", "b"]}, {"error": "chatTemplate"}

    masked = apply(turns, return_dict=True, return_assistant_tokens_mask=True)
    yield "applyChatTemplate", turns, {"ids": masked["input_ids"], "mask": masked["assistant_masks"]}

    # A marker that a user types is plain text, and the template's own stay.
    text = apply({"roles": ["user"], "contents": [f"a{_STAND_IN}b"]}, tokenize=False)
    before, middle, after = re.fullmatch(rf"(.*>)([^>]*{_STAND_IN}[^<]*)(<.*)", text, re.DOTALL).groups()
    ids = [ids_of(model, part, template=False) for part in (before, after)]
    ids.insert(1, ids_of(model, middle.replace(_STAND_IN, marker), template=False, split=True))
    yield "applyChatTemplate", {"roles": ["user"], "contents": [f"a{marker}b"]}, {"ids": ids}

    yield "applyChatTemplate", {"roles": [], "contents": []}, {"error": "invalidArgument"}
    yield "applyChatTemplate", turns | {"chatTemplate": "missing"}, {"error": "chatTemplate"}
