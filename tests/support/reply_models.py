"""A byte-level tokenizer for any chat template, and the replies that the template itself writes."""

import json
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import tokenizers
from transformers.utils.chat_template_utils import _compile_jinja_template

import dottok

ROLES = {"bos_token": "<s>", "eos_token": "</s>"}
#: Close to what real vocabularies hold: `<parameter=` and its like are ordinary text there.
_MARKER = re.compile(
    r"<\|[^\s<>|]+\|?>|<\w+\|>|<｜[^\s<>]+｜>|｜DSML｜|\[\|\w+\|\]|\[/?[A-Z_]{4,}\]|\]<\]minimax\[>\[|\[e~\[|\]~b\]|<SPECIAL_\d+>"
    r"|</?(?:\w+:)?(?:think|tool_calls?|tool_response|tool_sep|arg_key|arg_value|function_calls?|[eb]os)(?::\w+)?>"
    r"|<(?:start|end|beginning)_\w+>|<escape>|<sep>"
)


def tokenizer_bytes(source, markers=None, *, eos="</s>", special=False, **options):
    """Markers are added tokens, and only with `special` special ones."""
    if markers is None:
        markers = _MARKER.findall(source + "".join(case.prompt + case.reply for case in cases(source)))
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    model = tokenizers.Tokenizer(tokenizers.models.BPE({char: id for id, char in enumerate(alphabet)}, []))
    model.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    model.decoder = tokenizers.decoders.ByteLevel()
    model.add_special_tokens(["<s>", "</s>", eos])
    names = sorted({*markers} - {"<s>", "</s>", eos})
    model.add_tokens([tokenizers.AddedToken(name, normalized=False, special=special) for name in names])
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/tokenizer.json")
        config = {**ROLES, "eos_token": eos, "chat_template": source}
        Path(folder, "tokenizer_config.json").write_text(json.dumps(config))
        return dottok.convert(folder, **options)


@cache
def tokenizer(source, **options):
    return dottok.Tokenizer.from_bytes(tokenizer_bytes(source, **options))


def schema_of(value):
    if isinstance(value, dict):
        return {
            "type": "object",
            "description": "d",
            "properties": {key: schema_of(item) for key, item in value.items()},
        }
    if isinstance(value, list):
        return {"type": "array", "description": "d", "items": schema_of(value[0] if value else "")}
    names = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
    return {"type": names[type(value)], "description": "d"}


def tool(name, arguments):
    parameters = {**schema_of(arguments), "required": []}
    return {"type": "function", "function": {"name": name, "description": "d", "parameters": parameters}}


WEATHER = ("get_weather", {"city": "Zürich 札幌", "days": 14, "metric": True, "ratio": -1.5})
ORDER = ("place-order", {"item": {"gift": False, "sku": "007", "tags": ["p", "q"]}, "rows": [{"n": 1}, {"n": 2}]})
CLOCK = ("clock", {})
#: Content, reasoning and calls.
MESSAGES = {
    "content": ("So 1 < 2.\n\nSee [3] and {y}.", "", []),
    "reasoning": ("It is noon.", "Look at\nthe clock.", []),
    "one call": ("", "", [WEATHER]),
    "nested": ("", "", [ORDER]),
    "no arguments": ("", "", [CLOCK]),
    "two calls": ("", "", [WEATHER, ORDER]),
    "three calls": ("", "", [ORDER, CLOCK, WEATHER]),
    "content and call": ("One moment.", "", [WEATHER]),
    "reasoning and call": ("", "Look at\nthe clock.", [WEATHER]),
    "everything": ("One moment.", "Look at\nthe clock.", [WEATHER, CLOCK]),
    "strings like other values": ("", "", [("note", {"a": "4711", "b": "false", "c": "[1]", "d": ""})]),
    "edge whitespace": ("", "", [("note", {"text": "\n\tif a:\n  b\n\n", "n": 0})]),
    "awkward strings": ("", "", [("note", {"a": 'it\'s "x", <b>&amp;</b> }]) C:\\new\\', "z": "a\nb'"})]),
}


@dataclass
class Case:
    kind: str
    prompt: str
    reply: str
    tools: list
    content: str
    reasoning: str
    calls: list


@cache
def cases(source):
    """For each message that the template can show whole after one of its prompts, as `transformers` renders it."""
    template = _compile_jinja_template(source)

    def render(messages, tools, prompted, thinks):
        question = {"role": "user", "content": "Well?"}
        options = {"enable_thinking": thinks, "thinking": thinks, "add_generation_prompt": prompted}
        with suppress(Exception):
            return template.render(messages=[question, *messages], tools=tools, **options, **ROLES)

    found = {}
    for (kind, (content, reasoning, calls)), as_text, empty, flip in product(
        MESSAGES.items(), (False, True), ("", None), (False, True)
    ):
        if kind in found:
            continue
        tools = [tool(*call) for call in calls or [WEATHER]]
        message = {"role": "assistant", "content": content or empty}
        if reasoning:
            message |= dict.fromkeys(("reasoning_content", "reasoning", "thinking"), reasoning)
        for index, (name, arguments) in enumerate(calls):
            function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False) if as_text else arguments}
            call = {"id": f"call0000{index}", "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(call)
        thinks = bool(reasoning) != flip
        prompt, whole = render([], tools, True, thinks), render([message], tools, False, thinks)
        if prompt and whole and whole.startswith(prompt):
            reply = whole[len(prompt) :]
            shown = [content, reasoning, *(word for name, arguments in calls for word in (name, *arguments))]
            if all(text in reply for text in shown) and '{\\"' not in reply:
                found[kind] = Case(kind, prompt, reply, tools, content, reasoning, calls)
    return list(found.values())


def summary(message):
    """In the form of MESSAGES, as JSON, which tells 1 from true."""
    calls = [(call["function"]["name"], call["function"]["arguments"]) for call in message.get("tool_calls", [])]
    return spelled(message["content"], message.get("reasoning_content", ""), calls)


def spelled(content, reasoning, calls):
    return json.dumps([content, reasoning, calls], ensure_ascii=False, sort_keys=True)
