from pathlib import Path

import pytest

pytest.register_assert_rewrite("support.reply_models")

pytest_plugins = ["support.costs"]

#: Their tests need other toolchains, or builds of the core.
SLOW_FOLDERS = {Path(__file__).with_name(name) for name in ("builds", "sdks", "web")}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the sweeps that are marked `exhaustive`")


def pytest_itemcollected(item):
    if SLOW_FOLDERS & set(item.path.parents):
        item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    """Deselects the sweeps, as skipping would fail CI. What compiles goes first, so that no core idles at the end."""
    items.sort(key=lambda item: item.path.name != "test_zig.py" and not SLOW_FOLDERS & set(item.path.parents))
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("exhaustive")])
        items[:] = [item for item in items if not item.get_closest_marker("exhaustive")]


@pytest.fixture(params=["native", "wasm"])
def backend(request):
    return request.param
