"""Small vocabularies of each kind, and ways to try a matcher on them."""

import json
import random
import tempfile
from decimal import Decimal
from functools import cache
from pathlib import Path

import jsonschema
import numpy as np
import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

import dottok

KINDS = ("byte-level", "sentencepiece", "byte-fallback")
_PRINTABLE = [chr(code) for code in range(0x21, 0x7F)]
_WORDS = ("a", "b", "ab", "name", "é", "日本", "😀", "x y", "it's", "<b>", 'q"', "\\", "\n", "2024-02-29", "10.0.0.1")
#: An object can't close before a walk has spelled its required keys.
_KEY_PIECES = (b"a", b"b", b"q", b"\\", "é".encode(), b"\xc3", b"\xa9")
_STEPS_MAX = 1000


def _corpus():
    """JSON, whose tokens then run across quotes, keys and brackets."""
    rng = random.Random(0)

    def value(depth):
        makers = [lambda: rng.choice(_WORDS), lambda: rng.choice([0, 1, 25, -3, 1.5, 1e-07, 100, None, True, False])]
        if depth:
            makers.append(lambda: [value(depth - 1) for _ in range(rng.randrange(3))])
            makers.append(lambda: {rng.choice(_WORDS[:4]): value(depth - 1) for _ in range(rng.randrange(4))})
        return rng.choice(makers)()

    styles = [{"separators": (",", ":")}, {"ensure_ascii": False}, {"indent": 1, "ensure_ascii": False}]
    return [json.dumps(value(3), **rng.choice(styles)) for _ in range(1500)]


@cache
def tokenizer(kind="byte-level", backend="native"):
    return dottok.Tokenizer.from_bytes(tokenizer_bytes(kind), backend=backend)


@cache
def tokenizer_bytes(kind="byte-level"):
    """About 600 tokens. The SentencePiece-style one has no bytes, and lacks nearly all of Unicode."""
    model = tokenizers.Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=kind == "byte-fallback"))
    alphabet = _PRINTABLE
    if kind == "byte-level":
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        model.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        model.decoder = decoders.ByteLevel()
    else:
        model.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
        model.decoder = decoders.Sequence(steps)
    specials = ["<unk>", "</s>", "<|tool|>"]
    trainer = trainers.BpeTrainer(
        vocab_size=len(alphabet) + 300, initial_alphabet=alphabet, special_tokens=specials, show_progress=False
    )
    model.train_from_iterator(_corpus(), trainer)
    document = json.loads(model.to_str())
    if kind == "byte-fallback":
        vocabulary = document["model"]["vocab"]
        vocabulary |= {f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tokenizer.json").write_text(json.dumps(document))
        Path(folder, "tokenizer_config.json").write_text(json.dumps({"eos_token": "</s>"}))
        return dottok.convert(folder)


def allowed(tok, matcher):
    words = np.full((tok.vocab_size + 31) // 32, -1, np.int32)
    matcher.fill_mask(words)
    return np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))


def allowed_one_by_one(tok, matcher):
    """The plain twin of the mask."""
    found = []
    for id in range(tok.vocab_size):
        if matcher.accept(id):
            found.append(id)
            matcher.rollback(1)
    return found


def takes(tok, matcher, text):
    """Whether the matcher allows a text, and then its end. It is left as it was."""
    ids = tok.encode(text, add_special_tokens=False, split_special_tokens=True)
    count = next((count for count, id in enumerate(ids) if not matcher.accept(id)), len(ids))
    is_complete = count == len(ids) and matcher.is_complete
    matcher.rollback(count)
    return is_complete


@cache
def _weights(tok):
    """For the start of a walk, which favours the tokens with structure; and for its end, which favours closing."""
    tokens = tok.all_token_bytes()
    early = np.array([8.0 if set(token) & set(b'"\\[]{},:') else 1.0 for token in tokens])
    late = np.array([300.0 if token in (b'"', b"]", b"}") else 20.0 if len(token) == 1 else 1.0 for token in tokens])
    late[[token in _KEY_PIECES for token in tokens]] = 200
    late[tok.stop_token_ids] = 1e6
    early[tok.stop_token_ids] = 30
    return early, late


def choose(rng, ids, weights):
    totals = np.cumsum(weights[ids])
    return int(ids[np.searchsorted(totals, rng.random() * totals[-1])])


def walk(tok, matcher, rng, length=25, check=None):
    """The text of random allowed tokens up to a stop id, or None if none comes. The matcher is left as it was."""
    ids = []
    while not ids or ids[-1] not in tok.stop_token_ids:
        options = allowed(tok, matcher)
        assert len(options), f"a dead end after {tok.decode(ids)!r}"
        if len(ids) == _STEPS_MAX:
            return matcher.rollback(len(ids))
        if check:
            check(options)
        ids.append(choose(rng, options, _weights(tok)[len(ids) >= length]))
        assert matcher.accept(ids[-1]), f"only the mask allows the end of {tok.decode(ids)!r}"
    matcher.rollback(len(ids))
    b"".join(map(tok.token_bytes, ids[:-1])).decode()
    return tok.decode(ids[:-1])


def load(text):
    """Refuses repeated keys and lone surrogates."""

    def as_dict(pairs):
        assert len(dict(pairs)) == len(pairs), f"a key is repeated in {text}"
        return dict(pairs)

    value = json.loads(text, object_pairs_hook=as_dict)
    json.dumps(value, ensure_ascii=False).encode()
    return value


def _multiple_of(validator, step, instance, schema):
    """`jsonschema` divides doubles, and so takes 0.07 for no multiple of 0.01."""
    if validator.is_type(instance, "number"):
        numerator, denominator = Decimal(repr(instance)).as_integer_ratio()
        step_numerator, step_denominator = Decimal(repr(step)).as_integer_ratio()
        if numerator * step_denominator % (denominator * step_numerator):
            yield jsonschema.ValidationError(f"{instance} is no multiple of {step}")


@cache
def _exact(kind):
    return jsonschema.validators.extend(kind, {"multipleOf": _multiple_of})


def validator(schema):
    kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    return _exact(kind)(schema, format_checker=jsonschema.Draft202012Validator.FORMAT_CHECKER)
