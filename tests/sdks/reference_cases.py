"""The conformance suite's cases, with results from `tokenizers`. Nothing here runs dottok.

Each function yields cases, as conformance_file.py describes. Where the reference has no such call, the result follows
from its ids by the rule that the docs state.
"""

import json
import re
from contextlib import contextmanager
from itertools import accumulate

from transformers.convert_slow_tokenizer import bytes_to_unicode

from sdks.conformance_file import call, error, get, repeated, spans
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
    results = {"vocabSize": max(reference.get_vocab().values()) + 1}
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
    results["stopTokenIds"] = sorted(map(reference.token_to_id, stops))
    yield from (get(name, value) for name, value in results.items())


def encoding(model):
    def encode(text, want, **options):
        return call("encode", {"text": text}, options, want=want)

    marked = f"a {MARKERS[model]} b"
    for text in [*TEXTS, marked]:
        yield encode(text, ids_of(model, text))
    yield encode(PROSE, ids_of(model, PROSE, template=False), addSpecialTokens=False)
    yield encode(marked, ids_of(model, marked, split=True), splitSpecialTokens=True)
    # Side by side, the halves of a character must not join.
    for text, pair in [("Who?", "Мы 😀"), ("", ""), ("a\ud83d", "\ude00b")]:
        yield encode(text, ids_of(model, text, pair), pair=pair)
    # More than an encoder's own scratch, and than a first guess at the output.
    for text, repeat in [("x", 50_000), (TEXTS[4], 2_000), ("ﷺ", 3_000)]:
        yield encode(repeated(text, repeat), ids_of(model, text * repeat))
    for texts in [[], [""], ["a\ud83d", "\ude00b", "", TEXTS[4]]]:
        yield call("encodeBatch", {"texts": texts}, want=[ids_of(model, text) for text in texts])

    with configured(model, {"max_length": 8}):
        cut, cut_pair, short = ids_of(model, PROSE), ids_of(model, PROSE, TEXTS[2]), ids_of(model, "Hi")
    yield encode(PROSE, cut, maxLength=8)
    yield encode(PROSE, cut_pair, pair=TEXTS[2], maxLength=8)
    yield call("encodeBatch", {"texts": [PROSE, "Hi"]}, {"maxLength": 8}, want=[cut, short])
    for start, text in [("The cat", " sat down"), ("The cat", ", too")]:
        rest = ids_of(model, start + text, template=False)[len(ids_of(model, start, template=False)) :]
        yield encode(text, rest, continuation=True)


def _places(encoding, text, pair):
    places = zip(encoding.sequence_ids, encoding.offsets, strict=True)
    return [(whole(pair if sequence else text), *span) for sequence, span in places]


def offsets(model):
    for text, pair in [*((text, None) for text in TEXTS), ("😀 Who?", "Мы 😀 two")]:
        found = reference_of(model).encode(whole(text), pair)
        want = {"ids": found.ids, "offsets": spans(_places(found, text, pair))}
        yield call("encodeWithOffsets", {"text": text}, pair and {"pair": pair}, want=want)


def budgets(model):
    yield call("count", {"text": TEXTS[4]}, want=len(ids_of(model, TEXTS[4])))
    yield call("count", {"text": ""}, {"addSpecialTokens": False}, want=0)
    yield call("count", {"text": PROSE}, {"limit": 100}, want=len(ids_of(model, PROSE)))
    # The first window of these holds too few tokens, or ends inside a character.
    for text, repeat, limit in [(PROSE, 5_000, 10), ("a" + "😀" * 200, 50, 3), ("internationalization ", 900, 600)]:
        count = min(len(ids_of(model, text * repeat)), limit + 1)
        yield call("count", {"text": repeated(text, repeat)}, {"limit": limit}, want=count)

    for text, repeat, budget in [(PROSE, 1, 10), (PROSE, 1, 100), (PROSE + " ", 3_000, 12)]:
        near = text * min(repeat, 2)
        ends = {end for _, end in reference_of(model).encode(near).offsets}
        kept = max((near[:end] for end in ends if len(ids_of(model, near[:end])) <= budget), key=len)
        yield call("truncate", {"text": repeated(text, repeat), "maxTokens": budget}, want=kept)
    # Without spaces, which some models' offsets leave out.
    for repeat in (1, 3_000):
        text = "😀,one,two,three,four,five,six,seven"
        starts = {start for start, _ in reference_of(model).encode(text).offsets}
        kept = max((text[start:] for start in starts if len(ids_of(model, text[start:])) <= 7), key=len)
        yield call("truncate", {"text": repeated(text, repeat), "maxTokens": 7}, {"side": "left"}, want=kept)

    # One paragraph fits, and fills over half of the budget, so each is a chunk.
    paragraph = PROSE + "\n\n"
    each = spans([(paragraph * 3, n * len(paragraph), (n + 1) * len(paragraph)) for n in range(3)])
    yield call("chunks", {"text": paragraph * 3, "maxTokens": len(ids_of(model, paragraph)) + 4}, want=each)
    yield call("chunks", {"text": "", "maxTokens": 8}, want=[])
    yield call("chunks", {"text": PROSE, "maxTokens": 8}, {"overlap": 8}, want=error("invalidArgument"))


def _model_inputs(model, texts, **arguments):
    pairs, pad_id = arguments.get("textPair"), arguments.get("padTokenId")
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
        found = reference.encode_batch(
            batch, arguments.get("isSplitIntoWords", False), arguments.get("addSpecialTokens", True)
        )
    overflows = arguments.get("returnOverflowingTokens", False)
    rows = [(n, row) for n, first in enumerate(found) for row in [first, *first.overflowing * overflows]]

    def column(field):
        return [[-1 if value is None else value for value in getattr(row, field)] for _, row in rows]

    results = {"shape": [len(rows), len(found[0].ids)], "input_ids": column("ids")}
    results["attention_mask"] = column("attention_mask")
    has_types = arguments.get("returnTokenTypeIds", model == "bert-uncased")
    results["token_type_ids"] = column("type_ids") if has_types else None
    if overflows:
        results["overflow_to_sample_mapping"] = [n for n, _ in rows]
    if arguments.get("returnOffsetsMapping"):
        results["offset_mapping"] = spans([place for n, row in rows for place in _places(row, texts[n], pairs[n])])
    for name in ("word_ids", "sequence_ids", "special_tokens_mask"):
        if arguments.get("return" + name.title().replace("_", "")):
            results[name] = column(name)
    return call("modelInputs", {"texts": texts}, arguments, want=results)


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
        textPair=[PROSE, "No."],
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
        model, texts=["Who 😀?", "Why"], textPair=["Unbelievable.", "No"], padding="longest", **extras, **right
    )
    words = [["Ada", "Lovelace", "wrote"], ["Hi", "Zürich"]]
    yield _model_inputs(model, texts=words, isSplitIntoWords=True, padding="longest", returnWordIds=True, **right)
    with configured(model, {"max_length": 5}, None) as reference:
        cut = reference.encode(PROSE).ids
    yield call("modelInputs", {"texts": [PROSE]}, {"maxLength": 5}, want={"input_ids": [cut]})
    yield call("modelInputs", {"texts": [PROSE, "Hi"]}, want=error("invalidArgument"))
    yield call("modelInputs", {"texts": ["a", "b"]}, {"textPair": ["c"]}, want=error("invalidArgument"))


def prompts(model):
    marker = MARKERS[model]
    marker_id = reference_of(model).token_to_id(marker)
    # XLM-R's own vocabulary spells its markers too, so the reference can't be made to pass over them.
    typed = "Hi 😀" + ("" if model == "xlm-roberta" else marker)
    middle = ids_of(model, typed, template=False, split=True)
    parts = [{"$trusted": marker}, typed[:1], typed[1:], {"$trusted": marker}, {"$run": [5, 3]}]
    want = {"ids": [marker_id, *middle, marker_id, 5, 5, 5], "runSpans": [[len(middle) + 2, len(middle) + 5]]}
    yield call("encodeParts", {"parts": parts}, want=want)
    yield call("encodeParts", {"parts": []}, want={"ids": [], "runSpans": []})
    yield call("encodeParts", {"parts": [{"$run": [UNKNOWN_ID, 1]}]}, want=error("unknownId"))

    for counts, strict, want in [
        ([3, 2], True, [1, 8, 8, 8, 2, 9, 9]),
        ([2], False, [1, 8, 8, 2, 9]),
        ([2], True, error("invalidArgument")),
    ]:
        options = {"imageTokenId": 8, "videoTokenId": 9, "strict": strict}
        yield call("expandMedia", {"ids": [1, 8, 2, 9], "counts": counts}, options, want=want)
    yield call("expandMedia", {"ids": [8, 8], "counts": [2]}, {"imageTokenId": 8}, want=error("invalidArgument"))
    if (image := reference_of(model).token_to_id("<|image_pad|>")) is not None:
        yield call("expandMedia", {"ids": [image, 1], "counts": [2]}, {"strict": True}, want=[image, image, 1])


def decoding(model):
    for text in TEXTS:
        ids = ids_of(model, text, template=text == TEXTS[1])
        yield call("decode", {"ids": ids}, want=text_of(model, ids))
    ids = ids_of(model, f"a {MARKERS[model]} b")
    yield call("decode", {"ids": ids}, {"skipSpecialTokens": True}, want=text_of(model, ids, skip=True))
    yield call("decode", {"ids": [*ids, UNKNOWN_ID]}, {"skipUnknownIds": True}, want=text_of(model, ids))
    yield call("decode", {"ids": [*ids, UNKNOWN_ID]}, want=error("unknownId"))


def streams(model):
    def stream(prompt, ids, text, stopped=False, **options):
        steps = [*(call("step", {"id": id}) for id in ids[:-3]), call("extend", {"ids": ids[-3:]}), call("flush")]
        return call("decodeStream", {"promptIds": prompt}, options, then=[*steps, get("stopped", stopped)], joined=text)

    ids = ids_of(model, f"a {MARKERS[model]} b")
    yield stream([], ids, text_of(model, ids, skip=True), skipSpecialTokens=True)
    if model in ("llama3", "qwen3"):
        yield stream([], ids, "a ", True, skipSpecialTokens=True, stop=[MARKERS[model]])
    yield call("decodeStream", then=[call("step", {"id": UNKNOWN_ID}, want=error("unknownId"))])
    for text in TEXTS[4:8]:
        ids = ids_of(model, text, template=False)
        yield stream([], ids, text_of(model, ids))

    ids = ids_of(model, PROSE, template=False)
    rest = text_of(model, ids).removeprefix(text_of(model, ids[:2]))
    yield stream(ids[:2], ids[2:], rest)
    yield stream(ids[:2], ids[2:], rest.partition("he dog r")[0], True, stop=["🐕", "he dog r"])
    yield stream(ids[:2], ids[2:], rest, stop=["the dog sat", "sea.!", "cat"])
    before = text_of(model, ids[: ids.index(ids[-3])]).removeprefix(text_of(model, ids[:2]))
    if len(before) > 5:
        yield stream(ids[:2], ids[2:], before, True, stopIds=[ids[-3]])


def bytes_of_tokens(model):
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
    reference, every = reference_of(model), bytes_of_tokens(model)
    for id in dict.fromkeys([reference.token_to_id(MARKERS[model]), *ids_of(model, "Hi мир 😀", template=False)]):
        yield call("tokenToId", {"token": reference.id_to_token(id)}, want=id)
        yield call("idToToken", {"id": id}, want=reference.id_to_token(id))
        yield call("tokenBytes", {"id": id}, want=every[id])
    yield call("tokenToId", {"token": "no such token"}, want=None)
    yield call("idToToken", {"id": UNKNOWN_ID}, want=None)
    yield call("tokenBytes", {"id": UNKNOWN_ID}, want=error("unknownId"))
    yield call("allTokenBytes", want={"bytes": b"".join(every), "starts": [0, *accumulate(map(len, every))]})


FAMILIES = (properties, encoding, offsets, budgets, model_inputs, prompts, decoding, streams, names)
