"""wasm/cli/src/browser.js in Chromium's worker, apart from the playground."""

import hashlib
import json

from dottok import convert
from dottok.playground.converter_files import converter_files
from support import hub
from support.gguf_files import byte_level_fields, gguf_bytes
from support.small_sources import byte_level_document, write_files
from web.servers import static_site
from web.tools import PACKAGE, npm_tool, read_page

PAGE = """<!doctype html><output></output><script>
new Worker("worker.js", { type: "module" }).onmessage = ({ data }) => (document.querySelector("output").value = data);
</script>"""
WORKER = """import { convert } from "./converter/browser.js";
const fetched = async (path) => ({ path, file: await (await fetch(path)).blob() });
const weights = Array(5 << 10).fill(new Blob([new Uint8Array(1 << 20)]));
const padded = ({ path, file }) => ({ path, file: new Blob([file, ...weights]) });
const sources = [
  await Promise.all(["My Model/tokenizer.json", "My Model/tokenizer_config.json"].map(fetched)),
  [padded(await fetched("small.gguf"))],
  "owner/model",
  "owner/gated",
  [{ path: "tokenizer.json", file: new Blob(["[".repeat(200000)]) }],
];
const outcomes = [];
for (const source of sources) {
  try {
    const { bytes, name } = await convert(source, { endpoint: ENDPOINT });
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    outcomes.push([name, [...digest]]);
  } catch (error) {
    outcomes.push(error.message);
  }
}
postMessage(JSON.stringify(outcomes));
"""


def test_a_worker_gives_the_native_bytes_and_clean_errors(tmp_path):
    npm_tool("esbuild")
    model = {"tokenizer.json": byte_level_document(), "tokenizer_config.json": {"chat_template": "{{ messages }}"}}
    folder = write_files(tmp_path / "My Model", model).parent
    gguf = write_files(tmp_path, {"small.gguf": gguf_bytes(byte_level_fields())})
    server = hub.start(model)
    worker = WORKER.replace("ENDPOINT", json.dumps(server.endpoint))
    write_files(tmp_path, converter_files() | {"index.html": PAGE, "worker.js": worker})
    try:
        with static_site(tmp_path) as (url, _):
            *made, gated, nested = json.loads(read_page(PACKAGE / "test", url))
    finally:
        hub.stop(server)
    expected = {"my-model": folder, "small": gguf, "model": folder}
    assert made == [[name, [*hashlib.sha256(convert(source)).digest()]] for name, source in expected.items()]
    assert "owner/gated" in gated and "HF_TOKEN" in gated
    assert "nest" in nested
