"""Firefox, JavaScriptCore, Deno and Bun. Pytest collects this file only by name: `pytest tests/web/other_hosts.py`."""

import json
import os

import pytest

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


def test_javascriptcore(project, native_digests, tmp_path):
    script = bundle(project, "hosts/jsc.js", tmp_path / "bundle.js")
    assert json.loads(run(program("jsc"), script, cwd=project)) == native_digests


@pytest.mark.parametrize(("name", "arguments"), [("deno", ["run", "--allow-read"]), ("bun", ["--no-install"])])
def test_runtime_from_npm(project, native_digests, tmp_path, name, arguments):
    (tmp_path / "package.json").write_text("{}")
    run(program("npm"), "install", "--no-audit", "--no-fund", name, cwd=tmp_path)
    runtime = os.path.join(tmp_path, "node_modules", ".bin", name)
    output = run(runtime, *arguments, "hosts/shell.js", cwd=project, DENO_NO_UPDATE_CHECK="1", DO_NOT_TRACK="1")
    assert json.loads(output) == native_digests
