from functools import cache

import pytest

from dottok.building import zig


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Gives a platform's library with every feature. The size report leaves the same builds in Zig's cache."""

    @cache
    def build(platform):
        path = tmp_path_factory.mktemp(platform) / "libdottok.so"
        path.write_bytes(zig.compile_core(zig.all_features(), platform))
        return path

    return build
