"""The conformance suite, tests/data/conformance.jsonl: how a case is written, and how a host's results are judged.

A line is a case: a `model`, and one step on its tokenizer. Names are those of the JS API. A step is

    {"get": NAME}                                          a property, or
    {"call": NAME, "arguments": {...}, "options": {...}}   a method: Python and JS take arguments by position

and may have `want`, or `then`: steps on the object that it gives. These stand for what JSON lacks in an argument:

    {"$repeat": [text, count]}   {"$trusted": text}   {"$run": [id, count]}   {"$json": text}
    {"$time": [year, month, day, hour, minute, second]}, which is local
    {"$logits": count} and {"$mask": words}, zeroed buffers: the step's result is the ids that they allow afterwards

A host's runner knows no call. For each case it prints one line of JSON: the list of its steps' results, depth first.
A step with `then` gives null. A failure gives {"$error": kind, or null if the host has none}, and skips its `then`. An
object is written as its public fields, an enum as its name in snake_case, and a flat list of over 1,000 integers as
{"$checksum": h}, where h = (31 h + x) mod 1000000007, from 0. `faults` judges those lines.
"""

import json
from functools import cache

from support.packages import CONFORMANCE

_LISTED_MAX = 1000
_ENCODINGS = {"utf8": ("utf-8", 1), "utf16": ("utf-16-le", 2), "points": ("utf-32-le", 4)}


def call(name, arguments=None, options=None, **expected):
    """`want` is the result. Of a dict, only the keys that it has are compared, and None stands for a missing one.

    `then` has further steps. In a case, `joined` is all the text that they give: a string, or one by type of event.
    """
    return {"call": name, "arguments": arguments or {}, "options": options or {}, **expected}


def get(name, want):
    return {"get": name, "want": want}


def error(kind):
    return {"$error": kind}


def exactly(value):
    """For a message: a key that is not wanted is a fault too."""
    return {"$exactly": value}


def repeated(text, count):
    return {"$repeat": [text, count]}


def spans(places):
    """From each text, start and end in code points, the spans in every host's unit."""
    return {
        "$spans": {
            unit: [
                [len(text[:end].encode(encoding, "surrogatepass")) // size for end in ends] for text, *ends in places
            ]
            for unit, (encoding, size) in _ENCODINGS.items()
        }
    }


def summed(value):
    """With its long lists of integers as their checksums."""
    if isinstance(value, dict):
        return {key: summed(item) for key, item in value.items()}
    if not isinstance(value, list | tuple | bytes):
        return value
    if len(value) <= _LISTED_MAX or not isinstance(value[0], int):
        return [*map(summed, value)]
    total = 0
    for number in value:
        total = (31 * total + number) % 1_000_000_007
    return {"$checksum": total}


def line(case):
    def written(step):
        step = step | ({"want": summed(step["want"])} if "want" in step else {})
        return step | ({"then": [*map(written, step["then"])]} if "then" in step else {})

    return json.dumps(written(case), separators=(",", ":"))


@cache
def cases():
    return [*map(json.loads, CONFORMANCE.read_text("ascii").splitlines())]


def faults(lines, unit):
    """What is wrong in a runner's output. Its offsets count "utf8" or "utf16" units, or code "points"."""
    assert len(lines) == len(cases()), lines[-3:]
    found = enumerate(zip(cases(), map(json.loads, lines), strict=True), 1)
    return [f"line {number}: {fault}" for number, (case, results) in found for fault in faults_of(case, results, unit)]


def faults_of(case, results, unit):
    rest = iter(results)

    def judge(step):
        found = next(rest)
        failed = isinstance(found, dict) and "$error" in found
        if not (_matches(step["want"], found, unit) if "want" in step else not failed):
            name = step.get("call") or step["get"]
            yield f"{case['model']}, {name} gives {found!r:.300}, not {step.get('want', 'a result')!r:.300}"
        for following in [] if failed else step.get("then", []):
            yield from judge(following)

    yield from judge(case)
    if "joined" in case:
        texts = [text for text in results if isinstance(text, str)]
        events = [item for items in results if isinstance(items, list) for item in items if isinstance(item, dict)]
        found = "".join(texts)
        if isinstance(case["joined"], dict):
            found = {kind: "".join(e["text"] for e in events if e["type"] == kind) for kind in case["joined"]}
        if found != case["joined"]:
            yield f"{case['model']}, the texts join to {found!r:.300}, not {case['joined']!r:.300}"


def _matches(want, found, unit):
    match want, found:
        case {"$error": kind}, {"$error": given}:
            return given is None or _plain(given) == _plain(kind)
        case _, {"$error": _}:
            return False
        case {"$exactly": value}, _:
            return json.dumps(value, sort_keys=True) == json.dumps(found, sort_keys=True)
        case {"$spans": by_unit}, _:
            return _flat(by_unit[unit]) == _flat(found)
        case dict(), dict():
            fields = {_plain(key): value for key, value in found.items()}
            return all(_matches(value, fields.get(_plain(key)), unit) for key, value in want.items())
        case dict(), list():  # Python's tuple.
            return len(want) == len(found) and _matches([*want.values()], found, unit)
        case [[*_], *_], [int() | {"start": _}, *_]:  # Most hosts' matrices are flat.
            return _flat(want) == _flat(found)
        case list(), list():
            return len(want) == len(found) and all(map(_matches, want, found, [unit] * len(want)))
    return want == found


def _plain(name):
    return name.replace("_", "").lower()


def _flat(value):
    match value:
        case {"start": start, "end": end}:
            return [start, end]
        case list():
            return [leaf for item in value for leaf in _flat(item)]
    return [value]
