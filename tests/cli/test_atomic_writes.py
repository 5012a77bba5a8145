"""A full disk or a signal while writing loses no old file and leaves no draft, in the command and in the library."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from dottok.system import atomic
from support.command import environment, output, start

ENDING_SIGNALS = [signal.SIGTERM, signal.SIGHUP]
#: As on macOS, and on file systems without nameless files.
NAMED_DRAFTS = "import os; del os.O_TMPFILE\n"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def default_signals():
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def run_python(script, folder):
    options = {"cwd": folder, "env": environment(), "preexec_fn": default_signals, "capture_output": True}
    return subprocess.run([sys.executable, "-c", script], text=True, **options)


@pytest.mark.parametrize(("line", "cut"), [(b"a\n", "ids.starts.npy"), (b"a b\n", "ids.npy")])
def test_a_full_disk_keeps_both_old_arrays(tmp_path, line, cut):
    output("encode", "--lines", "-o", tmp_path / "ids.npy", stdin=b"old\nlines\n")
    before = contents(tmp_path)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    process = start("encode", "--lines", "-o", "ids.npy", cwd=tmp_path, preexec_fn=fill_the_disk)
    assert process.communicate(line * 1000)[1].decode() == f"dottok: error: {cut}: File too large\n"
    assert process.returncode == 1
    assert contents(tmp_path) == before


@pytest.mark.parametrize("number", [*ENDING_SIGNALS, signal.SIGKILL])
def test_a_signal_ends_the_command_and_leaves_no_draft(tmp_path, number):
    (tmp_path / "ids.txt").write_bytes(b"old")
    process = start("encode", "--lines", "-o", "ids.txt", cwd=tmp_path, preexec_fn=default_signals)
    # More than a pipe holds: once this is written, the output is open.
    process.stdin.write(b"a\n" * 100_000)
    process.stdin.flush()
    process.send_signal(number)
    assert process.communicate() == (b"", b"")
    assert process.returncode == -number
    assert contents(tmp_path) == {"ids.txt": b"old"}


@pytest.mark.parametrize("number", ENDING_SIGNALS)
@pytest.mark.parametrize(
    ("prelude", "call"),
    [("", "write()"), (NAMED_DRAFTS, "write()"), ("", "threading.Thread(target=write).start()")],
    ids=["nameless", "named", "thread"],
)
def test_a_signal_ends_a_program_and_leaves_no_draft(tmp_path, number, prelude, call):
    (tmp_path / "old.tok").write_bytes(b"old")
    script = f"""{prelude}import os, threading
from dottok.system.atomic import write_atomically
os.fsync = lambda descriptor: os.kill(os.getpid(), {int(number)})
def write(): write_atomically("old.tok", b"new")
{call}"""
    done = run_python(script, tmp_path)
    assert (done.returncode, done.stderr) == (-number, "")
    assert contents(tmp_path) == {"old.tok": b"old"}


def test_a_programs_own_handlers_stay(tmp_path):
    script = """import faulthandler, os, signal
from dottok.system.atomic import replacing
signal.signal(signal.SIGHUP, lambda *_: print("reloading"))
faulthandler.register(signal.SIGTERM)
with replacing("new.tok") as file:
    signal.raise_signal(signal.SIGHUP)
    file.write(b"new")
signal.raise_signal(signal.SIGTERM)"""
    done = run_python(script, tmp_path)
    assert (done.returncode, done.stdout) == (0, "reloading\n")
    assert "most recent call first" in done.stderr
    assert contents(tmp_path) == {"new.tok": b"new"}


@pytest.mark.parametrize(("renames_done", "expected"), [(0, b"old"), (1, b"new")])
def test_an_interruption_never_parts_two_files(tmp_path, monkeypatch, renames_done, expected):
    countdown, replace = iter(range(renames_done, -9, -1)), os.replace

    def interrupted(*paths):
        if next(countdown) == 0:
            raise KeyboardInterrupt
        replace(*paths)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), atomic.replacing_together() as open_draft:
        for path in (tmp_path / "a", tmp_path / "b"):
            path.write_bytes(b"old")
            open_draft(path).write(b"new")
    assert contents(tmp_path) == {"a": expected, "b": expected}


@pytest.mark.parametrize("lacking", [None, "O_TMPFILE", "link"])
def test_modes_and_links_are_kept_on_every_system(tmp_path, monkeypatch, lacking):
    if lacking == "link":
        monkeypatch.setattr(os, "link", lambda *_, **__: os.stat(tmp_path / "no-proc"))
    elif lacking:
        monkeypatch.delattr(os, lacking)
    (tmp_path / "plain").write_bytes(b"old")
    (tmp_path / "private").touch(0o600)
    (tmp_path / "alias").symlink_to("private")
    for name in ("alias", "fresh"):
        atomic.write_atomically(tmp_path / name, b"new")
    assert contents(tmp_path) == {"plain": b"old", "private": b"new", "alias": b"new", "fresh": b"new"}
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "fresh").stat().st_mode == (tmp_path / "plain").stat().st_mode
