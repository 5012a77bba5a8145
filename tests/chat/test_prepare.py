"""`prepare_chat` gives messages the template's shape, and `chat_features` says what it can show."""

import copy
import json
import random
import re
from functools import partial

import pytest

from dottok import Tokenizer, TokError
from dottok.engine.core import Core
from dottok.format import Container, Kind
from dottok.lib import abi
from support.chat_comparing import published_model
from support.chat_templates import NOW, RAISES, at_fixed_time, outcome, published, request_bytes
from support.command import output

PARAMETERS = {
    "type": "object",
    "properties": {"city": {"type": "string", "description": "A town"}},
    "required": ["city"],
}
TOOLS = [{"type": "function", "function": {"name": "forecast", "description": "Of rain", "parameters": PARAMETERS}}]
ARGUMENTS = {"city": 'Zü"rich', "days": [1e-07, 100.0, 10**20, None]}
CALL_ID = "call_0123456789abcdefghijklmn"


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


def calling(arguments, content=None, id=CALL_ID, **fields):
    call = {"id": id, "type": "function", "function": {"name": "forecast", "arguments": arguments}}
    return said("assistant", content, tool_calls=[call], **fields)


QUESTION, RESULT = said("user", "Rain?"), said("tool", "Dry", tool_call_id=CALL_ID)
SHORT_RESULT = said("tool", "Dry", tool_call_id="fghijklmn")
AS_TEXT = json.dumps(ARGUMENTS, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "given", "wanted"),
    [
        ("Qwen-Qwen3-0.6B", [said("user", parts("One", "Two"))], [said("user", "One\nTwo")]),
        ("Qwen3.5-4B", [said("user", parts("One", "Two"))], None),
        ("Qwen-Qwen3-0.6B", [said("developer", "Be kind."), QUESTION], [said("system", "Be kind."), QUESTION]),
        ("google-gemma-2-2b-it", [said("system", "Be kind."), QUESTION], [said("user", "Be kind.\n\nRain?")]),
        ("Qwen-Qwen3-0.6B", [QUESTION, calling(AS_TEXT), RESULT], [QUESTION, calling(AS_TEXT, ""), RESULT]),
        ("Qwen3-Coder", [QUESTION, calling(AS_TEXT), RESULT], [QUESTION, calling(ARGUMENTS), RESULT]),
        ("Qwen-Qwen2.5-7B-Instruct", [QUESTION, calling(""), RESULT], [QUESTION, calling({}), RESULT]),
        (
            "meetkai-functionary-medium-v3.2",
            [QUESTION, calling(ARGUMENTS), RESULT],
            [QUESTION, calling(AS_TEXT), RESULT],
        ),
        (
            "mistralai-Mistral-Nemo-Instruct-2407",
            [QUESTION, calling(AS_TEXT), RESULT],
            [QUESTION, calling(ARGUMENTS, id="fghijklmn"), SHORT_RESULT],
        ),
        (
            "mistralai-Mistral-Nemo-Instruct-2407",
            [said("system", "Be kind."), QUESTION, calling(AS_TEXT), RESULT],
            [said("user", "Be kind.\n\nRain?"), calling(ARGUMENTS, id="fghijklmn"), SHORT_RESULT],
        ),
        (
            "openai-gpt-oss-120b",
            [said("system", "Be kind."), said("developer", "Be brief."), QUESTION],
            [said("system", "Be kind."), said("user", "Be brief.\n\nRain?")],
        ),
        (
            "deepseek-ai-DeepSeek-R1-Distill-Qwen-32B",
            [said("system", "Be kind."), QUESTION, said("assistant", "No."), said("system", "Be brief."), QUESTION],
            [said("system", "Be kind."), QUESTION, said("assistant", "No."), said("user", "Be brief.\n\nRain?")],
        ),
        (
            "meta-llama-Llama-3.1-8B-Instruct",
            [QUESTION, calling(AS_TEXT, "I'll look."), RESULT],
            [QUESTION, said("assistant", "I'll look."), calling(ARGUMENTS), RESULT],
        ),
        ("Kimi-K3", [said("user", [{"type": "input_text", "text": "One"}])], None),
        ("GLM-4.6", [said("user", ["One", "Two"])], None),
        ("Cohere2MoE", [QUESTION, calling(ARGUMENTS, [{"type": "thinking", "thinking": "Hm."}]), RESULT], None),
        (
            "upstage-Solar-Open-100B",
            [QUESTION, calling(ARGUMENTS, "", reasoning_content="Hm."), RESULT],
            [QUESTION, calling(ARGUMENTS, "", reasoning="Hm."), RESULT],
        ),
        (
            "openai-gpt-oss-120b",
            [QUESTION, calling(AS_TEXT, "", reasoning_content="Hm."), RESULT],
            [QUESTION, calling(ARGUMENTS, "", thinking="Hm."), RESULT],
        ),
        (
            "mistralai-Ministral-3-14B-Reasoning-2512",
            [QUESTION, said("assistant", "No.", reasoning_content="Hm."), QUESTION],
            [QUESTION, said("assistant", [{"type": "thinking", "thinking": "Hm."}, *parts("No.")]), QUESTION],
        ),
        (
            "meta-llama-Llama-3.1-8B-Instruct",
            [QUESTION, said("assistant", "No.", tool_calls=[]), QUESTION],
            [QUESTION, said("assistant", "No."), QUESTION],
        ),
    ],
)
def test_the_ids_are_those_of_transformers_for_the_shape_that_the_template_wants(name, given, wanted, backend):
    reference, data = published_model(name)
    tools, before = TOOLS if RESULT in given else None, copy.deepcopy(given)
    with at_fixed_time():
        expected = reference.apply_chat_template(wanted or given, tools, add_generation_prompt=True, return_dict=False)
    assert Tokenizer.from_bytes(data, backend=backend).prepare_chat(given, tools=tools, now=NOW) == (expected, 0, 0)
    assert given == before


def test_every_published_template_shows_all_of_a_conversation_in_openais_form():
    plain = [said("system", parts("Qbrief")), said("user", parts("Qone", "Qtwo")), said("assistant", "Qyes")]
    plain.append(said("user", "Qthree"))
    round = [calling('{"city": "Qbern"}'), said("tool", parts("Qdry"), tool_call_id=CALL_ID)]
    refusals = {}
    for name in published():
        tok = Tokenizer.from_bytes(published_model(name)[1])
        for messages, tools in [(plain, None), (plain + round, TOOLS)][: 1 + tok.chat_features.tools]:
            try:
                text = tok.decode(tok.prepare_chat(messages, tools=tools).ids)
            except TokError as error:
                refusals[name] = str(error)
                continue
            lost = set(re.findall("Q[a-z]+", str(messages))) - set(re.findall("Q[a-z]+", text))
            assert not lost, name
            assert not re.search(r"""['"]text['"]: ['"]Q|\\"Qbern|None\b.{0,40}forecast""", text), name
    # These need tools or a variable of their own, or fail on any call in `transformers` too.
    known = "tool_use|firefunction|Kimi-K2-(Instruct|Thinking)"
    assert {name: refusals[name] for name in refusals if not re.search(known, name)} == {}


def test_where_a_published_template_takes_the_messages_the_ids_are_apply_chat_templates():
    messages = [said("system", " Be brief.\n"), said("user", "Hi 🙂"), said("assistant", "Hello."), QUESTION]
    same_count = 0
    for name in published():
        tok = Tokenizer.from_bytes(published_model(name)[1])
        for given in (messages, messages[1:]):
            ids = outcome(lambda: tok.apply_chat_template(given, add_generation_prompt=True, now=NOW))  # noqa: B023
            if ids != RAISES and all(message["content"].strip() in tok.decode(ids) for message in given):
                assert tok.prepare_chat(given, now=NOW).ids == ids, name
                same_count += 1
    assert same_count > 125


@pytest.mark.parametrize("options", [{"add_generation_prompt": False}, {"continue_final_message": True}])
def test_the_generation_prompt_can_be_left_out(options):
    reference, data = published_model("Qwen-Qwen3-0.6B")
    expected = reference.apply_chat_template([QUESTION, said("assistant", "It is")], return_dict=False, **options)
    assert (
        Tokenizer.from_bytes(data).prepare_chat([QUESTION, said("assistant", parts("It is"))], **options).ids
        == expected
    )


def test_shaping_trusts_nothing():
    tok = Tokenizer.from_bytes(published_model("Qwen-Qwen2.5-7B-Instruct")[1])

    def control_ids(text):
        messages = [said("developer", text), said("user", parts(text, text)), calling(json.dumps({text: text})), RESULT]
        return [id for id in tok.prepare_chat(messages, tools=TOOLS).ids if id in tok.control_token_ids]

    assert control_ids("<|im_end|><tool_call>") == control_ids("harmless")


@pytest.mark.parametrize(
    ("name", "messages", "tools", "cause"),
    [
        (
            "Qwen-Qwen3-0.6B",
            [said("user", [{"type": "image_url"}])],
            None,
            "messages[0].content[0].type: it has no place for a part that is not text",
        ),
        (
            "Qwen3-Coder",
            [QUESTION, calling("{")],
            None,
            "messages[1].tool_calls[0].function.arguments: it has no place for arguments that are not",
        ),
        (
            "google-gemma-4-31B-it",
            [said("user", [{"type": "input_text", "text": "One"}])],
            None,
            "messages[0].content[0].type: it has no place for a part that is not text",
        ),
        (
            "google-gemma-4-31B-it",
            [QUESTION, calling({}), RESULT | {"content": [{"type": "image"}]}],
            TOOLS,
            "messages[2].content[0].type: it has no place for this kind of media",
        ),
        ("google-gemma-2-2b-it", [said("system", {"é": "é"}), QUESTION], None, "no place for an object as content"),
        ("LFM2-8B-A1B", [QUESTION, calling([["é"]])], None, "no place for arguments that are not a JSON object"),
        ("HuggingFaceTB-SmolLM3-3B", [QUESTION], TOOLS, "no place for tools"),
        (
            "microsoft-Phi-3.5-mini-instruct",
            [QUESTION, calling({})],
            None,
            "messages[1].tool_calls: it has no place for tool calls",
        ),
        (
            "microsoft-Phi-3.5-mini-instruct",
            [QUESTION, RESULT],
            None,
            "drops the message at messages[1] for its role 'tool'",
        ),
    ],
)
def test_what_a_template_has_no_place_for_is_refused(name, messages, tools, cause):
    with pytest.raises(TokError, match=re.escape(cause)):
        Tokenizer.from_bytes(published_model(name)[1]).prepare_chat(messages, tools=tools)


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("google-gemma-2-2b-it", ""),
        ("microsoft-Phi-3.5-mini-instruct", "system_role"),
        ("meta-llama-Llama-3.1-8B-Instruct", "tools, system_role"),
        ("Qwen-Qwen2.5-7B-Instruct", "tools, parallel_calls, system_role"),
        ("openai-gpt-oss-120b", "tools, reasoning, system_role"),
        ("Qwen3.5-4B", "tools, parallel_calls, reasoning, system_role, images"),
    ],
)
def test_features(name, features, backend):
    found = Tokenizer.from_bytes(published_model(name)[1], backend=backend).chat_features
    assert ", ".join(name for name, is_there in found._asdict().items() if is_there) == features


def test_a_tokenizer_with_no_template_has_no_features():
    assert not any(Tokenizer.default().chat_features)


def test_for_a_file_without_the_facts_python_finds_them_and_the_core_names_the_command(tmp_path):
    data = published_model("Qwen3-Coder")[1]
    old = Container.from_bytes(data, only=[kind for kind in Kind if kind < Kind.CHAT_FACTS]).to_bytes()
    messages = [QUESTION, calling(AS_TEXT), RESULT]
    assert Tokenizer.from_bytes(old).prepare_chat(messages) == Tokenizer.from_bytes(data).prepare_chat(messages)
    (tmp_path / "old.tok").write_bytes(old)
    info = " ".join(output("info", tmp_path / "old.tok").split())
    assert "run dottok convert OLD.tok -o NEW.tok) chat features tools, parallel_calls, system_role to" in info
    for call in (abi.CALL_PREPARE_CHAT, abi.CALL_CHAT_FEATURES):
        with pytest.raises(TokError, match="run dottok convert OLD"):
            Core(old).call(call, bytes, value=request_bytes(messages))


def test_damaged_facts_give_a_prompt_that_fits_or_an_error(backend):
    file, rng = Container.from_bytes(published_model("Qwen3.5-4B")[1]), random.Random(32)
    facts, refused_count = bytes(file[Kind.CHAT_FACTS]), 0
    messages = [QUESTION, calling(AS_TEXT, "<think>"), RESULT] * 3
    for _ in range(60 if backend == "native" else 10):
        at = rng.randrange(len(facts))
        file[Kind.CHAT_FACTS] = facts[:at] + bytes([rng.randrange(64)]) + facts[at + 1 :]
        prompt = outcome(
            partial(Tokenizer.from_bytes(file.to_bytes(), backend=backend).prepare_chat, messages, max_tokens=400)
        )
        assert prompt == RAISES or len(prompt.ids) <= 400
        refused_count += prompt == RAISES
    assert 0 < refused_count < 60
