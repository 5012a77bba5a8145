"""The installed tarball gives the native library's ids and text. other_hosts.py has four more hosts."""

import json

from web.servers import ask_workerd, static_site
from web.tools import bundle, read_page, run


def test_node(project, native_digests):
    assert json.loads(run("node", "hosts/shell.js", cwd=project)) == native_digests


def test_node_from_a_bundle_that_is_far_from_the_package(project, native_digests, tmp_path):
    script = bundle(project, "hosts/shell.js", tmp_path / "bundle.mjs", "--platform=node", "--format=esm", "--minify")
    assert json.loads(run("node", script, cwd=project)) == native_digests


def test_chromium_from_a_plain_esbuild_bundle(project, native_digests):
    bundle(project, "hosts/page.js", "page.js")
    with static_site(project) as (url, _):
        assert json.loads(read_page(project, f"{url}page.html")) == native_digests


def test_workerd(project, native_digests, tmp_path):
    assert json.loads(ask_workerd(project, "hosts/workerd.js", tmp_path)) == native_digests
