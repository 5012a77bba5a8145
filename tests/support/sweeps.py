"""A sweep runs on a sample by default, and whole with `pytest --all`."""

import pytest


def sampled(values, *sample):
    """`values` for `parametrize`, of which those outside `sample` are marked `exhaustive`."""
    values = list(values)
    assert all(value in values for value in sample), f"{sample} is no sample of {values}"
    return [
        pytest.param(
            *(value if isinstance(value, tuple) else [value]), marks=() if value in sample else pytest.mark.exhaustive
        )
        for value in values
    ]
