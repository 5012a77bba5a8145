"""A short, seeded run of each fuzzer. tests/fuzz.py does long ones."""

import sys

import pytest

from fuzzing import runner

pytestmark = pytest.mark.slow


def run(target, count, build=None):
    faults = []
    counts = runner.run(target, range(count), build, report=faults.append)
    assert faults == []
    return counts


@pytest.fixture(scope="module")
def safe_core():
    return runner.safe_core()


@pytest.mark.skipif(sys.platform == "win32", reason="the fuzzer's guard pages and timers need POSIX")
class TestFuzzers:
    # A fuzzer whose cases all end the same way has stopped testing one side.
    def test_files(self, safe_core):
        counts = run("files", 1000, safe_core)
        assert min(counts["opened"], counts["refused"]) > 300

    def test_chat(self, safe_core):
        counts = run("chat", 2000, safe_core)
        assert min(counts["rendered"], counts["refused"]) > 300

    def test_schemas(self, safe_core):
        counts = run("schemas", 600, safe_core)
        assert min(counts["compiled"], counts["refused"]) > 100

    def test_sources(self):
        counts = run("sources", 300)
        assert min(counts["converted"], counts["refused"]) > 60

    def test_regexes(self):
        counts = run("regexes", 300)
        assert min(counts["compiled"], counts["refused"]) > 60
