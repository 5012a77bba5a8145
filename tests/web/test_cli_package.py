"""`dottok-cli`, from its tarball and with no Python on the PATH, beside the Python tool."""

import json
import os
import shutil
import signal
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dottok import convert
from support import command, hub, zoo
from support.gguf_files import byte_level_fields, gguf_bytes, llama_cpp_folder
from support.small_sources import BERT_WORDS, byte_level_document, sentencepiece_model, write_files
from support.sweeps import sampled
from web.packing import cli_tarball, tarball
from web.servers import static_site
from web.tools import PACKAGE, npm_tool, program, read_page, run

SMOLLM2 = zoo.ENTRIES["smollm2"]
VOCAB = "\n".join(BERT_WORDS)


@pytest.fixture(scope="module")
def no_python(tmp_path_factory):
    """The variables of a machine that has only Node."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("node", "npm", "npx", "sh"):
        (folder / name).symlink_to(program(name))
    return {"PATH": str(folder), "PYTHONPATH": "", "DOTTOK_CACHE": str(folder / "cache"), "DOTTOK_TOKENIZER": ""}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    """The unpacked tarball's command. Only `package` needs the runtime beside it."""
    npm_tool("esbuild")
    folder = tmp_path_factory.mktemp("cli")
    with tarfile.open(cli_tarball()) as archive:
        archive.extractall(folder, filter="data")
    (folder / "node_modules").symlink_to(PACKAGE / "node_modules")
    return folder / "package/dist/dottok.js"


@pytest.fixture
def under_node(script, no_python, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def under_node(*words, stdin=b"", **variables):
        environment = os.environ | no_python | variables
        done = subprocess.run([script, *map(str, words)], env=environment, input=stdin, capture_output=True)
        return command.Outcome(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode())

    return under_node


def test_a_new_vite_project_shows_the_ids_of_a_hub_model(no_python, tmp_path):
    """The README's steps."""
    files = {
        "package.json": {"type": "module"},
        "index.html": '<!doctype html><output></output><script type="module" src="/src/main.js"></script>',
        "src/main.js": 'import { bundled } from "smollm2";\nimport { applyChatTemplate } from "smollm2/chat";\n'
        'const tok = await bundled();\nconst chat = applyChatTemplate(tok, [{ role: "user", content: "Hi" }]);\n'
        'document.querySelector("output").textContent = [...tok.encode("Hello, wörld"), ...chat].join(" ");\n',
    }
    app = write_files(tmp_path / "app", files).parent
    install = ("npm", "install", "--no-audit", "--no-fund", "--prefer-offline")
    run(*install, tarball(), cli_tarball(), cwd=app, **no_python)
    source = (SMOLLM2["hub"], "--revision", SMOLLM2["revision"])
    said = run("npx", "--no", "dottok", "package", *source, "--to", "npm", "-o", "smollm2", cwd=app, **no_python)
    assert "npm install ./smollm2\n" in said
    run(*install, "./smollm2", cwd=app, **no_python)
    run(npm_tool("vite"), "build", cwd=app, **no_python)

    import transformers

    reference = transformers.TokenizersBackend.from_pretrained(zoo.source_path("smollm2").parent)
    chat = reference.apply_chat_template([{"role": "user", "content": "Hi"}], return_dict=False)
    with static_site(app / "dist") as (url, _):
        assert read_page(PACKAGE / "test", url).split() == [*map(str, reference.encode("Hello, wörld") + chat)]

    (app / "smollm2/mine.txt").write_text("mine")
    write_files(app, {"vocab.txt": VOCAB})
    run("npx", "--no", "dottok", "package", "vocab.txt", "--to", "npm", "-o", "smollm2", cwd=app, **no_python)
    assert (app / "smollm2/mine.txt").exists() and os.listdir(app / "smollm2/dist/models") == ["app.js"]


@pytest.mark.parametrize("name", sampled(zoo.ENTRIES, "smollm2", "bert-uncased", "t5-spm"))
def test_the_zoo_converts_to_the_same_bytes(under_node, tmp_path, name):
    source = zoo.source_path(name).parent if name in zoo.JSON_NAMES else zoo.source_path(name)
    options = ["--pattern", zoo.PATTERNS[name]] if name in zoo.PATTERNS else []
    assert under_node("convert", source, *options, "-o", "x.tok")[::2] == (0, "")
    assert (tmp_path / "x.tok").read_bytes() == zoo.tok_path(name).read_bytes()


@pytest.mark.parametrize("is_real", sampled([False, True], False))
def test_a_large_gguf_converts_to_the_same_bytes_and_is_described_alike(under_node, tmp_path, is_real):
    path = write_files(tmp_path, {"a folder é/model.gguf": gguf_bytes(byte_level_fields())})
    if is_real:
        shutil.copy(llama_cpp_folder() / "ggml-vocab-llama-spm.gguf", path)
    os.truncate(path, 5 << 30)
    (tmp_path / "link").symlink_to(path.parent)
    assert under_node("convert", "link/../link/model.gguf", "-o", tmp_path / "x.tok").status == 0
    assert (tmp_path / "x.tok").read_bytes() == convert(path)
    assert under_node("info", "x.tok") == command.run("info", "x.tok")


def test_pipes_and_devices(under_node, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    os.mkfifo(source := tmp_path / "source")
    threading.Thread(target=source.write_text, args=[VOCAB], daemon=True).start()
    assert under_node("convert", source, "-o", pipe).status == 0
    reader.join()
    assert pipe.is_fifo() and received == [convert(write_files(tmp_path / "plain", {"vocab.txt": VOCAB}))]


REFUSED = {
    "nested": lambda: "[" * 200_000,
    "nested and closed": lambda: "[" * 5000 + "]" * 5000,
    "cut": lambda: json.dumps(byte_level_document())[:-50],
    "empty": lambda: "",
    "page": lambda: "<!doctype html><title>Log in</title>",
    "pointer": lambda: "version https://git-lfs.github.com/spec/v1\n",
    "gzip": lambda: b"\x1f\x8b\x08\0\0\0\0\0\0\x03abc",
    "gguf": lambda: gguf_bytes(byte_level_fields())[:300],
    "sentencepiece": lambda: sentencepiece_model()[:5000],
    "regex": lambda: (
        byte_level_document()
        | {"normalizer": {"type": "Replace", "pattern": {"Regex": "(" * 5000 + ")" * 5000}, "content": ""}}
    ),
}


@pytest.mark.parametrize("kind", sampled(REFUSED, "nested", "cut"))
def test_a_bad_file_gets_the_same_error(under_node, tmp_path, kind):
    write_files(tmp_path, {"tokenizer.json": REFUSED[kind]()})
    words = ("convert", "tokenizer.json", "-o", "x.tok")
    assert under_node(*words) == (1, "", command.error(*words))
    assert os.listdir(tmp_path) == ["tokenizer.json"]


LACKING = [
    "encode Hi",
    "package x.tok --to swift -o x",
    "package x.tok --to npm --features count -o x",
    "convert openai:gpt-4o -o x.tok",
    "info model --follow transformers",
]


@pytest.mark.parametrize("line", sampled(LACKING, LACKING[1]))
def test_what_it_lacks_names_the_python_tool(under_node, line):
    status, _, message = under_node(*line.split())
    assert status == 1 and message.endswith("pip install dottok\n") and message.count("\n") == 1


@pytest.fixture
def server():
    server = hub.start({"tokenizer.json": byte_level_document(), "additional_chat_templates/tool_use.jinja": "tools"})
    yield server
    hub.stop(server)


def test_a_hub_model_is_fetched_with_the_token_and_then_serves_offline(under_node, server, tmp_path):
    expected, wanted = convert(write_files(tmp_path / "folder", server.files).parent), {*server.files}
    server.files |= {"model.safetensors": b"weights", "additional_chat_templates/../../up.jinja": b""}
    variables = {"HF_ENDPOINT": server.endpoint, "HF_TOKEN": "made-up"}
    assert under_node("convert", "owner/model", "-o", "x.tok", **variables)[::2] == (0, "")
    assert server.fetched == wanted and {token for _, token in server.requests} == {"Bearer made-up"}
    assert "is gated" in under_node("info", "owner/gated", **variables).err
    hub.stop(server)
    assert under_node("convert", "owner/model", "-o", "y.tok", **variables)[::2] == (0, "")
    assert (tmp_path / "x.tok").read_bytes() == (tmp_path / "y.tok").read_bytes() == expected


@pytest.mark.parametrize("has_ranges", sampled([True, False], True))
def test_of_a_gguf_on_the_hub_only_the_header_is_fetched_and_its_store_gets_no_token(
    under_node, server, tmp_path, has_ranges
):
    header = gguf_bytes({"general.description": "x" * 1_500_000} | byte_level_fields())
    server.files, server.has_ranges = {"Q4/model.gguf": header + bytes(16 << 20)}, has_ranges
    server.store = f"localhost:{server.server_port}"
    variables = {"HF_ENDPOINT": server.endpoint, "HF_TOKEN": "made-up"}
    assert under_node("convert", "owner/model/Q4/model.gguf", "-o", "x.tok", **variables)[::2] == (0, "")
    assert (tmp_path / "x.tok").read_bytes() == convert(write_files(tmp_path, {"header.gguf": header}))
    assert all(int(asked.rpartition("-")[2]) < 4 << 20 and token is None for asked, token in server.requests)


def test_a_terminal_sees_progress_and_ctrl_c_leaves_no_draft(script, no_python, tmp_path):
    terminal, its_end = os.openpty()

    class Interrupting(BaseHTTPRequestHandler):
        def do_GET(self):
            process.send_signal(signal.SIGINT)
            process.wait()

    with HTTPServer(("127.0.0.1", 0), Interrupting) as server:
        environment = os.environ | no_python | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        words = [script, "package", "owner/model", "--to", "npm", "-o", "out"]
        process = subprocess.Popen(words, cwd=tmp_path, env=environment, stderr=its_end)
        server.timeout = 120
        server.handle_request()
    shown = os.read(terminal, 4096)
    for end in (terminal, its_end):
        os.close(end)
    assert (process.wait(), os.listdir(tmp_path)) == (130, [])
    assert b"Starting the converter" in shown and b"rror" not in shown
