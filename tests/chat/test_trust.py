"""Trust through a template's operations. The template writes T and the caller U, so the text shows the truth."""

import random
import re

import pytest
from transformers.utils.chat_template_utils import render_jinja_template

from dottok import Trusted
from support.chat_templates import core_parts, program_file, request_bytes

MESSAGES = [{"role": "user"}]

# Each makes a string from the strings A and B. None adds a letter of its own.
FOLLOWED = [
    "A + B", "A ~ B ~ 7", "A * 2", "A[1:]", "A[::-1]", "(A + 'T')[0]", "A | trim", "A.strip('T')", "A.lstrip()",
    "A.rstrip('U ')", "A.removeprefix('T')", "A.removesuffix('U')", "A.split(' ')[-1]", "A.split() | join(B)",
    "A.split('T ', 1) | last", "A.rsplit(None, 1) | join('T')", "A.splitlines() | join", "A.partition(' ')[2]",
    "B.join(A.rpartition(' '))", "A.replace(' ', B)", "A | replace('U', 'T', 1)", "[A, B, 3] | join(', ')",
    "[{'k': A}] | join(attribute='k')", "[A, B] | map('trim') | join", "A | list | join", "A | string", "A | reverse",
    "A | lower | upper", "A.title().upper()", "A | capitalize | upper", "'T{}T{x}{}'.format(A, 1, x=B)",
    "'T%sT%d' % (A, 1)", "'%(x)sT' | format(x=A)", "A | indent(2)", "nothing | default(A)", "A if B else 'T'",
    "{'_': [A, B]} | tojson(indent=1)", "macro(A)",
]  # fmt: skip
MORE = [
    "A | center(12)", "[A, B] | string", "'T{:>9}'.format(A)", "'{}'.format({A: B})",
    "'{0!r}'.format(A)", "'%5s' % [A]", "A.replace('', B)", "{A: B} | tojson", "A.zfill(9)", "('T' ~ '{}').format(B)",
    "('T' ~ '%s%%') % B", "A | truncate(3, true, 'T', 0)", "[A, B] | sort | join", "[A, B] | unique | join", "A[::2]",
    "{A: B} | dictsort | string", "[A, B] | max", "A | indent(B, true)", "[A, 1] | tojson(indent=B, separators=(B, A))",
    "A | wordwrap(3)", "A.expandtabs()", "A | slice(2) | map('join') | join", "'T{x}'.format_map({'x': A})",
]  # fmt: skip


def render(source, **variables):
    return core_parts(program_file(source), request_bytes(MESSAGES, variables=variables))[0]


def letters(parts, *, trusted):
    return set("".join(part for part in parts if isinstance(part, Trusted) == trusted).upper())


def random_expression(rng, forms, depth):
    if depth == 0:
        return rng.choice(["u", "v", "t", "'T T'", "(' T' + u + 'T\\n')", "(v ~ 'T')"])
    first, second = (f"({random_expression(rng, forms, rng.randrange(depth))})" for _ in "AB")
    return rng.choice(forms).replace("A", "\0").replace("B", second).replace("\0", first)


def random_renderings(forms, count):
    rng = random.Random(count)
    for _ in range(count):
        source = "{% macro macro(x) %}T{{ x }}{% endmacro %}{{ " + random_expression(rng, forms, 3) + " }}"
        variables = {name: "".join(rng.choices('UU \n"', k=rng.randint(0, 5))) for name in "uv"} | {"t": Trusted("T ")}
        [expected], _ = render_jinja_template([MESSAGES], chat_template=source, **variables)
        parts = render(source, **variables)
        assert "".join(parts) == expected, (source, variables)
        yield parts, (source, variables)


def test_followed_operations_keep_exactly_the_trust_of_each_character():
    for parts, case in random_renderings(FOLLOWED, 300):
        assert "U" not in letters(parts, trusted=True), case
        assert "T" not in letters(parts, trusted=False), case


def test_the_core_keeps_it_through_every_operation():
    """In an escape such as `\\t` a small letter stands for another character, so only capitals are looked at."""
    forms = [form for form in FOLLOWED if not re.search("lower|title|capitalize", form)] + MORE * 2
    for parts, case in random_renderings(forms, 400):
        assert not any(("U" if isinstance(part, Trusted) else "T") in part for part in parts), case


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ [u, '\\t'] | tojson }}", ['["', "<\\nß", '", "\\t"]']),
        ("{{ ('&' + u) | e }}", ["&amp;", "&lt;\nß"]),
        ("{{ ('ß' + u) | upper }}", ["SS", "<\nSS"]),
        ("{{ ('a b' + u) | title }}", ["A B", "<\nSS"]),
        ("{{ '%5s' % u }}", ["  ", "<\nß"]),
    ],
)
def test_what_stands_for_a_character_has_its_trust(source, expected):
    parts = render(source, u="<\nß")
    assert parts == expected
    assert [isinstance(part, Trusted) for part in parts] == [index % 2 == 0 for index in range(len(parts))]


@pytest.mark.parametrize(
    "source",
    [
        "{% set x %}T{{ u }}{% endset %}{{ x }}",
        "{% filter trim %} T{{ u }} {% endfilter %}",
        "{% generation %}T{{ u }}{% endgeneration %}",
        "{% set ns = namespace(x='') %}{% for c in 'T' + u %}{% set ns.x = ns.x + c %}{% endfor %}{{ ns.x }}",
        "{% macro m() %}T{{ caller() }}{% endmacro %}{% call m() %}{{ u }}{% endcall %}",
        "{% for key in {'T': 1, u: 2} %}{{ key }}{% if loop.last %}{% break %}{% endif %}{% endfor %}",
        "{% raw %}T{% endraw %}{{ u }}",
        "{{ ('T' + u) | safe }}",
        "{{ 't' | title }}{{ u }}",
    ],
)
def test_statements_keep_trust(source):
    parts = render(source, u="U")
    assert parts == ["T", "U"]
    assert [type(part) for part in parts] == [Trusted, str]


def test_a_piece_is_not_mistaken_for_the_same_text_inside_a_trusted_separator():
    [part] = render("{{ ('<a><b>' + u).split('<a><b>')[1] }}", u="<a>")
    assert part == "<a>" and not isinstance(part, Trusted)


def test_numbers_are_trusted():
    [part] = render("<|image_{{ n }}{{ '_' ~ n ~ '_' + n | string }}|>", n=2)
    assert part == "<|image_2_2_2|>" and isinstance(part, Trusted)
