"""The managed C layer under the sanitizers, with Python's own codecs and JSON as its plain twins."""

import json
import random
import re
import struct
import subprocess
import sys
from array import array
from typing import NamedTuple

import pytest

from dottok.building import managed, zig
from dottok.lib import abi
from sdks.conformance_file import spans
from support import packages, zoo
from support.downloads import ROOT
from support.samples import reference_of
from web.tools import program

PROGRAMS = ROOT / "tests/sdks/c"
CALL = {name.lower(): int(n) for name, n in re.findall(r"DOTTOK_CALL_(\w+) = (\d+)", managed.HEADER.read_text())}
PIECES = [
    "a",
    "word ",
    "x" * 15,
    " ",
    "é",
    "я",
    "\u07ff",
    "\u0800",
    "中",
    "\uffff",
    "😀",
    "\ud83d",
    "\ude00",
    "\0",
    "\ufeff",
]


class Reply(NamedTuple):
    status: int
    count: int
    lent_size: int
    data: bytes
    words: list
    message: str


def compiled(folder, source, sanitizers):
    core = zig.compile_core(packages.features(), packages.HOST, static=True)
    (folder / "core.a").write_bytes(core)
    options = [
        "-std=c11",
        "-O1",
        "-g",
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-fsanitize={sanitizers}",
        "-fno-sanitize-recover",
    ]
    options += [*managed.presence_flags(core), f"-I{zig.HEADER.parent}", f"-I{managed.HEADER.parent}", "-pthread"]
    subprocess.run([program("cc"), *options, source, managed.SOURCE, "core.a", "-o", "run"], cwd=folder, check=True)
    return folder / "run"


def request(call, text="", *, utf16=True, flags=0, ends=None, ids=(), words=()):
    data = text if isinstance(text, bytes) else text.encode("utf-16-le" if utf16 else "utf-8", "surrogatepass")
    flags |= abi.TEXT_UTF16 * utf16
    head = [CALL.get(call, call), flags, len(data), abi.NONE if ends is None else len(ends), len(ids), len(words)]
    return array("I", head).tobytes() + data + array("I", [*(ends or ()), *ids, *words]).tobytes()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    server = compiled(tmp_path_factory.mktemp("serve"), PROGRAMS / "serve.c", "address,undefined")

    def replies(model, requests, *options):
        done = subprocess.run([server, zoo.tok_path(model), *options], input=b"".join(requests), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        fields, at = [], 0
        while at < len(done.stdout):
            size = int.from_bytes(done.stdout[at : at + 4], "little")
            fields.append(done.stdout[at + 4 : (at := at + 4 + size)])
        assert len(fields) == 4 * len(requests)
        rows = zip(*[iter(fields)] * 4, strict=True)
        return [Reply(*struct.unpack("3q", head), data, [*array("I", w)], m.decode()) for head, data, w, m in rows]

    return replies


def whole(text):
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def random_texts(count):
    rng = random.Random(13)
    return ["".join(rng.choices(PIECES, k=rng.randrange(40))) for _ in range(count)]


def test_utf16_goes_in_and_out_as_pythons_codec_has_it(serve):
    texts = random_texts(400)
    encodings = reference_of("gpt2").encode_batch([*map(whole, texts)])
    encoded = serve("gpt2", [request("encode_offsets", text) for text in texts])
    decoded = serve("gpt2", [request("decode", ids=found.ids) for found in encodings])
    for text, found, tokens, back in zip(map(whole, texts), encodings, encoded, decoded, strict=True):
        rows = zip(found.ids, spans([(text, *span) for span in found.offsets])["$spans"]["utf16"], strict=True)
        assert [*struct.iter_unpack("3I", tokens.data)] == [(id, *span) for id, span in rows]
        assert back.data.decode("utf-16-le") == text


@pytest.mark.parametrize("flags", [0, abi.KEEP_END])
def test_a_budget_that_converts_only_a_window_gives_what_the_whole_text_does(serve, flags):
    rng = random.Random(flags)
    cases = [(whole(text * 40), rng.randrange(60)) for text in [*random_texts(150), "😀", "a😀😀😀", "😀😀😀a"] * 2]
    wide, narrow = (
        serve("gpt2", [request("truncate", text, utf16=utf16, flags=flags, words=[n]) for text, n in cases])
        for utf16 in (True, False)
    )
    for (text, _), units, size in zip(cases, wide, narrow, strict=True):
        kept = text.encode()[len(text.encode()) - size.count :] if flags else text.encode()[: size.count]
        assert (units.status, 2 * units.count) == (0, len(kept.decode().encode("utf-16-le")))


def random_value(rng, depth=0):
    makers = [
        lambda: rng.choice([None, True, False, 0.0, -0.0, float("nan"), float("inf"), -float("inf")]),
        lambda: rng.choice([-1, 1]) * (rng.choice([2**63, 10 ** rng.randrange(25)]) + rng.randint(-1, 1)),
        lambda: struct.unpack("d", rng.randbytes(8))[0],
        lambda: round(rng.uniform(-10, 10), rng.randrange(4)) * 10.0 ** rng.randint(-7, 18),
        lambda: whole("".join(rng.choices([*PIECES, *'"\\/\b\f\n\r\t'], k=rng.randrange(6)))),
        lambda: [random_value(rng, depth + 1) for _ in range(rng.randrange(5))],
        lambda: {f"{rng.random():.3}é": random_value(rng, depth + 1) for _ in range(rng.randrange(5))},
    ]
    return rng.choice(makers[: 5 if depth > 3 else 7])()


def printed(serve, documents):
    """Qwen3's template prints each tool with `tojson`."""

    def chat(document):
        head = ["messages", '[{"role": "user", "content": ""}]', "tools", "x"]
        texts = [text.encode() for text in head] + [document if isinstance(document, bytes) else document.encode()]
        ends = [sum(map(len, texts[: index + 1])) for index in range(len(texts))]
        json_text, string, list_of, dict_of = 0, 1, 4, 5
        words = [dict_of | 2 << 3, string, json_text, string, list_of | 1 << 3, dict_of | 1 << 3, string, json_text]
        return request("chat_text", b"".join(texts), utf16=False, ends=ends, words=words)

    replies = serve("qwen3", [*map(chat, documents)])
    return [None if r.status else re.search(r'(?s)\n\{"x": (.*)\}\n</tools>', r.data.decode())[1] for r in replies]


def test_json_is_read_as_python_reads_it(serve):
    rng = random.Random(5)
    values = [random_value(rng) for _ in range(1500)]
    documents = [
        json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, "\t"])) for value in values
    ]
    documents += [
        "1.0E10",
        "1.0E-5",
        "0.50",
        "-0",
        "100e-2",
        "0.000e5",
        "1e400",
        "-1e-400",
        "1e99999999999",
        " 12.340E+1\r\n",
    ]
    expected = [json.dumps(json.loads(document), ensure_ascii=False) for document in documents]
    assert printed(serve, documents) == expected
    assert printed(serve, ['\ufeff"\\ud83d \\ud83d\\u0041"']) == ['"\ufffd \ufffdA"']


def test_damaged_json_is_refused_where_python_refuses_it(serve):
    def is_valid(document):
        try:
            json.loads(document.decode())
        except ValueError:
            return False
        return True

    rng = random.Random(6)
    documents = [
        b"",
        b"1 2",
        b"01",
        b"1.",
        b".5",
        b"+1",
        b"-NaN",
        b"[1,]",
        b'{"a"}',
        b'"\n"',
        b'"\\x"',
        b'"\\u12',
        b'"\xff"',
    ]
    for _ in range(1500):
        document = bytearray(json.dumps([random_value(rng)]).encode())
        at = rng.randrange(len(document))
        document[at : at + rng.choice([0, 1, 99])] = rng.choice([b"", *(bytes([c]) for c in b'"\\,:[]{}.e-0u ')])
        documents.append(bytes(document))
    assert [text is not None for text in printed(serve, documents)] == [*map(is_valid, documents)]
    assert printed(serve, ["[" * 100_000]) == [None]


CHAT = json.dumps({"messages": [{"role": "user", "content": "Hi " * 9000}], "return_assistant_tokens_mask": True})
EVERY_CALL = {
    "get": request("get", words=[abi.VOCAB_SIZE]),
    "metadata": request("metadata"),
    "encode": request("encode", "x" * 50_000),
    "encode_batch": request("encode_batch", "ab", ends=[1, 2]),
    "encode_offsets": request("encode_offsets", "é " * 9000),
    "count": request("count", "internationalization " * 999, words=[900]),
    "truncate": request("truncate", "a b c", words=[2]),
    "model_inputs": request("model_inputs", "ab", ends=[1, 2], words=[0, abi.PAD_MAX_LENGTH, 0, 3000]),
    "encode_parts": request("encode_parts", "", ends=[0], words=[abi.PART_RUN, 9000, 1, 0]),
    "expand_media": request("expand_media", ids=[7], words=[7, 0, 0, 1, 9000]),
    "decode": request("decode", ids=[1000] * 9000),
    "decode_stream": request("decode_stream", ids=[1000]),
    "token_bytes": request("token_bytes", words=[0, 9000]),
    "token_to_id": request("token_to_id", "a"),
    "id_to_token": request("id_to_token", words=[1000]),
    "chat": request("chat", CHAT),
    "chat_text": request("chat_text", CHAT),
    "chat_mask": request("chat_mask", CHAT),
    "encode_truncated": request("encode_truncated", "a b c", words=[2]),
    "chunks": request("chunks", "a b c", words=[2]),
    "token_ids": request("token_ids", words=[abi.IDS_STOP]),
    "decode_until": request("decode_until", "stop", ids=[1000]),
}


def test_whichever_allocation_fails_the_call_is_an_error_and_nothing_leaks(serve):
    assert EVERY_CALL.keys() == CALL.keys()
    starved, fed = (serve("qwen3", [*EVERY_CALL.values()], *options) for options in (["starved"], []))
    assert [reply.status for reply in fed] == [0] * len(CALL)
    assert [(reply.count, reply.data) for reply in starved] == [(reply.count, reply.data) for reply in fed]


def test_a_large_calls_memory_is_given_back(serve):
    _, large, after = serve("gpt2", [request("encode", text) for text in ("a", "word " * 2_000_000, "a")])
    assert large.lent_size > 30 << 20 and after.lent_size < 8 << 20


def test_any_request_gets_an_answer_or_a_message(serve):
    rng = random.Random(7)

    def numbers():
        return [rng.choice([0, 0, 1, 2, 3, 5, 13, 1 << 31, abi.NONE]) for _ in range(rng.choice([0, 1, 2, 4, 8, 14]))]

    requests = []
    for text in random_texts(3000):
        ends = rng.choice([None, numbers(), sorted(rng.choices(range(len(text) + 1), k=rng.randrange(4)))])
        options = {"utf16": rng.random() < 0.5, "flags": rng.choice([0, 0, 1 << rng.randrange(32)]) & ~abi.TEXT_UTF16}
        requests.append(
            request(rng.randrange(len(CALL) + 1), text, ends=ends, ids=numbers(), words=numbers(), **options)
        )
    replies = serve("qwen3", requests)
    assert all(reply.message for reply in replies if reply.status)
    assert 500 < sum(reply.status == 0 for reply in replies) < 2500


@pytest.mark.skipif(sys.platform != "linux", reason="the program is written for Linux")
@pytest.mark.parametrize(("sanitizer", "rounds"), [("thread", "10"), ("leak", "10000")])
def test_threads_share_and_close_a_tokenizer_and_nothing_leaks(tmp_path, sanitizer, rounds):
    # Older sanitizers fail where addresses are as random as newer kernels make them.
    command = ["setarch", "-R", compiled(tmp_path, PROGRAMS / "share.c", sanitizer), packages.SMALL_FILE, rounds]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


def test_the_sources_are_formatted():
    sources = [*managed.FOLDER.glob("*/*.[ch]"), *PROGRAMS.glob("*.c"), *ROOT.glob("py/benchmarks/sdks/*.c")]
    style = f"--style=file:{managed.FOLDER / '.clang-format'}"
    done = subprocess.run(
        [program("clang-format"), style, "--dry-run", "-Werror", *sources], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
