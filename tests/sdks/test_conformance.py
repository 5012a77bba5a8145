import pytest

from sdks import conformance, conformance_file
from support.packages import MODELS
from support.samples import opened


@pytest.mark.parametrize("call", conformance.CALLS)
@pytest.mark.parametrize("model", MODELS)
def test_python_conforms(model, call):
    cases = [case for case in conformance_file.cases() if case[1:3] == (model, call)]
    assert cases
    for number, _, _, arguments, wanted in cases:
        assert conformance.results(opened(model, "native"), call, arguments, wanted) == wanted, f"line {number}"


def test_every_call_in_the_file_is_run():
    assert {call for _, _, call, _, _ in conformance_file.cases()} == set(conformance.CALLS)
