"""Java and Dart can't read a C header, so they repeat its numbers."""

import re

import pytest

from dottok.packaging.sources import SDK, c_headers

HEADERS = b"".join(c_headers().values()).decode()
NUMBERS = {name: int(value, 0) for name, value in re.findall(r"\bDOTTOK_(\w+) (?:= )?(0x\w+|\d+)\b", HEADERS)}


def plain(name):
    return name.replace("_", "").lower()


def family(prefix):
    return [plain(name.removeprefix(prefix)) for name in sorted(NUMBERS, key=NUMBERS.get) if name.startswith(prefix)]


@pytest.mark.parametrize("path", ["jvm/src/dottok/Abi.java", "dart/lib/src/abi.dart"])
def test_the_numbers_are_the_headers(path):
    repeated = {plain(name): int(value, 0) for name, value in re.findall(r"(\w+) = (\w+);", (SDK / path).read_text())}
    assert len(repeated) > 50
    assert repeated.items() - {(plain(name), value) for name, value in NUMBERS.items()} == set()


@pytest.mark.parametrize(
    ("path", "name", "prefix"),
    [
        ("jvm/src/dottok/TokException.java", "Kind", "ERROR_"),
        ("jvm/src/dottok/Truncation.java", "Truncation", "TRUNCATE_"),
        ("dart/lib/src/tok_exception.dart", "TokErrorKind", "ERROR_"),
        ("dart/lib/src/model_inputs.dart", "TruncationStrategy", "TRUNCATE_"),
    ],
)
def test_an_enum_has_the_headers_order(path, name, prefix):
    code = re.sub(r"///.*|/\*\*.*", "", (SDK / path).read_text())
    members = re.findall(r"\w+", re.search(rf"enum {name} {{([^}}]*)", code)[1])
    assert [plain(member).replace("none", "off") for member in members] == family(prefix)
