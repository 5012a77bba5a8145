"""Whatever a conversation holds, `prepare_chat` shows it or refuses it."""

import re
from functools import partial
from itertools import count, product

import pytest

from dottok import Tokenizer, TokError
from support.chat_comparing import published_model
from support.chat_templates import NOW, RAISES, at_fixed_time, outcome, published
from support.sweeps import sampled

PARAMETERS = {"type": "object", "properties": {"city": {"type": "string", "description": "A town"}}}
TOOLS = [{"type": "function", "function": {"name": "forecast", "description": "Of rain", "parameters": PARAMETERS}}]
SENTINEL = re.compile(r"QZ\d+Z")
ROLES = {"S": "system", "D": "developer", "U": "user", "A": "assistant"}
#: Beside those of ROLES, a letter is a message with calls and their results: C has one, P two, T one and a
#: text, and R one and reasoning.
ORDERS = [
    *("".join(order) for size in (1, 2, 3) for order in product("SDUA", repeat=size)),
    *(start + rest for start in ("", "S", "D", "SD") for rest in ("UAU", "UASU", "UADU", "UAUS", "UAUA", "UASUASU")),
    *("UR", "SURR", "UAUR"),
    *(
        f"{start}U{round}{rest}"
        for start, round in product(("", "S"), ("C", "P", "T", "CC", "TT"))
        for rest in ("", "A", "U", "S", "AU", "SU", "AUC")
    ),
]
#: Each `?` becomes a sentinel.
TEXT_PARTS = [
    {"type": "text", "text": "?"},
    {"type": "input_text", "text": "?"},
    {"type": "refusal", "refusal": "?"},
    {"type": "file", "file": {"file_data": "?"}},
    {"type": "thinking", "thinking": "?"},
    {"type": "text", "content": "?"},
    {"text": "?"},
    "?",
]
MEDIA_PARTS = [
    {"type": "image"},
    {"type": "image_url", "image_url": {"url": "a.png"}},
    {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
    {"type": "video"},
]
SAMPLE = (
    "Qwen-Qwen3-0.6B",
    "google-gemma-4-31B-it",
    "openai-gpt-oss-120b",
    "deepseek-ai-DeepSeek-R1-Distill-Llama-8B",
    "mistralai-Mistral-Nemo-Instruct-2407",
    "Mistral-Small-3.2-24B-Instruct-2506",
)


def conversation(order):
    messages = []
    for letter in order:
        if letter in ROLES:
            messages.append({"role": ROLES[letter], "content": "?"})
            continue
        ids = [f"call{len(messages):04}{index}" for index in range(1 + (letter == "P"))]
        function = {"name": "forecast", "arguments": {"city": "?"}}
        calls = [{"id": id, "type": "function", "function": function} for id in ids]
        messages.append({"role": "assistant", "content": "?" if letter == "T" else "", "tool_calls": calls})
        if letter == "R":
            messages[-1]["reasoning_content"] = "?"
        messages += [{"role": "tool", "tool_call_id": id, "name": "forecast", "content": "?"} for id in ids]
    return messages


def numbered(value, numbers):
    if isinstance(value, dict):
        return {key: numbered(each, numbers) for key, each in value.items()}
    if isinstance(value, list):
        return [numbered(each, numbers) for each in value]
    return f"QZ{next(numbers)}Z" if value == "?" else value


def with_part(parts):
    """A name, a conversation with one of the parts in one of its messages, and the same without that part."""
    for order, part in product(("SUAU", "DUASU", "SUT", "UTAU"), parts):
        messages = conversation(order)
        for index, message in enumerate(messages):
            for rest in ([], TEXT_PARTS[:1]):
                pair = (
                    [*messages[:index], message | {"content": content}, *messages[index + 1 :]]
                    for content in ([*rest, part], rest)
                )
                yield f"{order}[{index}] with {part}", *pair


def prompt(tok, messages):
    tools = TOOLS if tok.chat_features.tools else None
    return outcome(lambda: tok.decode(tok.prepare_chat(messages, tools=tools, now=NOW).ids), TokError)


def lost(messages, text):
    return set() if text == RAISES else set(SENTINEL.findall(str(messages))) - set(SENTINEL.findall(text))


def reasoning(name, messages):
    """What a template may drop. gpt-oss's takes the text beside a call for reasoning, and drops it after an answer."""
    answers = [at for at, each in enumerate(messages) if each["role"] == "assistant" and "tool_calls" not in each]
    past = messages[: max(answers, default=0)] if "gpt-oss" in name else []
    texts = [message["content"] for message in past if "tool_calls" in message]
    return set(SENTINEL.findall(str([texts, [message.get("reasoning_content") for message in messages]])))


@pytest.mark.parametrize("name", sampled(published(), *SAMPLE))
def test_every_text_and_medium_is_in_the_prompt_or_the_call_fails(name):
    tok = Tokenizer.from_bytes(published_model(name)[1])
    cases = [(order, conversation(order)) for order in ORDERS]
    cases += [(case, messages) for case, messages, _ in with_part(TEXT_PARTS)]
    losses = []
    for case, blank in cases:
        messages = numbered(blank, count())
        if words := lost(messages, prompt(tok, messages)) - reasoning(name, messages):
            losses.append((case, words))
    for case, messages, bare in with_part(MEDIA_PARTS):
        if RAISES != prompt(tok, messages) == prompt(tok, bare):
            losses.append((case, set()))
    assert losses == []


@pytest.mark.parametrize("name", sampled(published(), *SAMPLE))
def test_what_the_template_shows_whole_keeps_its_text(name):
    reference, data = published_model(name)
    tok = Tokenizer.from_bytes(data)
    tools = TOOLS if tok.chat_features.tools else None
    changed = []
    for order in ORDERS:
        # These two only check that every second message is the user's, so a system message can pass for an answer.
        if re.search("gemma-2|Mistral-Small", name) and re.search("[UCPTR][SD]", order):
            continue
        messages = numbered(conversation(order), count())
        render = partial(reference.apply_chat_template, messages, tools, add_generation_prompt=True, tokenize=False)
        with at_fixed_time():
            expected = outcome(render, Exception)
        if expected != RAISES and not lost(messages, expected) and prompt(tok, messages) != expected:
            changed.append(order)
    assert changed == []


@pytest.mark.parametrize("name", sampled(published(), *SAMPLE))
def test_a_reply_with_text_and_a_call_can_be_fed_back_wherever_a_call_can(name):
    tok = Tokenizer.from_bytes(published_model(name)[1])
    for order in ("UT", "UTA", "UTT", "SUTTAUT", "UTAUTA"):
        with_text, without_text = (numbered(conversation(each), count()) for each in (order, order.replace("T", "C")))
        assert prompt(tok, with_text) != RAISES or prompt(tok, without_text) == RAISES, order
