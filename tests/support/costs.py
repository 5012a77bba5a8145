"""A pytest plugin that says which files took the most CPU time, their child processes included.

A busy machine changes that little, so it tells whether the tests still fit their minutes. `pytest --cache-show=costs`
has the latest figure for each test.
"""

import os
from collections import Counter

import pytest

_FILES_SHOWN = 8
_started = pytest.StashKey()


def _cpu_seconds():
    return sum(os.times()[:4])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    item.stash[_started] = _cpu_seconds()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.when == "teardown" and _started in item.stash:
        report.cpu_seconds = round(_cpu_seconds() - item.stash[_started], 2)
    return report


def pytest_terminal_summary(terminalreporter, config):
    reports = (report for reports in terminalreporter.stats.values() for report in reports)
    costs = {report.nodeid: report.cpu_seconds for report in reports if hasattr(report, "cpu_seconds")}
    files = Counter()
    for test, seconds in costs.items():
        files[test.partition("::")[0]] += seconds
    if len(files) > 1:
        terminalreporter.section(f"{files.total():.0f} CPU seconds")
        for path, seconds in files.most_common(_FILES_SHOWN):
            terminalreporter.line(f"{seconds:5.0f} {path}")
    if hasattr(config, "cache"):
        config.cache.set("costs", config.cache.get("costs", {}) | costs)
