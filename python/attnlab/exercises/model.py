"""A Transformer that attnlab trained on dates, put together round a learner's functions."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from . import answers
from .catalogue import Function

# The exercises whose functions it is made of.
PARTS = ["attention", "causal-mask", "positions", "generate"]


class Converter:
    def __init__(self, trained: Path, functions: dict[str, Function]) -> None:
        self.facts = json.loads(trained.read_bytes())
        self.tensors = {name: np.reshape(numbers, shape) for name, (shape, numbers) in self.facts["tensors"].items()}
        self.functions = functions
        # Of the last attention that ran: the decoder's on the input.
        self.last: dict[str, Any] = {}

    def convert(self) -> list[int]:
        facts = self.facts
        ids = self.functions["generate"](self.logits, facts["start"], facts["end"], 20)
        return [int(one) for one in ids]

    def logits(self, ids: Any) -> Array:
        memory = self.stack("encoder", self.embed("source", self.facts["source_ids"]), None)
        return self.linear("output", self.stack("decoder", self.embed("target", ids), memory))

    def embed(self, side: str, ids: Any) -> Array:
        rows = self.tensors[f"{side}_embedding.weight"][np.asarray(ids, int)]
        return rows * np.sqrt(rows.shape[1]) + self.functions["positions"](*rows.shape)

    def stack(self, side: str, x: Array, memory: Array | None) -> Array:
        for layer in (f"{side}.layers.{number}" for number in range(self.facts["layers"])):
            mask = None if memory is None else self.functions["causal-mask"](len(x)) != 0
            x = self.norm(f"{layer}.norm1", x + self.attend(f"{layer}.self_attn", x, x, mask))
            if memory is not None:
                x = self.norm(f"{layer}.norm2", x + self.attend(f"{layer}.multihead_attn", x, memory, None))
            fed = self.linear(f"{layer}.linear2", np.maximum(self.linear(f"{layer}.linear1", x), 0))
            x = self.norm(f"{layer}.norm{2 if memory is None else 3}", x + fed)
        return x

    def attend(self, name: str, x: Array, memory: Array, mask: Array | None) -> Array:
        matrices, biases = (np.split(self.tensors[f"{name}.in_proj_{part}"], 3) for part in ("weight", "bias"))
        projected = (rows @ matrix.T + bias for rows, matrix, bias in zip((x, memory, memory), matrices, biases))
        q, k, v = (rows.reshape(1, len(rows), self.facts["heads"], -1).swapaxes(1, 2) for rows in projected)
        output, weights = self.functions["attention"](q, k, v, mask)
        self.last = {"weights": weights[0], "queries": q[0], "keys": k[0], "values": v[0]}
        return self.linear(f"{name}.out_proj", output[0].swapaxes(0, 1).reshape(x.shape))

    def linear(self, name: str, x: Array) -> Array:
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, name: str, x: Array) -> Array:
        return answers.layer_norm(x) * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def line(self) -> dict[str, Any]:
        """For a recording: where it looks while it is given attnlab's own answer."""
        facts = self.facts
        self.logits([facts["start"], *facts["output_ids"]])
        written = [facts["vocabulary"][one] for one in [*facts["output_ids"], facts["end"]]]
        return {**self.last, "site": "cross", "query_tokens": written, "key_tokens": facts["source"]}
