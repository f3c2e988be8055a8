"""Attention that transformers writes out: a matrix product, a softmax, and another product."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .call import HIDING, Call, dot_products, own_copy

SOFTMAXES = {F.softmax, torch.softmax, Tensor.softmax}
PRODUCTS = {torch.matmul, Tensor.matmul, Tensor.__matmul__, torch.bmm, Tensor.bmm, torch.baddbmm, Tensor.baddbmm}


def is_attention(module: Any) -> bool:
    kind = type(module)
    return kind.__module__.startswith("transformers") and "attention" in kind.__name__.lower()


class EagerReader:
    """Follows one run of one such module."""

    def __init__(self, module: Any, example: int) -> None:
        self.module = module
        self.example = example
        self.factors: list[tuple[Tensor, Tensor]] = []
        self.awaiting_values: Call | None = None

    def see_product(self, arguments: Any, named: dict[str, Any]) -> None:
        *_, left, right = (one for one in (*arguments, *named.values()) if isinstance(one, Tensor))
        call, self.awaiting_values = self.awaiting_values, None
        if call is None:
            self.factors.append((left, right))
        elif left.shape[-2:] == call.weights.shape[-2:]:
            call.values = self.by_head(right, len(call.weights))

    def see_softmax(self, scores: Tensor, weights: Tensor) -> Call | None:
        heads = weights.shape[1] if weights.ndim == 4 else getattr(self.module, "num_heads", 1)
        own_weights, own_scores = self.by_head(weights, heads), self.by_head(scores, heads)
        if own_weights is None or own_scores is None:
            return None
        call = self.awaiting_values = Call(own_weights, extra_keys=int(getattr(self.module, "sinks", None) is not None))
        is_hidden = own_scores < HIDING
        rest = torch.zeros_like(own_scores)
        for left, right in self.factors:
            if (left.shape[-2], right.shape[-1]) == weights.shape[-2:]:
                queries, keys = self.by_head(left, heads), self.by_head(right.mT, heads)
                if queries is not None and keys is not None and len(queries) == heads:
                    call.queries, call.keys = queries, keys
                    call.scale, rest = self.explain(own_scores, dot_products(queries, keys), queries.shape[-1])
                    break
        call.bias = rest.masked_fill(is_hidden, -math.inf)
        self.factors.clear()
        return call

    def explain(self, scores: Tensor, products: Tensor, width: int) -> tuple[float, Tensor]:
        """The scale that leaves least of the scores over, and what it leaves: positions' biases, if anything."""
        stated = getattr(self.module, "scaling", None)
        scales = [width**-0.5, 1.0] + ([stated] if isinstance(stated, float) else [])
        rests = {scale: (scores - scale * products).masked_fill(scores < HIDING, 0.0) for scale in scales}
        # A bias for distance is the same along each diagonal, and a wrong scale's remainder is not.
        slopes = {scale: rest.diff(dim=-1) for scale, rest in rests.items()}
        changes = {scale: slope[:, 1:, 1:] - slope[:, :-1, :-1] for scale, slope in slopes.items()}
        scale = min(scales, key=lambda scale: (changes[scale].tril(-1).abs().sum(), rests[scale].abs().sum()))
        is_rounding = rests[scale].abs().max() < 1e-4 * (1 + products.abs().max() * scale)
        return scale, torch.zeros_like(scores) if is_rounding else rests[scale]

    def by_head(self, tensor: Tensor, heads: int) -> Tensor | None:
        """From [batch, heads, …] or [batch × heads, …]. None for any other layout."""
        if tensor.ndim == 3 and len(tensor) % heads == 0:
            tensor = tensor.unflatten(0, (-1, heads))
        return own_copy(tensor[self.example]) if tensor.ndim == 4 and heads % tensor.shape[1] == 0 else None
