import pytest

from check_pipelines import check

_PIPELINES = 200


@pytest.mark.parametrize(("first_seed", "backend"), [(0, "native"), (1000, "native"), (2000, "native"), (3000, "wasm")])
def test_random_pipelines_are_equal_or_rarely_refused(first_seed, backend):
    found, refusals = check(range(first_seed, first_seed + _PIPELINES), backend)
    assert found == []
    assert refusals.total() <= _PIPELINES // 20, refusals
    assert all(" is not supported" in message for message in refusals), refusals
