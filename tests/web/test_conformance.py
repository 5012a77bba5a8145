"""The conformance suite in Node and in Hermes, from the tarball and from what `dottok package --to npm` writes."""

import gzip
import json
import shutil

import pytest

from sdks.conformance_file import cases
from support import packages, zoo
from web import sample
from web.packing import new_project, tarball
from web.react_native import compile_app, new_app, run_in_hermes, write_value
from web.tools import PACKAGE, run


def bundled_package():
    return packages.package("npm", options=["--name", "my-tokenizer"])


def add_suite(project):
    shutil.copytree(PACKAGE / "test" / "conformance", project / "conformance")
    write_value(project / "conformance" / "suite.js", packages.CONFORMANCE.read_text("ascii"))


def assert_conforms(report):
    assert report.startswith("{"), report
    assert json.loads(report)["failures"] == []
    assert json.loads(report)["passed"] == len([*cases()])


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("conformance"), tarball(), bundled_package())
    add_suite(project)
    for name in packages.MODELS:
        shutil.copy(zoo.tok_path(name), project / f"{name}.tok")
    return project


@pytest.mark.parametrize("entry", ["dottok", "dottok/no-wasm"])
def test_the_tarball_in_node(both, entry):
    assert_conforms(run("node", "conformance/from-files.js", entry, cwd=both))


def test_a_written_package_in_node(both):
    script = 'import { report } from "./conformance/bundled.js"; console.log(await report());'
    assert_conforms(run("node", "--input-type=module", "--eval", script, cwd=both))


def test_both_in_hermes(tmp_path):
    app = new_app(tmp_path, bundled_package(), tarball())
    add_suite(app)
    write_value(app / "smollm2.js", gzip.compress(zoo.tok_path("smollm2").read_bytes()).decode("latin-1"))
    compile_app(app, "app.js")
    # Hermes prints the warnings that some cases ask for among the rest.
    report, *rest = (line for line in run_in_hermes(app) if "placeholders" not in line or line.startswith("{"))
    assert_conforms(report)
    assert rest[0].startswith("{"), rest
    facts = json.loads(rest[0])
    assert facts["lacks"] == ["WebAssembly", "TextEncoder", "TextDecoder"]
    assert (facts["ids"], facts["prompt"]) == (sample.expected()["ids"], sample.expected()["prompt"])
    assert facts["shared"]
    assert "dottok/no-wasm" in facts["core"]
