from collections import Counter

from check_pipelines import check

_SEEDS = {"native": [*range(200), *range(1000, 1200), *range(2000, 2200)], "wasm": range(3000, 3200)}


def test_random_pipelines_are_equal_or_rarely_refused():
    all_refusals = Counter()
    for backend, seeds in _SEEDS.items():
        found, refusals = check(seeds, backend)
        assert found == []
        all_refusals += refusals
    assert all_refusals.total() <= sum(map(len, _SEEDS.values())) // 20, all_refusals
    assert all(" is not supported" in message for message in all_refusals), all_refusals
