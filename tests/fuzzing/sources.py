"""Fuzzes the converter's readers with damaged sources of every kind. Only a one-line TokError may come out."""

import base64
import copy
import gzip
import json
import random
import warnings

from sentencepiece import sentencepiece_model_pb2

from dottok import Tokenizer, TokError, convert
from dottok.converter.sources import Source
from fuzzing.documents import valid_document
from support.gguf_files import byte_level_fields, gguf_bytes

_VALUES = [None, True, False, 0, -1, 1, 2, 255, 2**21, 2**32, 10**30, 0.5, -1e39, 1e308, float("nan"), float("inf")]
_VALUES += ["", " ", "a", "a b", "\0", "\n", "\x1b[2J", "\ud800", "é" * 3000, "(", [], {}, [[]], [None], {"type": None}]
_DEBRIS = [b"", b"\0", b"\xff", b"\n", b"\r", b" ", b"=", b"-", b'"', b"[", b"9" * 5000, b"\xef\xbb\xbf", b"\x80" * 11]
_RANKED = [bytes([byte]) for byte in range(256)] + [b"ab", b" ab", b"abab"]
_CONFIG = {
    "tokenizer_class": "BertTokenizer",
    "do_lower_case": True,
    "add_bos_token": True,
    "bos_token": "<s>",
    "pad_token": {"content": "a", "lstrip": True},
    "padding_side": "left",
    "model_max_length": 512,
    "additional_special_tokens": ["<x>"],
    "added_tokens_decoder": {"300": {"content": "<s>", "special": True}},
    "chat_template": [{"name": "default", "template": "<s>{{ messages }}"}],
}
_COMPANIONS = {
    "tokenizer_config.json": _CONFIG,
    "special_tokens_map.json": {"eos_token": "a", "additional_special_tokens": [{"content": "<y>"}]},
    "added_tokens.json": {"<z>": 301},
    "config.json": {"model_type": "llama", "image_token_id": 3, "vision_config": {"video_token_index": 4}},
    "generation_config.json": {"eos_token_id": [1, 2]},
    "vocab.json": {name: id for id, name in enumerate(["<unk>", "</s>", "▁", "a", "b", "ab", "▁ab", "c", ">>a<<"])},
    "chat_template.json": {"chat_template": "{{ messages }}"},
}
_CLASSES = ["BertTokenizer", "GPT2Tokenizer", "RobertaTokenizer", "CLIPTokenizer", "LlamaTokenizer", "T5Tokenizer"]
_CLASSES += [
    f"{name}Tokenizer" for name in ("DebertaV2", "M2M100", "Marian", "Nllb", "Siglip", "Wav2Vec2CTC", "Whisper")
]


def _tokenizer_json(rng):
    document = valid_document(rng.randrange(10**6))
    padding = {"strategy": {"Fixed": 8}, "direction": "Left", "pad_id": 0, "pad_type_id": 0, "pad_token": "a"}
    truncation = {"max_length": 8, "stride": 0, "strategy": "LongestFirst", "direction": "Right"}
    return document | ({"padding": padding, "truncation": truncation} if rng.random() < 0.2 else {})


def _second_dialect(rng):
    split = {"type": "Split", "pattern": {"Regex": {"pattern": r"\w+", "syntax": "fancy_regex"}}}
    return {
        "version": "2.0",
        "added_tokens": [{"id": 3, "content": "<s>", "special": True, "control": True, "normalized": False}],
        "role_to_token": {"bos_token": "<s>"},
        "piece_normalizer": rng.choice(
            [
                {"type": "PrefixSpace"},
                {"type": "Metaspace", "replacement": "▁", "prepend": "always", "whitespace_match": "only_space"},
            ]
        ),
        "pre_tokenizer": split,
        "post_processor": {"single": [{"ids": [3]}, {"seq": "A"}], "pair": [{"seq": "A"}, {"seq": "B", "type_id": 1}]},
        "model": {"type": "BPE", "byte_level": True, "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
    }


def _tekken(rng):
    return {
        "config": {"pattern": r"\w+|.", "default_vocab_size": 280, "default_num_special_tokens": 21, "version": "v3"},
        "vocab": [
            {"rank": rank, "token_bytes": base64.b64encode(token).decode()} for rank, token in enumerate(_RANKED)
        ],
        "special_tokens": rng.choice([None, [{"rank": 0, "token_str": "<s>", "is_control": True}]]),
    }


def _length_max(rng):
    names = ["<pad>", "<unk>", "<bos>", "<eos>", *(token.decode("latin-1") for token in _RANKED), "<s>"]
    vocab = {name: id for id, name in enumerate(names)}
    return {
        "vocab": vocab,
        "vocab_size": len(vocab),
        "max_token_len": 4,
        "algorithm": "length-max",
        "special_tokens": ["<s>"],
    }


def _sentencepiece(rng):
    """Its fields are changed here, since bytes changed blindly seldom still parse."""
    model = sentencepiece_model_pb2.ModelProto()
    model.trainer_spec.model_type = rng.choice([1, 2, 2, 1, 3, 4])
    model.trainer_spec.byte_fallback = rng.random() < 0.3
    pieces = [("<unk>", 2), ("<s>", 3), ("<x>", 4), *((piece, 1) for piece in ("▁", "a", "b", "ab", "▁ab"))]
    pieces += [(f"<0x{byte:02X}>", 6) for byte in range(256 * model.trainer_spec.byte_fallback)]
    for index, (piece, kind) in enumerate(pieces):
        model.pieces.add(piece=piece, type=kind, score=-index)
    model.normalizer_spec.name = "identity"
    for _ in range(rng.randrange(4)):
        part = rng.choice([model.trainer_spec, model.normalizer_spec, model.denormalizer_spec, *model.pieces[:9]])
        field = rng.choice(part.DESCRIPTOR.fields)
        for value in rng.sample([*_VALUES, *_DEBRIS, 3, 4, 5, 6], 12):
            try:
                setattr(part, field.name, value)
                break
            except (TypeError, ValueError, AttributeError, OverflowError):
                continue
    return model.SerializeToString()


def _rank_file(rng):
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(_RANKED))


def _vocab_txt(rng):
    return b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\nab\n"


def _vocab_json(rng):
    return {name: id for id, name in enumerate(["<|endoftext|>", "<s>", "</s>", "<unk>", "a", "b", "Ġ", "ab", "Ġab"])}


def _gguf(rng):
    """As with SentencePiece, its fields are changed here."""
    fields = byte_level_fields(pre=rng.choice(["gpt-2", "smollm", "gemma4", "whitespace", "glm4", ""]))
    if rng.random() < 0.7:
        tokens = ["<unk>", "<s>", "</s>", "<x>", "<0x0A>", "▁", "a", "b", "\n", "ab", "▁ab", "\\x", "<mask>"]
        fields |= {"tokens": tokens, "token_type": [2, 3, 3, 4, 6, *[1] * 7, 5], "merges": ["a b", "▁ ab"]}
        fields |= {"scores": [-float(id) for id in range(len(tokens))], "bos_token_id": 1, "eos_token_id": 2}
        fields |= {"unknown_token_id": 0, "seperator_token_id": 2, "general.name": rng.choice(["phi3", "x"])}
        fields["model"] = rng.choice(["llama", "bert", "t5", "gemma4", "rwkv", "whitespace", "gpt2"])
    switches = ["add_space_prefix", "remove_extra_whitespaces", "add_bos_token", "add_eos_token"]
    fields |= {key: rng.random() < 0.5 for key in switches if rng.random() < 0.3}
    values = [
        True,
        0,
        7,
        2**32 - 1,
        0.5,
        float("nan"),
        "",
        " ",
        "a b",
        "\udcff",
        "é" * 3000,
        [],
        [-1],
        ["a"],
        b"\xff" * 9,
    ]
    for _ in range(rng.randrange(3)):
        key = rng.choice([*fields, "precompiled_charsmap", "tokenizer.chat_template", "llama.context_length"])
        old = fields.pop(key, None)
        if isinstance(old, list) and old and rng.random() < 0.7:
            fields[key] = list(old)
            fields[key][rng.randrange(len(old))] = rng.choice(
                [one for one in [*values[:2], *values[4:11], 3, 4] if type(one) is type(old[0])]
            )
        elif rng.random() < 0.7:
            fields[key] = rng.choice(values)
    return gguf_bytes(fields, order=rng.choice("<<<>"))


def _rwkv_vocab(rng):
    return "".join(f"{id} {token!r} {len(token)}\n" for id, token in enumerate(_RANKED, 1)).encode()


_MAKERS = [*[_tokenizer_json] * 6, _second_dialect, _tekken, _length_max, _sentencepiece, _sentencepiece]
_MAKERS += [_rank_file, _vocab_txt, _vocab_json, _rwkv_vocab, *[_gguf] * 3]


def damage_json(rng, document):
    """Walks down at random, and there replaces, removes, repeats or renames a member."""
    document = parent = copy.deepcopy(document)
    while parent:
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        key, other = rng.choice(keys), rng.choice(keys)
        if isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.85:
            parent = parent[key]
            continue
        roll = rng.random()
        if roll < 0.15:
            del parent[key]
        elif roll < 0.3:
            parent[key] = copy.deepcopy(parent[other])
        elif roll < 0.4 and isinstance(parent, dict):
            parent[str(rng.choice(_VALUES))] = parent.pop(key)
        elif roll < 0.5 and isinstance(parent[key], str):
            parent[key] = damage_bytes(rng, parent[key].encode(errors="replace")).decode(errors="replace")
        else:
            parent[key] = copy.deepcopy(rng.choice(_VALUES))
        break
    return document


def damage_bytes(rng, data):
    start = rng.randint(0, len(data))
    inserted = rng.choice([*_DEBRIS, bytes([rng.randrange(256)]), data[rng.randint(0, len(data)) :][:20]])
    return data[:start] + inserted + data[start + rng.choice([0, 1, 1, 1, 8, len(data)]) :]


def _damaged(rng, content, count):
    if not isinstance(content, bytes):
        while count and rng.random() < 0.95:
            content, count = damage_json(rng, content), count - 1
        content = json.dumps(content).encode()
    if rng.random() < 0.02:
        content = gzip.compress(content, mtime=0)
    for _ in range(count):
        content = damage_bytes(rng, content)
    return content


def make_case(number):
    rng = random.Random(number)
    make = rng.choice(_MAKERS)
    companions = {name: content for name, content in _COMPANIONS.items() if rng.random() < 0.2}
    if "tokenizer_config.json" in companions:
        companions["tokenizer_config.json"] = _CONFIG | {"tokenizer_class": rng.choice(_CLASSES)}
    if make is _vocab_json:
        companions["merges.txt"] = "#version: 0.2\na b\nĠ ab\n".encode()
    files = {"": make(rng), **companions}
    victim = rng.choice(list(files))
    count = rng.choice([0, 0, 1] if make in (_sentencepiece, _gguf) else [1, 1, 2, 3])
    files = {name: _damaged(rng, content, count * (name == victim)) for name, content in files.items()}
    source = Source("source", files.pop(""), files, whole_model=rng.random() < 0.5)
    return source, {"pattern": "gpt2", "special_tokens": ["<s>"]} if make is _rank_file else {}


def run_case(number, build):
    source, options = make_case(number)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = convert(source, **options)
    except TokError as error:
        assert str(error).isprintable(), f"the message is not one printable line: {error}"
        assert "the .tok file is malformed" not in str(error), "the converter wrote a malformed file"
        return "refused"
    tokenizer = Tokenizer.from_bytes(data)
    try:
        tokenizer.decode(tokenizer.encode("ab <s> abab é中\n"), skip_unknown_ids=True)
    except TokError:
        return "converted, but refuses the text"
    return "converted"
