"""The Swift, Java, Kotlin and Dart blocks of the docs."""

import re

from support.downloads import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in ("phones", "swift", "android", "dart"))]
#: The docs' models have the vocabularies of these in the tests' packages.
STAND_INS = {"qwen3-0.6b": "qwen3", "all-minilm-l6-v2": "bert-uncased"}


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
