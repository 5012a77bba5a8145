"""Runaway templates are refused by name, and ordinary ones take steps and memory in proportion to the conversation."""

import json

import pytest

from dottok import Tokenizer, TokError
from dottok.calls.chat import rendering
from dottok.engine.core import Core
from dottok.format import Container, Kind
from support.chat_comparing import published_model, small_model
from support.chat_templates import core_parts, program_file, published, reference_text, request_bytes

MESSAGES = [{"role": "user", "content": "Hi"}]
FOREVER = "{% for i in range(100000) %}{% for j in range(100000) %}BODY{% endfor %}{% endfor %}"


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        (FOREVER.replace("BODY", ""), "steps"),
        (FOREVER.replace("BODY", "text"), "memory"),
        ("{% set ns = namespace(s='ab') %}" + FOREVER.replace("BODY", "{% set ns.s = ns.s + ns.s %}"), "memory"),
        ("{% set ns = namespace(l=[1]) %}" + FOREVER.replace("BODY", "{% set ns.l = ns.l + ns.l %}"), "memory"),
        ("{{ 'ab' * 10000000000 }}", "memory"),
        ("{{ 'a' | center(1000000000) }}", "memory"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "depth"),
        ("{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(100) }}", "steps|memory"),
        ("{% set ns = namespace() %}{% set ns.own = ns %}{{ ns }}", "depth"),
        (
            "{% set ns = namespace(l=[]) %}{% for i in range(99) %}{% set ns.l = [ns.l, ns.l] %}{% endfor %}{{ ns.l }}",
            "steps",
        ),
        (
            "{% set ns = namespace(g=[1]) %}{% for i in range(999) %}{% set ns.g = ns.g | select %}{% endfor %}"
            "{{ ns.g | list }}",
            "depth",
        ),
        ("{% set key = (1,) * 100000 %}" + FOREVER.replace("BODY", "{{ '' if key in {} }}"), "steps"),
        ("{% set s = 'a' * 1000000 %}{{ (s[:500000] + 'b') in s }}", "steps"),
        ("{{ 9**(9**9) }}", "this power"),
        ("{% set x = 9**(9**9) %}{% if 9**(9**9) %}{% endif %}", "this power"),
        ("{% autoescape 9**(9**9) %}{% endautoescape %}", "autoescape"),
        ("{% set range = 1 %}{{ " + "range(" * 40 + ")" * 40 + " }}", "262,144 instructions"),
        ("{{ 1" + " + 1" * 5000 + " }}", "nested too deeply"),
        ("{{ " + "[" * 5000 + " }}", "nested too deeply"),
        ("{{ x }}" * 40000, "262,144 characters"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_runaway_template_is_refused_by_name(source, limit):
    with pytest.raises(TokError, match=limit):
        Tokenizer.default().apply_chat_template(MESSAGES, chat_template=source)


def test_a_conversation_that_holds_itself_is_refused():
    message = {"role": "user"}
    message["content"] = [message]
    with pytest.raises(TokError, match="nested too deeply"):
        Tokenizer.default().apply_chat_template([message], chat_template="{{ messages }}")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda program: program[:-3], "malformed"),
        (lambda program: program[:-2] + b"\x80\xff", "malformed"),
        (lambda program: program[:6] + b"\xfe" + program[7:], "malformed"),
        (lambda program: program[:6] + b"\x08\x02" + program[8:], "limit on steps"),
    ],
)
def test_a_damaged_program_is_refused_by_name(change, cause, backend):
    file = Container.from_bytes(small_model("{{ messages[0].content }}")[1])
    file[Kind.CHAT_PROGRAM] = change(file[Kind.CHAT_PROGRAM])
    with pytest.raises(TokError, match=cause):
        Tokenizer.from_bytes(file.to_bytes(), backend=backend).apply_chat_template(MESSAGES)


def test_a_program_of_a_later_version_is_refused():
    file = Container.from_bytes(small_model("{{ messages[0].content }}")[1])
    file[Kind.CHAT_PROGRAM] = b"\x02" + file[Kind.CHAT_PROGRAM][1:]
    with pytest.raises(TokError, match="newer reader"):
        Tokenizer.from_bytes(file.to_bytes()).apply_chat_template(MESSAGES)


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (b"", "malformed"),
        (b"\x02" + request_bytes(MESSAGES)[1:], "malformed"),
        (request_bytes(MESSAGES) + b"\0", "malformed"),
        (request_bytes(MESSAGES)[:-1], "malformed"),
        (b"\x01\x07\xff\xff\xff\xff", "malformed"),
        (b"\x01" + b"\x07\x01\0\0\0" * 9999, "limit on depth"),
        (request_bytes(MESSAGES).replace(b"Hi", b"\xff\xfe"), "not valid UTF-8"),
        (request_bytes(MESSAGES, {"add_generation_promt": True}), "'add_generation_promt' is unknown"),
        (request_bytes(MESSAGES, {"now": [2024, 13, 1, 0, 0, 0]}), "'now'"),
        (request_bytes(MESSAGES, {"now": None}), "'now'"),
        (request_bytes(["Hi"]), "messages must be a list of dicts"),
        (request_bytes(MESSAGES, {"chat_template": "rag"}), "named 'rag'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_by_name(tree, cause):
    with pytest.raises(TokError, match=cause):
        rendering.text(Core(None), tree, program_file("{{ strftime_now('%Y') }}"))


GATHERING = [
    "{% set ns = namespace(all='') %}{% for m in messages %}{% set ns.all = ns.all ~ m.content %}"
    "{% if not ns.all.endswith('.') %}{% set ns.all = ns.all ~ '.' %}{% endif %}{% endfor %}{{ ns.all | length }}",
    "{% set ns = namespace(all=[]) %}{% for m in messages %}{% set ns.all = ns.all + [m] %}"
    "{{ messages[loop.index:] | length }}{{ messages[::-1][0].role }}{% endfor %}{{ ns.all | length }}",
]


@pytest.mark.parametrize("name", ["Qwen-Qwen3-0.6B", "meta-llama-Llama-3.1-8B-Instruct", "openai-gpt-oss-120b", 0, 1])
def test_two_megabytes_render_in_a_few_times_their_size(name):
    """A render that was quadratic would also pass the limit on steps or memory here."""
    source = published().get(name) or GATHERING[name]
    messages = [{"role": ("user", "assistant")[turn % 2], "content": f"{turn} " + "word " * 80} for turn in range(4999)]
    parts, memory_size = core_parts(program_file(source), request_bytes(messages))
    assert memory_size < 8 * len(json.dumps(messages))
    assert "".join(parts).endswith(reference_text(source, messages)[-1000:])


@pytest.mark.slow
def test_what_a_loop_no_longer_needs_is_freed():
    """For each result, this template walks through all calls so far, and makes objects at every step."""
    reference, data = published_model("CohereForAI-c4ai-command-r7b-12-2024-tool_use")
    messages = [*MESSAGES]
    for number in range(1000):
        call = {"id": str(number), "type": "function", "function": {"name": "f", "arguments": {"n": number}}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": "Done."})
    expected = reference.apply_chat_template(messages, tokenize=False)
    for backend in ("native", "wasm"):
        assert Tokenizer.from_bytes(data, backend=backend).apply_chat_template(messages, tokenize=False) == expected
