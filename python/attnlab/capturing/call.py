"""One attention of one example."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

# Masks add −∞, the least float, −1e9 or −10,000.
HIDING = -5e3


@dataclass
class Call:
    weights: Tensor  # [heads, queries, keys]
    queries: Tensor | None = None  # [heads, queries, width]
    keys: Tensor | None = None  # [heads or fewer, keys, width]
    values: Tensor | None = None
    scale: float = 1.0
    bias: Tensor | None = None  # [heads or 1, queries, keys], added to the scores; −∞ hides a key
    extra_keys: int = 0  # at the end, and standing for no token: add_bias_kv, add_zero_attn, or a sink
    is_cross: bool = False
    name: str = ""


def as_floats(tensor: Tensor) -> Tensor:
    return tensor if tensor.is_cpu and tensor.dtype == torch.float32 else own_copy(tensor)


def own_copy(tensor: Tensor) -> Tensor:
    """The model may go on to change its tensors in place."""
    return tensor.detach().to("cpu", torch.float32, copy=True)


def additive(mask: Tensor, hides: bool) -> Tensor:
    """A boolean mask is `hides` where it hides a key."""
    if mask.dtype != torch.bool:
        return own_copy(mask)
    return torch.zeros(mask.shape, dtype=torch.float32, device="cpu").masked_fill(mask.cpu() == hides, -math.inf)


def causal_mask(queries: int, keys: int) -> Tensor:
    return additive(torch.ones(queries, keys, dtype=torch.bool, device="cpu").tril(), hides=False)


def dot_products(queries: Tensor, keys: Tensor) -> Tensor:
    group = len(queries) // len(keys)
    return queries @ (keys if group == 1 else keys.repeat_interleave(group, dim=0)).mT


def attend(queries: Tensor, keys: Tensor, values: Tensor, scale: float | None, bias: Tensor | None) -> Call:
    """The weights that a fused kernel uses but never gives out, before any dropout."""
    scale = queries.shape[-1] ** -0.5 if scale is None else float(scale)
    scores = dot_products(queries, keys) * scale
    if bias is None:
        return Call(scores.softmax(-1), queries, keys, values, scale)
    bias = bias.expand(len(bias) if bias.ndim == 3 else 1, *scores.shape[1:])
    sees_nothing = bias.isneginf().all(-1, keepdim=True)
    weights = (scores + bias).softmax(-1).masked_fill(sees_nothing, 0.0)
    return Call(weights, queries, keys, values, scale, bias.masked_fill(bias < HIDING, -math.inf))
