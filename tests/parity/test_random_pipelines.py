import pytest

from check_pipelines import check
from support.sweeps import sampled

_RUNS = [("native", 0), ("native", 1000), ("native", 2000), ("wasm", 3000)]


@pytest.mark.parametrize(("backend", "first_seed"), sampled(_RUNS, _RUNS[0]))
def test_random_pipelines_are_equal_or_rarely_refused(backend, first_seed):
    found, refusals = check(range(first_seed, first_seed + 200), backend)
    assert found == []
    assert refusals.total() <= 10, refusals
    assert all(" is not supported" in message for message in refusals), refusals
