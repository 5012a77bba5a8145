"""SmolLM2-135M-Instruct in numpy. It stands in for an app's engine, and knows nothing of dottok."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
Floats = NDArray[np.float32]


class Model:
    """A Llama with a cache of keys and values."""

    def __init__(self, context_size: int) -> None:
        config = json.loads(Path(hf_hub_download(NAME, "config.json")).read_bytes())
        data = Path(hf_hub_download(NAME, "model.safetensors")).read_bytes()
        tensors = safetensors.deserialize(data)  # type: ignore[no-untyped-call]
        self._weights = {
            # A bfloat16 is the upper half of a float32.
            name.removeprefix("model.").removesuffix(".weight"): (
                np.left_shift(np.frombuffer(tensor["data"], "<u2"), 16, dtype=np.uint32)
                .view(np.float32)
                .reshape(tensor["shape"])
            )
            for name, tensor in tensors
        }
        self._epsilon = config["rms_norm_eps"]
        self._group_count = config["num_key_value_heads"]
        head_size = config["hidden_size"] // config["num_attention_heads"]
        angles = np.outer(np.arange(context_size), config["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size))
        self._turns = np.exp(1j * angles).astype(np.complex64)
        shape = (config["num_hidden_layers"], 2, self._group_count, 1, context_size, head_size)
        self._cache = np.zeros(shape, np.float32)
        self._cached_count = 0
        self._context_size = context_size

    def generate(
        self, ids: Sequence[int], *, keep: int = 0, mask_logits: Callable[[Floats], object] | None = None
    ) -> Iterator[int]:
        """The likeliest ids after these, until the context is full. The first `keep` are those of the last run."""
        # The last id that it gave was never fed to it.
        self._cached_count = min(keep, self._cached_count)
        unseen = ids[self._cached_count :]
        while self._cached_count + len(unseen) < self._context_size:
            logits = self._feed(unseen)
            if mask_logits:
                mask_logits(logits)
            unseen = [int(logits.argmax())]
            yield unseen[0]

    def _feed(self, ids: Sequence[int]) -> Floats:
        """The logits after the last of them."""
        weights = self._weights
        state = weights["embed_tokens"][list(ids)]
        for index, cache in enumerate(self._cache):
            layer = f"layers.{index}"
            state += self._attend(self._normalize(state, f"{layer}.input_layernorm"), f"{layer}.self_attn", cache)
            inputs = self._normalize(state, f"{layer}.post_attention_layernorm")
            gate, up = (inputs @ weights[f"{layer}.mlp.{name}_proj"].T for name in ("gate", "up"))
            state += (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ weights[f"{layer}.mlp.down_proj"].T
        self._cached_count += len(ids)
        logits: Floats = weights["embed_tokens"] @ self._normalize(state[-1], "norm")
        return logits

    def _normalize(self, state: Floats, name: str) -> Floats:
        scaled: Floats = state / np.sqrt((state * state).mean(-1, keepdims=True) + self._epsilon) * self._weights[name]
        return scaled

    def _attend(self, inputs: Floats, name: str, cache: Floats) -> Floats:
        count, size = len(inputs), cache.shape[-1]
        start, end = self._cached_count, self._cached_count + count

        def heads(part: str) -> Floats:
            """By group, head, place and dimension."""
            projected: Floats = inputs @ self._weights[f"{name}.{part}_proj"].T
            return projected.reshape(count, self._group_count, -1, size).transpose(1, 2, 0, 3)

        def rotated(vectors: Floats) -> Floats:
            turned = (vectors[..., : size // 2] + 1j * vectors[..., size // 2 :]) * self._turns[start:end]
            return np.concatenate([turned.real, turned.imag], -1)

        cache[..., start:end, :] = rotated(heads("k")), heads("v")
        keys, values = cache[..., :end, :]
        scores = rotated(heads("q")) @ keys.swapaxes(-1, -2) / size**0.5
        scores[..., np.arange(end) > np.arange(start, end)[:, None]] = -np.inf
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ values
        outputs: Floats = mixed.transpose(2, 0, 1, 3).reshape(count, -1) @ self._weights[f"{name}.o_proj"].T
        return outputs
