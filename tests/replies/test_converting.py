"""The syntax in a file: what can't be derived, added edges, and files from before it."""

import json
import random
import re

import pytest

import dottok
from dottok import Tokenizer, TokError
from dottok.format import Container, Kind
from support import command
from support.chat_templates import published
from support.reply_models import TOOLS, expected, ids_of, outcome, streamed, tokenizer, tokenizer_bytes
from support.sweeps import sampled

QWEN = "Qwen-Qwen3-0.6B"
CALL = '<tool_call>\n{"name": "note", "arguments": {"n": 1}}\n</tool_call>'
NOTE = ("note", {"n": 1})


def template(assistant):
    return (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}" + assistant + "{% else %}"
        "{{ m.content }}{% endif %}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )


def calling(body):
    return template("{{ m.content }}{% for c in m.tool_calls %}<call>" + body + "</call>{% endfor %}")


#: It writes all the keys, and then all the values.
COLUMNS = calling(
    "{{ c.function.name }}:{{ c.function.arguments|join(',') }}={{ c.function.arguments.values()|join(',') }}"
)
#: Nothing stands between the reasoning and the content.
RUN_ON = template("{{ m.reasoning_content }}{{ m.content }}")
EDGES = [
    {"from": "start", "text": "<call>", "to": "name"},
    {"from": "name", "text": ":", "to": "key"},
    {"from": "key", "text": "=", "to": "value"},
    {"from": "value", "text": "</call>", "to": "between"},
]


def parsed(data, text, **options):
    tok = Tokenizer.from_bytes(data)
    return outcome(streamed(tok, ids_of(tok, "<|im_start|>assistant\n"), ids_of(tok, text + "<|im_end|>"), **options))


def converted(tmp_path, data, *arguments):
    (tmp_path / "old.tok").write_bytes(data)
    command.output("convert", tmp_path / "old.tok", "-o", tmp_path / "new.tok", *arguments)
    return (tmp_path / "new.tok").read_bytes()


def test_calls_that_cannot_be_derived_are_an_error_only_for_those_who_ask(tmp_path):
    data = tokenizer_bytes(COLUMNS)
    assert parsed(data, "Yes.") == expected("Yes.")
    with pytest.raises(TokError, match=r"tool calls.*--reply-edges"):
        parsed(data, "Yes.", tools=TOOLS)
    (tmp_path / "model.tok").write_bytes(data)
    assert "tool calls can't be read" in " ".join(command.output("info", tmp_path / "model.tok").split())


def test_a_syntax_that_reads_a_call_wrongly_is_not_kept():
    hides_numbers = (
        "{% for k, v in c.function.arguments|items %}<p {{ k }}>{{ v if v is string else v + 1 }}</p>{% endfor %}"
    )
    with pytest.raises(TokError, match="--reply-edges"):
        parsed(tokenizer_bytes(calling("{{ c.function.name }}" + hides_numbers)), "", tools=TOOLS)


def test_reasoning_that_cannot_be_derived_is_an_error_until_edges_describe_it():
    with pytest.raises(TokError, match=r"reasoning.*--reply-edges"):
        parsed(tokenizer_bytes(RUN_ON), "Yes.")
    edges = [{"from": "start", "text": "Hm:", "to": "reasoning"}, {"from": "reasoning", "text": "So:", "to": "content"}]
    assert parsed(tokenizer_bytes(RUN_ON, reply_edges=edges), "Hm:a So:b") == expected("b", "a")


@pytest.mark.parametrize("spell", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_of_edges_describes_them_and_stays_with_the_tok(tmp_path, spell):
    (tmp_path / "edges.json").write_bytes(spell(json.dumps(EDGES, indent=1)))
    data = converted(tmp_path, tokenizer_bytes(COLUMNS), "--reply-edges", tmp_path / "edges.json")
    assert parsed(data, "<call>note:n=1</call>", tools=TOOLS) == expected(calls=[NOTE])
    assert converted(tmp_path, data) == data == tokenizer_bytes(COLUMNS, reply_edges=EDGES)


def test_edges_add_to_what_is_derived():
    edges = [
        {"from": "reasoning", "text": '<tool_call>\n{"name": "', "to": "name"},
        {"from": "content", "text": "<|im_end|>", "to": "end", "spelled": True},
    ]
    data = tokenizer_bytes(published()[QWEN], reply_edges=edges)
    assert parsed(data, f"<think>\nHm.\n{CALL}") == expected("", "Hm.", [NOTE])
    assert parsed(data, "Yes.«<|im_end|>»More") == expected("Yes.")


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ({"from": "start"}, "must be a list"),
        ([{"from": "start", "to": "name"}], r"edges\[0\].text"),
        ([EDGES[0] | {"when": 1}], r"edges\[0\].when"),
        ([EDGES[0], EDGES[1] | {"to": "args"}], r"edges\[1\]: no state is named 'args'"),
        ([EDGES[0] | {"text": "x" * 300}], "120 bytes"),
        ([EDGES[0] | {"text": "\ud800"}], "surrogate"),
        ([EDGES[0] | {"text": f"<a{number}>"} for number in range(201)], "at most"),
    ],
)
def test_bad_edges_are_refused(edges, message):
    with pytest.raises(TokError, match=message):
        tokenizer_bytes(COLUMNS, reply_edges=edges)


def test_calls_that_only_the_system_prompt_describes():
    source = 'Write <tool_call>{"name": .., "arguments": ..}</tool_call>' + template("{{ m.content }}")
    assert parsed(tokenizer_bytes(source), f"Wait.\n{CALL}\n{CALL}", tools=TOOLS) == expected("Wait.", "", [NOTE] * 2)


def test_python_derives_what_an_old_file_lacks_and_convert_stores_it(tmp_path):
    new = tokenizer(published()[QWEN]).to_bytes()
    old = Container.from_bytes(new)
    for kind in (Kind.REPLY_SYNTAX, Kind.CHAT_FACTS, Kind.CHAT_PROGRAM, Kind.STOP_IDS):
        old[kind] = b""
    assert parsed(old.to_bytes(), f"<think>\nHm.\n</think>\n\n{CALL}") == expected("", "Hm.", [NOTE])
    assert parsed(old.to_bytes(), "<think>\nHm.") == expected("", "Hm.")
    assert converted(tmp_path, old.to_bytes()) == new


def test_a_marker_that_is_appended_later_counts_by_its_id():
    data = dottok.append_special_tokens(tokenizer_bytes(published()[QWEN], ["<|im_end|>"]), ["<think>", "</think>"])
    assert parsed(data, "<think>a</think>«<think>»") == expected("<think>", "a")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("count", sampled([15, 1500], 15))
def test_no_template_fails_the_conversion(count):
    """Published templates, with a few of the texts that they write left out or changed."""
    rng = random.Random(count)
    sources = [source for source in published().values() if "tool_calls" in source]
    for _ in range(count):
        source = rng.choice(sources)
        words = re.findall(r"</?[^<>\s'\"{}%]+>|\[/?[A-Z_]+\]|\\n", source)
        for word in rng.sample(words, min(len(words), rng.randint(1, 5))):
            source = source.replace(word, rng.choice(["", " ", ",", "1", "x" * 300, *rng.choices(words, k=3)]))
        data = tokenizer_bytes(source, [word for word in words if word[0] != "\\" and rng.random() < 0.8])
        assert 0 < len(Container.from_bytes(data)[Kind.REPLY_SYNTAX]) < 1 << 16
