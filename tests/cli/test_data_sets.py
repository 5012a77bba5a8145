"""The command line on data sets: JSON Lines, gzip, lines both ways, and arrays. GPT-2's reference gives the ids."""

import gzip
import io
import json
import lzma
import random

import numpy
import pytest

from dottok.cli import decoding, id_input, npy_input, text_input
from support import zoo
from support.command import error, output, run
from support.small_sources import write_files

TEXTS = ["First record", "", "two\nlines\r\n", "Привет 😀\u2028\x85"]
RECORDS = "".join(json.dumps({"id": 1, "text": text}, ensure_ascii=False) + "\n" for text in TEXTS)


@pytest.fixture(autouse=True, params=[7, 1 << 19], ids=["tiny pieces", "whole"])
def piece_size(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module, name in (text_input, "_PIECE_SIZE"), (npy_input, "_RUN_LENGTH"), (decoding, "_WHOLE_IDS_MAX"):
        monkeypatch.setattr(module, name, request.param)
    monkeypatch.setattr(id_input, "_NUMPY_CHARS_MIN", request.param // 2)


def ids_of(text):
    return zoo.reference("gpt2").encode(text).ids


def rows(printed):
    return [list(map(int, line.split())) for line in printed.splitlines()]


def records(printed):
    return list(map(json.loads, printed.splitlines()))


def saved(array):
    numpy.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        RECORDS.encode(),
        RECORDS.replace("\n", "\r\n").encode("utf-8-sig"),
        RECORDS.replace("\n", "\r").encode("utf-16"),
        ("\n" + RECORDS.replace("\n", "\n \n").rstrip()).encode(),
        RECORDS.replace('{"id', '\ufeff{"id').encode(),
        gzip.compress(RECORDS.encode("utf-8-sig")),
        gzip.compress(RECORDS.encode()[:50]) + gzip.compress(RECORDS.encode()[50:]),
    ],
    ids=["plain", "windows", "utf-16 and CR", "empty lines", "joined files", "gzip", "two gzip members"],
)
def test_a_field_of_json_lines(tmp_path, data):
    expected = list(map(ids_of, TEXTS))
    assert rows(output("encode", "--field", "text", stdin=data)) == expected
    path = write_files(tmp_path, {"data": data})
    assert rows(output("count", "--field", "text", "-f", path)) == [[len(ids)] for ids in expected]
    assert output("count", "--field", "text", "--total", "-f", path, path) == f"{2 * sum(map(len, expected))}\n"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"text": "cut', "not valid JSON at column 10"),
        ('{"text": "a"} {"text": "b"}', "not valid JSON at column 15"),
        ('{"Text": "a", "id": 2}', "the record has no field 'text'; it has 'Text', 'id'"),
        ('{"text": null}', "the field 'text' is null, not a string"),
        ('{"text": ["a"]}', "the field 'text' is a list, not a string"),
        ('[{"text": "a"}]', "the record is a list; JSON Lines has one record a line"),
        ("{", "not valid JSON at column 2"),
        ("[" * 20_000, "the record is nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, record, message):
    write_files(tmp_path, {"data.jsonl.gz": gzip.compress(f'{{"text": "a"}}\n\n{record}\n'.encode())})
    found = error("encode", "--field", "text", "-f", "data.jsonl.gz", "-o", "ids.npy")
    assert f"data.jsonl.gz, line 3: {message}" in found
    assert [path.name for path in tmp_path.iterdir()] == ["data.jsonl.gz"]


def test_what_is_not_text_is_named():
    packed = gzip.compress(RECORDS.encode())
    assert "standard input is cut short" in error("count", stdin=packed[:-9])
    assert "standard input is damaged" in error("count", stdin=packed[:-8] + bytes(8))
    assert "standard input is damaged" in error("count", stdin=packed[:10] + b"\xff" * 20)
    assert "xz -dc" in error("count", stdin=lzma.compress(b"text"))
    assert "NumPy array" in error("encode", stdin=saved([1, 2]))
    assert rows(output("encode", stdin=b"PAR1 is text")) == [ids_of("PAR1 is text")]
    assert "put -f before" in error("count", "--field", "text", "data.jsonl")
    assert "put -f before" in error("decode", "ids.txt")


def test_lines_go_there_and_back():
    rng = random.Random(1)
    for _ in range(12):
        text = "\n" + "".join(rng.choices(["\n", "\r\n", "\r", " word", "é", "😀", "x" * 20], k=rng.randrange(30)))
        *lines, last = text.split("\n")
        lines = [line.removesuffix("\r") for line in lines] + [last] * bool(last)
        printed = output("encode", "--lines", stdin=text.encode())
        assert rows(printed) == list(map(ids_of, lines))
        assert rows(output("count", "--lines", stdin=text.encode())) == [[len(ids_of(line))] for line in lines]
        assert output("decode", "--lines", stdin=printed.encode()) == "".join(f"{line}\n" for line in lines)


def test_lines_that_end_in_cr_alone_are_not_joined_in_silence():
    status, out, err = run("encode", "--lines", stdin=b"one\rtwo\r")
    assert (status, rows(out)) == (0, [ids_of("one\rtwo\r")])
    assert "warning: standard input has CR but no LF" in err
    assert output("decode", "--lines", stdin=b"15496\r995\r") == "Hello\n world\n"


def test_records_go_there_and_back(tmp_path):
    write_files(tmp_path, {"data.jsonl": "\n" + RECORDS})
    for name in ("ids.jsonl", "ids.npy"):
        output("encode", "--field", "text", "-f", "data.jsonl", "-o", name)
    assert [record["line"] for record in records((tmp_path / "ids.jsonl").read_text())] == [2, 3, 4, 5]
    for source in (["--field", "ids", "-f", "ids.jsonl"], ["--lines", "-f", "ids.npy"]):
        output("decode", *source, "-o", "back.jsonl")
        assert [record["text"] for record in records((tmp_path / "back.jsonl").read_text("utf-8"))] == TEXTS
    assert output("decode", "-f", "ids.npy") == output("decode", "ids.npy") == "".join(TEXTS)
    assert "--field ids" in error("decode", "-f", "ids.jsonl")


def test_decode_names_the_line_at_fault():
    assert output("decode", "--lines", stdin=b"[15496, 995]\r\n[]\r\n15496") == "Hello world\n\nHello\n"
    assert "add --lines" in error("decode", stdin=b"[15496, 995]\n[15496]\n")
    assert "no closing ]" in error("decode", stdin=b"[15496, 995")
    assert "line 2: id 99999" in error("decode", "--lines", stdin=b"1\n2 99999\n")
    assert "line 3: 'x' is not" in error("decode", "--lines", stdin=b"1\n\n2 x\n")
    assert f"line 2: '{'9' * 30}' is not" in error("decode", stdin=b"1" + b" " * 30 + b"\n" + b"9" * 30)
    assert output("decode", stdin=b" " * 30 + b"15496" + b"\n" * 30) == "Hello"
    assert "line 1: True is not" in error("decode", "--field", "ids", stdin=b'{"ids": [1, true]}')


@pytest.mark.parametrize("dtype", ["<u4", "<u2", ">i4", "<i8"])
def test_decode_reads_arrays(dtype):
    ids = numpy.array(ids_of(TEXTS[3]), dtype)
    assert output("decode", stdin=saved(ids)) == TEXTS[3]
    assert output("decode", stdin=gzip.compress(saved(ids))) == TEXTS[3]
    assert output("decode", "--lines", stdin=saved(numpy.stack([ids, ids]))) == f"{TEXTS[3]}\n" * 2


def test_arrays_that_hold_no_ids_are_named(tmp_path):
    cases = {
        "array of float64": saved([1.0]),
        "array of object": saved([None]),
        "shape (1, 1, 1)": saved([[[1]]]),
        "column by column": saved(numpy.array([[1, 2], [3, 4]]).T),
        "cut short": saved([1, 2])[:-1],
        "damaged header": saved([1, 2]).replace(b"}", b"("),
        "not -100": saved([1, -100]),
    }
    for message, data in cases.items():
        assert message in error("decode", stdin=data)
    for starts in ([0, 1], [1, 3], [0, 2, 1, 3], [0, 4]):
        write_files(tmp_path, {"ids.npy": saved([1, 2, 3]), "ids.starts.npy": saved(starts)})
        assert "does not belong to ids.npy" in error("decode", "--lines", "-f", "ids.npy")
    assert "also an input" in error("encode", "-f", "ids.starts.npy", "-o", "ids.npy")


def test_output_is_gzipped_if_its_name_says_so(tmp_path):
    output("encode", "--field", "text", "-o", "ids.JSONL.gz", stdin=RECORDS.encode())
    written = records(gzip.decompress((tmp_path / "ids.JSONL.gz").read_bytes()))
    assert [record["ids"] for record in written] == list(map(ids_of, TEXTS))
    assert "leave out .gz" in error("encode", "a", "-o", "ids.npy.gz")
    assert "line 1" in error("encode", "--field", "text", "-o", "bad.gz", stdin=b"{")
    assert [path.name for path in tmp_path.iterdir()] == ["ids.JSONL.gz"]
