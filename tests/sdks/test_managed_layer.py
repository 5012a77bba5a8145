"""The managed layer from C, with Zig's checks on and every allocation watched by a sanitizer."""

import json
import random
import struct
import subprocess
import sys
from array import array
from typing import NamedTuple

import pytest

from dottok.building import managed, zig
from dottok.lib import abi
from fuzzing import runner
from sdks.conformance_file import spans
from support import packages, zoo
from support.downloads import ROOT
from support.samples import reference_of
from web.tools import program

PROGRAMS = ROOT / "tests/sdks/c"
CALL = {name[5:].lower(): n for name, n in vars(abi).items() if name.startswith("CALL_") and n >= 0}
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


def compiled(folder, source):
    libraries = runner.safe_core() / "lib"
    options = [
        "-std=c11",
        "-g",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=address",
        f"-I{zig.HEADER.parent}",
        "-pthread",
    ]
    linking = [f"-L{libraries}", "-ldottok", f"-Wl,-rpath,{libraries}"]
    subprocess.run([program("cc"), *options, source, *linking, "-o", "run"], cwd=folder, check=True)
    return folder / "run"


def request(call, text="", *, utf16=True, flags=0, ends=None, ids=(), words=()):
    data = text if isinstance(text, bytes) else text.encode("utf-16-le" if utf16 else "utf-8", "surrogatepass")
    flags |= abi.TEXT_UTF16 * utf16
    head = [CALL.get(call, call), flags, len(data), abi.NONE if ends is None else len(ends), len(ids), len(words)]
    return array("I", head).tobytes() + data + array("I", [*(ends or ()), *ids, *words]).tobytes()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    server = compiled(tmp_path_factory.mktemp("serve"), PROGRAMS / "serve.c")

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


CHAT = json.dumps({"messages": [{"role": "user", "content": "Hi " * 9000}]})
TOOLS = json.dumps({"tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]})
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
    "token_bytes": request("token_bytes", words=[0, 9000]),
    "token_to_id": request("token_to_id", "a"),
    "id_to_token": request("id_to_token", words=[1000]),
    "chat": request("chat", CHAT),
    "chat_text": request("chat_text", CHAT),
    "encode_truncated": request("encode_truncated", "a b c", words=[2]),
    "chunks": request("chunks", "a b c", words=[2]),
    "token_ids": request("token_ids", words=[abi.IDS_STOP]),
    "start_stream": request("start_stream", "stop", ids=[1000] * 9000),
    "encode_parts_offsets": request("encode_parts_offsets", "a " * 9000, words=[abi.PART_TRUSTED, 18000, 0, 0]),
    "last_restart": request("last_restart", "a b c", utf16=False),
    "normalize": request("normalize", "e\u0301" * 30_000),
    "file": request("file", words=[0, 16]),
    "read_json": request("read_json", CHAT),
    "write_json": request("write_json", CHAT),
    "chat_inspect": request("chat_inspect", CHAT),
    "prepare_chat": request("prepare_chat", CHAT, ids=[1000] * 9000),
    "chat_features": request("chat_features"),
    "reply_new": request("reply_new", TOOLS),
    "matcher_new": request("matcher_new", '{"regex": "[a-z]{1,300}"}'),
    "reply_matcher_new": request("reply_matcher_new", TOOLS),
}


def test_whichever_allocation_fails_the_call_is_an_error_and_nothing_leaks(serve):
    starved, fed = (serve("qwen3", [*EVERY_CALL.values()], *options) for options in (["starved"], []))
    assert [reply.status for reply in fed] == [0] * len(EVERY_CALL)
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
def test_threads_share_and_close_a_tokenizer_and_nothing_leaks(tmp_path):
    # Older sanitizers fail where addresses are as random as newer kernels make them.
    command = ["setarch", "-R", compiled(tmp_path, PROGRAMS / "share.c"), packages.SMALL_FILE, "1000"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


def test_the_sources_are_formatted():
    sources = [*PROGRAMS.glob("*.c"), *ROOT.glob("py/benchmarks/sdks/*.c")]
    style = f"--style=file:{managed.FOLDER / '.clang-format'}"
    done = subprocess.run(
        [program("clang-format"), style, "--dry-run", "-Werror", *sources], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
