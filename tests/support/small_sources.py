"""Small sources of every kind, made by their own libraries or from a seed."""

import base64
import io
import json
import random
from functools import cache

from support import texts

BERT_WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "hello", "world", "##s", "cafe", ",", "!", "中", "ß", "a"]


def corpus():
    return [line for code in ("eng", "rus", "jpn", "vie") for line in texts.udhr()[code].split("\n")]


@cache
def sentencepiece_model(**options):
    import sentencepiece

    model = io.BytesIO()
    options = {"vocab_size": 1300, "hard_vocab_limit": False, "num_threads": 1, "minloglevel": 2} | options
    options = {key: list(value) if isinstance(value, tuple) else value for key, value in options.items()}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(corpus()), model_writer=model, **options)
    return model.getvalue()


@cache
def _byte_level_json():
    from tokenizers import ByteLevelBPETokenizer

    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(corpus(), vocab_size=600, special_tokens=["<|endoftext|>"], show_progress=False)
    return trained.to_str()


def byte_level_document():
    """A tokenizer.json in GPT-2's style, with <|endoftext|> at id 0."""
    return json.loads(_byte_level_json())


def ranks(seed=0, count=400):
    """Tokens over few letters in any order, so that many have several splits and some have none."""
    rng = random.Random(seed)
    words = {"".join(rng.choices("ab é", k=rng.randint(2, 5))).encode() for _ in range(count)}
    longer = sorted(words | {word[:2] for word in words})
    rng.shuffle(longer)
    return {token: rank for rank, token in enumerate([bytes([byte]) for byte in range(256)] + longer)}


def rank_file(token_ranks):
    return "".join(f"{base64.b64encode(token).decode()} {rank}\n" for token, rank in token_ranks.items())


def tekken_document():
    entries = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode(), "token_str": None}
        for token, rank in ranks().items()
    ]
    names = ["<unk>", "<s>", "</s>", "[THINK]"]
    config = {"pattern": r" ?\p{L}+|\p{N}|[^\s\p{L}\p{N}]+|\s", "num_vocab_tokens": len(entries), "version": "v13"}
    return {
        "config": config | {"default_vocab_size": 500, "default_num_special_tokens": 10},
        "vocab": entries,
        "special_tokens": [{"rank": rank, "token_str": name, "is_control": True} for rank, name in enumerate(names)],
    }


def length_max_document(size=16_384, special_tokens=()):
    """Byte strings from real text, cut anywhere, even inside a character."""
    rng = random.Random(size)
    data = "\n".join(corpus()).encode().decode("latin-1")
    keys = dict.fromkeys(["<pad>", "<unk>", "<bos>", "<eos>", *map(chr, range(256))])
    while len(keys) < size - len(special_tokens):
        start = rng.randrange(len(data))
        keys[data[start : start + rng.randint(2, 24)]] = None
    vocab = {key: id for id, key in enumerate([*keys, *special_tokens])}
    return {
        "vocab": vocab,
        "vocab_size": size,
        "max_token_len": 24,
        "algorithm": "length-max",
        "special_tokens": list(special_tokens),
    }


def vocab_json_files(document=None):
    model = (document or byte_level_document())["model"]
    merges = "".join(f"{left} {right}\n" for left, right in model["merges"])
    return {"vocab.json": model["vocab"], "merges.txt": "#version: 0.2\n" + merges}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)).encode()


def write_files(folder, files):
    """Writes bytes, text or JSON values under their names, and returns the first file's path."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder / next(iter(files))
