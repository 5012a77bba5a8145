"""The Swift, Java, Kotlin and Dart blocks of the docs."""

import json
import re

from support.downloads import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in ("phones", "swift", "android", "dart"))]
#: The docs' models have the vocabularies of these in the tests' packages.
STAND_INS = {"qwen3-0.6b": "qwen3", "all-minilm-l6-v2": "bert-uncased"}
#: Far over the chat loops' budget.
_HISTORY = [{"role": role, "content": f"Turn {turn}. " * 10} for turn in range(30) for role in ("user", "assistant")]


def snippets(language):
    """Each as its imports and the rest."""
    text = "".join(page.read_text("utf-8") for page in PAGES)
    for name, stand_in in STAND_INS.items():
        text = text.replace(name, stand_in)
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)
    return [re.fullmatch(r"((?:import .*\n|\n)*)((?s:.*))", code).groups() for code in blocks]


def stated_output(language):
    stated = [re.findall(r"// prints: (.*)", body) for _, body in snippets(language)]
    assert stated and all(stated), "each snippet says what it prints"
    return [line for lines in stated for line in lines]


def check_with_chat_loop(language, run, folder):
    """`run(file)` runs the snippets, whose chat loop keeps its history in that file, and gives their lines.

    The loop's `model` is a stand-in. It fails on a prompt over the budget or a cache that was not reused, and it calls
    the tool only if the mask leaves it no other way.
    """
    file = folder / "history.json"
    file.write_text(json.dumps(_HISTORY))
    assert run(file) == stated_output(language)

    *earlier, question, asking, result, answer = json.loads(file.read_text("utf-8"))
    [call] = asking["tool_calls"]
    arguments = call["function"]["arguments"]
    assert (earlier, question) == (_HISTORY, {"role": "user", "content": "Rain in Bern?"})
    assert call["function"]["name"] == "weather"
    assert (json.loads(arguments) if language == "swift" else arguments) == {"city": "Bern"}
    assert (result["tool_call_id"], json.loads(result["content"])) == (call["id"], {"rain": False})
    assert answer == {"role": "assistant", "content": "It stays dry."}

    [loop] = ["".join(parts) for parts in snippets(language) if "replyStream" in parts[1]]
    lines = [line for line in loop.splitlines() if line]
    assert len(lines) <= 20 and max(map(len, lines)) <= 120
