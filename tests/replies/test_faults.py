"""Kinds of fault that users of other engines have reported."""

import json

import pytest

from support.reply_models import expected, outcome, read, tool

QWEN, XML, GEMMA = "Qwen-Qwen3-0.6B", "Qwen3-Coder", "google-gemma-4-31B-it"
CALL = '<tool_call>\n{"name": "note", "arguments": {"n": 1}}\n</tool_call>'
NOTE = ("note", {"n": 1})


def parameter(text, key="text"):
    return f"<tool_call>\n<function=note>\n<parameter={key}>\n{text}\n</parameter>\n</function>\n</tool_call></s>"


def test_a_marker_in_many_tokens_is_held_back_only_while_it_may_be_one():
    template = "meetkai-functionary-medium-v3.1"
    assert outcome(read(template, 'a<function=note>{"n": 1}</function></s>')) == expected("a", calls=[NOTE])
    assert outcome(read(template, "a <functional> <fun</s>")) == expected("a <functional> <fun")
    assert outcome(read(template, "a <fun")) == expected("a <fun", reason="length")


def test_a_marker_that_has_an_id_is_text_when_it_is_spelled():
    text = f"<think>a</think>{CALL}<|im_end|>b"
    assert outcome(read(QWEN, f"«{text}»<|im_end|>")) == expected(text)


@pytest.mark.parametrize("marker", ["</tool_call>", "«</tool_call>»", "}\\n</tool_call>", "<tool_call>", "</think>"])
def test_a_marker_inside_a_json_string(marker):
    reply = read(QWEN, f'<tool_call>\n{{"name": "note", "arguments": {{"text": "a {marker} b"}}}}\n</tool_call></s>')
    assert outcome(reply) == expected(calls=[("note", {"text": json.loads(f'"a {marker.strip("«»")} b"')})])


def test_a_call_that_is_drafted_in_the_reasoning_is_no_call():
    reply = read(QWEN, f"<think>\nMaybe {CALL}, or «</think>».\n</think>\n\nNo.</s>")
    assert outcome(reply) == expected("No.", f"Maybe {CALL}, or </think>.")


def test_the_prompt_opens_or_closes_the_reasoning():
    assert outcome(read("Qwen3.5-4B", "Hm.\n</think>\n\nYes.</s>")) == expected("Yes.", "Hm.")
    assert outcome(read("Qwen3.5-4B", "Yes.</s>", thinks=False)) == expected("Yes.")


@pytest.mark.parametrize(("ending", "reason"), [("</s>", "stop"), ("", "length")])
def test_reasoning_that_never_closes(ending, reason):
    assert outcome(read(QWEN, f"<think>\nHm. {CALL}{ending}")) == expected("", f"Hm. {CALL}", reason=reason)


@pytest.mark.parametrize("space", ["", "\n", "\n\n", " "])
def test_no_parallel_call_is_lost(space):
    assert outcome(read(QWEN, space.join([CALL] * 12) + "</s>")) == expected(calls=[NOTE] * 12)


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "string"}, "123", "123"),
        ({"type": "string"}, '{"a": 1}', '{"a": 1}'),
        ({"type": "string"}, '"quoted"', '"quoted"'),
        ({"type": "string"}, "null", "null"),
        ({"type": "integer"}, "123", 123),
        ({"type": "integer"}, "12345678901234567890123", 12345678901234567890123),
        ({"type": "integer"}, "many", "many"),
        ({"type": "integer"}, "007", "007"),
        ({"type": "number"}, "-1.5e3", -1500.0),
        ({"type": "number"}, "NaN", "NaN"),
        ({"type": "boolean"}, "False", False),
        ({"type": "array"}, "['a', None]", ["a", None]),
        ({"type": "object"}, '{"a": [1', '{"a": [1'),
        ({"type": ["string", "null"]}, "None", None),
        ({"type": ["string", "null"]}, "5", "5"),
        ({"type": "string", "nullable": True}, "null", None),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "5", 5),
        ({"oneOf": [{"type": "string"}, {"type": "array"}]}, "[1]", [1]),
        ({"enum": ["1", "2"]}, "1", "1"),
        ({"enum": [1, 2]}, "1", 1),
        ({"enum": ["3.10", None]}, "3.10", "3.10"),
        ({"enum": ["true", None]}, "true", "true"),
        ({"anyOf": [{"const": "auto"}, {"const": 5}]}, "5", 5),
        ({"type": ["string", "array"]}, "(2019)", "(2019)"),
        ({"type": "tuple"}, "(1, 2)", [1, 2]),
        ({"type": "double"}, "1.5", 1.5),
        ({"type": "text"}, "1.5", "1.5"),
        ({"type": "date"}, "20261231", "20261231"),
        ({"$ref": "#/$defs/Code"}, "1", "1"),
        ({"$ref": "#/properties/text"}, "1", 1),
        ({}, "true", True),
    ],
)
def test_the_schema_types_a_value(schema, text, value):
    parameters = {"type": "object", "properties": {"text": schema}, "$defs": {"Code": {"type": "string"}}}
    tools = [tool("other", {"text": 1}), {"type": "function", "function": {"name": "note", "parameters": parameters}}]
    assert outcome(read(XML, parameter(text), tools=tools)) == expected(calls=[("note", {"text": value})])


def test_additional_properties_type_the_values_that_are_not_listed():
    tools = [{"name": "note", "parameters": {"type": "object", "additionalProperties": {"type": "string"}}}]
    assert outcome(read(XML, parameter("123"), tools=tools)) == expected(calls=[("note", {"text": "123"})])


@pytest.mark.parametrize("text", ["  a\n", "\n\n", " ", "", "a\r\n\tb ", "a </parameter> b", "a\n</function>"])
def test_a_value_keeps_its_whitespace_and_tags(text):
    assert outcome(read(XML, parameter(text))) == expected(calls=[("note", {"text": text})])


@pytest.mark.parametrize("size", range(len("<tool_call>"), len(CALL) - len("</tool_call>") + 1, 4))
def test_a_cut_call_is_not_repaired_and_stays_out_of_the_message(size):
    for ending, reason in (("", "length"), ("</s>", "malformed")):
        reply = read(QWEN, f"{CALL}\n{CALL[:size]}{ending}")
        assert outcome(reply) == expected(calls=[NOTE], reason=reason)
        assert [text.strip() for text in reply.broken_calls] == [CALL[:size].strip()]


def test_whole_calls_without_a_stop_are_still_length():
    assert outcome(read(QWEN, CALL)) == expected(calls=[NOTE], reason="length")


@pytest.mark.parametrize(
    "inside",
    [
        "no JSON",
        '{"name": "note", "arguments": {"n": }}',
        '{"name": "note", "arguments": {"n": 1,}}',
        '{"name": "note", "arguments": {"n": NaN}}',
        '{"name": "note", "arguments": {"n": 1e999}}',
        '{"name": "note", "arguments": {"text": "\\ud800"}}',
        '{"name": "note", "arguments": [1]}',
        '{"name": "note", "arguments": "[1]"}',
        '{"name": "", "arguments": {}}',
        '{"name": "note", "arguments": {}}}',
        '{"name": "note", "arguments": {"n": ' + "[" * 100 + "]" * 100 + "}}",
    ],
)
def test_an_odd_call_costs_only_itself(inside):
    odd = f"<tool_call>\n{inside}\n</tool_call>"
    reply = read(QWEN, f"Wait.\n{odd}\n{CALL}\nDone.</s>")
    assert outcome(reply) == expected("Wait.Done.", calls=[NOTE], reason="malformed")
    assert reply.broken_calls == [odd]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ('text:<|"|>say "a", {b:1}<|"|>', {"text": 'say "a", {b:1}'}),
        ('text:<|"|>C:\\new\\<|"|>,n:-1', {"text": "C:\\new\\", "n": -1}),
        ('text:<|"|>«<|"|>» <tool_call|><|"|>', {"text": '<|"|> <tool_call|>'}),
        ('a b:1,ä-ö.x:{2:[<|"|><|"|>,true]},<|"|>c:d<|"|>:null', {"a b": 1, "ä-ö.x": {"2": ["", True]}, "c:d": None}),
        ("filter[name]:1,a[]:[[2],true]", {"filter[name]": 1, "a[]": [[2], True]}),
    ],
)
def test_gemmas_quotes_and_keys(text, arguments):
    reply = read(GEMMA, f"<|tool_call>call:note{{{text}}}<tool_call|></s>")
    assert outcome(reply) == expected(calls=[("note", arguments)])
