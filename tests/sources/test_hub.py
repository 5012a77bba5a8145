"""Hub ids, against a stand-in for the Hub on loopback."""

import hashlib
import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from dottok import Tokenizer, TokError, convert
from support.small_sources import BERT_WORDS, as_bytes, byte_level_document, write_files

COMMIT = "c" * 40
ERRORS = {"gated": (401, "GatedRepo"), "missing": (401, "RepoNotFound"), "blocked": (403, None), "broken": (500, None)}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = self.path.partition("?")[0].strip("/").split("/")
        is_api = parts[0] == "api"
        _, model, *rest = parts[2:] if is_api else parts
        files = self.server.files
        # The Hub lists a gated model's files, and refuses only their content.
        if model in ERRORS and not (model == "gated" and is_api):
            self.answer(*ERRORS[model], b"{}")
        elif "v9" in rest:
            self.answer(404, "RevisionNotFound", b"{}")
        elif is_api and rest[:1] == ["tree"]:
            listing = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()]
            self.answer(200, None, json.dumps(listing).encode())
        elif is_api:
            info = {"id": model, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            self.answer(200, None, json.dumps(info).encode())
        else:
            self.server.fetched.add("/".join(rest[2:]))
            self.answer(200, None, files["/".join(rest[2:])])

    do_HEAD = do_GET

    def answer(self, status, code, body):
        self.send_response(status)
        headers = {"Content-Length": len(body), "ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}
        for name, value in (headers | ({"X-Error-Code": code} if code else {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    files = {"tokenizer.json": byte_level_document(), "additional_chat_templates/tool_use.jinja": "tools"}
    server.files = {name: as_bytes(content) for name, content in files.items()}
    server.fetched = set()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_model_converts_like_its_folder_and_only_its_tokenizer_is_fetched(hub, tmp_path, capfd):
    wanted = set(hub.files)
    hub.files |= {"model.safetensors": b"weights", "vocab.txt": b"[UNK]"}
    write_files(tmp_path / "folder", hub.files)
    assert convert("owner/model") == convert(tmp_path / "folder")
    assert hub.fetched == wanted
    assert capfd.readouterr().err == ""


def test_a_model_without_tokenizer_json(hub):
    hub.files = {"vocab.txt": "\n".join(BERT_WORDS).encode(), "config.json": b'{"model_type": "bert"}'}
    hub.files["voice/large.model"] = b"weights"
    assert Tokenizer.from_bytes(convert("owner/model")).encode("hello") == [2, 5, 3]
    assert hub.fetched == {"vocab.txt", "config.json"}


@pytest.mark.parametrize(
    ("model", "cause"),
    [("gated", "is gated.*HF_TOKEN"), ("missing", "not found"), ("blocked", "HTTP 403"), ("broken", "HTTP 500")],
)
def test_failures(hub, model, cause):
    with pytest.raises(TokError, match=cause) as caught:
        convert(f"owner/{model}")
    assert "\n" not in str(caught.value)


def test_a_missing_revision_and_a_model_with_no_tokenizer(hub, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    with pytest.raises(TokError, match="no revision 'v9'"):
        convert("owner/model", revision="v9")
    hub.files = {"config.json": b"{}"}
    with pytest.raises(TokError, match="owner/model has no tokenizer"):
        convert("owner/model")
    assert "No files matched" not in caplog.text


def test_without_the_hub_only_cached_models_convert(hub, monkeypatch):
    data = convert("owner/model")
    stop(hub)
    assert convert("owner/model") == data
    with pytest.raises(TokError, match="unreachable"):
        convert("owner/other")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TokError, match="HF_HUB_OFFLINE"):
        convert("owner/other")
