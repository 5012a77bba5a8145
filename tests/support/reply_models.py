"""A byte-level tokenizer for any chat template, and the replies that the template itself writes."""

import json
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from operator import attrgetter
from pathlib import Path

import tokenizers
from transformers.utils.chat_template_utils import _compile_jinja_template

import dottok
from support.chat_templates import ROLES, published

#: Close to what real vocabularies hold: `<parameter=` and its like are ordinary text there.
_MARKER = re.compile(
    r"<\|[^\s<>|]+\|?>|<\w+\|>|<｜[^\s<>]+｜>|｜DSML｜|\[\|\w+\|\]|\[/?[A-Z_]{4,}\]|\]<\]minimax\[>\[|\[e~\[|\]~b\]|<SPECIAL_\d+>"
    r"|</?(?:\w+:)?(?:think|tool_calls?|tool_response|tool_sep|arg_key|arg_value|function_calls?|[eb]os)(?::\w+)?>"
    r"|<(?:start|end|beginning)_\w+>|<escape>|<sep>"
)


def markers_of(source):
    return _MARKER.findall(source + "".join(case.reply for case in cases(source)))


def tokenizer_bytes(source, markers=None, *, eos="</s>", special=False, **options):
    """Markers are added tokens, and only with `special` special ones."""
    markers = markers_of(source) if markers is None else markers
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
TOOLS = [tool(*WEATHER), tool(*ORDER), tool(*CLOCK), tool("note", {"text": "", "n": 0})]
#: Content, reasoning and calls.
MESSAGES = {
    "content": ("So 1 < 2.\n\nSee [3] and {y}.", "", []),
    "content with tags": ("Send <response><answer>1</answer></response> back.", "", []),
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
    "blank strings": ("", "", [("note", {"a": " ", "b": "\n", "c": "\t\n"})]),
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
    history: list
    variables: dict


def thinking(is_on):
    return dict.fromkeys(("enable_thinking", "thinking"), is_on)


def assistant(content, reasoning, calls, as_text=False, empty=""):
    message = {"role": "assistant", "content": content or empty}
    if reasoning:
        message |= dict.fromkeys(("reasoning_content", "reasoning", "thinking"), reasoning)
    for index, (name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False) if as_text else arguments}
        message.setdefault("tool_calls", []).append(
            {"id": f"call0000{index}", "type": "function", "function": function}
        )
    return message


@cache
def cases(source):
    """For each message that the template can show whole after one of its prompts, as `transformers` renders it."""
    template = _compile_jinja_template(source)

    def render(messages, tools, prompted, variables):
        with suppress(Exception):
            return template.render(messages=messages, tools=tools, add_generation_prompt=prompted, **variables, **ROLES)

    def case(kind, is_later, as_text, empty, flip):
        content, reasoning, calls = MESSAGES[kind]
        tools = [tool(*call) for call in calls or [WEATHER]]
        history = [{"role": "user", "content": "Well?"}]
        if is_later:
            history.append(assistant("", "", [WEATHER], as_text, empty))
            history.append({"role": "tool", "tool_call_id": "call00000", "name": WEATHER[0], "content": "done"})
        message = assistant(content, reasoning, calls, as_text, empty)
        mode = thinking(bool(reasoning) != flip)
        prompt, whole = render(history, tools, True, mode), render([*history, message], tools, False, mode)
        if not (prompt and whole and whole.startswith(prompt)) or (is_later and "rich" not in prompt):
            return None
        reply = whole[len(prompt) :]
        shown = [content, reasoning, *(word for name, arguments in calls for word in (name, *arguments))]
        if all(text in reply for text in shown) and '{\\"' not in reply:
            return Case(
                kind + " after a result" * is_later, prompt, reply, tools, content, reasoning, calls, history, mode
            )

    kinds = [*product(MESSAGES, [False]), *product(("content", "reasoning", "one call", "everything"), [True])]
    shapes = list(product((False, True), ("", None), (False, True)))
    found = (next(filter(None, (case(*kind, *shape) for shape in shapes)), None) for kind in kinds)
    return list(filter(None, found))


def summary(message):
    """In the form of MESSAGES, as JSON, which tells 1 from true."""
    calls = [(call["function"]["name"], call["function"]["arguments"]) for call in message.get("tool_calls", [])]
    return spelled(message["content"], message.get("reasoning_content", ""), calls)


def spelled(content, reasoning, calls):
    return json.dumps([content, reasoning, calls], ensure_ascii=False, sort_keys=True)


def ids_of(tok, text):
    """What stands «so» is spelled in ordinary tokens."""
    single = {token: id for id, token in enumerate(tok.all_token_bytes()[:256])}
    ids = []
    for index, part in enumerate(re.split("[«»]", text)):
        ids += [single[bytes([byte])] for byte in part.encode()] if index % 2 else tok.encode(part, continuation=True)
    return ids


def streamed(tok, prompt_ids, ids, **options):
    """The reply, id by id, once its events have been checked against its message."""
    reply = tok.reply_stream(prompt_ids, **options)
    events = list(reply.events(ids))
    message = reply.message
    for kind, field in (("content", "content"), ("reasoning", "reasoning_content")):
        texts = [event.text for event in events if event.type == kind]
        assert all(texts) and "".join(texts) == message.get(field, "")
    calls = []
    for index, group in enumerate(groupby((e for e in events if "call" in e.type), attrgetter("index", "name", "id"))):
        start, *deltas, end = group[1]
        assert (start.index, start.type, end.type) == (index, "tool_call_start", "tool_call_end")
        assert {delta.type for delta in deltas} <= {"tool_call_delta"}
        if end.complete:
            assert "".join(delta.text for delta in deltas) == end.text
            function = {"name": end.name, "arguments": json.loads(end.text)}
            calls.append({"id": end.id, "type": "function", "function": function})
        else:
            assert end.text in reply.broken_calls
    assert calls == message.get("tool_calls", [])
    assert len({call["id"] for call in calls}) == len(calls)
    json.dumps(message, allow_nan=False, ensure_ascii=False).encode()

    whole = tok.reply_stream(prompt_ids, **options)
    whole.extend(ids)
    whole.finish()
    assert all(getattr(whole, name) == getattr(reply, name) for name in ("message", "finish_reason", "ids"))
    return reply


def read(template, text, *, tools=None, prompt="", thinks=True, **options):
    """The reply of a published template's model. `prompt` follows the template's own."""
    tok = tokenizer(published()[template])
    tools = TOOLS if tools is None else tools
    listed = tools if tok.chat_features.tools else None
    prompt_ids = tok.prepare_chat([{"role": "user", "content": "Well?"}], tools=listed, variables=thinking(thinks)).ids
    return streamed(tok, prompt_ids + ids_of(tok, prompt), ids_of(tok, text), tools=tools, **options)


def outcome(reply):
    return summary(reply.message), reply.finish_reason


def expected(content="", reasoning="", calls=(), reason=None):
    return spelled(content, reasoning, calls), reason or ("tool_calls" if calls else "stop")
