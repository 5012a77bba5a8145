"""Firefox, an old Chromium, JavaScriptCore, Deno and Bun.

Pytest collects this file only by name: `pytest tests/web/other_hosts.py`.
"""

import json
import os

import pytest

from web import sample
from web.packing import installed
from web.servers import running, static_site
from web.tools import bundle, program, run

# With no name look-ups, Firefox reaches the test's own server and nothing else.
FIREFOX_PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


def test_firefox(project, native_digests, tmp_path):
    firefox = program("firefox", "firefox-esr")
    bundle(project, "hosts/page.js", "page.js")
    (tmp_path / "user.js").write_text(FIREFOX_PREFERENCES)
    with (
        static_site(project) as (url, reports),
        running(firefox, "--headless", "--no-remote", "--profile", tmp_path, f"{url}page.html"),
    ):
        assert json.loads(reports.get(timeout=180)) == native_digests


def test_chromium_92(project, tmp_path):
    """It starts no module of over 4 KB synchronously. No distribution still has one so old, so this build is npm's."""
    packed = installed("chromium-92", "--legacy-peer-deps", "chrome-aws-lambda@10.1.0") / "chrome-aws-lambda" / "bin"
    unpack = "fs.writeFileSync('chromium', zlib.brotliDecompressSync(fs.readFileSync(process.argv[1])))"
    run("node", "--eval", unpack, packed / "chromium.br", cwd=tmp_path)
    (tmp_path / "chromium").chmod(0o755)
    site = tmp_path / "site"
    sample.write_files(site)
    bundle(project, "hosts/restricted.js", site / "page.js")
    (site / "index.html").write_text('<!doctype html><output></output><script src="page.js"></script>')
    options = ["--headless", "--disable-gpu", "--no-proxy-server", "--remote-debugging-port=0"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *["--no-sandbox"] * (os.geteuid() == 0)]
    with static_site(site) as (url, reports), running(tmp_path / "chromium", *options, url):
        found = json.loads(reports.get(timeout=120))
    assert found["load"] == found["noWasm"] == sample.expected()["prompt"]
    assert found["fromBytes"].startswith("TokError: ") and "4KB" in found["fromBytes"]


def test_javascriptcore(project, native_digests, tmp_path):
    script = bundle(project, "hosts/jsc.js", tmp_path / "bundle.js")
    assert json.loads(run(program("jsc"), script, cwd=project)) == native_digests


# With a `location`, Deno must still take a path for a file.
@pytest.mark.parametrize(
    ("name", "arguments"),
    [("deno", ["run", "--allow-read", "--location=http://127.0.0.1/"]), ("bun", ["--no-install"])],
)
def test_runtime_from_npm(project, native_digests, tmp_path, name, arguments):
    (tmp_path / "package.json").write_text("{}")
    run(program("npm"), "install", "--no-audit", "--no-fund", name, cwd=tmp_path)
    runtime = os.path.join(tmp_path, "node_modules", ".bin", name)
    output = run(runtime, *arguments, "hosts/shell.js", cwd=project, DENO_NO_UPDATE_CHECK="1", DO_NOT_TRACK="1")
    assert json.loads(output) == native_digests
