"""A chat in the terminal, with a bounded context and a reused cache.

pip install safetensors
python examples/chat.py
"""

import sys
from itertools import islice
from typing import Any

from smollm2 import NAME, Model

from dottok import Tokenizer, TokError

PROMPT_TOKENS_MAX = 512
REPLY_TOKENS_MAX = 128


def main() -> None:
    tok = Tokenizer.from_pretrained(NAME)
    model = Model(PROMPT_TOKENS_MAX + REPLY_TOKENS_MAX)
    messages: list[dict[str, Any]] = []
    cached: list[int] = []
    print("Type a message, or Ctrl-D to leave.", file=sys.stderr)
    for line in filter(None, map(str.strip, sys.stdin)):
        messages.append({"role": "user", "content": line})
        try:
            prompt = tok.prepare_chat(messages, max_tokens=PROMPT_TOKENS_MAX, cached_ids=cached)
        except TokError as error:
            print(error, file=sys.stderr)
            messages.pop()
            continue
        reply = tok.reply_stream(prompt.ids)
        ids = islice(model.generate(prompt.ids, keep=prompt.reused), REPLY_TOKENS_MAX)
        for event in reply.events(ids):
            print(event.text, end="", flush=True)
        print(flush=True)
        messages.append(reply.message)
        cached = prompt.ids + reply.ids
        counts = f"{len(prompt.ids)} ids, {prompt.reused} reused, {prompt.dropped} messages dropped"
        print(f"[{counts}, {reply.finish_reason}]", file=sys.stderr)


if __name__ == "__main__":
    main()
