"""Chat templates in dottok beside `transformers`."""

import gzip
import json
import re
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import tokenizers
from jinja2 import meta
from transformers import PreTrainedTokenizerFast
from transformers.utils.chat_template_utils import _compile_jinja_template

from dottok import Tokenizer, TokError, convert
from dottok.cli.chat_samples import Conversation, conversations
from support.chat_templates import (
    NOW,
    RAISES,
    ROLES,
    at_fixed_time,
    core_text,
    outcome,
    program_file,
    published,
    reference_text,
    request_bytes,
)
from support.random_templates import random_case

#: Not a plain word such as <enum>, which templates also build from the keys of a schema.
_MARKER = r"<[|｜][\w▁:/]+[|｜]>|</?(?:think|[a-z]+[_:][a-z_]+)>|\[/?[A-Z_]+\]"
_ROLE_MARKERS = [f"<|{role}|>" for role in ("system", "developer", "user", "assistant", "tool")]


class Case(NamedTuple):
    conversation: Conversation
    #: As `transformers` gives them, or RAISES.
    text: str
    ids: list[int] | str


class Model(NamedTuple):
    name: str
    data: bytes
    cases: list[Case]


def gzipped_size(data):
    return len(gzip.compress(data, 9))


def compare_random_case(number):
    """ "same", "both raise", "declined: ..." where the core says that it can't follow Python, or "differs" and how."""
    source, messages, options, variables = random_case(number)
    expected = reference_text(source, messages, options, variables)
    try:
        text = core_text(program_file(source), request_bytes(messages, options, variables))
    except TokError as error:
        return "both raise" if expected == RAISES else f"declined: {error}"
    if text == expected:
        return "both raise" if text == RAISES else "same"
    return f"differs\n  {source!r}\n  {variables}\n  Jinja2: {expected!r}\n  core:   {text!r}"


def small_model(source, markers=None, added=()):
    """A byte-level BPE with this template, in `transformers` and as a .tok. Only `markers` are special."""
    if markers is None:
        markers = sorted({*re.findall(_MARKER, source), *_ROLE_MARKERS})
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    merges = [("Ġ", "t"), ("h", "e"), ("Ċ", "Ċ"), ("Ġ", "Ġ"), ("e", "r"), ("Ġt", "he"), ('"', ":"), ("Ġ", "a")]
    vocabulary = {token: id for id, token in enumerate([*alphabet, *map("".join, merges)])}
    model = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges))
    model.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    model.decoder = tokenizers.decoders.ByteLevel()
    model.add_special_tokens([*ROLES.values(), *markers])
    model.add_tokens([tokenizers.AddedToken(name, normalized=False) for name in added])
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/tokenizer.json")
        Path(folder, "tokenizer_config.json").write_text(json.dumps({"chat_template": source, **ROLES}))
        data = convert(folder)
    return PreTrainedTokenizerFast(tokenizer_object=model, chat_template=source, **ROLES), data


@cache
def published_model(name):
    return small_model(published()[name])


def model_with_cases(name, source, chosen):
    reference, data = published_model(name)
    cases = []
    with at_fixed_time():
        for sample in chosen:
            render = partial(reference.apply_chat_template, sample.messages, **sample.options, **sample.variables)
            text = outcome(partial(render, tokenize=False), Exception)
            if sample.options.get("tools") and text != RAISES and not reads_tools(source):
                text = RAISES
            cases.append(
                Case(sample, text, RAISES if text == RAISES else reference.encode(text, add_special_tokens=False))
            )
    return Model(name, data, cases)


@cache
def reads_tools(source):
    """dottok refuses tools for a template that doesn't, where `transformers` lets them vanish."""
    return "tools" in meta.find_undeclared_variables(_compile_jinja_template(source).environment.parse(source))


@cache
def published_cases(stride=4):
    """Each template takes every so many of the conversations, and the next template starts one further on."""
    samples = list(conversations())
    return [
        model_with_cases(name, source, samples[index % stride :: stride])
        for index, (name, source) in enumerate(published().items())
    ]


def differences(model, backend):
    tok = Tokenizer.from_bytes(model.data, backend=backend)
    for sample, text, ids in model.cases:
        render = partial(
            tok.apply_chat_template, sample.messages, variables=sample.variables, now=NOW, **sample.options
        )
        if (outcome(partial(render, tokenize=False)), outcome(render)) != (text, ids):
            yield f"{model.name}: {sample.name}"
