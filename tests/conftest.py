import pytest


@pytest.fixture(params=["native", "wasm"])
def backend(request):
    return request.param
