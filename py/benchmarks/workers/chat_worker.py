"""Prints by how many bytes one conversation's ids raise this process's peak memory. It needs Linux."""

import json
import re
import sys
from pathlib import Path

from dottok import Tokenizer


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(tok_path: str, conversation_path: str) -> None:
    tok = Tokenizer.from_file(tok_path)
    messages = json.loads(Path(conversation_path).read_bytes())
    tok.apply_chat_template(messages[:2])
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = resident_bytes("VmRSS")
    tok.apply_chat_template(messages)
    print(resident_bytes("VmHWM") - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
