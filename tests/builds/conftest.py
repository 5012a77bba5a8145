from functools import cache

import pytest

from dottok.building import zig

SUFFIXES = {"ios": "a", "maccatalyst": "a", "visionos": "a", "macos": "dylib", "windows": "dll"}


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Gives a platform's library without chat and constraints, which the size report leaves in the cache."""

    @cache
    def build(platform):
        path = tmp_path_factory.mktemp(platform) / f"libdottok.{SUFFIXES.get(platform.split('-')[0], 'so')}"
        path.write_bytes(zig.compile_core(set(zig.all_features()) - {"chat", "constraints"}, platform))
        return path

    return build
