"""Softmax and weighted sum, with room for faults and interventions.

A sound model of 2017 never comes here: models.py runs it on stock PyTorch modules.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Intervention = dict[str, Any]


class Tampered(nn.Module):
    """One attention, from its scores on. Every tensor is [batch, head, query, key or width]."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__()
        self.down_columns = "softmax_over_queries" in faults
        self.linear = False
        self.interventions: list[Intervention] = []
        self.seen: list[dict[str, Tensor]] | None = None  # make it a list to keep every run's tensors

    def chosen(self, actions: tuple[str, ...], heads: int) -> list[tuple[Intervention, Tensor]]:
        """The interventions that do one of `actions`, each with a mask of its heads."""
        numbers = torch.arange(heads).view(1, heads, 1, 1)
        wanted = (one for one in self.interventions if one["do"] in actions)
        return [(one, numbers == one.get("head", numbers)) for one in wanted]

    def forward(
        self, vectors: tuple[Tensor, Tensor, Tensor], scores: Tensor, masked: Tensor, first_query: int = 0
    ) -> tuple[Tensor, Tensor]:
        """`vectors` is the queries, keys and values. Returns the context and the weights."""
        _, heads, rows, columns = scores.shape
        masked = masked.expand_as(scores)
        for one, head in self.chosen(("temperature",), heads):
            scores = torch.where(head, scores / one["value"], scores)

        # A finite stand-in for -inf lets a fully masked column come out as 0.
        weights = scores.masked_fill(masked, -1e30).softmax(2 if self.down_columns else 3).masked_fill(masked, 0)
        if self.linear:
            shown = scores.masked_fill(masked, 0)
            weights = shown / shown.sum(3, keepdim=True).clamp(min=1e-30)

        for one, where in self.chosen(("uniform", "hard", "force"), heads):
            if one["do"] == "uniform":
                constant = (~masked).to(weights.dtype) / (~masked).sum(3, keepdim=True).clamp(min=1)
            elif one["do"] == "hard":
                constant = F.one_hot(weights.argmax(3), columns).to(weights.dtype)
            else:
                constant = (torch.arange(columns) == one["key"]).to(weights.dtype)
                key_is_visible = (constant * ~masked).sum(3, keepdim=True) > 0
                where = where & key_is_visible & (first_query + torch.arange(rows)[:, None] == one["query"])
            weights = torch.where(where, constant, weights)

        context = weights @ vectors[2]
        for _, head in self.chosen(("mute",), heads):
            context = context.masked_fill(head, 0)

        if self.seen is not None:
            scores.retain_grad()
            shown = {"scores": scores.masked_fill(masked, -math.inf), "weights": weights, "context": context}
            self.seen.append(
                dict(zip(("queries", "keys", "values"), vectors, strict=True), live_scores=scores, **shown)
            )
        return context, weights


def places(model: nn.Module) -> dict[tuple[str, int], Tampered]:
    """Each attention by (site, layer)."""
    found = {}
    for name, module in model.named_modules():
        if isinstance(module, Tampered):
            parts = name.split(".")  # tampered, or decoder.layers.0.self_attn.tampered
            found[parts[0] if "self_attn" in parts else "cross", int(parts[2]) if len(parts) > 1 else 0] = module
    return found


def intervene(model: nn.Module, interventions: list[Intervention]) -> None:
    """Makes these the model's interventions. Heads are given by number, not by role."""
    for (site, layer), module in places(model).items():
        module.interventions = [
            one for one in interventions if (one.get("site", site), one.get("layer", layer)) == (site, layer)
        ]
