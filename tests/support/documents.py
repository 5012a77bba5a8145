"""Small tokenizer.json documents: converted, loaded in the reference, and compared."""

import json
import os
import random
import warnings
from functools import partial

import tokenizers

import dottok
from dottok.converter.readers.json_values import JsonFloat
from dottok.converter.readers.tokenizer_json import read_tokenizer_json
from dottok.converter.writer import write
from dottok.format.alphabets import bytes_to_chars
from support.comparing import boundaries_in, boundary_test, special_ids, unsafe_cuts

PANIC, ERROR = "panic", "error"
_UNKNOWN = "<dropped>"
# The reference panics on some inputs, and a backtrace for each takes long.
os.environ["RUST_BACKTRACE"] = "0"


def convert_document(document):
    return write(read_tokenizer_json(json.loads(json.dumps(document), parse_float=JsonFloat)))


def load_reference(document):
    return tokenizers.Tokenizer.from_str(json.dumps(document))


def outcome(call):
    """The call's result, or how it failed."""
    try:
        return call()
    except dottok.TokError:
        return ERROR
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            return PANIC
        if type(error) is Exception:
            return ERROR
        raise


def differences(document, texts, backend="native"):
    """Yields (what, input, ours, the reference's) wherever they differ. Raises TokError if the converter refuses."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data = convert_document(document)
    ours, reference = dottok.Tokenizer.from_bytes(data, backend=backend), load_reference(document)
    is_boundary, decode = boundary_test(data), _CorrectedDecoder(reference, document)
    rng, known_ids = random.Random(0), sorted(set(reference.get_vocab().values()))
    # For each aspect, how to ask dottok and how to ask the reference.
    questions = {
        "ids": (ours.encode, lambda text: reference.encode(text).ids),
        "offsets": (ours.encode_with_offsets, partial(_reference_offsets, reference)),
        "pair": (partial(_pair, ours), partial(_reference_pair, reference)),
        "split special": (partial(ours.encode, split_special_tokens=True), partial(_split, reference)),
        "cuts": (lambda text: [], lambda text: unsafe_cuts(reference, text, boundaries_in(text, is_boundary))),
        "decode": (lambda ids, skip: ours.decode(ids, skip_special_tokens=skip), decode),
    }
    for text, other in zip(texts, [*texts[1:], texts[0]], strict=True):
        asked = [("ids", text)]
        ids = outcome(partial(questions["ids"][1], text))
        if ids not in (PANIC, ERROR):
            asked += [("pair", text, other), ("split special", text), ("cuts", text), ("decode", ids, False)]
            asked.append(("decode", rng.choices(known_ids, k=4) + ids[:3], rng.random() < 0.5))
            asked += [("offsets", text)] * _offsets_are_right(reference, document, text)
        for what, *arguments in asked:
            got, expected = (outcome(partial(ask, *arguments)) for ask in questions[what])
            if expected not in (PANIC, got):
                yield what, arguments, got, expected


def _reference_offsets(reference, text):
    encoding = reference.encode(text)
    return encoding.ids, encoding.offsets


def _offsets_are_right(reference, document, text):
    """False where the reference's offsets slip off their tokens."""
    if "Precompiled" in json.dumps(document["normalizer"]) and "\x01" in text:
        return False
    later_normalizers = (document["normalizer"] or {}).get("normalizers", [])[1:]
    if any(_inserts_at_start(normalizer) for normalizer in later_normalizers):
        return False
    model = reference.model
    if not isinstance(model, tokenizers.models.BPE):
        return True
    if model.byte_fallback and (model.continuing_subword_prefix or model.end_of_word_suffix):
        return False
    if model.unk_token is not None:
        return True
    marking = load_reference(document | {"model": _with_unknown_token(document["model"])})
    return _UNKNOWN not in marking.encode(text).tokens


def _inserts_at_start(normalizer):
    pattern = normalizer.get("pattern", {"String": "never"})
    return pattern == {"String": ""} or pattern.get("Regex") in (r"\b", "a*", r"(?<!\n)^")


def _with_unknown_token(model):
    return model | {"vocab": model["vocab"] | {_UNKNOWN: 100_000}, "unk_token": _UNKNOWN}


def _pair(ours, text, other):
    inputs = ours(text, other, return_token_type_ids=True)
    return inputs["input_ids"][0].tolist(), inputs["token_type_ids"][0].tolist()


def _reference_pair(reference, text, other):
    encoding = reference.encode(text, other)
    return encoding.ids, encoding.type_ids


def _split(reference, text):
    reference.encode_special_tokens = True
    try:
        return reference.encode(text).ids
    finally:
        reference.encode_special_tokens = False


class _CorrectedDecoder:
    """The reference's decoder without its two faults: it leaks normalized special tokens, and garbles `café`."""

    def __init__(self, reference, document):
        self.reference = reference
        self.special = special_ids(reference)
        self.respelled = set()
        if _first(document["decoder"], "decoders") == "ByteLevel":
            spelled = "ByteLevel" in json.dumps(document["normalizer"])
            for token_id, token in reference.get_added_tokens_decoder().items():
                if reference.model.token_to_id(token.content) is None and not (token.normalized and spelled):
                    self.respelled.add(token_id)

    def __call__(self, ids, skip):
        ids = [token_id for token_id in ids if not (skip and token_id in self.special)]
        if not self.respelled.intersection(ids):
            return self.reference.decode(ids, skip_special_tokens=False)
        return self.reference.decoder.decode([self._name(token_id) for token_id in ids])

    def _name(self, token_id):
        name = self.reference.id_to_token(token_id)
        return bytes_to_chars(name.encode()) if token_id in self.respelled else name


def _first(component, members):
    while component and component["type"] == "Sequence":
        component = next(iter(component[members]), None)
    return component and component["type"]
