"""The template language beside Jinja2. `tests/check_chat.py` runs many more random templates."""

import random
import re
from collections import Counter
from datetime import datetime, timedelta

import jinja2
import pytest

from dottok import Tokenizer, TokError
from dottok.converter.chat import compile_templates
from dottok.converter.chat.instructions import Op
from support.chat_comparing import compare_random_case, small_model
from support.chat_templates import RAISES, at_fixed_time, core_text, program_file, reference_text, request_bytes
from support.downloads import ROOT

MESSAGES = [{"role": "user", "content": "Hi"}]


def assert_same(source, **variables):
    expected = reference_text(source, MESSAGES, variables=variables)
    assert core_text(program_file(source), request_bytes(MESSAGES, variables=variables)) == expected
    return expected


@pytest.mark.slow
def test_random_templates_give_jinjas_text_or_fail_where_it_fails():
    with at_fixed_time():
        outcomes = [compare_random_case(number) for number in range(500)]
    assert [outcome for outcome in outcomes if outcome.startswith("differs")] == []
    counts = Counter(outcomes)
    assert counts["same"] > 330 and counts["both raise"] > 80 and counts["same"] + counts["both raise"] > 490


@pytest.mark.parametrize(
    "source",
    [
        # Scopes.
        "{% for i in [1] %}{{ x }}{% endfor %}{% set x = 2 %}{{ x }}",
        "{% for i in [1, 2] %}{{ x }}{% set x = i %}{{ x }}{% endfor %}{{ x }}",
        "{% if false %}{% set x = 1 %}{% endif %}{{ x }}",
        "{% macro m() %}{{ y }}{% endmacro %}{% set y = 1 %}{{ m() }}{% set y = 2 %}{{ m() }}",
        "{% macro a(n) %}{% macro b() %}{{ n }}{% endmacro %}{{ a(n - 1) if n }}{{ b() }}{% endmacro %}{{ a(2) }}",
        "{% macro a(n) %}{{ caller() if caller }}{% if n %}{% call a(n - 1) %}{{ n }}{% endcall %}{% endif %}"
        "{% endmacro %}{{ a(3) }}",
        "{% for a in 'xy' %}{% set outer = loop %}{% for b in 'z' %}{{ outer.index }}{% endfor %}{% endfor %}",
        "{% for namespace in [1] %}{{ namespace }}{% endfor %}{{ namespace(a=1).a }}",
        "{% if false %}{% set range = 1 %}{% endif %}{{ range(2) | list }}",
        "{% macro raise_exception(text) %}[{{ text }}]{% endmacro %}{{ raise_exception('a') }}",
        "{{ strftime_now is defined }}{{ raise_exception is callable }}",
        # Laziness.
        "{% set ns = namespace(on=true) %}{% for i in [1, 2, 3] if ns.on %}{{ i }}{% set ns.on = false %}{% endfor %}",
        "{% set ns = namespace(on=true) %}{% for i in [1, 2, 3] if ns.on %}{{ loop.last }}{% set ns.on = false %}"
        "{% endfor %}",
        "{% set g = [1, 2] | select %}{{ g | list }}{{ g | list }}{{ 'true' if [] | select }}",
        "{% set unread = 5 | items %}{{ [{'a': {'b': 1}}, 5] | map(attribute='a.b') | first }}",
        "{% set ns = namespace(g=[1, 2, 3]) %}{% for i in [1, 2] %}{% set ns.g = ns.g | reject('eq', i) %}{% endfor %}"
        "{{ ns.g | list }}",
        "{% for i in [1] %}{% continue %}{% else %}else{% endfor %}",
        # Lists and strings that share a buffer.
        "{% set a = [1] + [2] %}{% set b = a + [3] %}{% set c = a + [4] %}{{ b[:2] + [5] }}{{ [a, b, c] }}",
        "{% set a = ((x ~ 'bbbb') | trim ~ 'c') | trim %}{% set b = (a ~ 'd') | trim %}{% set c = (a ~ 'e') | trim %}"
        "{{ a }}{{ b }}{{ c }}",
        # Objects with state, groups, and spread arguments.
        "{% set j, k = joiner(), joiner(sep=x) %}{% for i in 'abc' %}{{ j() }}{{ i }}{{ k() }}{% endfor %}",
        "{% set c = cycler(*x) %}{{ c.next() }}{{ c.next() }}{{ c.current }}{{ c.reset() }}{{ c.current }}",
        "{% for a in 'xy' %}{% for i in [1, 1, 2, 2] %}{{ loop.changed(i) }}{% endfor %}{% endfor %}",
        "{% for g in [{'a': 'X'}, {'a': 'b'}, {'a': 'x'}] | groupby('a') %}{{ g.grouper }}{{ g.list }}{% endfor %}",
        "{% macro m(a, b=2) %}{{ [a, b, varargs, kwargs, caller()] }}{% endmacro %}"
        "{% call m(*x, **messages[0]) %}c{% endcall %}",
        "{% set o = {'indent': 1} %}{{ messages | tojson(**o) }}{{ range(*[1, 4] | list) | list }}",
        "{{ '{role:>6}{0}{1}'.format(*x, **messages[0]) }}{{ x.split(**dict(sep='v')) }}{{ 1 is in(*([[1]] + [])) }}",
        "{{ ['0x1F', '-0b11', 'Zz', '9'] | map('int', base=36) | list }}{{ '0o17' | int(0, 0) }}",
        # Attributes.
        "{{ {'items': 1}.items is callable }}{{ {'pop': 1}.pop }}{{ {}['items'] is defined }}{{ {}.items.type }}",
        "{{ {'a': 1}.items() }}{{ {'a': 1}.keys() }}{{ namespace(a=[x, none]) }}{{ [nothing, 'a' | safe] }}",
        "{% if false %}{{ x | no_such_filter }}{{ [].append(1) }}{% endif %}unreached",
        "{% autoescape false %}{{ '<' }}{% endautoescape %}",
    ],
)
def test_what_ports_get_wrong(source):
    assert assert_same(source, x="given") != RAISES


@pytest.mark.parametrize(
    "source",
    [
        "{{ x | no_such_filter if false }}{% for i in [] %}{{ x | no_such_filter }}{% endfor %}",
        "{% break %}",
        "{% for i in [1] %}{% generation %}{% break %}{% endgeneration %}{% endfor %}",
        "{{ [1] | select | length }}",
        "{{ [].append(1) }}",
        "{{ namespace(_a=1) }}",
        "{% set x.a = 1 %}",
        "{% macro m(a) %}{% endmacro %}{{ m(1, a=2) }}",
        "{% include 'other' %}",
        "{{ range(100001) | length }}",
        "{{ nothing + 'a' }}",
    ],
)
def test_what_jinja_refuses(source):
    assert assert_same(source, x="given") == RAISES


def test_numbers_print_as_pythons():
    numbers = [
        0.1,
        -0.0,
        1e16,
        1e-5,
        5e-324,
        1.7e308,
        float("inf"),
        float("-inf"),
        float("nan"),
        2**63,
        -(2**63),
        10**40,
    ]
    assert assert_same("{{ x }}{{ x | tojson }}{{ x | select('gt', 1) | list }}", x=numbers) != RAISES


def test_characters_are_printed_split_and_cased_as_in_python():
    """The tables are those of Unicode 14, so these are blocks to which later versions have added nothing."""
    blocks = [(0, 0x860), (0x1000, 0x1700), (0x1D00, 0x20C0), (0x3000, 0x3100), (0xFB00, 0xFB50), (0x10400, 0x10450)]
    text = "".join(chr(point) for block in blocks for point in range(*block))
    source = "{{ [x] }}{{ x | tojson(true) }}{{ x | upper }}{{ x | lower }}{{ x.split() }}{{ x.splitlines() }}"
    assert assert_same(source + "{{ x.title() }}{{ x | title }}", x=text) != RAISES


def test_dates_equal_strftime():
    form = "%Y %y %m %-m %d %-d %e %j %a %A %b %B %u %w %H %-H %I %-I %p %M %S %f %% %F %T %D %c"
    file = program_file(f"{{{{ strftime_now('{form}') }}}}")
    for step in range(400):
        now = datetime(1999, 12, 25) + step * timedelta(days=97, hours=5, minutes=7, seconds=11, microseconds=1013)
        assert core_text(file, request_bytes(MESSAGES, now=now)) == now.strftime(form)


def test_what_the_core_lacks_is_named_and_fails_only_where_it_is_reached():
    with pytest.warns(match="uses the filter 'urlize', which the core can't run"):
        tok = Tokenizer.from_bytes(small_model("<|user|>{{ messages[0].content | urlize if links }}")[1])
    assert tok.apply_chat_template(MESSAGES, tokenize=False) == "<|user|>"
    with pytest.raises(TokError, match="the filter 'urlize'"):
        tok.apply_chat_template(MESSAGES, variables={"links": True})


def test_every_filter_and_test_of_jinja_is_there_but_those_for_html():
    jinja = jinja2.Environment()
    uses = [f"x | {name}" for name in jinja.filters] + [f"x is {name}" for name in jinja.tests if name.isalpha()]
    source = "".join(f"{{{{ {use} }}}}" for use in uses)
    lacked = compile_templates({"default": source}, {}).unsupported["default"]
    assert sorted(lacked) == [f"the filter {name!r}" for name in ("striptags", "urlize", "xmlattr")]


def test_random_picks_each_item_at_some_time():
    file = program_file("{{ 'abc' | random }}{{ [] | random }}")
    times = [datetime(2024, 1, 1, microsecond=microsecond) for microsecond in range(9)]
    assert {core_text(file, request_bytes(MESSAGES, now=now)) for now in times} == {"a", "b", "c"}


def test_long_texts_are_wrapped_as_in_python():
    rng = random.Random(1)
    source = "{{ x | wordwrap(n) }}{{ x | wordwrap(n, false, '|') }}{{ x | wordwrap(n, break_on_hyphens=false) }}"
    source += "{{ x | wordcount }}{{ x | urlencode }}{{ {'k': [x, (x,)], 'a': x.split()} | pprint }}{{ x | pprint }}"
    file = program_file(source)
    for _ in range(150):
        pieces = rng.choices(["a", "bé", "word", "-", "-", "--", " ", " ", ".", "7", "\n", "\xa0", "{🙂", "'"], k=60)
        variables = {"x": "".join(pieces), "n": rng.randint(1, 12)}
        expected = reference_text(source, MESSAGES, variables=variables)
        assert core_text(file, request_bytes(MESSAGES, variables=variables)) == expected != RAISES, variables


def test_tables_ride_along_only_when_they_are_needed():
    sizes = [
        len(compile_templates({"default": source}, {}).unicode)
        for source in ("{{ bos_token + 'a' + x }}", "{{ x }}", "{{ x | upper }}")
    ]
    assert 0 == sizes[0] < sizes[1] < sizes[2]


def test_the_compiler_the_core_and_the_docs_number_the_instructions_alike():
    source = (ROOT / "zig/chat/instructions.zig").read_text().partition("pub inline fn")[0]
    names = [op.name.lower() for op in Op]
    assert re.findall(r'^    (?:@")?(\w+)"?,$', source, re.MULTILINE) == names
    rows = re.findall(r"^\| (\d+) \| `(\w+)", (ROOT / "docs/chat-format.md").read_text("utf-8"), re.MULTILINE)
    assert rows == [(str(number), name) for number, name in enumerate(names)]
