"""`dottok playground`: its server, and the page in Chromium (wasm/test/playground.test.js)."""

import json
import os
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from dottok import TokError, append_special_tokens
from dottok.playground import serve
from support import zoo
from web.servers import open_url, running
from web.tools import REPOSITORY, drive_chromium

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = {
    "markup": f"<script>alert(1)</script> &amp; {MARKUP}",
    "emoji": "👩‍👩‍👧 🇯🇵 你好\n\tcafé",
    "line": "The quick brown fox jumps over the lazy dog, 今天天气很好.\n",
}


@contextmanager
def playground(*arguments):
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY / "py")}
    command = [sys.executable, "-m", "dottok", "playground", *arguments]
    with running(*command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        yield re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]


def status(url, **headers):
    try:
        with open_url(urllib.request.Request(url, headers=headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_the_page_in_chromium(project):
    (project / "markup.tok").write_bytes(append_special_tokens((project / "gpt2.tok").read_bytes(), [MARKUP]))
    texts = TEXTS | {"long": TEXTS["line"] * 16_384}
    ids = {
        name: {key: zoo.reference(name).encode(text).ids for key, text in TEXTS.items()}
        for name in ("gpt2", "bert-uncased")
    }
    ids["gpt2"]["long"] = zoo.reference("gpt2").encode(texts["long"]).ids
    (project / "playground.json").write_text(json.dumps({"texts": texts, "ids": ids, "markup": MARKUP}))
    with playground() as url:
        drive_chromium(project, "playground.test.js", PLAYGROUND_URL=url)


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
