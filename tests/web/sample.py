"""One model, with a text and a prompt that every kind of project must get right."""

import functools
import gzip
import json

from support import zoo

TEXT = "Hello 世界 👋"


@functools.cache
def expected():
    reference = zoo.reference("smollm2")
    prompt = (
        "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
        "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    )
    return {"text": TEXT, "ids": reference.encode(TEXT).ids, "prompt": reference.encode(prompt).ids}


def write_files(folder):
    folder.mkdir(exist_ok=True)
    data = zoo.tok_path("smollm2").read_bytes()
    (folder / "smollm2.tok").write_bytes(data)
    (folder / "smollm2.tok.gz").write_bytes(gzip.compress(data))
    (folder / "expected.json").write_text(json.dumps(expected()))
