"""Every method of the JavaScript API against its Python twin, which other tests hold to the reference."""

import random
from functools import partial
from itertools import accumulate

import pytest

from dottok import Run, TokError, Trusted
from support import zoo
from support.sweeps import sampled
from web.api import call_all, camel_case

ENCODE_OPTIONS = [{}, {"add_special_tokens": False}, {"split_special_tokens": True}]
INPUT_OPTIONS = {
    "padding": [True, "longest", "max_length"],
    "truncation": [True, "longest_first", "only_first", "only_second"],
    "max_length": [12, 40],
    "stride": [2],
    "padding_side": ["left", "right"],
    "truncation_side": ["left", "right"],
    "pad_to_multiple_of": [8],
    "pad_token_id": [0, 7],
    "return_overflowing_tokens": [True],
    "return_token_type_ids": [True, False],
    "add_special_tokens": [False],
    "return_word_ids": [True],
    "return_sequence_ids": [True],
    "return_special_tokens_mask": [True],
}
FACTS = (
    *("vocab_size", "model_max_length", "clean_up_tokenization_spaces"),
    *(f"{role}_token{ending}" for role in ("bos", "eos", "pad", "unk", "cls", "sep", "mask") for ending in ("", "_id")),
    *(f"{kind}_token_ids" for kind in ("added", "special", "control", "stop")),
)


def utf16_indices(text):
    return [0, *accumulate(1 + (ord(character) > 0xFFFF) for character in text)]


def with_offsets(tok, text, **options):
    ids, spans = tok.encode_with_offsets(text, **options)
    indices = utf16_indices(text)
    return {"ids": ids, "offsets": [indices[index] for span in spans for index in span]}


def chunks(tok, text, budget, **options):
    indices = utf16_indices(text)
    return [[indices[start], indices[end]] for start, end in tok.chunks(text, budget, **options)]


def model_inputs(tok, texts, **options):
    arrays = tok(texts, **options)
    return {"dims": [*arrays["input_ids"].shape]} | {name: array.ravel().tolist() for name, array in arrays.items()}


def stream(tok, prompt, ids, **options):
    decoder = tok.decode_stream(prompt, **options)
    return [*map(decoder.step, ids), decoder.flush(), decoder.stopped, *map(decoder.step, ids[:2])]


def encode_parts(tok, parts):
    ids, spans = tok.encode_parts(parts)
    return {"ids": ids, "runSpans": [*map(list, spans)]}


def all_token_bytes(tok):
    tokens = tok.all_token_bytes()
    return {"bytes": [*b"".join(tokens)], "starts": [0, *accumulate(map(len, tokens))]}


def cases(tok, texts, rng):
    """Each is a method's name, its Python twin, and the arguments and options of both."""
    for name in FACTS:
        yield "get", lambda _, name=name: getattr(tok, name), [*camel_case({name: 0})], {}
    if tok.vocab_size < 60_000:
        yield "allTokenBytes", partial(all_token_bytes, tok), [], {}
    yield "encodeBatch", tok.encode_batch, [texts], {"add_special_tokens": False}
    yield "encodeBatch", tok.encode_batch, [[]], {}
    yield "encodeBatch", tok.encode_batch, [texts], {"max_length": 5, "continuation": True}

    # Budgets convert a start of the text, which must neither split a surrogate pair nor end the count.
    for text in [*texts, "😀" * 3000, "a" + "😀" * 3000, " " * 3000 + "😀 word" * 50]:
        options, other = rng.choice(ENCODE_OPTIONS), rng.choice(texts)
        yield "encode", tok.encode, [text], options
        yield "encode", tok.encode, [text], options | {"pair": other}
        yield "encodeWithOffsets", partial(with_offsets, tok), [text], options
        yield "count", tok.count, [text], options
        yield "count", tok.count, [text], options | {"limit": rng.randrange(30)}
        yield "truncate", tok.truncate, [text, rng.randrange(30)], options
        yield "truncate", tok.truncate, [text, rng.randrange(30)], options | {"side": "left"}
        yield "chunks", partial(chunks, tok), [text, rng.randrange(40)], options | {"overlap": rng.choice([0, 4])}
        yield "encode", tok.encode, [text], options | {"max_length": rng.randrange(1, 30)}
        yield "encode", tok.encode, [text], options | {"max_length": rng.randrange(1, 30), "pair": other * 9}
        options = {"truncation": True, "max_length": 9, "truncation_side": rng.choice(["left", "right"])}
        yield "modelInputs", partial(model_inputs, tok), [text], options | {"return_word_ids": rng.random() < 0.5}

        ids = [*tok.encode(text)[:30], *rng.choices(range(tok.vocab_size + 2000), k=2)]
        options = {"skip_special_tokens": rng.random() < 0.5, "skip_unknown_ids": rng.random() < 0.5}
        yield "decode", tok.decode, [ids], options
        yield "stream", partial(stream, tok), [ids[:3], ids[3:]], options
        for stops in ({"stop": text[8:11]}, {"stop": [text[9:] + "!", "e "], "stop_ids": ids[9:10]}):
            yield "stream", partial(stream, tok), [ids[:1], ids[1:-2]], stops
        yield "idToToken", tok.id_to_token, [ids[-1]], {}
        yield "tokenToId", tok.token_to_id, [tok.id_to_token(ids[0]) or text], {}
        yield "tokenBytes", lambda id: [*tok.token_bytes(id)], [ids[-1]], {}

        control = tok.eos_token or ""
        parts = [Trusted(control), text, Run(ids[0], rng.randrange(4)), control, Trusted(other), Run(7, 2)]
        yield "encodeParts", partial(encode_parts, tok), [rng.sample(parts, rng.randrange(7))], {}
        options = {"image_token_id": ids[-2], "video_token_id": ids[-1], "strict": True}
        yield "expandMedia", tok.expand_media, [ids, rng.sample(range(4), rng.choice([2, 2, 3]))], options

        batch = [item[:100] for item in rng.sample(texts, rng.choice([1, 1, 3]))]
        options = {name: rng.choice(values) for name, values in INPUT_OPTIONS.items() if rng.random() < 0.5}
        if rng.random() < 0.5:
            options["text_pair"] = [item[:50] for item in rng.sample(texts, len(batch))]
        # Up to U+FFFF, Python's indices are also JavaScript's.
        options["return_offsets_mapping"] = max("".join([" ", *batch, *options.get("text_pair", [])])) <= "\uffff"
        yield "modelInputs", partial(model_inputs, tok), [batch], options
        words = {"is_split_into_words": True, "text_pair": [item.split() for item in options.get("text_pair", batch)]}
        yield "modelInputs", partial(model_inputs, tok), [[item.split() for item in batch]], options | words
        yield "modelInputs", partial(model_inputs, tok), [batch[0].split()], options | words | {"text_pair": None}


@pytest.mark.parametrize("name", sampled(["gpt2", "gemma3", "bert-uncased", "xlm-roberta"], "gpt2", "bert-uncased"))
def test_javascript_agrees_with_python(project, host_texts, name):
    tok = zoo.tokenizer(name)
    everything = [*cases(tok, host_texts, random.Random(name))]
    calls = [[method, *arguments, camel_case(options)] for method, _, arguments, options in everything]
    succeeded = set()
    for (method, twin, arguments, options), result in zip(everything, call_all(project, name, calls), strict=True):
        try:
            expected = twin(*arguments, **options)
        except TokError:
            assert set(result) == {"error"}, (method, arguments, options)
        else:
            assert result == expected, (method, arguments, options)
            succeeded.add(method)
    assert succeeded == {method for method, *_ in everything}


def test_offsets_of_pairs_and_model_inputs_count_utf16_units(project):
    calls = [["encodeWithOffsets", "😀 a", {"pair": "😀😀 b"}], ["modelInputs", "😀 a", {"returnOffsetsMapping": True}]]
    pair, inputs = call_all(project, "bert-uncased", calls)
    assert pair["offsets"] == [0, 0, 0, 2, 3, 4, 0, 0, 0, 4, 5, 6, 0, 0]
    assert inputs["offset_mapping"] == [0, 0, 0, 2, 3, 4, 0, 0]


def test_a_lone_surrogate_is_a_replacement_character_and_a_byte_order_mark_is_kept(project):
    expected = zoo.reference("gpt2").encode("\ufeffa\ufffdb\ufffd").ids
    calls = [["encode", "\ufeffa\udc00b\ud83d"], ["decode", expected], ["truncate", "\ud83dx y", 2]]
    assert call_all(project, "gpt2", calls) == [expected, "\ufeffa\ufffdb\ufffd", "\ud83dx"]
