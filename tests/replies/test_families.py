"""What models write and their templates don't, family by family. The texts are model-labelled."""

import pytest

from support.reply_models import expected, outcome, read

BERN = ("get_weather", {"city": "Bern"})
BERN_DAYS = ("get_weather", {"city": "Bern", "days": 3})
CLOCK = ("clock", {})
JSON = '{"city": "Bern"}'
OBJECT = f'{{"name": "get_weather", "arguments": {JSON}}}'
DEEPSEEK_CALL = f"<｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>{JSON}<｜tool▁call▁end｜>"
R1_CALL = f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n{JSON}\n```<｜tool▁call▁end｜>"
GEMMA_CALL = '<|tool_call>call:get_weather{city:<|"|>Bern<|"|>}<tool_call|>'
KIMI_CALL = f"<|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>{JSON}<|tool_call_end|>"
NEXT_TURN = "<|end|><|start|>assistant"


def dsml(text):
    return text.replace("<", "<｜DSML｜").replace("<｜DSML｜/", "</｜DSML｜")


FAMILIES = {
    "Qwen-Qwen3-0.6B": {
        "no whitespace": ('<tool_call>{"name":"get_weather","arguments":{"city":"Bern"}}</tool_call>', "", "", [BERN]),
        "indented JSON": (
            '<tool_call>\n{\n  "name": "get_weather",\n  "arguments": {\n    "city": "Bern"\n  }\n}\n</tool_call>',
            *("", "", [BERN]),
        ),
        "arguments first": (
            f'<tool_call>\n{{"arguments": {JSON}, "name": "get_weather"}}\n</tool_call>',
            "",
            "",
            [BERN],
        ),
        "parameters": (f'<tool_call>\n{{"name": "get_weather", "parameters": {JSON}}}\n</tool_call>', "", "", [BERN]),
        "no arguments": ('<tool_call>\n{"name": "clock"}\n</tool_call>', "", "", [CLOCK]),
        "arguments in a string": (
            '<tool_call>\n{"name": "get_weather", "arguments": "{\\"city\\": \\"Bern\\"}"}\n</tool_call>',
            *("", "", [BERN]),
        ),
        "a line break in a string": (
            '<tool_call>\n{"name": "note", "arguments": {"text": "a\nb"}}\n</tool_call>',
            *("", "", [("note", {"text": "a\nb"})]),
        ),
        "text after a call": (f"<tool_call>\n{OBJECT}\n</tool_call>\nDone.", "Done.", "", [BERN]),
        "an undeclared tool": ('<tool_call>\n{"name": "x.y", "arguments": {}}\n</tool_call>', "", "", [("x.y", {})]),
        "tight reasoning": ("<think>Hm.</think>Yes.", "Yes.", "Hm.", []),
        "space before reasoning": ("\n<think>\nHm.\n</think>\n\n  Yes.", "  Yes.", "Hm.", []),
        "no reasoning": ("Yes.", "Yes.", "", []),
    },
    "Qwen3.5-4B": {
        "no line breaks": (
            "Hm.</think><tool_call><function=get_weather><parameter=city>Bern</parameter></function></tool_call>",
            *("", "Hm.", [BERN]),
        ),
        "Python's words": (
            "</think>\n<tool_call>\n<function=get_weather>\n<parameter=metric>\nTrue\n</parameter>\n"
            "<parameter=days>\n 3 \n</parameter>\n</function>\n</tool_call>",
            *("", "", [("get_weather", {"metric": True, "days": 3})]),
        ),
        "text after a call": (
            "</think>\n<tool_call>\n<function=clock>\n</function>\n</tool_call>\n\nDone.",
            *("Done.", "", [CLOCK]),
        ),
    },
    "GLM-4.6": {
        "no line breaks": (
            "<tool_call>get_weather<arg_key>city</arg_key><arg_value>Bern</arg_value></tool_call>",
            *("", "", [BERN]),
        ),
        "no arguments": ("<tool_call>clock</tool_call><|observation|>More", "", "", [CLOCK]),
        "the user's turn ends it": ("\n<think>Hm.</think>\nYes.<|user|>More", "Yes.", "Hm.", []),
    },
    "deepseek-ai-DeepSeek-V4": {
        "no line breaks": (
            "Hm.</think>"
            + dsml(
                '<tool_calls><invoke name="get_weather"><parameter name="city" string="true">Bern</parameter>'
                '<parameter name="days" string="false">3</parameter></invoke></tool_calls>'
            ),
            *("", "Hm.", [BERN_DAYS]),
        ),
    },
    "deepseek-ai-DeepSeek-V3.1": {
        "reasoning before calls": (
            f"Hm.</think>Wait.<｜tool▁calls▁begin｜>{DEEPSEEK_CALL}\n{DEEPSEEK_CALL}<｜tool▁calls▁end｜>",
            *("Wait.", "Hm.", [BERN] * 2),
        ),
    },
    "deepseek-ai-DeepSeek-R1-Distill-Llama-8B": {
        "reasoning": ("Hm.\n</think>\n\nYes.", "Yes.", "Hm.", []),
        "three calls in one turn": (
            f"Hm.\n</think>\n\n<｜tool▁calls▁begin｜>{R1_CALL}\n{R1_CALL}\n{R1_CALL}<｜tool▁calls▁end｜>",
            *("", "Hm.", [BERN] * 3),
        ),
        "one call, and the end of its list": (
            f"Hm.\n</think>\n\n<｜tool▁calls▁begin｜>{R1_CALL}<｜tool▁calls▁end｜>",
            *("", "Hm.", [BERN]),
        ),
    },
    "google-gemma-4-31B-it": {
        "reasoning ends in content": ("<|channel>thought\nHm.\n<channel|>Yes.<turn|>", "Yes.", "Hm.", []),
        "content before a call": (f"Wait.{GEMMA_CALL}<|tool_response>More", "Wait.", "", [BERN]),
        "spaces": (
            '<|tool_call>call:get_weather{ city: <|"|>Bern<|"|>, days: 3 }<tool_call|>',
            *("", "", [BERN_DAYS]),
        ),
        "JSON's quotes": ('<|tool_call>call:get_weather{"city":"Bern",days:3}<tool_call|>', "", "", [BERN_DAYS]),
    },
    "LFM2.5-8B-A1B": {
        "double quotes": (
            '<|tool_call_start|>[get_weather(city="Bern", days=3)]<|tool_call_end|>',
            "",
            "",
            [BERN_DAYS],
        ),
        "single quotes": ("<|tool_call_start|>[get_weather(city='Bern',days=3)]<|tool_call_end|>", "", "", [BERN_DAYS]),
        "odd keys": (
            "<|tool_call_start|>[f(a='x', $b='y', c[]='z', d:e='w')]<|tool_call_end|>",
            *("", "", [("f", {"a": "x", "$b": "y", "c[]": "z", "d:e": "w"})]),
        ),
        "escaped code": (
            "<|tool_call_start|>[f(v='print(\\'a\\', end=\\'\\')')]<|tool_call_end|>",
            *("", "", [("f", {"v": "print('a', end='')"})]),
        ),
        "Python's literals": (
            "<|tool_call_start|>[place-order(item={'gift': True, 'sku': None}, rows=(1, 2)), clock()]"
            "<|tool_call_end|>Done.",
            *("Done.", "", [("place-order", {"item": {"gift": True, "sku": None}, "rows": [1, 2]}), CLOCK]),
        ),
    },
    "mistralai-Mistral-Nemo-Instruct-2407": {
        "no id": (f"[TOOL_CALLS][{OBJECT}, {OBJECT}]", "", "", [BERN] * 2),
        "content first": (f"Wait.[TOOL_CALLS] [{OBJECT}]", "Wait.", "", [BERN]),
    },
    "Mistral-Small-3.2-24B-Instruct-2506": {
        "no id": (f"[TOOL_CALLS]get_weather[ARGS]{JSON}[TOOL_CALLS]clock[ARGS]{{}}", "", "", [BERN, CLOCK]),
    },
    "mistralai-Ministral-3-14B-Reasoning-2512": {
        "reasoning": (f"[THINK]Hm.[/THINK]Wait.[TOOL_CALLS]get_weather[ARGS]{JSON}", "Wait.", "Hm.", [BERN]),
    },
    "meta-llama-Llama-3.1-8B-Instruct": {
        "python_tag": (f'<|python_tag|>{{"name": "get_weather", "parameters": {JSON}}}<|eom_id|>', "", "", [BERN]),
        "a type": (f'{{"type": "function", "name": "get_weather", "parameters": {JSON}}}<|eot_id|>', "", "", [BERN]),
        "a semicolon": (f"{OBJECT}; {OBJECT}<|eot_id|>", "", "", [BERN] * 2),
        "JSON that is no call": ('{"name": "Bern", "age": 800}<|eot_id|>', '{"name": "Bern", "age": 800}', "", []),
    },
    "meetkai-functionary-medium-v3.1": {
        "content around a call": (f"Wait.<function=get_weather>{JSON}</function> Done.", "Wait. Done.", "", [BERN]),
    },
    "meetkai-functionary-medium-v3.2": {
        "a prompt in the content": ("all\nTry\n>>> 1 + 1<|eot_id|>", "Try\n>>> 1 + 1", "", []),
    },
    "openai-gpt-oss-120b": {
        "the tool after the channel": (
            f"<|channel|>analysis<|message|>Hm.{NEXT_TURN}<|channel|>commentary to=functions.get_weather "
            f"<|constrain|>json<|message|>{JSON}<|call|>",
            *("", "Hm.", [BERN]),
        ),
        "a preamble": (
            f"<|channel|>commentary<|message|>Wait.{NEXT_TURN}"
            "<|channel|>commentary to=functions.clock<|message|>{}<|call|>",
            *("Wait.", "", [CLOCK]),
        ),
        "a built-in tool": (
            '<|channel|>analysis to=browser.search code<|message|>{"q": 1}<|call|>',
            *("", "", [("browser.search", {"q": 1})]),
        ),
    },
    "moonshotai-Kimi-K2": {
        "whitespace": (
            f"Wait.\n<|tool_calls_section_begin|>\n{KIMI_CALL}\n<|tool_calls_section_end|>",
            *("Wait.", "", [BERN]),
        ),
    },
    "NVIDIA-Nemotron-Nano-v2": {
        "reasoning": (f"Hm.\n</think>\n\n<TOOLCALL>[{OBJECT}]</TOOLCALL>\n<SPECIAL_12>", "", "Hm.", [BERN]),
    },
    "Apriel-1.6-15b-Thinker-fixed": {
        "reasoning": ("Hm.\n[BEGIN FINAL RESPONSE]\nYes.\n<|end|>", "Yes.", "Hm.", []),
    },
    "ibm-granite-granite-3.3-2B-Instruct": {
        "wrapped content": ("<think>Hm.</think><response>Yes.</response>", "Yes.", "Hm.", []),
        "a closing tag that nothing opened": ("So: <response>1</response>", "So: <response>1</response>", "", []),
        "calls": (f'<|tool_call|>[{OBJECT}, {{"name": "clock", "arguments": {{}}}}]', "", "", [BERN, CLOCK]),
    },
    "LFM2.5-Instruct": {
        "calls": (
            '<|tool_call_start|>[get_weather(city="Bern", days=3), clock()]<|tool_call_end|>Done.',
            *("Done.", "", [BERN_DAYS, CLOCK]),
        ),
    },
    "Kimi-K2-Instruct": {
        "calls": (
            f"So.<|tool_calls_section_begin|>{KIMI_CALL}{KIMI_CALL.replace(':0', ':1')}<|tool_calls_section_end|>",
            "So.",
            "",
            [BERN] * 2,
        ),
    },
    "MiniMax-M3": {
        "the tags of a tool's result": ("</mm:think><response>1</response>", "<response>1</response>", "", []),
    },
    "CohereForAI-c4ai-command-r7b-12-2024-tool_use": {
        "a response": (
            "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>Yes.<|END_RESPONSE|><|END_OF_TURN_TOKEN|>",
            *("Yes.", "Hm.", []),
        ),
    },
}


@pytest.mark.parametrize(("template", "kind"), [(name, kind) for name, kinds in FAMILIES.items() for kind in kinds])
def test_a_variation(template, kind):
    text, *message = FAMILIES[template][kind]
    assert outcome(read(template, text + "</s>")) == expected(*message)
