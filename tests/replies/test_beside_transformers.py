"""The three families that `transformers` describes by hand."""

from functools import cache

import pytest
from transformers.utils.chat_parsing import parse_response

from support.chat_templates import published
from support.reply_models import TOOLS, cases, ids_of, spelled, summary, tokenizer
from support.reply_reference import response_template

TEMPLATES = {"qwen3": "Qwen-Qwen3-0.6B", "qwen3_5": "Qwen3.5-4B", "gemma4": "google-gemma-4-31B-it"}
#: Where it is wrong, since the template has rendered the reply from another message than it gives.
ITS_FAULTS = {
    **{("qwen3_5", kind): "it strips a value's own whitespace" for kind in ("edge whitespace", "blank strings")},
    **{("gemma4", kind): "it ends a name at a hyphen" for kind in ("nested", "two calls", "three calls")},
}


@cache
def model(family):
    return tokenizer(published()[TEMPLATES[family]])


def both(family, prompt, reply, tools):
    tok = model(family)
    ours = tok.parse_response(ids_of(tok, reply), prefix=ids_of(tok, prompt), tools=tools)
    try:
        theirs = parse_response(reply, response_template(family), prefix=prompt, tools=tools)
    except ValueError:
        return summary(ours), None
    return summary(ours), summary({"content": ""} | theirs)


@pytest.mark.parametrize("family", TEMPLATES)
def test_it_agrees_on_what_the_template_writes(family):
    found = cases(published()[TEMPLATES[family]])
    assert len(found) > 10
    for case in found:
        # A model stops before the line break that ends its turn.
        ours, theirs = both(family, case.prompt, case.reply.rstrip("\n"), case.tools)
        assert ours == spelled(case.content, case.reasoning, case.calls), case.kind
        assert (theirs == ours) == ((family, case.kind) not in ITS_FAULTS), case.kind


@pytest.mark.parametrize(
    ("family", "reply", "text"),
    [
        ("qwen3", '<tool_call>\n{"name": "note", "arguments": {"text": "@"}}\n</tool_call>', "</tool_call>"),
        (
            "qwen3_5",
            "<tool_call>\n<function=note>\n<parameter=text>\n@\n</parameter>\n</function>\n</tool_call>",
            "a </parameter> b",
        ),
        ("gemma4", '<|tool_call>call:note{text:<|"|>@<|"|>}<tool_call|>', "<tool_call|>"),
    ],
)
def test_it_wrongly_ends_a_value_at_a_quoted_marker(family, reply, text):
    ours, theirs = both(family, "", reply.replace("@", text), TOOLS)
    assert ours == spelled("", "", [("note", {"text": text})]) != theirs
