"""The conformance suite's cases, with results from `tokenizers`. Nothing here runs dottok.

Each function yields a call's name, its arguments and its results. Where the reference has no such call, the result
follows from its ids by the rule that the docs state.
"""

import json
import re
from contextlib import contextmanager

from transformers.convert_slow_tokenizer import bytes_to_unicode

from sdks.conformance_file import checksum, utf16_spans
from support import zoo
from support.samples import control_tokens, reference_of

TEXTS = [
    "",
    "Hello world",
    "  It's 9:45,\tand they'RE paying $1,234.56!\r\n\n",
    "Ça coûte 5 €, naïve Straße; e\u0301 ﬁ Ｆｕｌｌ",
    "Привет, мир! 你好，世界。こんにちは 안녕 مرحبا नमस्ते",
    "👩\u200d👩\u200d👧 a🇳🇱b 𠜎",
    "a\0b\0",
    "\ufeffBOM \ufeff",
    "lone \ud83d high, \ude00 low, swapped \ude00\ud83d",
    "fifteen letters😀 and one more block of plain text",
]
PROSE = "The cat 🐈 sat on the mat, and the dog ran to the old red barn by the sea."
#: A special token of each model.
MARKERS = {
    "gpt2": "<|endoftext|>",
    "llama3": "<|eot_id|>",
    "gemma3": "<end_of_turn>",
    "qwen3": "<|im_end|>",
    "bert-uncased": "[SEP]",
    "xlm-roberta": "</s>",
}
UNKNOWN_ID = 2_000_000
_STRATEGIES = {"longest_first", "only_first", "only_second"}


def whole(text):
    """A lone surrogate counts as U+FFFD."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def ids_of(model, text, pair=None, *, template=True, split=False):
    reference = reference_of(model)
    reference.encode_special_tokens = split
    try:
        return reference.encode(whole(text), pair and whole(pair), add_special_tokens=template).ids
    finally:
        reference.encode_special_tokens = False


def text_of(model, ids, skip=False):
    return reference_of(model).decode(ids, skip_special_tokens=skip)


def config_of(model):
    return json.loads(zoo.source_path(model).with_name("tokenizer_config.json").read_bytes())


def roles_of(model):
    """The special tokens by role, as the model's config has them, or else its class in `transformers`."""
    names = {
        "gpt2": {"eos": "<|endoftext|>"},
        "bert-uncased": {role: f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")},
        "xlm-roberta": {"bos": "<s>", "eos": "</s>", "pad": "<pad>", "unk": "<unk>"},
    }.get(model, {})
    return names | {
        role: name for role in ("bos", "eos", "pad", "unk") if (name := config_of(model).get(f"{role}_token"))
    }


@contextmanager
def configured(model, truncation=None, padding=None):
    reference = reference_of(model)
    try:
        if truncation:
            reference.enable_truncation(**truncation)
        if padding:
            reference.enable_padding(**padding)
        yield reference
    finally:
        reference.no_truncation()
        reference.no_padding()


def properties(model):
    reference, config = reference_of(model), config_of(model)
    added = reference.get_added_tokens_decoder()
    results = {"vocabSize": max(reference.get_vocab().values()) + 1, "hasChatTemplate": "chat_template" in config}
    for role, name in roles_of(model).items():
        results |= {f"{role}Token": name, f"{role}TokenId": reference.token_to_id(name)}
    if "pad" not in roles_of(model):
        results |= {"padToken": None, "padTokenId": None}
    # `transformers` writes 1e30 for no limit.
    results["modelMaxLength"] = length if (length := config["model_max_length"]) < 1e20 else None
    results["specialTokenIds"] = sorted(id for id, token in added.items() if token.special)
    results["controlTokenIds"] = sorted(control_tokens(model).values())
    if len(added) < 1000:
        results["addedTokenIds"] = sorted(added)
    stops = {roles_of(model).get("eos"), "chat_template" in config and MARKERS[model]} - {None, False}
    yield "properties", {}, results | {"stopTokenIds": sorted(map(reference.token_to_id, stops))}


def encoding(model):
    marked = f"a {MARKERS[model]} b"
    for text in [*TEXTS, marked]:
        yield "encode", {"text": text}, {"ids": ids_of(model, text)}
    yield "encode", {"text": PROSE, "addSpecialTokens": False}, {"ids": ids_of(model, PROSE, template=False)}
    yield "encode", {"text": marked, "splitSpecialTokens": True}, {"ids": ids_of(model, marked, split=True)}
    # Side by side, the halves of a character must not join.
    for text, pair in [("Who?", "Мы 😀"), ("", ""), ("a\ud83d", "\ude00b")]:
        yield "encode", {"text": text, "pair": pair}, {"ids": ids_of(model, text, pair)}
    # More than an encoder's own scratch, and than a first guess at the output.
    for text, repeat in [("x", 50_000), (TEXTS[4], 2_000), ("ﷺ", 3_000)]:
        yield "encode", {"text": text, "repeat": repeat}, {"checksum": checksum(ids_of(model, text * repeat))}
    for texts in [[], [""], ["a\ud83d", "\ude00b", "", TEXTS[4]]]:
        rows = [ids_of(model, text) for text in texts]
        yield "encodeBatch", {"texts": texts}, {"ids": rows, "lengths": [*map(len, rows)]}

    with configured(model, {"max_length": 8}):
        cut, cut_pair, short = ids_of(model, PROSE), ids_of(model, PROSE, TEXTS[2]), ids_of(model, "Hi")
    yield "encode", {"text": PROSE, "maxLength": 8}, {"ids": cut}
    yield "encode", {"text": PROSE, "pair": TEXTS[2], "maxLength": 8}, {"ids": cut_pair}
    yield "encodeBatch", {"texts": [PROSE, "Hi"], "maxLength": 8}, {"ids": [cut, short], "lengths": [8, len(short)]}
    for start, text in [("The cat", " sat down"), ("The cat", ", too")]:
        rest = ids_of(model, start + text, template=False)[len(ids_of(model, start, template=False)) :]
        yield "encode", {"text": text, "continuation": True}, {"ids": rest}


def offsets(model):
    for text, pair in [*((text, None) for text in TEXTS), ("😀 Who?", "Мы 😀 two")]:
        found = reference_of(model).encode(whole(text), pair)
        places = zip(found.sequence_ids, found.offsets, strict=True)
        spans = [utf16_spans(whole(pair if sequence else text), [span]) for sequence, span in places]
        yield (
            "encodeWithOffsets",
            {"text": text} | ({"pair": pair} if pair else {}),
            {"ids": found.ids, "offsets": spans},
        )


def budgets(model):
    yield "count", {"text": TEXTS[4]}, {"count": len(ids_of(model, TEXTS[4]))}
    yield "count", {"text": "", "addSpecialTokens": False}, {"count": 0}
    yield "count", {"text": PROSE, "limit": 100}, {"count": len(ids_of(model, PROSE))}
    # The first window of these holds too few tokens, or ends inside a character.
    for text, repeat, limit in [(PROSE, 5_000, 10), ("a" + "😀" * 200, 50, 3), ("internationalization ", 900, 600)]:
        count = min(len(ids_of(model, text * repeat)), limit + 1)
        yield "count", {"text": text, "repeat": repeat, "limit": limit}, {"count": count}

    for text, repeat, budget in [(PROSE, 1, 10), (PROSE, 1, 100), (PROSE + " ", 3_000, 12)]:
        near = text * min(repeat, 2)
        ends = {end for _, end in reference_of(model).encode(near).offsets}
        kept = max((near[:end] for end in ends if len(ids_of(model, near[:end])) <= budget), key=len)
        yield "truncate", {"text": text, "repeat": repeat, "maxTokens": budget}, {"text": kept}
    # Without spaces, which some models' offsets leave out.
    for repeat in (1, 3_000):
        text = "😀,one,two,three,four,five,six,seven"
        starts = {start for start, _ in reference_of(model).encode(text).offsets}
        kept = max((text[start:] for start in starts if len(ids_of(model, text[start:])) <= 7), key=len)
        yield "truncate", {"text": text, "repeat": repeat, "maxTokens": 7, "side": "left"}, {"text": kept}

    # One paragraph fits, and fills over half of the budget, so each is a chunk.
    paragraph = PROSE + "\n\n"
    spans = utf16_spans(paragraph * 3, [(n * len(paragraph), (n + 1) * len(paragraph)) for n in range(3)])
    yield "chunks", {"text": paragraph, "repeat": 3, "maxTokens": len(ids_of(model, paragraph)) + 4}, {"spans": spans}
    yield "chunks", {"text": "", "maxTokens": 8}, {"spans": []}
    yield "chunks", {"text": PROSE, "maxTokens": 8, "overlap": 8}, {"error": "invalidArgument"}


def _model_inputs(model, **arguments):
    texts, pairs, pad_id = arguments["texts"], arguments.get("textPairs"), arguments.get("padTokenId")
    if counts := arguments.get("wordCounts"):
        texts = [texts[sum(counts[:row]) :][:count] for row, count in enumerate(counts)]
    truncation = arguments.get("truncation") in _STRATEGIES and {
        "max_length": arguments["maxLength"],
        "strategy": arguments["truncation"],
        "stride": arguments.get("stride", 0),
        "direction": arguments.get("truncationSide", "right"),
    }
    padding = {
        "pad_id": reference_of(model).token_to_id(roles_of(model)["pad"]) if pad_id is None else pad_id,
        "length": arguments["maxLength"] if arguments["padding"] == "max_length" else None,
        "direction": arguments["paddingSide"],
        "pad_to_multiple_of": arguments.get("padToMultipleOf"),
    }
    with configured(model, truncation, padding) as reference:
        batch = list(zip(texts, pairs, strict=True)) if pairs else texts
        found = reference.encode_batch(batch, bool(counts), arguments.get("addSpecialTokens", True))
    overflows = arguments.get("returnOverflowingTokens", False)
    rows = [(n, row) for n, first in enumerate(found) for row in [first, *first.overflowing * overflows]]

    def column(field):
        return [[-1 if value is None else value for value in getattr(row, field)] for _, row in rows]

    def spans(n, row):
        places = zip(row.sequence_ids, row.offsets, strict=True)
        return [utf16_spans(pairs[n] if sequence else texts[n], [span]) for sequence, span in places]

    results = {"dims": [len(rows), len(found[0].ids)], "input_ids": column("ids")}
    results["attention_mask"] = column("attention_mask")
    has_types = arguments.get("returnTokenTypeIds", model == "bert-uncased")
    results["token_type_ids"] = column("type_ids") if has_types else None
    if overflows:
        results["overflow_to_sample_mapping"] = [n for n, _ in rows]
    if arguments.get("returnOffsetsMapping"):
        results["offset_mapping"] = [spans(n, row) for n, row in rows]
    for name in ("word_ids", "sequence_ids", "special_tokens_mask"):
        if arguments.get("return" + name.title().replace("_", "")):
            results[name] = column(name)
    return "modelInputs", arguments, results


def model_inputs(model):
    pad = {} if "pad" in roles_of(model) else {"padTokenId": 7}
    right, left = {**pad, "paddingSide": "right"}, {**pad, "paddingSide": "left"}
    extras = {"returnWordIds": True, "returnSequenceIds": True, "returnSpecialTokensMask": True}
    yield _model_inputs(model, texts=[PROSE, "Hi", ""], padding="longest", **right)
    yield _model_inputs(model, texts=["Hi 😀"], padding="longest", padToMultipleOf=8, addSpecialTokens=False, **left)
    yield _model_inputs(
        model,
        texts=[PROSE, "Hi"],
        padding="max_length",
        truncation="longest_first",
        maxLength=10,
        truncationSide="left",
        returnTokenTypeIds=False,
        returnSpecialTokensMask=True,
        **left,
    )
    yield _model_inputs(
        model,
        texts=["Who 😀?", "Why?"],
        textPairs=[PROSE, "No."],
        padding="longest",
        truncation="only_second",
        maxLength=22,
        stride=2,
        returnOverflowingTokens=True,
        returnOffsetsMapping=True,
        returnTokenTypeIds=True,
        **right,
    )
    yield _model_inputs(
        model, texts=["Who 😀?", "Why"], textPairs=["Unbelievable.", "No"], padding="longest", **extras, **right
    )
    words = ["Ada", "Lovelace", "wrote", "Hi", "Zürich"]
    yield _model_inputs(model, texts=words, wordCounts=[3, 2], padding="longest", returnWordIds=True, **right)
    yield "modelInputs", {"texts": [PROSE, "Hi"]}, {"error": "invalidArgument"}
    yield "modelInputs", {"texts": ["a", "b"], "textPairs": ["c"]}, {"error": "invalidArgument"}


def prompts(model):
    marker = MARKERS[model]
    marker_id = reference_of(model).token_to_id(marker)
    # XLM-R's own vocabulary spells its markers too, so the reference can't be made to pass over them.
    typed = "Hi 😀" + ("" if model == "xlm-roberta" else marker)
    middle = ids_of(model, typed, template=False, split=True)
    parts = {
        "kinds": ["trusted", "text", "text", "trusted", "run"],
        "texts": [marker, typed[:1], typed[1:], marker, ""],
    }
    parts |= {"ids": [0, 0, 0, 0, 5], "counts": [0, 0, 0, 0, 3]}
    start = len(middle) + 2
    yield "encodeParts", parts, {"ids": [marker_id, middle, marker_id, 5, 5, 5], "runSpans": [start, start + 3]}
    yield "encodeParts", {key: [] for key in parts}, {"ids": [], "runSpans": []}
    yield "encodeParts", {"kinds": "run", "texts": "", "ids": UNKNOWN_ID, "counts": 1}, {"error": "unknownId"}

    media = {"ids": [1, 8, 2, 9], "imageTokenId": 8, "videoTokenId": 9}
    yield "expandMedia", media | {"counts": [3, 2], "strict": True}, {"ids": [1, 8, 8, 8, 2, 9, 9]}
    yield "expandMedia", media | {"counts": [2], "strict": False}, {"ids": [1, 8, 8, 2, 9]}
    yield "expandMedia", media | {"counts": [2], "strict": True}, {"error": "invalidArgument"}
    if (image := reference_of(model).token_to_id("<|image_pad|>")) is not None:
        yield "expandMedia", {"ids": [image, 1], "counts": [2], "strict": True}, {"ids": [image, image, 1]}


def decoding(model):
    for text in TEXTS:
        ids = ids_of(model, text, template=text == TEXTS[1])
        yield "decode", {"ids": ids}, {"text": text_of(model, ids)}
    ids = ids_of(model, f"a {MARKERS[model]} b")
    yield "decode", {"ids": ids, "skipSpecialTokens": True}, {"text": text_of(model, ids, skip=True)}
    yield "decode", {"ids": [*ids, UNKNOWN_ID], "skipUnknownIds": True}, {"text": text_of(model, ids)}
    yield "decode", {"ids": [*ids, UNKNOWN_ID]}, {"error": "unknownId"}
    yield "decodeStream", {"ids": ids, "skipSpecialTokens": True}, {"text": text_of(model, ids, skip=True)}
    yield "decodeStream", {"ids": [UNKNOWN_ID]}, {"error": "unknownId"}
    for text in TEXTS[4:8]:
        ids = ids_of(model, text, template=False)
        yield "decodeStream", {"ids": ids}, {"text": text_of(model, ids), "stopped": False}

    ids = ids_of(model, PROSE, template=False)
    stream = {"promptIds": ids[:2], "ids": ids[2:]}
    rest = text_of(model, ids).removeprefix(text_of(model, ids[:2]))
    yield "decodeStream", stream, {"text": rest}
    yield (
        "decodeStream",
        stream | {"stop": ["🐕", "he dog r"]},
        {"text": rest.partition("he dog r")[0], "stopped": True},
    )
    yield "decodeStream", stream | {"stop": ["the dog sat", "sea.!", "cat"]}, {"text": rest, "stopped": False}
    before = text_of(model, ids[: ids.index(ids[-3])]).removeprefix(text_of(model, ids[:2]))
    if len(before) > 5:
        yield "decodeStream", stream | {"stopIds": [ids[-3]]}, {"text": before, "stopped": True}


def _token_bytes(model):
    """What each id adds in the middle of a text."""
    reference = reference_of(model)
    added, anchor = reference.get_added_tokens_decoder(), reference.token_to_id("x")
    names = [reference.id_to_token(id) for id in range(max(reference.get_vocab().values()) + 1)]
    if type(reference.decoder).__name__ == "ByteLevel":
        byte_of = {char: byte for byte, char in bytes_to_unicode().items()}
        return [name.encode() if id in added else bytes(map(byte_of.get, name)) for id, name in enumerate(names)]
    texts = reference.decode_batch([[anchor, id] for id in range(len(names))], skip_special_tokens=False)
    is_byte = re.compile("<0x[0-9A-F]{2}>").fullmatch
    return [bytes.fromhex(n[3:5]) if is_byte(n) else text[1:].encode() for n, text in zip(names, texts, strict=True)]


def names(model):
    reference, every = reference_of(model), _token_bytes(model)
    for id in dict.fromkeys([reference.token_to_id(MARKERS[model]), *ids_of(model, "Hi мир 😀", template=False)]):
        yield "tokenToId", {"token": reference.id_to_token(id)}, {"id": id}
        yield "idToToken", {"id": id}, {"token": reference.id_to_token(id)}
        yield "tokenBytes", {"id": id}, {"bytes": every[id]}
    yield "tokenToId", {"token": "no such token"}, {"id": None}
    yield "idToToken", {"id": UNKNOWN_ID}, {"token": None}
    yield "tokenBytes", {"id": UNKNOWN_ID}, {"error": "unknownId"}
    joined = b"".join(every)
    yield "allTokenBytes", {}, {"count": len(every), "size": len(joined), "checksum": checksum(joined)}


FAMILIES = (properties, encoding, offsets, budgets, model_inputs, prompts, decoding, names)
