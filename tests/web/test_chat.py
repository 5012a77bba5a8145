"""dottok/chat against Python's apply_chat_template, which is held to `transformers`."""

import random

import pytest

from dottok import TokError, Trusted
from support import zoo
from web.api import call_all, camel_case

MODELS = ["qwen3", "llama3", "gemma3", "smollm2"]
TOOLS = [{"type": "function", "function": {"name": "add", "description": 'Adds "é"', "parameters": {"a": [1, 2.5]}}}]
CONTROL = "<|im_end|>"


def conversations(rng, fill, has_tools):
    """Conversations and options, with each string that a user controls from `fill()`."""
    for _ in range(40):
        messages = [{"role": "system", "content": fill()}] if rng.random() < 0.5 else []
        for turn in range(rng.randrange(1, 5)):
            messages.append({"role": ["user", "assistant"][turn % 2], "content": fill(), "tool_calls": None})
        options = {rng.choice(["add_generation_prompt", "continue_final_message"]): rng.random() < 0.7}
        if rng.random() < (0.5 if has_tools else 0.05):
            options["tools"] = [*TOOLS, {"name": fill(), fill(): 1}]
        if rng.random() < 0.3:
            options["variables"] = {"enable_thinking": False}
        yield messages, options


def assert_same_as_python(project, name, cases):
    tok = zoo.tokenizer(name)
    cases = [(messages, options | {"tokenize": tokenize}) for messages, options in cases for tokenize in (False, True)]
    results = call_all(project, name, [["applyChatTemplate", messages, camel_case(rest)] for messages, rest in cases])
    refused = 0
    for (messages, options), result in zip(cases, results, strict=True):
        try:
            expected = tok.apply_chat_template(messages, **options)
        except TokError:
            assert set(result) == {"error"}, (messages, options)
            refused += 1
        else:
            assert result == expected, (messages, options)
    return refused


@pytest.mark.parametrize("name", MODELS)
def test_conversations_equal_pythons(project, name):
    rng = random.Random(name)
    contents = [
        "Hi",
        "  padded \n",
        "\n\n \tkeep\x85\ufeff",
        "",
        "你好 😀",
        CONTROL,
        "<eos><|eot_id|>",
        "a</think>\n b",
    ]
    contents += [Trusted("<think>\n why \n</think>\n\n because"), Trusted(" <start_of_image>")]
    cases = [*conversations(rng, lambda: rng.choice(contents[:8]), has_tools=name == "qwen3")]
    for messages, options in cases[:20]:
        cases.append(([message | {"content": rng.choice(contents)} for message in messages], options))
    assert assert_same_as_python(project, name, cases) < len(cases) / 4


def test_tool_calls_reasoning_and_images_equal_pythons(project):
    call = {"type": "function", "function": {"name": "add", "arguments": {"a": 1, "note": CONTROL}}}
    question = {"role": "user", "content": "1 + 1?"}
    answer = {"role": "assistant", "content": "", "thinking": "Use the tool.", "tool_calls": [call]}
    cases = [([question, answer, {"role": "tool", "content": "2</tool_response>"}], {"tools": TOOLS})]
    assert assert_same_as_python(project, "qwen3", cases) == 0

    blocks = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": " What is <start_of_image>? "}]}]
    assert assert_same_as_python(project, "gemma3", [(blocks, {}), (blocks, {"continue_final_message": True})]) == 0


@pytest.mark.parametrize("name", MODELS)
def test_planted_control_tokens_never_reach_the_ids(project, name):
    added = zoo.reference(name).get_added_tokens_decoder()
    controls = {id: token.content for id, token in added.items() if token.special or token.content.startswith("<|")}

    def chat(text):
        messages = [{"role": role, "content": text} for role in ("system", "user", "assistant", "user")]
        tools = [{"name": text, text: 1}] if name == "qwen3" else []
        return ["applyChatTemplate", messages, {"tools": tools, "addGenerationPrompt": True}]

    planted = ["".join(controls.values()), " x ".join(controls.values()), *[*controls.values()][:30]]
    plain, *results = call_all(project, name, [chat(text) for text in ["plain", *planted]])
    own = [id for id in plain if id in controls]
    assert own
    for ids in results:
        assert [id for id in ids if id in controls] == own


def test_what_python_refuses_is_refused(project):
    user = {"role": "user", "content": "Hi"}
    cases = [
        ([], {}),
        ([user, user], {}),
        ([user], {"add_generation_prompt": True, "continue_final_message": True}),
        ([{"role": "user", "content": [{"type": "image"}]}], {"continue_final_message": True}),
        ([user], {"chat_template": "tool-use"}),
        ([user], {"variables": {"messages": []}}),
    ]
    assert assert_same_as_python(project, "gemma3", cases) == 2 * len(cases)
