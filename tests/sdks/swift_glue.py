"""Writes the Swift that makes each kind of step of the conformance suite, from the SDK's own declarations."""

import json
import re

from sdks.conformance_file import cases
from support.downloads import ROOT

_SDK = "".join(path.read_text("utf-8") for path in sorted((ROOT / "sdk/swift/Sources").rglob("*.swift")))


def glue():
    """The source of `perform`, and the cases as JSON, with each step's number in it."""
    numbers = {}

    def prepared(step, receiver):
        # Swift tells words from texts by their type.
        given = step.get("arguments", {}) | step.get("options", {})
        given = {key: value for key, value in given.items() if key != "isSplitIntoWords" and value is not None}
        code, result = (f"fetch(x.{step['get']})", None) if "get" in step else _call(step["call"], given)
        number = numbers.setdefault(f"{{ (x: inout {receiver}) in try {code} }}", len(numbers))
        following = {"then": [prepared(inner, result) for inner in step["then"]]} if "then" in step else {}
        return {"model": step.get("model"), "glue": number, "given": given, **following}

    steps = json.dumps([prepared(case, "Tokenizer") for case in cases()], ensure_ascii=False)
    lines = "".join(f"case {number}: try on(&target) {code}\n" for code, number in numbers.items())
    head = "import Dottok\nimport Foundation\nfunc perform(_ number: Int, _ target: inout Any, _ given: ChatValue)"
    # A Swift string has no lone surrogate.
    steps = re.sub("[\ud800-\udfff]", "\ufffd", steps)
    return f"{head} throws -> Any {{ switch number {{\n{lines}default: fatalError() }} }}\n", steps


def _call(name, given):
    for key, value in given.items():
        if isinstance(value, dict) and value.keys() & {"$logits", "$mask"}:
            return f'allowed({"bits: " * ("$mask" in value)}given["{key}"]) {{ try x.{name}(&$0) }}', None
    declared = rf"(?s)public (?:mutating )?func {name}(?:<[^>]*>)?\((.*?)\) throws(?: -> (\w+))?"
    for parameters, result in re.findall(declared, _SDK):
        arguments = {
            key: f'{"" if unlabelled else key + ": "}read(given["{key}"], {_type(written, given[key])}.self)'
            for unlabelled, key, written in re.findall(r"(_ )?(\w+): ([\w\[\] ]*[\w\]])", parameters)
            if key in given
        }
        if arguments.keys() == given.keys():
            return f"x.{name}({', '.join(arguments.values())})", result
    raise LookupError(f"no {name} takes {', '.join(given)}")


def _type(written, value):
    """One that is generic follows the value."""
    if written == "[Text]":
        return "[[String]]" if isinstance(value[0], list) else "[String]"
    return ("Bool" if isinstance(value, bool) else "String") if written.startswith("any ") else written
