"""A sweep runs on a sample by default, and whole with `pytest --all`."""

import pytest

from support import zoo

#: One of each kind of model. Each converts in about a second, where a large one takes five.
SMALL_MODELS = ("gpt2", "bert-uncased", "t5", "mistral-v1")


def sampled(values, *sample, rest=pytest.mark.exhaustive):
    """`values` for `parametrize`, of which those outside `sample` get the mark `rest`."""
    values = list(values)
    assert all(value in values for value in sample), f"{sample} is no sample of {values}"
    return [
        pytest.param(*(value if isinstance(value, tuple) else [value]), marks=() if value in sample else rest)
        for value in values
    ]


def models(names=zoo.JSON_NAMES, rest=pytest.mark.exhaustive):
    """Entries of the zoo, with the small ones as the sample."""
    return sampled(names, *(name for name in names if name in SMALL_MODELS), rest=rest)
