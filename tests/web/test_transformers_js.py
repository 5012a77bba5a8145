"""`dottok/transformers`, from the packed tarball, beside transformers.js. The cases are in wasm/test."""

import json
import shutil

from support import zoo
from support.downloads import cached_folder, npm_files
from web.packing import installed, new_project, tarball
from web.tools import PACKAGE, program, run

LIBRARY = "@huggingface/transformers@4.3.2"
#: While it runs no model, this bundle needs only the tensors of the package's 400 MB of dependencies.
BUNDLE = "package/dist/transformers.min.js"
RUNTIME = "onnxruntime-common@1.30.0"
CLASSES = {"bert-cased": "Bert", "roberta": "Roberta", "smollm2": "GPT2", "t5": "T5"}
TEXTS = ["", "Hello world", "Isn't it , he said . Zürich's 3 lakes", "one two three four five six seven", "a\nb  c?"]


def test_beside_transformers_js(tmp_path):
    def unpack(folder):
        (folder / "transformers.mjs").write_bytes(npm_files(LIBRARY, BUNDLE.__eq__)[BUNDLE])

    library = cached_folder(f"npm-bundles/{LIBRARY.replace('/', '-')}", unpack) / "transformers.mjs"
    project = new_project(tmp_path, tarball())
    models = [
        {
            "name": name,
            "tok": str(zoo.tok_path(name)),
            "folder": str(zoo.source_path(name).parent),
            "className": f"{kind}Tokenizer",
        }
        for name, kind in CLASSES.items()
    ]
    runtime = installed(RUNTIME, RUNTIME) / "onnxruntime-common/dist/esm/index.js"
    inputs = {"library": library.as_uri(), "runtime": runtime.as_uri(), "models": models, "texts": TEXTS}
    (project / "transformers-inputs.json").write_text(json.dumps(inputs))
    shutil.copy(PACKAGE / "test" / "transformers.test.js", project)
    run(program("node"), "--test", "transformers.test.js", cwd=project)
