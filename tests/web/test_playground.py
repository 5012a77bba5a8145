"""`dottok playground`: its server, its export, and the page in Chromium (wasm/test/playground*.test.js)."""

import json
import os
import re
import resource
import shutil
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from functools import partial

import pytest
import transformers

from dottok import TokError, append_special_tokens, convert
from dottok.playground import serve
from support import command, hub, zoo
from support.gguf_files import byte_level_fields, gguf_bytes
from support.sweeps import sampled
from web.servers import open_url, running, static_site
from web.tools import PACKAGE, REPOSITORY, drive_chromium

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = {
    "markup": f"<script>alert(1)</script> &amp; {MARKUP}",
    "emoji": "👩‍👩‍👧 🇯🇵 你好\n\tcafé",
    "line": "The quick brown fox jumps over the lazy dog, 今天天气很好.\n",
    "crlf": "one\r\ntwo\r\n\r\nthree",
    "lf": "one\ntwo\n\nthree",
    "unknown": "a 你 b☃ {c}",
    "control": "a<|endoftext|>b",
}
NAMES = ("gpt2", "bert-uncased", "t5")
DOTTOK = [sys.executable, "-m", "dottok"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(REPOSITORY / "py")}


@contextmanager
def playground(*arguments):
    with running(*DOTTOK, "playground", *arguments, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        yield re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]


def status(url, **headers):
    try:
        with open_url(urllib.request.Request(url, headers=headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def reference_chats():
    source = zoo.source_path("smollm2")
    template = json.loads(source.with_name("tokenizer_config.json").read_bytes())["chat_template"]
    reference = transformers.PreTrainedTokenizerFast(tokenizer_file=str(source), chat_template=template)
    messages = [{"role": "user", "content": "Rain?"}, {"role": "assistant", "content": "No."}]
    return {
        name: reference.apply_chat_template(messages, add_generation_prompt=name == "prompted", return_dict=False)
        for name in ("plain", "prompted")
    }


def reference_tool_round():
    reference = transformers.TokenizersBackend.from_pretrained(zoo.source_path("qwen3").parent)
    parameters = {"type": "object", "properties": {"city": {"type": "string"}, "2": {"type": "number", "default": 1.0}}}
    tools = [{"type": "function", "function": {"name": "weather", "parameters": parameters}}]
    call = {"type": "function", "function": {"name": "weather", "arguments": {"city": "Oslo"}}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "content": "", "reasoning_content": "Look it up.", "tool_calls": [call]},
        {"role": "tool", "content": "dry"},
    ]

    def render(count, **options):
        options |= {"tools": tools, "add_generation_prompt": count != 3, "return_dict": False}
        return reference.apply_chat_template(messages[:count], **options)

    reply = render(3, tokenize=False).removeprefix(render(2, tokenize=False))
    return {"tools": json.dumps(tools), "asked": render(2), "reply": reply, "answered": render(4)}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """A folder with the browser's tests, their tokenizers, and the reference's ids."""
    folder = tmp_path_factory.mktemp("playground")
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "node_modules").symlink_to(PACKAGE / "node_modules")
    for path in [PACKAGE / "test/chromium.js", *PACKAGE.glob("test/playground*"), *map(zoo.tok_path, NAMES)]:
        shutil.copy(path, folder)
    (folder / "markup.tok").write_bytes(append_special_tokens((folder / "gpt2.tok").read_bytes(), [MARKUP]))

    texts = TEXTS | {"long": TEXTS["line"] * 16_384}
    ids = {name: {key: zoo.reference(name).encode(text).ids for key, text in TEXTS.items()} for name in NAMES}
    gpt2 = zoo.reference("gpt2")
    ids["gpt2"]["long"] = gpt2.encode(texts["long"]).ids
    ids["gpt2"]["plain"] = [id for piece in ("a<|", "endoftext|>b") for id in gpt2.encode(piece).ids]
    inputs = {
        "texts": texts,
        "ids": ids,
        "chats": reference_chats(),
        "toolRound": reference_tool_round(),
        "markup": MARKUP,
    }
    (folder / "playground.json").write_text(json.dumps(inputs))
    return folder


@pytest.mark.parametrize("script", ["playground.test.js", "playground-text.test.js"])
def test_the_page_in_chromium(scripts, script):
    with playground() as url:
        drive_chromium(scripts, script, PLAYGROUND_URL=url)


def test_the_chat_view_in_chromium(scripts):
    with playground(*map(zoo.tok_path, ["smollm2", "gpt2", "qwen3"])) as url:
        drive_chromium(scripts, "playground-chat.test.js", PLAYGROUND_URL=url)


@pytest.mark.parametrize("names", sampled(["folder|cancelled", "GGUF", "Hub id"], "folder|cancelled"))
def test_converting_in_chromium(scripts, tmp_path, names, request):
    shutil.copytree(zoo.source_path("bert-uncased").parent, tmp_path / "model")
    (tmp_path / "huge.gguf").write_bytes(gguf_bytes(byte_level_fields()))
    for name, source in {"model.tok": "model", "huge.tok": "huge.gguf"}.items():
        convert(tmp_path / source, tmp_path / name)
    # More than a browser can read at once. The file is sparse.
    os.truncate(tmp_path / "huge.gguf", 5 << 30)
    (tmp_path / "tokenizer.json").write_text('{"model": {"vocab": ')
    mock = hub.start({path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()})
    request.addfinalizer(partial(hub.stop, mock))
    with playground() as url:
        script = [f"--test-name-pattern={names}", "playground-converting.test.js"]
        report = drive_chromium(scripts, *script, PLAYGROUND_URL=url, SOURCES=tmp_path, HUB_MOCK=mock.endpoint)
    assert re.search(r"pass [1-9]", report)


def test_an_export_in_chromium_after_a_failed_one_under_any_path_and_on_a_bad_connection(scripts, tmp_path):
    export = ["playground", *map(zoo.tok_path, NAMES), "--export", tmp_path / "tools/tokens"]
    # Files are limited in size, so the export fails at the first tokenizer.
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (200_000, 200_000))
    failed = subprocess.run([*DOTTOK, *export], preexec_fn=limit, env=ENVIRONMENT, capture_output=True, text=True)
    assert "File too large" in failed.stderr
    assert "tools" in command.output(*export)
    assert (tmp_path / "tools/tokens/converter/browser.js").exists()
    with static_site(tmp_path) as (url, _):
        drive_chromium(scripts, "playground-loading.test.js", PLAYGROUND_URL=f"{url}tools/tokens/")


def test_a_site_that_changes_in_chromium(scripts, tmp_path):
    for name, models in {"first": NAMES, "second": ["t5", "gpt2"], "third": ["gpt2", "bert-uncased", "gpt2"]}.items():
        command.output("playground", *map(zoo.tok_path, models), "--export", tmp_path / name)
    drive_chromium(scripts, "playground-changing.test.js", EXPORTS=tmp_path)


def test_without_node_there_is_a_site_but_no_converter(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(ENVIRONMENT, "PATH", "")
    assert "only .tok files" in command.run("playground", "--export", tmp_path).err
    assert (tmp_path / "index.html").exists()
    with playground() as url, pytest.raises(urllib.error.HTTPError) as refusal:
        open_url(f"{url}converter/browser.js")
    assert refusal.value.code == 503


def test_an_export_replaces_an_earlier_one_and_nothing_else(tmp_path):
    gpt2, bert = zoo.tok_path("gpt2"), zoo.tok_path("bert-uncased")
    (tmp_path / "CNAME").write_text("mine")
    command.output("playground", gpt2, bert, "--export", tmp_path)
    command.output("playground", bert, "--export", tmp_path)
    assert [path.read_bytes() for path in tmp_path.glob("*.tok")] == [bert.read_bytes()]
    assert (tmp_path / "CNAME").read_text() == "mine"

    home = tmp_path / "home"
    home.mkdir()
    (home / "index.html").write_text("mine")
    assert "index.html would be overwritten" in command.error("playground", "--export", home)
    assert [path.read_text() for path in home.iterdir()] == ["mine"]
    assert "not a folder" in command.error("playground", "--export", home / "index.html")
    assert "CNAME" in command.error("playground", tmp_path / "CNAME", "--export", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_files_of_one_name_are_listed_by_the_least_that_tells_them_apart(tmp_path):
    paths = [tmp_path / name for name in ("old/model.tok", "new/model.tok", "new/other.tok")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(zoo.tok_path("gpt2"), path)
    command.output("playground", *paths, "--export", tmp_path / "site")
    listing = json.loads((tmp_path / "site/tokenizers.json").read_text())
    assert [entry["name"] for entry in listing] == ["old/model.tok", "new/model.tok", "other.tok"]


def test_the_server_gives_its_files_and_no_others():
    paths = [zoo.tok_path("bert-uncased"), zoo.tok_path("gpt2")]
    with playground(*paths) as url:
        listing = json.load(open_url(f"{url}tokenizers.json"))
        assert [entry["name"] for entry in listing] == [path.name for path in paths]
        assert [open_url(url + entry["url"]).read() for entry in listing] == [path.read_bytes() for path in paths]
        assert status(url) == 200
        assert status(f"{url}src/../../package.json") == 404
        assert status(url, Host="another-name.test") == 403


def test_a_wrong_file_or_a_busy_port_is_reported_at_once(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"version": "1.0", "model": {}}')
    with pytest.raises(TokError, match=r"tokenizer\.json: .*JSON"):
        serve([tmp_path / "tokenizer.json"])
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(TokError, match="--port"):
        serve([], taken.getsockname()[1])
