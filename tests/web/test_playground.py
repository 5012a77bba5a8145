"""`dottok playground`: its server, its export, and the page in Chromium (wasm/test/playground*.test.js)."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
import transformers

from dottok import TokError, append_special_tokens
from dottok.playground import serve
from support import command, zoo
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


@contextmanager
def playground(*arguments):
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY / "py")}
    words = [sys.executable, "-m", "dottok", "playground", *arguments]
    with running(*words, stdout=subprocess.PIPE, text=True, env=environment) as process:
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
    inputs = {"texts": texts, "ids": ids, "chats": reference_chats(), "markup": MARKUP}
    (folder / "playground.json").write_text(json.dumps(inputs))
    return folder


@pytest.mark.parametrize("script", ["playground.test.js", "playground-text.test.js"])
def test_the_page_in_chromium(scripts, script):
    with playground() as url:
        drive_chromium(scripts, script, PLAYGROUND_URL=url)


def test_the_chat_view_in_chromium(scripts):
    with playground(zoo.tok_path("smollm2"), zoo.tok_path("gpt2")) as url:
        drive_chromium(scripts, "playground-chat.test.js", PLAYGROUND_URL=url)


def test_an_export_in_chromium_under_any_path_and_on_a_bad_connection(scripts, tmp_path):
    files = [zoo.tok_path(name) for name in NAMES]
    assert "tools" in command.output("playground", *files, "--export", tmp_path / "tools/tokens")
    with static_site(tmp_path) as (url, _):
        drive_chromium(scripts, "playground-loading.test.js", PLAYGROUND_URL=f"{url}tools/tokens/")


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
