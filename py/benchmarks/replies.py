"""From ids to events: a step of `reply_stream` beside one of `decode_stream`, and beside `transformers`' parser.

cd py && python -m benchmarks.replies CORPUS
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import dottok
from dottok.system import bundled
from support import zoo
from support.chat_templates import published
from support.reply_models import tool
from support.reply_reference import response_template

from . import CACHE, ROOT, WORKERS

#: By the name under which `transformers` describes its replies. Both run on Qwen3's vocabulary.
TEMPLATES = {"qwen3": "Qwen-Qwen3-0.6B", "qwen3_5": "Qwen3.5-4B"}
TOOLS = [tool("write", {"path": "", "line": 0, "text": ""})]
QUESTION = [{"role": "user", "content": "Well?"}]
LENGTHS = (2_000, 100_000)
#: A round takes at least so many steps on each side.
STEP_COUNT_MIN = 6_000
#: The peer is timed on the start of a long reply, where it is fastest.
PEER_STEP_COUNT_MAX = 1_500
ROUND_COUNT = 7
COST_MAX, SPEEDUP_MIN = 2, 10

Step = Callable[[int], object]


def messages_of(text: str) -> dict[str, dict[str, Any]]:
    half, arguments = len(text) // 2, {"path": "notes.txt", "line": 12, "text": text}
    return {
        "text": {"role": "assistant", "reasoning_content": text[:half].strip(), "content": text[half:].strip()},
        "call": {"role": "assistant", "tool_calls": [{"function": {"name": "write", "arguments": arguments}}]},
    }


def ids_of(tok: dottok.Tokenizer, message: dict[str, Any]) -> tuple[list[int], list[int]]:
    """The prompt's, and those of the reply that holds `message`."""
    options: dict[str, Any] = {"tools": TOOLS, "variables": {"enable_thinking": "reasoning_content" in message}}
    prompt = tok.prepare_chat(QUESTION, **options).ids
    ids = tok.prepare_chat([*QUESTION, message], add_generation_prompt=False, **options).ids[len(prompt) : -1]
    found = tok.parse_response(ids, prompt, TOOLS)
    functions = [[call["function"] for call in each.get("tool_calls", [])] for each in (found, message)]
    if found["content"] != message.get("content", "") or functions[0] != functions[1]:
        sys.exit("the reply does not give its message back")
    return prompt, ids


def seconds_per_step(start: Callable[[], Step], ids: Sequence[int], step_count_min: int) -> float:
    steps = [start() for _ in range(1 + step_count_min // len(ids))]
    began = time.process_time()
    for step in steps:
        for id in ids:
            step(id)
    return (time.process_time() - began) / (len(steps) * len(ids))


def time_python(tok: dottok.Tokenizer, peer: Any, family: str, prompt: list[int], ids: list[int]) -> list[list[float]]:
    """For each round, the CPU seconds of a step: ours, `decode_stream`'s, and the peer's on ids and on text."""

    def feed_ids() -> Step:
        feed = peer.get_response_parser(response_template(family), prefix=prompt, tools=TOOLS, token_ids=True).feed
        return lambda id: feed([id])

    def feed_text() -> Step:
        """This way takes a spelled marker for a real one."""
        feed = peer.get_response_parser(response_template(family), prefix=prompt, tools=TOOLS).feed
        step, backend = import_module("tokenizers.decoders").DecodeStream().step, peer.backend_tokenizer
        return lambda id: feed(step(backend, id) or "")

    return [
        [
            seconds_per_step(lambda: tok.reply_stream(prompt, tools=TOOLS).step, ids, STEP_COUNT_MIN),
            seconds_per_step(lambda: tok.decode_stream(prompt).step, ids, STEP_COUNT_MIN),
            *(seconds_per_step(start, ids[:PEER_STEP_COUNT_MAX], 0) for start in (feed_ids, feed_text)),
        ]
        for _ in range(ROUND_COUNT)
    ]


def time_node(path: Path, prompt: list[int], ids: list[int]) -> Any:
    files = {"tok": path, "module": bundled.WEB_MODULE, "chatModule": bundled.CHAT_MODULE, "ours": ROOT / "wasm"}
    job = {**files, "prompt": prompt, "ids": ids, "tools": TOOLS, "stepCount": STEP_COUNT_MIN, "rounds": ROUND_COUNT}
    command = ["node", str(WORKERS / "reply_worker.mjs")]
    return json.loads(subprocess.check_output(command, input=json.dumps(job, default=str).encode()))


def report(label: str, rounds: Sequence[Sequence[float]]) -> bool:
    """Whether the targets hold. That for the peer is on ids, where it does the same job."""
    ours = statistics.median(each[0] for each in rounds)
    cost = statistics.median(each[0] / each[1] for each in rounds)
    speedups = [statistics.median(each[at] / each[0] for each in rounds) for at in range(2, len(rounds[0]))]
    holds = cost <= COST_MAX and all(speedup >= SPEEDUP_MIN for speedup in speedups[:1])
    shown = "".join(f"{speedup:15.1f}" for speedup in speedups)
    print(f"{label}{ours * 1e9:8.0f}{cost:14.2f}{shown}{' SLOW' * (not holds)}", flush=True)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with english.txt, as the corpus command builds it")
    text = (parser.parse_args().corpus / "english.txt").read_text("utf-8")
    peer = import_module("transformers").PreTrainedTokenizerFast(tokenizer_file=str(zoo.source_path("qwen3")))
    CACHE.mkdir(parents=True, exist_ok=True)
    holds = True
    ratios = f"{'decode steps':>14}{'x peer on ids':>15}{'on text':>15}"
    print(f"{'template':9}{'reply':6}{'ids':>7}  {'host':7}{'ns':>8}{ratios}")
    for family, name in TEMPLATES.items():
        path = CACHE / f"replies-{family}.tok"
        tok = dottok.Tokenizer.from_bytes(dottok.convert(zoo.tok_path("qwen3"), path, chat_template=published()[name]))
        for length in LENGTHS:
            for kind, message in messages_of(text[:length]).items():
                prompt, ids = ids_of(tok, message)
                label = f"{family:9}{kind:6}{len(ids):7}  "
                holds &= report(f"{label}Python ", time_python(tok, peer, family, prompt, ids))
                holds &= report(f"{label}Node   ", time_node(path, prompt, ids))
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
