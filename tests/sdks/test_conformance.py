import pytest

from dottok import Tokenizer
from sdks import conformance
from sdks.conformance_file import call, cases, error, exactly, faults_of, spans
from support.packages import MODELS, tok_path


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", MODELS)
def test_python_conforms(model):
    tok = Tokenizer.from_file(tok_path(model))
    own = [case for case in cases() if case["model"] == model]
    results = [conformance.results(tok, case) for case in own]
    assert own and [fault for pair in zip(own, results, strict=True) for fault in faults_of(*pair, "points")] == []


@pytest.mark.parametrize(
    ("want", "right", "wrong"),
    [
        ([[1], [2, 3]], [1, 2, 3], [[1, 2], [3]]),
        ([1, 2], [1, 2], [1, 2, 3]),
        ({"inputIds": [1], "mask": None}, {"input_ids": [1], "more": 2}, {"input_ids": [1], "mask": [1]}),
        ({"mask": None}, {}, error(None)),
        (exactly({"a": 1.0}), {"a": 1.0}, {"a": 1}),
        (error("unknownId"), error("unknown_id"), error("limit")),
        (error("unknownId"), error(None), []),
        (spans([("😀a", 1, 2)]), [{"start": 2, "end": 3}], [[1, 2]]),
    ],
)
def test_the_judge_tells_right_from_wrong(want, right, wrong):
    case = {"model": "any", **call("any", want=want)}
    assert not [*faults_of(case, [right], "utf16")] and [*faults_of(case, [wrong], "utf16")]
