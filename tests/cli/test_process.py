"""The command as a real process: terminals, closed pipes, Ctrl-C and start-up."""

import fcntl
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from dottok import convert
from dottok.system import progress
from support import zoo
from support.command import environment, run, start
from support.small_sources import byte_level_document, write_files


@pytest.fixture
def terminal():
    """A terminal's descriptor, and a function that closes it and returns what it has shown."""
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))

    def shown():
        os.close(device)
        data = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                data += chunk
        return data.decode()

    yield device, shown
    os.close(screen)


def test_decoded_text_is_escaped_on_a_terminal(terminal):
    device, shown = terminal
    start("decode", *zoo.reference("gpt2").encode("a\x1b[2J\x07\r\tb\nc").ids, stdout=device).communicate()
    assert shown() == "a\\x1b[2J\\x07\\r\tb\r\nc\r\n"


def test_progress_shows_on_a_terminal_only(terminal, tmp_path, monkeypatch):
    from dottok.cli import main

    device, shown = terminal
    monkeypatch.setitem(progress.BAR_OPTIONS, "delay", 0)
    monkeypatch.setitem(progress.BAR_OPTIONS, "mininterval", 0)
    path = write_files(tmp_path, {"tokenizer.json": byte_level_document()})
    arguments = ["encode", "-f", str(path), "-o", str(tmp_path / "ids.txt")]
    assert run(*arguments) == (0, "", "")
    with open(device, "w", closefd=False) as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        convert(path)
        assert main(arguments) == 0
    screen = shown()
    assert "Pruning merges" in screen
    assert "Encoding 100%" in screen


@pytest.mark.parametrize("arguments", [["encode"], ["count"], ["decode"], ["--help"]])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*arguments, stdout=writer)
    os.close(writer)
    assert process.communicate(b"15496 995")[1] == b""
    assert process.returncode in (0, 141)


def test_ctrl_c_is_quiet():
    # A background job inherits an ignored SIGINT, and Python then leaves it so.
    process = start("count", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    # More than a pipe holds: once this is written, the command is reading.
    process.stdin.write(b"a" * 200_000)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.communicate() == (b"", b"")
    assert process.returncode == 130


def test_ctrl_c_that_interrupts_no_read_is_not_lost():
    """A signal that another thread takes is like one that comes between two reads. The pipe stays open."""
    script = """if True:
        import signal, sys, threading
        from dottok.cli import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            open(int(sys.argv[1]), "rb").read()
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        sys.exit(main(["count"]))"""
    reading, writing = os.pipe()
    arguments = [sys.executable, "-c", script, str(reading)]
    with subprocess.Popen(arguments, env=environment(), stdin=subprocess.PIPE, pass_fds=[reading]) as process:
        os.close(reading)
        process.stdin.write(b"a" * 200_000)
        process.stdin.flush()
        os.close(writing)
        assert process.wait(60) == 130


def test_a_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        process = start("encode", "Hello", stdout=full)
    assert process.communicate()[1] == b"dottok: error: No space left on device\n"


def test_encoding_loads_nothing_heavy():
    heavy = {"numpy", "wasmtime", "huggingface_hub", "tqdm", "jinja2", "dottok.converter"}
    script = (
        f"import sys; from dottok.cli import main; main(['encode', 'Hello world']); print({heavy} & {{*sys.modules}})"
    )
    done = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True, check=True)
    assert done.stdout == "15496 995\nset()\n"


def test_a_npy_is_refused_before_any_of_it_goes_into_a_pipe():
    out, err = start("encode", "a", "--format", "npy", "-o", "/dev/stdout").communicate()
    assert out == b"" and b"write it to a file" in err
