import random

import pytest

from check_scalars import NAMES, SCALARS, differing
from support.sweeps import models


@pytest.mark.parametrize("name", models(NAMES))
def test_a_sample_of_scalar_values_gives_the_reference_ids(name, backend):
    rng = random.Random(f"{name} {backend}")
    assigned_planes = SCALARS[: SCALARS.index(0x20000)]
    sample = [*range(0x400), *rng.sample(assigned_planes, 4000), *rng.sample(SCALARS, 500)]
    assert list(differing(name, sample, backend)) == []
