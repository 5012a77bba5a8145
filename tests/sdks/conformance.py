"""Runs a case of the conformance suite through the Python API."""

import json
import re
import warnings
from datetime import datetime

from dottok import Run, TokError, Trusted
from sdks.conformance_file import checksum, items, spelled, utf16_spans

LISTS = {"texts", "textPairs", "wordCounts", "ids", "promptIds", "counts", "kinds", "stop", "stopIds", "now"}
LISTS |= {"messages", "roles", "contents", "trusted", "tools"}


def snake_case(name):
    return re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)


def results(tok, call, fields, wanted):
    """The wanted results, as the file spells them. Python's errors have no kinds, so any stands for the wanted one."""
    arguments = {snake_case(key): items(value) if key in LISTS else items(value)[0] for key, value in fields.items()}
    if "repeat" in arguments:
        arguments["text"] *= arguments.pop("repeat")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = CALLS[call](tok, wanted, **arguments)
    except TokError:
        if "error" not in wanted:
            raise
        return wanted
    return {key: spelled(found.get(key)) for key in wanted}


def properties(tok, wanted):
    names = wanted.keys() - {"hasChatTemplate"}
    return {"hasChatTemplate": tok.chat_template is not None} | {key: getattr(tok, snake_case(key)) for key in names}


def encode(tok, wanted, **arguments):
    ids = tok.encode(**arguments)
    return {"ids": ids, "checksum": checksum(ids)}


def encode_batch(tok, wanted, **arguments):
    rows = tok.encode_batch(**arguments)
    return {"ids": rows, "lengths": [*map(len, rows)]}


def spans_in(texts, sequences, spans):
    return [utf16_spans(texts[max(sequence, 0)], [span]) for sequence, span in zip(sequences, spans, strict=True)]


def encode_with_offsets(tok, wanted, text, pair=None):
    ids, offsets = tok.encode_with_offsets(text, pair)
    sequences = tok(text, pair, return_sequence_ids=True)["sequence_ids"][0] if pair else [0] * len(ids)
    return {"ids": ids, "offsets": spans_in([text, pair], sequences, offsets)}


def model_inputs(tok, wanted, texts, text_pairs=None, word_counts=None, **options):
    if word_counts:
        texts = [texts[sum(word_counts[:row]) :][:count] for row, count in enumerate(word_counts)]
        options["is_split_into_words"] = True
    found = tok(texts, text_pairs, **options)
    if "offset_mapping" in found:
        sequences = tok(texts, text_pairs, **options | {"return_sequence_ids": True})["sequence_ids"]
        rows = zip(found["overflow_to_sample_mapping"], sequences, found["offset_mapping"], strict=True)
        found["offset_mapping"] = [spans_in([texts[n], text_pairs[n]], *row) for n, *row in rows]
    return found | {"dims": found["input_ids"].shape}


def encode_parts(tok, wanted, kinds, texts, ids, counts):
    rows = zip(kinds, texts, ids, counts, strict=True)
    parts = [
        Run(id, count) if kind == "run" else Trusted(text) if kind == "trusted" else text
        for kind, text, id, count in rows
    ]
    return dict(zip(("ids", "runSpans"), tok.encode_parts(parts), strict=True))


def decode_stream(tok, wanted, ids, **options):
    stream = tok.decode_stream(**options)
    return {"text": "".join([*map(stream.step, ids), stream.flush()]), "stopped": stream.stopped}


def all_token_bytes(tok, wanted):
    every = tok.all_token_bytes()
    return {"count": len(every), "size": sum(map(len, every)), "checksum": checksum(b"".join(every))}


def apply_chat_template(tok, wanted, messages=(), roles=(), contents=(), trusted=(), **options):
    contents = [Trusted(content) if index in trusted else content for index, content in enumerate(contents)]
    messages = [*map(json.loads, messages), *({"role": r, "content": c} for r, c in zip(roles, contents, strict=True))]
    readers = {"tools": lambda tools: [*map(json.loads, tools)], "variables": json.loads, "now": lambda t: datetime(*t)}
    options |= {key: read(options[key]) for key, read in readers.items() if key in options}
    if "mask" in wanted:
        ids, mask = tok.apply_chat_template(messages, return_assistant_tokens_mask=True, **options)
        return {"ids": ids, "mask": mask}
    ids = tok.apply_chat_template(messages, **options)
    return {"ids": ids, "text": tok.apply_chat_template(messages, tokenize=False, **options)}


def method(name, result):
    return lambda tok, wanted, **arguments: {result: getattr(tok, name)(**arguments)}


CALLS = {
    "properties": properties,
    "encode": encode,
    "encodeBatch": encode_batch,
    "encodeWithOffsets": encode_with_offsets,
    "count": method("count", "count"),
    "truncate": method("truncate", "text"),
    "chunks": lambda tok, wanted, text, **options: {"spans": utf16_spans(text, tok.chunks(text, **options))},
    "modelInputs": model_inputs,
    "encodeParts": encode_parts,
    "expandMedia": method("expand_media", "ids"),
    "decode": method("decode", "text"),
    "decodeStream": decode_stream,
    "tokenToId": method("token_to_id", "id"),
    "idToToken": method("id_to_token", "token"),
    "tokenBytes": method("token_bytes", "bytes"),
    "allTokenBytes": all_token_bytes,
    "applyChatTemplate": apply_chat_template,
}
