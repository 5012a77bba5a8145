"""Runs a case of the conformance suite through the Python API, as conformance_file.py describes."""

import json
import re
from datetime import datetime

import numpy as np

from dottok import Run, TokError, Trusted
from sdks.conformance_file import summed

_TAGS = {
    "$repeat": lambda pair: pair[0] * pair[1],
    "$trusted": Trusted,
    "$run": lambda pair: Run(*pair),
    "$json": json.loads,
    "$time": lambda numbers: datetime(*numbers),
    "$logits": lambda count: np.zeros(count, np.float32),
    "$mask": lambda count: np.zeros(count, np.uint32),
}


def _model_inputs(tok, texts, **options):
    found = tok(texts, **options)
    return found | {"shape": found["input_ids"].shape}


def _all_token_bytes(tok):
    every = tok.all_token_bytes()
    return {"bytes": b"".join(every), "starts": np.cumsum([0, *map(len, every)])}


#: Python has these as `transformers` does.
_OTHER_NAMES = {
    "modelInputs": _model_inputs,
    "allTokenBytes": _all_token_bytes,
    "renderChatTemplate": lambda tok, *given, **options: tok.apply_chat_template(*given, tokenize=False, **options),
    "applyChatTemplateWithMask": lambda tok, *given, **options: tok.apply_chat_template(
        *given, return_assistant_tokens_mask=True, **options
    ),
}


def results(target, step):
    try:
        found = getattr(target, _snake_case(step["get"])) if "get" in step else _call(target, step)
    except TokError:
        return [{"$error": None}]
    if "then" in step:
        return [None, *(result for following in step["then"] for result in results(found, following))]
    return [summed(_written(found))]


def _call(target, step):
    name, arguments = step["call"], [*map(_read, step["arguments"].values())]
    options = {_snake_case(key): _read(value) for key, value in step["options"].items()}
    if name in _OTHER_NAMES:
        return _OTHER_NAMES[name](target, *arguments, **options)
    found = getattr(target, _snake_case(name))(*arguments, **options)
    for buffer in arguments:
        if isinstance(buffer, np.ndarray):
            is_mask = buffer.dtype == np.uint32
            return np.flatnonzero(np.unpackbits(buffer.view(np.uint8), bitorder="little") if is_mask else buffer == 0)
    return found


def _snake_case(name):
    return re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)


def _read(value):
    if isinstance(value, dict):
        tag = next(iter(value), None)
        return _TAGS[tag](value[tag]) if tag in _TAGS else {key: _read(item) for key, item in value.items()}
    return [*map(_read, value)] if isinstance(value, list) else value


def _written(value):
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, np.ndarray):
        return value.tolist()
    if hasattr(value, "items"):
        return {key: _written(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return [*map(_written, value)]
    fields = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
    return {name: _written(field) for name, field in fields.items() if not callable(field)}
