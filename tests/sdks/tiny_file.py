"""A `.tok` that opens in microseconds, and needs no feature beyond those of the suite's models."""

import sys

import tokenizers

from web.tools import run


def tiny_file(folder):
    source = tokenizers.Tokenizer(tokenizers.models.WordPiece({"[UNK]": 0, "hello": 1}, unk_token="[UNK]"))
    source.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    source.save(str(folder / "tokenizer.json"))
    run(sys.executable, "-m", "dottok", "convert", "tokenizer.json", "-o", "tiny.tok", cwd=folder)
    return folder / "tiny.tok"
