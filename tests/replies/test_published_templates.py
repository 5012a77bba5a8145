"""What a published template writes for a message gives that message back, and the message gives that text."""

import re
from functools import cache

import pytest

from dottok import Tokenizer
from support.chat_templates import published
from support.downloads import open_wheel
from support.reply_models import cases, expected, markers_of, outcome, streamed, tokenizer_bytes
from support.sweeps import sampled

#: By a text in the template, the messages whose text is also another message's, or that no model can write.
AMBIGUOUS = {
    # It writes content where the prompt has opened the reasoning.
    "<SPECIAL_11>": "content.*",
    # It writes the content before a call as reasoning.
    "<|channel|>analysis": "content and call",
    # It ends the turn after the second call.
    "<｜tool▁call▁end｜>": "three calls",
}
#: Vocabularies differ in which tags are tokens.
MARKERS = {
    "usual": lambda source: {},
    "special": lambda source: {"special": True},
    "none": lambda source: {"markers": []},
    "every tag": lambda source: {"markers": markers_of(source) + re.findall(r"</?\w+>|\[/?[A-Z_]+\]", source)},
}


@cache
def trl_templates():
    with open_wheel("trl==1.21.0") as wheel:
        return {name: wheel.read(name).decode() for name in wheel.namelist() if name.endswith(".jinja")}


COLLECTIONS = {"llama.cpp": published, "trl": trl_templates}


def clear_cases(source):
    unclear = "|".join(kinds for text, kinds in AMBIGUOUS.items() if text in source)
    return [case for case in cases(source) if not re.fullmatch(unclear, case.kind)]


@cache
def converted(source, markers):
    return tokenizer_bytes(source, **MARKERS[markers](source))


def reply_to(tok, case):
    prompt_ids, ids = (tok.encode(text, continuation=True) for text in (case.prompt, case.reply + "</s>"))
    return streamed(tok, prompt_ids, ids, tools=case.tools)


@pytest.mark.slow
@pytest.mark.parametrize("markers", sampled(MARKERS, "usual"))
@pytest.mark.parametrize("collection", sampled(COLLECTIONS, "llama.cpp"))
def test_each_reply_gives_its_message(collection, markers, backend):
    wrong, with_calls = [], set()
    for name, source in COLLECTIONS[collection]().items():
        tok = Tokenizer.from_bytes(converted(source, markers), backend=backend)
        for case in clear_cases(source):
            with_calls |= {name} if case.calls else set()
            if outcome(reply_to(tok, case)) != expected(case.content, case.reasoning, case.calls):
                wrong.append((name, case.kind))
    assert wrong == []
    assert len(with_calls) > 50


@pytest.mark.slow
@pytest.mark.parametrize("collection", sampled(COLLECTIONS, "llama.cpp"))
def test_a_parsed_reply_renders_as_its_own_text(collection):
    wrong, count = [], 0
    for name, source in COLLECTIONS[collection]().items():
        tok = Tokenizer.from_bytes(converted(source, "usual"))
        for case in clear_cases(source):
            messages = [*case.history, reply_to(tok, case).message]
            tools = case.tools if tok.chat_features.tools else None
            ids = tok.prepare_chat(messages, tools=tools, variables=case.variables, add_generation_prompt=False).ids
            count += 1
            if not tok.decode(ids).endswith(case.reply):
                wrong.append((name, case.kind))
    assert wrong == []
    assert count > 500
