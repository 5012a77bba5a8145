"""Next.js with no configuration. Pytest collects this file only by name: `pytest tests/web/next_js.py`."""

import json
import shutil
import socket
import subprocess

import pytest

from web import sample
from web.packing import tarball
from web.servers import open_url, running
from web.tools import PACKAGE, program, read_page, run


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Turbopack follows no link out of a project, so everything is installed in it."""
    folder = tmp_path_factory.mktemp("next") / "app"
    shutil.copytree(PACKAGE / "test" / "projects" / "next", folder)
    (folder / "package.json").write_text("{}")
    run(
        program("npm"),
        "install",
        "--no-audit",
        "--no-fund",
        "next@16",
        "react@19",
        "react-dom@19",
        tarball(),
        cwd=folder,
    )
    sample.write_files(folder / "public")
    shutil.move(folder / "public" / "expected.json", folder)
    return folder


@pytest.mark.parametrize("bundler", ["--turbopack", "--webpack"])
def test_client_server_and_edge(project, app, bundler, monkeypatch):
    monkeypatch.setenv("NEXT_TELEMETRY_DISABLED", "1")
    shutil.rmtree(app / ".next", ignore_errors=True)
    next_js = app / "node_modules" / ".bin" / "next"
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": app}
    built = subprocess.run([next_js, "build", bundler], **merged)
    assert built.returncode == 0, built.stdout
    assert "dottok" not in built.stdout, "no warning may be about the package"

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with running(next_js, "start", "--hostname", "127.0.0.1", "--port", str(port), **merged) as server:
        assert any("Ready" in line for line in server.stdout)
        for route in ("node", "edge", "middleware"):
            with open_url(f"http://127.0.0.1:{port}/{route}", timeout=120) as response:
                assert json.load(response) == sample.expected(), route
        for page in ("client", "server"):
            assert json.loads(read_page(project, f"http://127.0.0.1:{port}/{page}")) == sample.expected(), page
