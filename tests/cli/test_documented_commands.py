"""The `dottok` lines of the docs' sh blocks run, in order for each page. `# prints: X` states a line's output."""

import re
import shlex
import subprocess

import pytest

from support.command import COMMAND, environment, output
from support.downloads import ROOT

#: These block, or take minutes, and have tests of their own.
NOT_RUN = re.compile(r"dottok (playground|build)\b")


def lines_of(page):
    """The lines that use dottok, and the `printf` and `echo` lines that make their input."""
    blocks = re.findall(r"^ *```sh\n(.*?)^ *```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    lines = [line.strip() for block in blocks for line in block.replace("\\\n", " ").splitlines()]
    return [line for line in lines if re.match("(dottok|printf|echo) ", line) and not NOT_RUN.match(line)]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if page.exists() and lines_of(page)]


def test_the_command_lines_own_pages_are_among_them():
    assert {"cli.md", "converting.md"} <= {page.name for page in PAGES}


def test_the_page_has_every_command_and_the_options_of_those_that_it_describes():
    page = (ROOT / "docs/cli.md").read_text("utf-8")
    listed = re.findall(r"`([\w-]+)`", "".join(re.findall(r"^\| `.*? \|", page.partition("\n## ")[0], re.MULTILINE)))
    assert sorted(listed) == sorted(re.findall(r"^    ([a-z][\w-]*)", output("--help"), re.MULTILINE))
    for command in ("encode", "count", "chunk", "decode", "chat", "info", "verify", "playground"):
        assert {*re.findall(r"--\w[\w-]*", output(command, "--help"))} <= {*re.findall(r"--\w[\w-]*", page)}, command


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    prelude = f'set -o pipefail; dottok() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    for line in lines_of(page):
        done = subprocess.run(
            ["bash", "-c", prelude + line], cwd=tmp_path, env=environment(), input="", capture_output=True, text=True
        )
        assert done.returncode == 0 and "dottok: warning" not in done.stderr, f"{line}\n{done.stderr}"
        if stated := re.search("# prints: (.*)", line):
            assert done.stdout.strip() == stated[1]
