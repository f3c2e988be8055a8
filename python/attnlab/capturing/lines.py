"""From the calls that were seen to lines of the log: whole grids, each with its site and its tokens."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..arrays import as_text, checked_weights, to_floats
from .call import Call

CROSS_NAMES = re.compile("cross|multihead_attn|encoder_attn|encdec|src_attn", re.IGNORECASE)


def as_lines(calls: list[Call], source_tokens: Any, target_tokens: Any) -> list[dict[str, Any]]:
    calls = joined(calls)
    lines = [as_line(call) for call in calls]
    source, target = (None if tokens is None else as_text(tokens) for tokens in (source_tokens, target_tokens))
    crosses = [line["weights"].shape for line in lines if line["site"] == "cross"]
    if not crosses:
        source = target = source or target
    elif source and not target and all(rows == len(source) != columns for _, rows, columns in crosses):
        source, target = None, source
    for call, line in zip(calls, lines):
        _, rows, columns = line["weights"].shape
        of_queries = source if line["site"] == "encoder" else target
        of_keys = target if line["site"] == "decoder" else source
        if of_queries and len(of_queries) == rows:
            line["query_tokens"] = of_queries
        if of_keys and len(of_keys) + call.extra_keys == columns:
            line["key_tokens"] = of_keys + ["(no token)"] * call.extra_keys
    for tokens in filter(None, (source, target)):
        if not any(tokens in (line.get("query_tokens"), line.get("key_tokens", [])[: len(tokens)]) for line in lines):
            sizes = sorted({line["weights"].shape[1:] for line in lines})
            raise ValueError(f"{len(tokens)} tokens were given, but the grids have (queries, keys) of {sizes}")
    return lines


def as_line(call: Call) -> dict[str, Any]:
    _, rows, columns = call.weights.shape
    line = {"attention": call.name, "weights": checked_weights(call.weights), "scale": call.scale}
    for field, vectors in [("queries", call.queries), ("keys", call.keys), ("values", call.values)]:
        if vectors is not None:
            line[field] = to_floats(vectors, field)
    bias = np.zeros((1, rows, columns)) if call.bias is None else to_floats(call.bias, "the mask")
    bias = np.broadcast_to(bias, (len(bias) if bias.ndim == 3 else 1, rows, columns))
    is_future = ~np.tri(rows, columns, dtype=bool)
    if rows == columns and (bias == np.where(is_future, -np.inf, 0)).all():
        line["causal"] = True
    elif bias.any():
        line["bias"] = to_floats(bias[:1] if (bias == bias[:1]).all() else bias, "the mask")
    hides_the_future = rows > 1 and ((bias == -np.inf) | ~is_future)[..., :rows].all()
    if call.is_cross or CROSS_NAMES.search(call.name) or columns != rows + call.extra_keys:
        line["site"] = "cross"
    else:
        line["site"] = "decoder" if hides_the_future or "decoder" in call.name.lower() else "encoder"
    return line


def full_bias(call: Call) -> Tensor:
    return torch.zeros_like(call.weights) if call.bias is None else call.bias.expand_as(call.weights)


def joined(calls: list[Call]) -> list[Call]:
    """A decoder that runs a token at a time gives a row a call. Those rows make one grid."""
    grids: list[Call] = []
    for call in calls:
        earlier = [index for index, grid in enumerate(grids) if continues(grid, call)]
        if earlier:
            grids[earlier[-1]] = with_row(grids[earlier[-1]], call)
        else:
            grids.append(call)
    return grids


def continues(grid: Call, row: Call) -> bool:
    heads, rows, columns = row.weights.shape
    if (grid.name, len(grid.weights), 1) != (row.name, heads, rows) or grid.keys is None or row.keys is None:
        return False
    known = grid.weights.shape[-1]
    return columns - known in (0, 1) and torch.equal(grid.keys, row.keys[:, :known])


def with_row(grid: Call, row: Call) -> Call:
    new_keys = (0, row.weights.shape[-1] - grid.weights.shape[-1])
    return replace(
        row,
        weights=torch.cat([F.pad(grid.weights, new_keys), row.weights], dim=1),
        queries=torch.cat([grid.queries, row.queries], dim=1),
        bias=torch.cat([F.pad(full_bias(grid), new_keys, value=-math.inf), full_bias(row)], dim=1),
        is_cross=new_keys == (0, 0),
    )
