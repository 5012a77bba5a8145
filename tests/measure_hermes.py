"""Measures a package from `dottok package --to npm` in Hermes, bundled by Metro and compiled to bytecode.

python -m benchmarks corpus FOLDER && python tests/measure_hermes.py FOLDER [--update]
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks import markdown
from benchmarks.documents import cut, spread
from support import packages
from support.downloads import ROOT
from web.react_native import compile_app, new_app, run_in_hermes, write_value

LANGUAGES = ("english", "chinese")
DOCUMENT_BYTES, DOCUMENT_COUNT = 4000, 50
TURN_BYTES, TURN_COUNT, CONVERSATION_COUNT = 400, 20, 5
RUNS = 3


def inputs(corpus):
    """The conversations come from the second half of the text, so that they repeat no document."""
    texts = {language: (corpus / f"{language}.txt").read_bytes() for language in LANGUAGES}
    documents = {}
    for language, text in texts.items():
        pieces = cut(text, DOCUMENT_BYTES)
        documents[language] = [piece.decode() for piece in spread(pieces[: len(pieces) // 2], DOCUMENT_COUNT)]
    turns = iter(cut(texts["english"], TURN_BYTES)[-TURN_COUNT * CONVERSATION_COUNT :])
    conversations = [
        [{"role": ("user", "assistant")[turn % 2], "content": next(turns).decode()} for turn in range(TURN_COUNT)]
        for _ in range(CONVERSATION_COUNT)
    ]
    return {"documents": documents, "conversations": conversations}


def table(runs, documents):
    rows = []
    for samples in zip(*runs, strict=True):
        median = {key: statistics.median(row[key] for row in samples) for key in samples[0].keys() - {"name"}}
        speeds = [len("".join(documents[language]).encode()) / median[language] for language in LANGUAGES]
        chat = markdown.figure(median["chat"]) if "chat" in median else ""
        figures = map(markdown.figure, [median["open"], *speeds, 1000 * median["step"]])
        rows.append([samples[0]["name"], *figures, chat])
    return markdown.table(["model", "open, ms", "English, KB/s", "Chinese, KB/s", "stream step, µs", "chat, ms"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with english.txt and chinese.txt")
    parser.add_argument("--update", action="store_true", help="put the table in docs/react-native.md")
    arguments = parser.parse_args()
    texts = inputs(arguments.corpus)
    with tempfile.TemporaryDirectory() as folder:
        app = new_app(Path(folder), packages.package("npm", options=["--name", "my-tokenizer"]))
        write_value(app / "texts.js", texts)
        compile_app(app, "speed.js")
        result = table([map(json.loads, run_in_hermes(app)) for _ in range(RUNS)], texts["documents"])
    print(result)
    if arguments.update:
        markdown.fill(ROOT / "docs" / "react-native.md", {"hermes": result})


if __name__ == "__main__":
    main()
