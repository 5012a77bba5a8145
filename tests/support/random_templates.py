"""Seeded random chat templates over the whole supported language, and values to run them on.

Expressions are made for a type, so that most run to the end; now and then one is of another, so that errors are
compared too. In a form, a capital letter in angle brackets stands for an expression of that type.
"""

import random
import re

FORMS = {
    # Strings.
    "S": """
        <S> + <S> ; <A> ~ <A> ; <S> ~ <A> ~ <S> ; <S> * <n> ; <n> * <S> ; <S>[<n>] ; <s>[<b>:<b>] ; <s>[<b>:<b>:<b>] ;
        <A> | string ; <A> | trim ; <S> | trim(<S>) ; <S>.strip() ; <S>.lstrip(<S>) ; <S>.rstrip(<S>) ; <S>.rstrip() ;
        <S>.lstrip(none) ; <A> | upper ; <A> | lower ; <S> | title ; <S> | capitalize ; <S>.title() ; <S>.upper() ;
        <S>.lower() ; <S>.capitalize() ; <S>.replace(<S>, <S>) ; <S>.replace(<S>, <S>, <n>) ;
        <A> | replace(<A>, <A>) ; <S> | replace(<S>, <S>, count=<n>) ; <I> | join ; <I> | join(<A>) ;
        <R> | join(<S>, attribute=<k>) ; <S>.join(<W>) ; <A> | tojson ; <A> | tojson(indent=<n>) ;
        <D> | tojson(ensure_ascii=<B>, sort_keys=<B>) ; <D> | tojson(indent=<S>, separators=(<S>, <S>)) ;
        <A> | tojson(separators=(',', ':')) ; <S> | indent ; <S> | indent(<n>, <B>, <B>) ;
        <S> | indent(width=<S>, first=true) ; <A> | safe ; <A> | e ; <S> | forceescape ; <S> | reverse ; <S> | first ;
        <S> | last ; <S>.removeprefix(<S>) ; <S>.removesuffix(<S>) ; <S> | center(<n> + 5) ;
        <S>.center(<n> + 4, '*') ; <S>.ljust(<n> + 3) ; <S>.rjust(<n> + 3, <S>) ; <S>.zfill(<n> + 3) ;
        <S> | truncate(<n> + 3, <B>, <S>, <n>) ; '%s<%s>' % (<A>, <A>) ; '%s%%' % <A> ;
        '%-5s|%4r|%.2s' % (<A>, <A>, <A>) ; '%d %03d %-4i' % (<N>, <N>, <F>) ; '%.2f|%6.1f' % (<F>, <N>) ;
        '%(a)s' % <D> ; 'x' % <A> ; '%s %s' % <A> ; '%s: %s' | format(<A>, <A>) ; '%(x)s' | format(x=<A>) ;
        percent % (<A>, <N>) ; percent | format(<A>, <N>) ; '{}{{{}}}'.format(<A>, <A>) ;
        '{1}{0}{1}{x!r}'.format(<A>, <A>, x=<A>) ; '{:>5}{:*^6}{:4}'.format(<S>, <A>, <A>) ;
        '{:03d}{:.1f}{:.2}'.format(<N>, <F>, <S>) ; '{}{}'.format(<A>) ; braces.format(<A>, <A>, x=<A>) ;
        strftime_now('%Y-%m-%d %H:%M:%S') ; strftime_now('%a %A %b %B %-d %e %j %I%p %y%%') ; strftime_now(date) ;
        strftime_now('%c|%F|%T|%D|%u%w|%f%Z') ; <W>[<n>] ; <W> | first ; <W> | min ; <W> | max(case_sensitive=true) ;
        <S> if <B> else <S> ; <S> or <S> ; <S> | default(<S>, true) ; bos_token ; messages[<n>].content ;
        messages[<n>]['role'] ; echo(<A>) ; pair(<A>) ; pair(<A>, second=<A>) ; pair(second=<A>) ;
        rest(**<D>) ; pair(1, **{'second': <A>}) ;
        rest(<A>, <A>, z=<A>) ; rest(*<I>) ; rest(<A>, *<L>, z=<A>, **<D>) ; pair(*<L>) ; '{}{x}'.format(*<L>, **d) ;
        '{a}'.format_map(<D>) ; braces.format(*<L>, x=<A>) ; '%s %s' | format(*<L>) ; '%(a)s' | format(**<D>) ;
        <S>.replace(*<W>) ; <S> | replace(*<W>) ; <D> | tojson(**dict(indent=<n>)) ; <S> | indent(*[1], **dict(<D>)) ;
        <S> | wordwrap ; <P> | wordwrap(<n> + 3) ; <P> | wordwrap(<n> + 6, <B>, <S>, <B>) ; <A> | pprint ;
        [<P> * 3, {'b': <L> * 9, 'a': (<P> * 4,)}] | pprint ; (<P> * 4) | pprint ; <A> | urlencode ;
        <S> | urlencode ; <N> | filesizeformat ; (<N> * 12345) | filesizeformat(<B>) ; <S>.swapcase() ;
        (<S> ~ '\\t' ~ <S> ~ '\\t').expandtabs(<n>) ; comma() ~ comma() ; turn.next() ~ turn.current ; turn.reset()
    """,
    # Prose.
    "P": """
        <P> ~ <P> ; <P> ~ <S> ~ <P> ; <P> ~ '-' ~ <P> ; <P> ~ ' ' ~ <P>
    """,
    # Integers.
    "N": """
        <N> + <N> ; <N> - <N> ; <N> * <n> ; <N> // <N> ; <N> % <N> ; -<N> ; +<N> ; <n> ** 2 ; <N> | abs ;
        <A> | length ; <L> | count ; <A> | int ; <T> | int(<n>) ; <F> | int ; <S>.find(<S>) ; <S>.rfind(<S>) ;
        <S>.find(<S>, <n>) ; <S>.index(<S>) ; <S>.count(<S>) ; <L>.count(<A>) ; <L>.index(<A>) ; <M> | sum ;
        <M> | min ; <M> | max ; <R> | sum(attribute='a', start=<N>) ; <M>[<n>] ; <B> + <B> ; <N> | round ;
        ns.count ; <A> | wordcount ; <P> | wordcount ; <T> | int(base=16) ; <T> | int(7, <n>) ; range(*<M>) | length
    """,
    # Floats.
    "F": """
        <N> / 4 ; <F> + <N> ; <F> * 2 ; <F> - <F> ; -<F> ; <T> | float ; <A> | float ; <F> | abs ; <F> | round ;
        <F> | round(1) ; <F> | round(<n> | abs, 'floor') ; <F> | round(method='ceil')
    """,
    # Truth values.
    "B": """
        <A> == <A> ; <A> != <A> ; <S> == <S> ; <N> < <F> ; <N> <= <N> < <N> ; <S> > <S> ; <M> >= <M> ; <A> < <A> ;
        not <A> ; <S> in <S> ; <A> in <I> ; <A> not in <D> ; <k> in <D> ; <A> in <A> ; <B> and <B> ; <B> or <B> ;
        <A> is <t> ; <A> is not <t> ; <X> is <t> ; <N> is odd ; <N> is even ; <N> is divisibleby(<n>) ;
        <A> is sameas(<B>) ; <A> is equalto(<A>) ; <N> is ge(<N>) ; <A> is in(<L>) ; <S>.startswith(<S>) ;
        <S>.endswith((<S>, <S>)) ; <S>.startswith('a', <n>) ; <T>.isdigit() ; <S>.isalpha() ; <S>.isalnum() ;
        <S>.isspace() ; <S>.isupper() ; <T>.isnumeric() ; <T>.isdecimal() ; <A> is lower ; <X> and true ; not <G> ;
        <S>.istitle() ; <S>.isascii() ; <S>.isprintable() ; <k> is filter ; <q> is test ; 'trim' is filter
    """,
    # Lists of anything, of strings, of integers and of dicts.
    "L": """
        [] ; [<A>] ; [<A>, <A>] ; (<A>,) ; (<A>, <A>) ; <L> + <L> ; <L> * <n> ; <l>[<b>:<b>] ; <l>[<b>:<b>:<b>] ;
        <I> | list ; <W> ; <M> ; <R> ; <D> | dictsort ; <D> | dictsort(<B>, reverse=<B>) ;
        <D> | dictsort(by='value') ; <L> | sort ; <L>.copy() ; ns.items ; <R> | groupby(<k>) ;
        <R> | groupby('role', <S>, <B>) | map(attribute='list') | list ;
        <W> | groupby(0) | map(attribute='grouper') | list
    """,
    "W": """
        [<S>, <S>, <S>] ; <S>.split() ; <S>.split(<S>) ; <S>.split(<S>, <n>) ; <S>.split(maxsplit=<n>) ;
        <S>.rsplit(<S>, <n>) ; <S>.rsplit(none, <n>) ; <S>.splitlines() ; <S>.splitlines(true) ; <S>.partition(<S>) ;
        <S>.rpartition(<S>) ; <S> | list ; <W> | sort ; <W> | sort(<B>, <B>) ; <W> | unique | list ; <D> | list ;
        <L> | map('string') | list
    """,
    "M": """
        [<N>, <N>, <N>] ; range(<n>) | list ; range(<n>, <n> + 4, <n>) | list ; range(9)[<n>::<n> or 1] | list ;
        <M> | sort(reverse=<B>) ; <W> | map('length') | list ; <M> | select('odd') | list ; <M> + <M>
    """,
    "R": """
        messages ; [<D>, <D>] ; records ; <R> | sort(attribute=<k>) ; records | sort(attribute='b,a', reverse=<B>) ;
        <R> | selectattr(<k>) | list ; <R> | rejectattr(<k>, <q>) | list ; <R> | unique(attribute=<k>) | list
    """,
    # Dicts.
    "D": """
        {} ; {<k>: <A>} ; {<S>: <A>, <k>: <A>, <k>: <N>} ; {<A>: <A>} ; {<n>: <S>, <n>: <S>} ; dict(a=<A>, b=<A>) ;
        dict(<D>, a=<A>) ; dict(<D>, **<D>) ;
        dict(a=1, **<A>) ; dict(<D> | items) ; <R>[<n>] ; <R> | last ; records | max(attribute='a') ; <D>.copy() ;
        dict.fromkeys(<W>, <A>)
    """,
    # Generators and views, which print as nothing that could be compared.
    "G": """
        <I> | select ; <I> | reject(<q>) ; <I> | select('equalto', <A>) ; <M> | reject('>', <N>) ; <I> | map('trim') ;
        <W> | map('replace', <S>, <S>) ; <I> | map('default', <A>, boolean=true) ; <R> | map(attribute=<k>) ;
        <R> | map(attribute=<S> or 'a', default=<A>) ; <R> | map(attribute='a.0') ; <R> | selectattr(<k>, 'in', <L>) ;
        <R> | selectattr('role', '==', <S>) ; <I> | unique ; <L> | reverse ; <D> | items ; <A> | items ;
        <I> | batch(<n>) | list ; <L> | batch(2, <A>) | list ; range(<n>) ; <I> | slice(<n>) | list ;
        <L> | slice(3, <A>) | list
    """,
    "I": "<L> ; <L> ; <G> ; <G> ; <S> ; <D> ; <D>.items() ; <D>.keys() ; <D>.values() ; <A>",
    # What can only be tested.
    "X": "<G> ; <A>.items ; <A>['keys'] ; <A>.title ; <A>.index ; <A>.pop ; <A>[<k>] ; <D>[<S>] ; echo ; ns ; range",
    # Anything that prints.
    "A": """
        <S> ; <S> ; <S> ; <N> ; <N> ; <F> ; <B> ; <L> ; <L> ; <D> ; <D> ; <D>.a ; <D>.b ; <D>[<k>] ; <D>.get(<k>) ;
        <A>.a ; <D>.get(<A>, <A>) ; <L>[<n>] ; <I> | first ; <L> | last ; <A> | default(<A>) ; <A> | d(<A>, <B>) ;
        <A> and <A> ; <A> or <A> ; <A> if <A> ; <A> if <A> else <A> ; <A> + <A> ; <D>.values() ; <D>.items() ;
        <D> | attr('a') ; ns.text
    """,
}
FORMS = {kind: [form.strip() for form in text.split(" ;")] for kind, text in FORMS.items()}

STRINGS = ["", "a", "b", " ", "ab", "a b  c", "\n", " a\r\n\nb \n", "A-b(c", "añ🙂 B", "<&'>", '"', "it's"]
STRINGS += ["\\", "aaa", "ΑΣ Σa.Σ", "ß ǆ İ", "\u3000x\u0085", "\x00\x1f\x7f\u200b\U000e0001", "user", "中文"]
PROSE = ["well-known", "a-b-c-dé", "yes--no", "one, two  three", "---", "12-34", "it!--x_y", "unbreakable\tword\n"]
NUMERALS = ["12", " -7 ", "+1_0", "1.5", "-.25", "2e3", "1E-2", "1.", "-0", "٣", "²", "1__0", "1.2.3", "e", "0x1", "."]
FLOATS = [0.5, -2.25, 3.0, 0.0, 100.125, 1e22, 1e-07, 0.1]
KEYS = ["a", "b", "role", "B"]
TESTS = (
    "defined undefined none string mapping iterable sequence boolean true false number integer float callable escaped"
)
NAMES = ["x", "y", "z"]

ATOMS = {
    "S": ["s", "t", *map(ascii, STRINGS)],
    "P": list(map(ascii, PROSE)),
    "T": list(map(ascii, NUMERALS)),
    "N": ["n", "0", "1", "2", "7", "-3", "4000000000"],
    "F": ["f", "0.5", "-2.25", "3.0", "100.125"],
    "B": ["true", "false", "add_generation_prompt"],
    "L": ["l", "[]", "[1, 'a', none]"],
    "W": ["['b', 'A', 'a', 'B']", "['x']"],
    "M": ["[3, 1, 2, 1]", "[]"],
    "R": ["records", "messages"],
    "D": ["d", "{'b': 1, 'a': [2], 'B': 3}", "messages[0]"],
    "G": ["range(3)", "l | select"],
    "I": ["l", "d", "s"],
    "X": ["nothing", "d.items"],
    "A": [*NAMES, *NAMES, "s", "n", "f", "l", "d", "v", "v", "none", "nothing", "tools", "true"],
    "n": ["0", "1", "1", "2", "3", "-1", "-2", "n"],
    "b": ["", "", "", "0", "1", "2", "-1", "-2", "9", "n", "none"],
    "k": list(map(ascii, KEYS)),
    "t": TESTS.split(),
    "q": list(map(ascii, TESTS.split())),
}
#: Jinja works out a slice of a constant by other rules than any other, so what is sliced passes through a variable.
SLICED = {"s": "S", "l": "L"}

#: Each definition, by what it defines.
PREAMBLE = {
    r"\bns\b": "{% set ns = namespace(count=0, text='', items=[]) %}",
    "percent|braces|date": "{% set percent, braces, date = '%s%%=%d', '{}}}{x}{}', '%d %b %Y' %}",
    "comma": "{% set comma = joiner('|') %}",
    "turn": "{% set turn = cycler(1, 'b', *[x]) %}",
    "echo": "{% macro echo(value) %}{{ value }}{% endmacro %}",
    "pair": "{% macro pair(first, second=x) %}{{ first }}:{{ second }}{% endmacro %}",
    "rest": "{% macro rest(first) %}{{ varargs }}{{ kwargs }}{% endmacro %}",
    "wrap": "{% macro wrap(times=1) %}{% for i in range(times) %}[{{ caller(i) }}]{% endfor %}{% endmacro %}",
}
LOOP_ATTRIBUTES = "index index0 first last length revindex revindex0 previtem nextitem depth depth0 cycle(1,2) nothing"
LOOP_ATTRIBUTES += " cycle(*range(3)) changed(x) changed(loop.index//2,1)"


class Writer:
    def __init__(self, rng):
        self.rng = rng
        self.macro_count = 0

    def expression(self, kind="A", depth=2):
        rng = self.rng
        if kind in SLICED:
            return f"(nothing or {self.expression(SLICED[kind], depth)})"
        if kind in "SNFBLWMRD" and rng.random() < 0.02:
            kind = "A"
        if kind not in FORMS or depth <= 0 or rng.random() < 0.15:
            atom = rng.choice(ATOMS[kind])
            return atom if kind in "bt" else f"({atom})"
        form = rng.choice(FORMS[kind])
        depth -= len(form) > 3
        return "(" + re.sub("<([A-Za-z])>", lambda match: self.expression(match[1], depth), form) + ")"

    def tag(self, text):
        rng = self.rng
        before, after = rng.choice(["", "", "", "-", "+"]), rng.choice(["", "", "", "-"])
        return f"{rng.choice(['', '', '  ', chr(10)])}{{%{before} {text} {after}%}}{rng.choice(['', '', chr(10)])}"

    def block(self, depth, *, in_loop=False, can_break=False):
        count = self.rng.randint(1, 3)
        return "".join(self.statement(depth, in_loop=in_loop, can_break=can_break) for _ in range(count))

    def statement(self, depth, *, in_loop, can_break):
        rng, tag, expression = self.rng, self.tag, self.expression
        name, other = rng.sample(NAMES, 2)
        simple = [
            lambda: f"{{{{ {expression()} }}}}",
            lambda: f"{{{{- {expression(rng.choice('SSSNBL'))} }}}}",
            lambda: f"{{{{ {name} }}}}",
            lambda: rng.choice(["text", " \n ", "{# note #}", "{% raw %}{{ }}{% endraw %}"]),
            lambda: tag(f"set {name} = {expression(depth=1)}"),
            lambda: tag(f"set {name}, {other} = {rng.choice([f'{other}, {expression()}', expression('W', 1)])}"),
            lambda: tag(rng.choice(["set ns.count = ns.count + 1", f"set ns.items = ns.items + [{name}]"])),
            lambda: tag(f"set ns.text = (ns.text ~ {expression('S', 1)}){rng.choice(['', '.rstrip()', '[1:]'])}"),
        ]
        if in_loop:
            simple += [lambda: f"{{{{ loop.{rng.choice(LOOP_ATTRIBUTES.split())} }}}}"] * 3
        if can_break:
            simple += [lambda: tag(f"if {expression('B', 1)}") + tag(rng.choice(["break", "continue"])) + tag("endif")]
        if depth == 0 or rng.random() < 0.45:
            return rng.choice(simple)()
        return self.compound(depth - 1, name, other, in_loop=in_loop, can_break=can_break)

    def compound(self, depth, name, other, *, in_loop, can_break):
        rng, tag, expression = self.rng, self.tag, self.expression

        def within(opening, *, breaks=can_break):
            return tag(opening) + self.block(depth, in_loop=in_loop, can_break=breaks)

        def loop(head):
            test = rng.choice(["", "", f" if {name}", " if ns.count < 2", f" if {expression('B', 1)}"])
            otherwise = within("else") if rng.random() < 0.3 else ""
            return (
                tag(f"for {head}{test}") + self.block(depth, in_loop=True, can_break=True) + otherwise + tag("endfor")
            )

        def macro():
            self.macro_count += 1
            own = f"m{self.macro_count}"
            body = within(f"macro {own}({name}, {other}={expression(depth=0)}, n=2)", breaks=False)
            again = f"{{{{ {own}({other}, n=n - 1) if n }}}}" * rng.randint(0, 1)
            return body + again + tag("endmacro") + self.block(0) + f"{{{{ {own}({expression(depth=1)}) }}}}"

        def generator():
            reading = (
                "{{ g | first }}",
                "{{ g | list }}",
                "{% for i in g %}{{ i }}{% break %}{% endfor %}",
                "{{ 1 in g }}",
            )
            return tag(f"set g = {expression('G')}") + self.block(0) + "".join(rng.choices(reading, k=2))

        def tree():
            inside = f"{{{{ loop.depth }}}}{{{{ loop({name}) if {name} is sequence and {name} is not string }}}}"
            return (
                tag(f"for {name} in {expression('L', 1)} recursive")
                + inside
                + self.block(0, in_loop=True)
                + tag("endfor")
            )

        return rng.choice(
            [
                lambda: within(f"if {expression(rng.choice('AB'))}") + tag("endif"),
                lambda: (
                    within(f"if {expression('B')}") + within(f"elif {expression()}") + within("else") + tag("endif")
                ),
                lambda: loop(f"{name} in {expression('I')}"),
                lambda: loop(f"{name} in {expression(rng.choice('RM'), 0)}"),
                lambda: loop(
                    f"{name}, {other} in {expression('D', 1)}{rng.choice(['.items()', ' | items', ' | dictsort'])}"
                ),
                lambda: within(f"set {name}{rng.choice(['', ' | trim', ' | length'])}") + tag("endset"),
                lambda: (
                    within(f"filter {rng.choice(['upper', 'trim | indent(1)', 'replace(s, t)'])}") + tag("endfilter")
                ),
                lambda: within(f"with {name} = {expression(depth=1)}") + tag("endwith"),
                lambda: within(f"call({name}) wrap({expression('n')})", breaks=False) + tag("endcall"),
                lambda: within("generation", breaks=False) + tag("endgeneration"),
                macro,
                generator,
                tree,
            ]
        )()


def random_value(rng, depth=2):
    kind = rng.randrange(8 if depth else 5)
    if kind < 5:
        return rng.choice([STRINGS, STRINGS + NUMERALS, [0, 1, -5, 2**40], FLOATS, [None, True, False]][kind])
    items = [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return (
        {rng.choice([*KEYS, "items", "é"]): item for item in items}
        if kind == 5
        else items
        if kind == 6
        else tuple(items)
    )


def random_case(number):
    """A template, messages, options and variables. Half are one deep expression, and half are statements."""
    rng = random.Random(number)
    writer = Writer(rng)
    body = (
        writer.block(3) if number % 2 else f"{{{{ {writer.expression(rng.choice('SSSNFBLLA'), rng.randint(1, 3))} }}}}"
    )
    # Only the lines that the body needs, because compiling takes most of a case's time.
    lines = [line for names, line in PREAMBLE.items() if re.search(names, body)]
    messages = [
        {"role": rng.choice(["user", "model"]), "content": rng.choice(STRINGS)} for _ in range(rng.randint(1, 3))
    ]
    variables = {
        "s": rng.choice(STRINGS) + rng.choice(STRINGS),
        "t": rng.choice(STRINGS),
        "n": rng.randint(-2, 4),
        "f": rng.choice(FLOATS),
        "l": [random_value(rng, 1) for _ in range(rng.randint(0, 4))],
        "d": {key: random_value(rng, 1) for key in rng.sample([*KEYS, "items", "é"], rng.randint(0, 4))},
        "records": [{"a": rng.randint(0, 3), "b": rng.choice(STRINGS)} for _ in range(rng.randint(0, 4))],
        "v": random_value(rng),
        "z": random_value(rng, 1),
    }
    return "".join(lines) + body, messages, {"add_generation_prompt": rng.random() < 0.5}, variables
