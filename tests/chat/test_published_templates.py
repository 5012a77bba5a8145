"""Published templates beside `transformers`, in every host. `tests/check_chat.py --published` leaves out no case."""

from functools import partial
from itertools import product

import pytest

from dottok import Tokenizer
from dottok.converter.chat import compile_templates
from dottok.format import Container, Kind
from support.chat_comparing import differences, gzipped_size, published_cases, small_model
from support.chat_templates import CASES, NOW, RAISES, ROLES, outcome, published


@pytest.mark.parametrize("backend", ["native", "wasm"])
def test_they_give_the_text_and_ids_of_transformers(backend):
    models = published_cases()
    assert len(models) == 70
    assert [difference for model in models for difference in differences(model, backend)] == []
    expected = [case.text for model in models for case in model.cases]
    assert 0.05 < expected.count(RAISES) / len(expected) < 0.3


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_small_cases(case, backend):
    reference, data = small_model(case["template"], ["<|system|>", "<|user|>", "<|end|>"])
    tok = Tokenizer.from_bytes(data, backend=backend)
    assert tok.apply_chat_template(case["messages"], tokenize=False) == case["text"]
    ids = tok.apply_chat_template(case["messages"])
    assert ids == reference.apply_chat_template(case["messages"], return_dict=False)
    assert [tok.id_to_token(id) for id in ids if id in tok.control_token_ids] == case["control_tokens"]


def test_users_who_type_the_markers_add_and_remove_none():
    """Some templates look for a marker in the text, such as `</think>`, so those are left out."""
    rendered_count = 0
    for model in published_cases():
        tok = Tokenizer.from_bytes(model.data)
        controls = set(tok.control_token_ids)
        names = [name for id in sorted(controls) if "think" not in (name := tok.id_to_token(id)).lower()]

        def control_ids(text, tok=tok, controls=controls):
            call = {"id": "call00001", "type": "function", "function": {"name": "f", "arguments": {text: text}}}
            parameters = {"type": "object", "properties": {text: {"type": "string", "description": text}}}
            tool = {"type": "function", "function": {"name": "f", "description": text, "parameters": parameters}}
            messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Yes."}] * 2
            calling = [*messages[:3], {"role": "assistant", "content": "", "tool_calls": [call]}]
            calling.append({"role": "tool", "tool_call_id": "call00001", "name": "f", "content": text})
            renders = [
                outcome(partial(tok.apply_chat_template, turns, tools=tools, now=NOW))
                for turns, tools in product((messages, calling), ([tool], None))
            ]
            return [[id for id in ids if id in controls] for ids in renders if ids != RAISES]

        own = control_ids("harmless")
        assert control_ids(f"a{''.join(names)} {' '.join(names)}b") == own, model.name
        rendered_count += len(own)
    assert rendered_count > 230


def test_all_compile_whole_to_at_most_twice_their_size():
    for source in [*published().values(), *(case["template"] for case in CASES)]:
        compiled = compile_templates({"default": source}, ROLES)
        assert compiled.warnings() == []
        assert gzipped_size(compiled.program) <= 2 * gzipped_size(source.encode()), source


def test_the_facts_and_the_reply_syntax_add_at_most_3_kb():
    files = [Container.from_bytes(model.data) for model in published_cases()]
    assert max(len(file[Kind.CHAT_FACTS]) + len(file[Kind.REPLY_SYNTAX]) for file in files) <= 3000
