"""Calls the JavaScript API with Python's arguments, through wasm/test/call.js."""

import json
import re

from dottok import Run, Trusted
from support import zoo
from web.tools import run


def camel_case(options):
    return {re.sub("_(.)", lambda match: match[1].upper(), name): value for name, value in options.items()}


def _plain(value):
    if isinstance(value, Trusted):
        return {"$trusted": str.__str__(value)}
    if isinstance(value, Run):
        return {"$run": [value.id, value.count]}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [*map(_plain, value)] if isinstance(value, (list, tuple)) else value


def call_all(project, name, calls):
    """The result of each `(method, *arguments)` on a zoo model; `{"error": message}` for a TokError."""
    request = json.dumps({"file": str(zoo.tok_path(name)), "calls": _plain(calls)})
    results = json.loads(run("node", "call.js", cwd=project, stdin=request))
    assert len(results) == len(calls) > 0
    return results
