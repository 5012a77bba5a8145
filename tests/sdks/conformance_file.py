"""Reads and writes the conformance suite's lines."""

import re
import struct

from support.packages import CONFORMANCE

HEAD = """\
# The conformance suite: every SDK must give these results. `python tests/make_conformance.py` writes it from
# `tokenizers` and `transformers`.
#
# A case is one line of ASCII. Its fields, between tabs, are a model, a call, and then key=value. Keys that start with
# "want." are results, and the others are arguments. Both have the names of the JS API. An argument that is left out
# has its default, and a result that the call doesn't give is none.
#
# A value is a list with commas between its items; a scalar is a list of one. An item is an integer, true, false,
# none, or a 'string' in which %XXXX is a UTF-16 unit. Just these are escaped, in upper case: % , ' and all but
# printable ASCII. So a runner writes its results the same way, and compares text. Offsets count UTF-16 units.
# Matrices and spans are flat.
#
#   any call            want.error is the kind of error that it must fail with
#   repeat              the text stands this many times
#   want.checksum       of the ids, or the bytes: h = (31 h + x) mod 1000000007, from 0
#   want.lengths        how many of the flat ids belong to each text
#   properties          each key is a property; hasChatTemplate is whether the metadata has "chat_templates"
#   modelInputs         with wordCounts, the texts are words, so many in each row
#   encodeParts         kinds (text, trusted or run), texts, ids and counts each have an item for every part
#   decodeStream        steps through the ids and flushes; want.text is all the pieces, joined
#   allTokenBytes       want.count is the number of ids, and want.size that of all their bytes
#   applyChatTemplate   has either messages, in JSON, or roles and contents, of which those at `trusted` are Trusted.
#                       Tools and variables are JSON, and now is a local time from year to second. want.text is the
#                       rendered prompt, and want.mask the assistant's mask
"""

_WORDS = {"true": True, "false": False, "none": None}


def checksum(numbers):
    total = 0
    for number in numbers:
        total = (31 * total + number) % 1_000_000_007
    return total


def utf16_offset(text, index):
    return len(text[:index].encode("utf-16-le", "surrogatepass")) // 2


def utf16_spans(text, spans):
    return [(utf16_offset(text, start), utf16_offset(text, end)) for start, end in spans]


def spelled(value):
    if isinstance(value, str):
        units = (unit for (unit,) in struct.iter_unpack("<H", value.encode("utf-16-le", "surrogatepass")))
        return "'" + "".join(chr(u) if 32 <= u < 127 and chr(u) not in "%,'" else f"%{u:04X}" for u in units) + "'"
    if hasattr(value, "__len__"):
        return ",".join(filter(None, map(spelled, value)))
    return str(value).lower()


def items(value):
    return [_item(text) for text in value.split(",") if text]


def _item(text):
    if not text.startswith("'"):
        return _WORDS[text] if text in _WORDS else int(text)
    units = re.sub("%(....)", lambda escape: chr(int(escape[1], 16)), text[1:-1])
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def line(model, call, arguments, results):
    fields = {**arguments, **{f"want.{key}": value for key, value in results.items()}}
    return "\t".join([model, call, *(f"{key}={spelled(value)}" for key, value in fields.items())])


def cases():
    """Each as its line's number, model, call, arguments and results, with the values still as text."""
    for number, text in enumerate(CONFORMANCE.read_text("ascii").splitlines(), 1):
        if not text.startswith("#"):
            model, call, *rest = text.split("\t")
            fields = dict(field.split("=", 1) for field in rest)
            results = {key[5:]: fields.pop(key) for key in list(fields) if key.startswith("want.")}
            yield number, model, call, fields, results
