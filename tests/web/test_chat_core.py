"""dottok/chat beside `transformers`."""

import base64
import json
import random
import struct

from dottok import Tokenizer
from dottok.format import Container, Kind
from support.chat_comparing import published_cases, small_model
from support.chat_templates import CASES, NOW, RAISES
from web.api import camel_case
from web.tools import bundle, run

MESSAGES = [{"role": "user", "content": "🙂 <|end|>"}, {"role": "assistant", "content": "é the end"}]
SOURCE = (
    "{% for m in messages %}<|{{ m.role }}|>{% if loop.last %}{% generation %}{{ m.content }}{% endgeneration %}"
    "{% else %}{{ m.content }}{% endif %}<|end|>{% endfor %}"
)


def call_all(project, files):
    """For each `(data, calls)`, what each `(function, messages, options)` gives."""
    request = [{"file": base64.b64encode(data).decode(), "calls": calls} for data, calls in files]
    return json.loads(run("node", "chat.js", cwd=project, stdin=json.dumps(request)))


def test_published_templates_give_the_text_and_ids_of_transformers(project):
    now = [NOW.year, NOW.month - 1, NOW.day, NOW.hour, NOW.minute, NOW.second]
    files, expected = [], []
    for model in published_cases():
        files.append((model.data, calls := []))
        for (name, messages, options, variables), text, ids in model.cases:
            options = {**camel_case(options), "variables": variables, "now": now}
            calls += [["applyChatTemplate", messages, {**options, "tokenize": tokenize}] for tokenize in (False, True)]
            expected += [(model.name, name, text), (model.name, name, ids)]
    for case in CASES:
        files.append((small_model(case["template"])[1], [["applyChatTemplate", case["messages"], {"tokenize": False}]]))
        expected.append((case["kind"], "", case["text"]))
    for result, (*names, wanted) in zip(call_all(project, files), expected, strict=True):
        assert (RAISES if isinstance(result, dict) else result) == wanted, names


def test_numbers_print_as_in_python_after_json(project):
    rng = random.Random(1)
    numbers = [0.1, 1e-4, 9e-5, -1.5e-7, 1e21, 1.5e300, 5e-324, 2**31, -(2**40), 2**53 - 1, 10**20, 123456789012345.6]
    numbers += [rng.random() * 10 ** rng.randint(-30, 9) for _ in range(300)]
    numbers += struct.unpack("<100d", bytes(byte & 0xBF for byte in rng.randbytes(800)))
    calls = [["applyChatTemplate", MESSAGES, {"variables": {"x": numbers}, "tokenize": False}]]
    assert call_all(project, [(small_model("{{ x }}")[1], calls)]) == [str(numbers)]


def test_the_mask_and_the_inspection(project):
    reference, data = small_model(SOURCE)
    harmless = [{"role": "user", "content": "🙂 Hi"}, MESSAGES[1]]
    calls = [
        ["applyChatTemplate", harmless, {"returnAssistantTokensMask": True}],
        ["inspectChatTemplate", MESSAGES, {}],
    ]
    masked, seen = call_all(project, [(data, calls)])
    theirs = reference.apply_chat_template(harmless, return_assistant_tokens_mask=True)
    assert masked == {"ids": theirs["input_ids"], "mask": theirs["assistant_masks"]}

    tok, units = Tokenizer.from_bytes(data), seen["text"].encode("utf-16-le")
    assert seen["text"] == reference.apply_chat_template(MESSAGES, tokenize=False)
    assert (seen["ids"], seen["mask"]) == tok.apply_chat_template(MESSAGES, return_assistant_tokens_mask=True)
    spans = zip(seen["offsets"][::2], seen["offsets"][1::2], seen["trusted"], strict=True)
    own = [units[2 * start : 2 * end].decode("utf-16-le") for start, end, trusted in spans if trusted]
    assert own == ["<|user|>", "<|end|>", "<|assistant|>", "<|end|>"]


def test_a_broken_marker_is_an_error(project):
    reference, data = small_model(SOURCE, ["<|narrator|>", "<|end|>"])
    calls = [
        ["applyChatTemplate", [{"role": role, "content": ""}], {}] for role in ("narrator", {"$trusted": "narrator"})
    ]
    refused, trusted = call_all(project, [(data, calls)])
    assert trusted == reference.convert_tokens_to_ids(["<|narrator|>", "<|end|>"])
    assert "<|narrator|>" in refused["error"]


def test_source_and_a_file_without_a_program_name_the_command(project):
    data = small_model(SOURCE)[1]
    old = Container.from_bytes(data)
    old.sections = [section for section in old.sections if section.kind != Kind.CHAT_PROGRAM]
    options = [{"chatTemplate": "{{ 1 }}"}, {"chatTemplate": "rag"}, {"now": 5}, {"addGenerationPromt": True}]
    files = [(data, [["applyChatTemplate", MESSAGES, each] for each in options])]
    files.append((old.to_bytes(), [["applyChatTemplate", MESSAGES, {}]]))
    causes = ["--chat-template", "named 'rag'", "a valid Date", "unknown option", "dottok convert OLD.tok"]
    for result, cause in zip(call_all(project, files), causes, strict=True):
        assert cause in result["error"]


def test_only_those_who_import_a_module_download_it(project, tmp_path):
    entries = {"dottok": "dottok.js", "dottok/chat": "dottok-chat.js", "dottok/constraints": "dottok-constraints.js"}
    for entry, own in entries.items():
        script = bundle(project, entry, tmp_path / own, "--format=esm").read_text()
        assert [name for name in entries.values() if f"dist/{name}" in script] == [own]


def test_javascripts_own_values(project):
    (project / "echo.tok").write_bytes(small_model("{{ messages[0].content[:0] }}{{ x | tojson }}")[1])
    run("node", "values.test.js", cwd=project)
