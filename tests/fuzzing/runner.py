"""Runs numbered cases in a child process, so that a crash or a hang is a finding and the run goes on."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path

from dottok.building import zig
from support.downloads import ROOT, cached_folder

#: Each target's module, and the CPU seconds after which one case counts as a hang.
TARGETS = {
    "chat": ("fuzzing.chat_programs", 20),
    "files": ("fuzzing.tok_files", 20),
    "schemas": ("fuzzing.schemas", 20),
    "sources": ("fuzzing.sources", 60),
    "regexes": ("fuzzing.regexes", 120),
}
FAULTS_MAX = 25


def build_safe_core(prefix):
    """Both binaries with every feature, and with Zig's checks on bounds, casts and overflow."""
    command = [sys.executable, "-m", "ziglang", "build", "-Dfeatures=all", "-Dsafe=true", "-Dstrip=false"]
    subprocess.run([*command, "--prefix", str(prefix)], cwd=ROOT, env={"ZIG_DEBUG_CMD": "1", **os.environ}, check=True)
    return Path(prefix)


def safe_core():
    """The folder of that build, made once for a given state of the core."""
    return cached_folder(f"safe-core/{zig.digest([ROOT / 'build.zig', ROOT / 'zig'])[:16]}", build_safe_core)


def _work(target, numbers, build, pipe):
    module, seconds = TARGETS[target]
    run_case = import_module(module).run_case
    for number in numbers:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal ends the process, even inside the core.
        try:
            pipe.send(run_case(number, build))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            pipe.send(f"fault: {error!r:.700} at {Path(place.filename).name}:{place.lineno}")


def outcomes(target, numbers, build=None):
    """Each case's number and outcome, in order. A fault's outcome starts with "fault"."""
    context = multiprocessing.get_context("spawn")
    while numbers:
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(target, numbers, build, sender), daemon=True)
        child.start()
        sender.close()
        try:
            while numbers:
                number, numbers = numbers[0], numbers[1:]
                yield number, receiver.recv()
        except EOFError:
            child.join()
            cause = signal.Signals(-child.exitcode).name if child.exitcode < 0 else f"exit status {child.exitcode}"
            yield number, "fault: " + ("a hang" if cause == "SIGPROF" else cause)
        finally:
            child.kill()
            child.join()


def run(target, numbers, build=None, minutes=None, report=print):
    """Reports each fault, and counts the outcomes."""
    deadline = time.monotonic() + 60 * minutes if minutes else float("inf")
    counts = Counter()
    for number, outcome in outcomes(target, numbers, build):
        counts[outcome.partition(":")[0]] += 1
        if outcome.startswith("fault"):
            report(f"{target} case {number}: {outcome}")
        if time.monotonic() > deadline or counts["fault"] == FAULTS_MAX:
            break
    return counts
