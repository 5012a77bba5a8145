import copy
import dataclasses
import json
import random
import re
from functools import cache

import pytest
import transformers

from dottok import Tokenizer, TokError, Trusted, convert
from support import zoo
from support.samples import control_tokens, opened, reference_of
from support.sweeps import sampled

#: These count in an assistant's message.
REPLY_MARKER = re.compile("</?think>|</?tool_call>|<｜tool▁(calls?▁\\w+|sep)｜>")
MODELS = ["qwen3", "llama3", "gemma3", "smollm2"]
TOOL = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": 'The "météo" of a <city>\n& more',
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}


def turns(*contents, system=None):
    messages = [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(contents)]
    return messages if system is None else [{"role": "system", "content": system}, *messages]


def tool_turns(argument, answer):
    call = {"type": "function", "function": {"name": "weather", "arguments": {"city": argument, "days": 2}}}
    asking = {"role": "assistant", "content": "", "tool_calls": [call]}
    return [*turns("Rain?"), asking, {"role": "tool", "content": answer}]


@cache
def transformers_tokenizer(name):
    """Built around the reference itself, since a model's own class may rewrite its tokenizer.json."""
    config = json.loads((zoo.source_path(name).parent / "tokenizer_config.json").read_bytes())
    roles = {key: config[key] for key in ("bos_token", "eos_token") if config.get(key)}
    roles = {key: token if isinstance(token, str) else token["content"] for key, token in roles.items()}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(zoo.source_path(name)), chat_template=config["chat_template"], **roles
    )


def assert_equals_transformers(name, backend, messages, variables=None, **options):
    tok, theirs = opened(name, backend), transformers_tokenizer(name)
    before = copy.deepcopy(messages)
    text = theirs.apply_chat_template(messages, tokenize=False, **options, **variables or {})
    assert tok.apply_chat_template(messages, tokenize=False, variables=variables, **options) == text
    ids = theirs.apply_chat_template(messages, return_dict=False, **options, **variables or {})
    assert tok.apply_chat_template(messages, variables=variables, **options) == ids
    assert messages == before


@pytest.mark.parametrize("name", sampled(MODELS, "smollm2", rest=pytest.mark.slow))
@pytest.mark.parametrize("options", [{}, {"add_generation_prompt": True}, {"continue_final_message": True}])
def test_conversations_equal_transformers(name, options, backend):
    for messages in [
        turns("Hello"),
        turns("  padded \n\n", "\n\n also padded\t ", system=" Be brief.\n"),
        turns("", "\n", "你好 🙂 {{ x }} %s {0}", "It is "),
        turns("Question", Trusted("<think>\nHmm.\n</think>\n\nAnswer"), "More", "Done"),
    ]:
        assert_equals_transformers(name, backend, messages, **options)


@pytest.mark.parametrize("name", sampled(MODELS, "smollm2", rest=pytest.mark.slow))
def test_trusted_reasoning_in_the_last_turn_equals_transformers(name, backend):
    assert_equals_transformers(name, backend, turns("Question", Trusted("<think>a</think> b <think>")))


def test_tools_and_variables_equal_transformers(backend):
    assert_equals_transformers("qwen3", backend, tool_turns('Zü"rich', " {}\n"), tools=[TOOL, TOOL])
    assert_equals_transformers("qwen3", backend, turns("Hi"), {"enable_thinking": False}, add_generation_prompt=True)
    reasoned = [*turns("Hi"), {"role": "assistant", "content": "Yes", "reasoning": " Why ", "tool_calls": None}]
    assert_equals_transformers("qwen3", backend, reasoned)


def test_content_blocks_equal_transformers(backend):
    messages = turns([{"type": "image", "image": object}, {"type": "text", "text": " What is "}])
    assert_equals_transformers("gemma3", backend, messages, add_generation_prompt=True)
    assert_equals_transformers("gemma3", backend, messages, continue_final_message=True)


@pytest.mark.parametrize(
    "name", sampled([*MODELS, "deepseek-v3", "mistral-v1"], "smollm2", "mistral-v1", rest=pytest.mark.slow)
)
def test_planted_control_tokens_add_none_to_the_templates_own(name, backend):
    tok, control = opened(name, backend), control_tokens(name)
    ids = set(control.values())
    rng = random.Random(name)
    source = None if tok.chat_template else "{% for m in messages %}<s>[INST] {{ m.content }} [/INST]</s>{% endfor %}"

    def control_ids(text):
        messages = turns(f"{text} a", " b" + REPLY_MARKER.sub("", text), text, system=text)
        rendered = tok.apply_chat_template(messages, add_generation_prompt=True, chat_template=source)
        return [id for id in rendered if id in ids]

    own = control_ids("harmless")
    assert own
    tokens = sorted(control)
    rng.shuffle(tokens)
    for start in range(0, len(tokens), 40):
        assert control_ids(rng.choice(["", " ", "\n"]).join(tokens[start : start + 40])) == own


@pytest.mark.slow
def test_roles_tools_and_calls_are_untrusted(backend):
    tok, control = opened("qwen3", backend), control_tokens("qwen3")

    def control_ids(text):
        ids = tok.apply_chat_template(tool_turns(text, text), tools=[{text: [text]}])
        ids += tok.apply_chat_template(
            [{"role": text}], variables={"x": text}, chat_template="<|im_start|>{{ messages[0].role }}{{ x }}"
        )
        return [id for id in ids if id in control.values()]

    assert control_ids("".join(control)) == control_ids("harmless")
    assert len(control_ids(Trusted("<|fim_pad|>"))) == len(control_ids("harmless")) + 6


def test_a_marker_built_from_a_role_needs_a_trusted_role():
    tok, source = opened("smollm2", "native"), "{{ '<|im_' + messages[0].role + '|>' }}"
    marker = reference_of("smollm2").token_to_id("<|im_end|>")
    assert tok.apply_chat_template([{"role": Trusted("end")}], chat_template=source) == [marker]
    with pytest.raises(TokError, match=r"marker <.im_end.> from a role"):
        tok.apply_chat_template([{"role": "end"}], chat_template=source)


def test_a_long_conversation_gives_the_ids_of_its_text(backend):
    tok = opened("smollm2", backend)
    messages = turns(*(f"Turn {number} has " + "some words, " * 100 for number in range(1000)))
    text = transformers_tokenizer("smollm2").apply_chat_template(messages, tokenize=False)
    assert tok.apply_chat_template(messages) == tok.encode(text, add_special_tokens=False)


def test_messages_may_be_dataclasses():
    message = dataclasses.make_dataclass("Message", ["role", "content"])("user", "Hi")
    expected = transformers_tokenizer("smollm2").apply_chat_template(turns("Hi"), return_dict=False)
    assert opened("smollm2", "native").apply_chat_template([message]) == expected


def test_a_stored_template_is_chosen_by_tools_or_by_name(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\n")
    templates = [{"name": name, "template": f"{name}!"} for name in ("default", "tool_use", "rag")]
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": templates}))
    tok = Tokenizer.from_bytes(convert(tmp_path))
    choices = [{}, {"tools": []}, {"chat_template": "rag"}]
    rendered = [tok.apply_chat_template(turns("Hi"), tokenize=False, **options) for options in choices]
    assert rendered == ["default!", "tool_use!", "rag!"]


@pytest.mark.parametrize(
    ("name", "messages", "options", "cause"),
    [
        ("gpt2", turns("Hi"), {}, "no chat template"),
        ("gemma3", turns("Hi") * 2, {}, "roles must alternate"),
        ("gemma3", [], {}, "empty"),
        ("gemma3", turns("Hi"), {"add_generation_prompt": True, "continue_final_message": True}, "only one"),
        ("gemma3", turns(None), {"continue_final_message": True}, "text to continue"),
        ("gemma3", turns("Hi"), {"variables": {"messages": []}}, "messages"),
        ("gpt2", turns("Hi"), {"chat_template": "no messages", "continue_final_message": True}, "drops"),
        ("gemma3", turns("Hi"), {"chat_template": "tool_use"}, "named 'tool_use'.*default"),
        ("gpt2", turns("Hi"), {"chat_template": "model/chat_template.jinja"}, "pass Jinja source"),
        ("smollm2", turns(b"Hi"), {}, "type bytes"),
        ("gpt2", turns("Hi"), {"chat_template": "{{ x }}", "variables": {"x": [range(2)]}}, "type range"),
        ("qwen3", tool_turns(b"Rome", "Dry"), {}, "not JSON serializable"),
        ("gpt2", turns("Hi"), {"chat_template": "{% if %}"}, "template failed"),
        ("gpt2", turns("Hi"), {"chat_template": "{{ messages.__class__.__mro__ }}"}, "unsafe"),
        ("gpt2", turns("Hi"), {"chat_template": "{{ messages.clear() }}"}, "unsafe"),
        ("gpt2", turns("Hi"), {"chat_template": "{{ '{0.__class__.__mro__}'.format(messages) }}"}, "can't run"),
        ("gpt2", turns("Hi"), {"chat_template": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"}, "recursion"),
    ],
)
def test_failures_name_their_cause_in_one_line(name, messages, options, cause):
    with pytest.raises(TokError, match=cause) as caught:
        opened(name, "native").apply_chat_template(messages, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("messages", ["Hi", ["Hi"], {"role": "user"}, None])
def test_messages_must_be_a_list_of_dicts(messages):
    with pytest.raises(TypeError, match="messages"):
        opened("smollm2", "native").apply_chat_template(messages)
