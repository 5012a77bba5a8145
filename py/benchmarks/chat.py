"""From messages to ids: speed beside `transformers` and Hugging Face's JS packages, memory, and the cost of fitting.

cd py && python -m benchmarks.chat CORPUS
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from dottok import Tokenizer
from dottok.system import bundled
from support import zoo

from . import CACHE, ROOT, WORKERS
from .peers import JINJA_JS, PEERS, environment

MODELS = ("qwen3", "llama3", "gemma3", "smollm2")
TURN_COUNT, TURN_LENGTH = 20, 400
#: Each is encoded once in a round, so that neither side lives on its cache of words.
CONVERSATION_COUNT = 200
ROUND_COUNT = 7
LONG_SIZE_BYTES = 10_000_000
SPEEDUP_MIN, MEMORY_FACTOR_MAX = 8, 12
FITTED_TURN_COUNT, FITTED_TOKENS_MAX, FITTING_COST_MAX = 200, 3500, 3

Messages = list[dict[str, str]]


def turns(text: str, first: int, count: int) -> Messages:
    starts = (TURN_LENGTH * index % (len(text) - TURN_LENGTH) for index in range(first, first + count))
    roles = ("user", "assistant")
    return [{"role": roles[turn % 2], "content": text[at : at + TURN_LENGTH]} for turn, at in enumerate(starts)]


def config_of(model: str) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((zoo.source_path(model).parent / "tokenizer_config.json").read_bytes())
    roles = {key: config[key] for key in ("bos_token", "eos_token") if config.get(key)}
    roles = {key: token if isinstance(token, str) else token["content"] for key, token in roles.items()}
    return {"chat_template": config["chat_template"], **roles}


def time_python(model: str, conversations: Sequence[Messages]) -> list[list[float]]:
    """For each round, our CPU seconds and theirs."""
    transformers = import_module("transformers")
    tok = Tokenizer.from_file(zoo.tok_path(model))
    reference = transformers.PreTrainedTokenizerFast(tokenizer_file=str(zoo.source_path(model)), **config_of(model))
    sides: list[Callable[[Messages], list[int]]] = [
        lambda messages: tok.apply_chat_template(messages, add_generation_prompt=True),
        lambda messages: reference.apply_chat_template(messages, add_generation_prompt=True, return_dict=False),
    ]
    if any(sides[0](messages) != sides[1](messages) for messages in conversations):
        sys.exit(f"{model}: the ids differ from those of transformers")
    return [[seconds(side, conversations) for side in sides] for _ in range(ROUND_COUNT)]


def seconds(side: Callable[[Messages], object], conversations: Sequence[Messages]) -> float:
    start = time.process_time()
    for messages in conversations:
        side(messages)
    return time.process_time() - start


def fitting_costs(tok: Tokenizer, text: str) -> list[float]:
    """In plain renders of the whole conversation: with no cache, and with that of the turn before."""
    messages = turns(text, 0, 2 * FITTED_TURN_COUNT - 1)
    cached = tok.prepare_chat(messages[:-2], max_tokens=FITTED_TOKENS_MAX).ids
    sides: list[Callable[[Messages], object]] = [
        partial(tok.apply_chat_template, add_generation_prompt=True),
        partial(tok.prepare_chat, max_tokens=FITTED_TOKENS_MAX),
        partial(tok.prepare_chat, max_tokens=FITTED_TOKENS_MAX, cached_ids=cached),
    ]
    rounds = [[seconds(side, [messages] * 10) for side in sides] for _ in range(ROUND_COUNT)]
    return [statistics.median(times[side] / times[0] for times in rounds) for side in (1, 2)]


def in_node(model: str, **job: object) -> Any:
    files = {
        "tok": zoo.tok_path(model),
        "source": zoo.source_path(model),
        "module": bundled.WEB_MODULE,
        "chatModule": bundled.CHAT_MODULE,
        "ours": ROOT / "wasm",
        "jinja": environment(JINJA_JS),
        "peer": environment(PEERS["tokenizers-js"]),
    }
    request = json.dumps({**files, "config": config_of(model), **job}, default=str)
    return json.loads(
        subprocess.check_output(["node", "--expose-gc", WORKERS / "chat_worker.mjs"], input=request.encode())
    )


def peak_in_python(model: str, path: Path) -> int:
    command = [sys.executable, str(WORKERS / "chat_worker.py"), str(zoo.tok_path(model)), str(path)]
    return int(subprocess.check_output(command))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with english.txt, as the corpus command builds it")
    parser.add_argument("--models", nargs="+", default=MODELS)
    options = parser.parse_args()
    text = (options.corpus / "english.txt").read_text("utf-8")
    conversations = [turns(text, index * TURN_COUNT, TURN_COUNT) for index in range(CONVERSATION_COUNT)]
    long_path = CACHE / "long-conversation.json"
    CACHE.mkdir(parents=True, exist_ok=True)
    long_path.write_text(json.dumps(turns(text, 0, LONG_SIZE_BYTES // TURN_LENGTH), ensure_ascii=False), "utf-8")

    failed = False
    print(f"{'model':10}{'host':8}{'dottok µs':>10}{'peer µs':>10}{'times as fast':>15}{'memory at 10 MB':>17}")
    for model in options.models:
        tok = Tokenizer.from_file(zoo.tok_path(model))
        ids = [tok.apply_chat_template(messages, add_generation_prompt=True) for messages in conversations]
        timed = in_node(model, conversations=conversations, ids=ids, roundCount=ROUND_COUNT)
        hosts = {
            "Python": (time_python(model, conversations), peak_in_python(model, long_path)),
            "Node": (timed, in_node(model, long=long_path)),
        }
        for host, (rounds, peak_bytes) in hosts.items():
            ours, theirs = (statistics.median(side) * 1e6 / CONVERSATION_COUNT for side in zip(*rounds, strict=True))
            speedup = statistics.median(theirs / ours for ours, theirs in rounds)
            factor = peak_bytes / LONG_SIZE_BYTES
            misses = " SLOW" * (speedup < SPEEDUP_MIN) + " OVER" * (factor > MEMORY_FACTOR_MAX)
            print(f"{model:10}{host:8}{ours:10.0f}{theirs:10.0f}{speedup:15.1f}{factor:15.1f} x{misses}", flush=True)
            failed |= bool(misses)
        cold, warm = fitting_costs(tok, text)
        misses = " SLOW" * (max(cold, warm) > FITTING_COST_MAX)
        print(
            f"{model:10}fitting {FITTED_TURN_COUNT} turns costs {cold:.1f} renders, and {warm:.1f} with a cache{misses}"
        )
        failed |= bool(misses)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
