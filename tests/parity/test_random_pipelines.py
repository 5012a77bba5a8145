from collections import Counter

import pytest

from check_pipelines import check
from support.sweeps import sampled

_RUNS = [("native", 0), ("native", 1000), ("native", 2000), ("wasm", 3000)]
_RUN_LENGTH = 200


@pytest.mark.parametrize("run_count", sampled([1, len(_RUNS)], 1))
def test_random_pipelines_are_equal_or_rarely_refused(run_count):
    runs, all_refusals = _RUNS[:run_count], Counter()
    for backend, first_seed in runs:
        found, refusals = check(range(first_seed, first_seed + _RUN_LENGTH), backend)
        assert found == []
        all_refusals += refusals
    assert all_refusals.total() <= len(runs) * _RUN_LENGTH // 20, all_refusals
    assert all(" is not supported" in message for message in all_refusals), all_refusals
