"""Workers: a fresh process for each library, which does a turn of its job whenever it is told to."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import WORKERS
from .peers import BASELINE_PREFIX, CannotRunError, Peer, environment, python_of, wasm_files

Job = dict[str, Any]
Answer = dict[str, Any]

ONE_THREAD = dict.fromkeys(("RAYON_NUM_THREADS", "FASTOKENS_BPE_THREADS", "OPENBLAS_NUM_THREADS"), "1")
SECONDS_MAX = 3600.0
_IDLE_SECONDS = 0.01
_SETTLING_SECONDS_MAX = 5.0


def last_cores(count: int) -> list[int]:
    """The first core takes most interrupts."""
    return sorted(os.sched_getaffinity(0))[-count:]


def variables_for(peer: Peer, checkout: Path | None) -> dict[str, str]:
    """A peer finds its libraries in its own environment only."""
    variables = {name: value for name, value in os.environ.items() if not peer.package or name != "PYTHONPATH"}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # No entrant is to be timed while it compiles an import.
    return variables | ONE_THREAD | ({"PYTHONPATH": str(checkout / "py")} if checkout else {})


class Worker:
    """It starts at once, on `cores`, and prepares its job: imports, and loading unless that is what is timed."""

    def __init__(self, peer: Peer, job: Job, cores: list[int]) -> None:
        checkout: Path | None = job.get("checkout")
        job = {"peer": peer.name.removeprefix(BASELINE_PREFIX), "cpu_time": False, "ids": []} | job
        if peer.host == "python":
            command = [python_of(peer), str(WORKERS / "python_worker.py")]
        else:
            command, job = ["node", str(WORKERS / "node_worker.mjs")], wasm_files(checkout) | job
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._process = subprocess.Popen(
            [*command, json.dumps(job, default=str)],
            cwd=environment(peer),
            env=variables_for(peer, checkout),
            start_new_session=True,  # So that a server that it starts can be stopped with it.
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def settle(self, cores: list[int]) -> None:
        """Waits until it is prepared and idle, and moves all its threads to `cores`.

        An engine goes on compiling and collecting after loading, which would take time from whoever has the first turn.
        """
        self._read()
        deadline, used = time.monotonic() + _SETTLING_SECONDS_MAX, -1
        while used != (used := self._nanoseconds_used()) and time.monotonic() < deadline:
            time.sleep(_IDLE_SECONDS)
        for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)

    def take_turn(self, seconds_max: float = SECONDS_MAX) -> Answer:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(b"%f\n" % seconds_max)
            self._process.stdin.flush()
        return self._read()

    def stop(self) -> None:
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(BrokenPipeError), self._process:
            self._errors.close()

    def _nanoseconds_used(self) -> int:
        total = 0
        for path in Path(f"/proc/{self._process.pid}/task").glob("*/schedstat"):
            with suppress(OSError):  # The thread has ended.
                total += int(path.read_text().split()[0])
        return total

    def _read(self) -> Answer:
        """Libraries print too, so an answer is the line that starts a JSON object."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line.startswith(b"{"):
                answer: Answer = json.loads(line)
                return answer
        status = self._process.wait()
        self._errors.seek(0)
        causes = [line for line in self._errors if "Error" in line or "Exception" in line]
        raise CannotRunError(causes[-1].strip()[:160] if causes else f"exit status {status}")


def run_alone(peer: Peer, job: Job, turn_count: int = 1) -> list[Answer]:
    worker = Worker(peer, job, last_cores(1))
    try:
        worker.settle(last_cores(1))
        return [worker.take_turn() for _ in range(turn_count)]
    finally:
        worker.stop()
