"""The core's JSON reader and writer, beside Python's."""

import json
import random
import struct

import pytest

from dottok import TokError
from dottok.calls.chat.value_tree import tree_bytes
from dottok.engine import values
from dottok.engine.core import Core
from dottok.lib import abi

CORE = Core(None)
PIECES = ["a", " ", "é", "\u07ff", "\u0800", "\uffff", "😀", "\0", "\x1f", "\ufeff", ":", *'"\\/\b\f\n\r\t']


def random_value(rng, depth=0):
    makers = [
        lambda: rng.choice([None, True, False, 0.0, -0.0, float("nan"), float("inf"), -float("inf")]),
        lambda: rng.choice([-1, 1]) * (rng.choice([2**63, 10 ** rng.randrange(25)]) + rng.randint(-1, 1)),
        lambda: struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF << 52)))[0],
        lambda: round(rng.uniform(-10, 10), rng.randrange(4)) * 10.0 ** rng.randint(-7, 18),
        lambda: "".join(rng.choices(PIECES, k=rng.randrange(6))),
        lambda: [random_value(rng, depth + 1) for _ in range(rng.randrange(5))],
        lambda: {f"{rng.random():.3}é": random_value(rng, depth + 1) for _ in range(rng.randrange(5))},
    ]
    return rng.choice(makers[: 5 if depth > 3 else 7])()


def tree_of(document):
    return CORE.call(abi.CALL_READ_JSON, values.read_bytes, text=values.utf8(document))


def test_json_is_read_as_python_reads_it():
    rng = random.Random(5)
    documents = [
        json.dumps(random_value(rng), ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, "\t"]))
        for _ in range(1500)
    ]
    documents += ["1.0E10", "1.0E-5", "0.50", "-0", "100e-2", "0.000e5", "1e400", "-1e-400", " 12.340E+1\r\n"]
    documents += ["1e99999999999", "1e-99999999999", "1" * 400, "-" + "9" * 19, "1.7976931348623159e308"]
    for document in documents:
        assert tree_of(document) == tree_bytes(json.loads(document)), document
    assert tree_of('\ufeff"\\ud83d \\ud83d\\u0041"') == tree_bytes("\ufffd \ufffdA")


def test_a_float_is_the_nearest_however_it_is_written():
    rng = random.Random(8)
    documents = [f"{rng.randrange(10 ** rng.randint(1, 30))}e{rng.randint(-345, 310)}" for _ in range(1500)]
    documents += [repr(2.0**power) for power in range(-1074, 1024)]
    documents += [f"9007199254740993.{'0' * 800}{last}" for last in "01"]
    for document in documents:
        assert tree_of(document) == tree_bytes(float(document)), document


def test_damaged_json_is_refused_where_python_refuses_it():
    def differing_keys(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError

    rng = random.Random(6)
    documents = [b"", b"1 2", b"01", b"1.", b".5", b"+1", b"-NaN", b"[1,]", b'{"a"}', b'"\n"', b'"\\x"', b'"\\u12']
    documents += [b'"\xff"', b"[,]", b"1\0"]
    for _ in range(1500):
        document = bytearray(json.dumps([random_value(rng)]).encode())
        at = rng.randrange(len(document))
        document[at : at + rng.choice([0, 1, 99])] = rng.choice([b"", *(bytes([c]) for c in b'"\\,:[]{}.e-0u ')])
        documents.append(bytes(document))
    for document in documents:
        try:
            json.loads(document.decode(), object_pairs_hook=differing_keys)
        except ValueError:
            with pytest.raises(TokError, match="JSON"):
                tree_of(document)
        else:
            tree_of(document)


def test_a_key_may_not_stand_twice_in_one_object():
    tree_of('{"a": {"a": 1, "b": 2}, "b": [{"a": 1}, {"a": 2}], "ab": 0}')
    many = ", ".join(f'"{index}": 0.5' for index in range(100_000))
    for document in ('{"a": 1, "b": {"c": 2}, "\\u0061": 3}', f'{{{many}, "7": 1}}'):
        with pytest.raises(TokError, match=r'repeats a key at byte \d+: "(7|.u0061)"'):
            tree_of(document)


def test_depth_is_limited():
    tree_of("[" * 200 + "]" * 200)
    with pytest.raises(TokError, match="200 levels"):
        tree_of("[" * 100_000)


def test_json_inside_a_tree_is_one_value():
    def leaf(text):
        return struct.pack("<BI", abi.TAG_JSON, len(text)) + text

    def pair(first):
        tree = struct.pack("<BBI", abi.TREE_VERSION, abi.TAG_LIST, 2) + leaf(first) + leaf(b"[1.50]")
        return CORE.call(abi.CALL_READ_JSON, values.read_bytes, value=tree)

    assert pair(b'{"a": null}') == tree_bytes([{"a": None}, [1.5]])
    with pytest.raises(TokError, match="not valid at byte 1"):
        pair(b"1, 2")


def test_json_is_written_as_python_writes_it():
    rng = random.Random(9)
    for value in (random_value(rng) for _ in range(500)):
        try:
            expected = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        except ValueError:
            with pytest.raises(TokError, match="NaN"):
                CORE.call(abi.CALL_WRITE_JSON, values.read_text, value=tree_bytes(value))
        else:
            assert CORE.call(abi.CALL_WRITE_JSON, values.read_text, value=tree_bytes(value)) == expected
