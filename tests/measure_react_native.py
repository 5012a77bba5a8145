"""Measures the Turbo Module beside the translated core, both in JavaScriptCore's JSI without its JIT.

python -m benchmarks corpus FOLDER && python tests/measure_react_native.py FOLDER [--update]
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks import markdown
from benchmarks.documents import cut, spread
from support.downloads import ROOT
from web import turbo_module

MODEL = "qwen3"
DOCUMENT_BYTES, DOCUMENT_COUNT = 10_000, 20
RUNS = 3
SCHEMA = {
    "type": "object",
    "properties": {
        "title": {"type": "string"},
        "year": {"type": "integer"},
        "kind": {"enum": ["book", "film"]},
        "tags": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["title", "year", "kind", "tags"],
}
INSTANCE = {"title": "The Time Machine", "year": 1895, "kind": "book", "tags": ["science fiction", "time travel"]}
ROWS = {
    "open": "open, and encode a word",
    "english": "encode 10 KB of English",
    "chinese": "encode 10 KB of Chinese",
    "decodeStep": "a step of `decodeStream`",
    "replyStep": "a step of `replyStream`",
    "mask": "`maskLogits` and `accept`, for a JSON schema",
}


def inputs(corpus):
    documents = {
        language: [
            piece.decode()
            for piece in spread(cut((corpus / f"{language}.txt").read_bytes(), DOCUMENT_BYTES), DOCUMENT_COUNT)
        ]
        for language in ("english", "chinese")
    }
    return {"documents": documents, "schema": SCHEMA, "instance": json.dumps(INSTANCE)}


def table(pairs):
    assert {(native["backend"], translated["backend"]) for native, translated in pairs} == {("native", "translated")}
    rows = []
    for key, title in ROWS.items():
        times = [statistics.median(run[key] for run in side) for side in zip(*pairs, strict=True)]
        ratio = statistics.median(translated[key] / native[key] for native, translated in pairs)
        rows.append(
            [title, *(f"{time:.3g}" if time < 100 else f"{time:,.0f}" for time in times), markdown.figure(ratio)]
        )
    return markdown.table(["", "native, ms", "translated, ms", "times as fast"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with english.txt and chinese.txt")
    parser.add_argument("--update", action="store_true", help="put the table in docs/react-native.md")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        app = turbo_module.new_native_app(Path(folder), turbo_module.package(models=[MODEL]))
        values = inputs(arguments.corpus).items()
        (app / "texts.js").write_text(
            "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in values)
        )
        host = turbo_module.host(app, turbo_module.CURRENT, "-O2")

        def measured(**environment):
            return json.loads(*turbo_module.run_script(host, app, "speed.js", JSC_useJIT="0", **environment))

        result = table([(measured(), measured(WITHOUT_MODULES="1")) for _ in range(RUNS)])
    print(result)
    if arguments.update:
        markdown.fill(ROOT / "docs" / "react-native.md", {"speed": result})


if __name__ == "__main__":
    main()
