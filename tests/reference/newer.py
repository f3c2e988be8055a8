"""The parts of a Transformer that came after 2017, written from their papers in another way than attnlab's own."""

import math
from typing import Any

import torch
from torch import Tensor, nn

Spec = dict[str, Any]
NEWER_KEYS = ("kv_heads", "window", "attention", "bias", "qk_norm")
BUCKETS, FARTHEST = 32, 128


def norm_for(spec: Spec) -> nn.Module:
    if spec.get("norm") == "none":
        return nn.Identity()
    if spec.get("normalization") == "rms":
        return nn.RMSNorm(spec["d_model"], eps=1e-5)
    return nn.LayerNorm(spec["d_model"], bias=spec.get("bias", True))


def slopes(heads: int) -> list[float]:
    """ALiBi's. Where the heads are no power of two, every other slope of the next power makes up the number."""
    whole = 2 ** math.floor(math.log2(heads))
    series = [2 ** (-8 * (head + 1) / whole) for head in range(whole)]
    return series if whole == heads else series + slopes(2 * whole)[::2][: heads - whole]


def bucket(offset: int, causal: bool) -> int:
    """T5's, for a key this far after its query."""
    count = BUCKETS if causal else BUCKETS // 2
    distance, near = max(-offset, 0) if causal else abs(offset), count // 2
    if distance >= near:
        distance = near + int(math.log(distance / near) / math.log(FARTHEST / near) * (count - near) + 1e-9)
    return min(distance, count - 1) + (count if offset > 0 and not causal else 0)


class Positional(nn.Module):
    """What positions do inside one stack's self-attention."""

    def __init__(self, spec: Spec, causal: bool) -> None:
        super().__init__()
        self.spec, self.causal, self.kind = spec, causal, spec.get("positions")
        if self.kind == "relative":
            self.weight = nn.Parameter(torch.randn(BUCKETS, spec["heads"]))

    def rotated(self, x: Tensor) -> Tensor:
        """Each pair is a complex number, and turning it is a multiplication."""
        if self.kind != "rope":
            return x
        length, width = x.shape[-2:]
        speeds = self.spec.get("rope_base", 10000) ** (-torch.arange(0, width, 2, dtype=x.dtype) / width)
        turned = torch.complex(*x.chunk(2, -1)) * torch.exp(1j * torch.arange(length)[:, None] * speeds)
        return torch.cat((turned.real, turned.imag), -1)

    def bias(self, length: int) -> Tensor:
        """[heads, queries, keys], or what broadcasts to it."""
        if self.kind == "alibi":
            return -torch.tensor(slopes(self.spec["heads"]))[:, None, None] * offsets(length).abs()
        if self.kind == "relative":
            buckets = [[bucket(offset, self.causal) for offset in row] for row in offsets(length).tolist()]
            return self.weight[torch.tensor(buckets)].permute(2, 0, 1)
        return torch.zeros(1)

    def too_far(self, length: int) -> Tensor:
        return offsets(length).abs() >= self.spec.get("window", length)


def offsets(length: int) -> Tensor:
    """Key minus query."""
    return torch.arange(length) - torch.arange(length)[:, None]
