"""Patching and path patching of a decoder, with plain hooks in transformers. Every prompt is one row of a batch."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

Head = tuple[int, int]
ROLES = ["query", "key", "value"]


class Study:
    """`own` and `other` are [prompts, tokens]; `target` and `against` have a token for each prompt."""

    def __init__(
        self, model: Any, own: torch.Tensor, other: torch.Tensor, target: list[int], against: list[int]
    ) -> None:
        self.model, self.own, self.target, self.against = model, own, target, against
        self.family, self.heads = model.config.model_type, model.config.num_attention_heads
        blocks = model.base_model.h if self.family == "gpt2" else model.base_model.layers
        name, join = {"gpt2": ("attn", "c_proj"), "gpt_neox": ("attention", "dense")}.get(
            self.family, ("self_attn", "o_proj")
        )
        self.attentions = [getattr(block, name) for block in blocks]
        self.joins = [getattr(attention, join) for attention in self.attentions]
        self.contexts, self.other_contexts = self.record(own), self.record(other)

    def figures(self, ids: torch.Tensor | None = None) -> torch.Tensor:
        logits = self.model(self.own if ids is None else ids, logits_to_keep=1, use_cache=False).logits[:, -1]
        rows = range(len(logits))
        return torch.as_tensor(logits[rows, self.target] - logits[rows, self.against])

    def record(self, ids: torch.Tensor) -> list[torch.Tensor]:
        contexts: list[torch.Tensor] = []
        with ExitStack() as hooks:
            for join in self.joins:
                hooks.enter_context(join.register_forward_pre_hook(lambda _, given: contexts.append(given[0])))
            self.figures(ids)
        return contexts

    @contextmanager
    def sending(self, sender: Head, freezes_others: bool) -> Iterator[None]:
        def giving(context: torch.Tensor) -> Callable[..., tuple[torch.Tensor]]:
            return lambda *_: (context,)

        with ExitStack() as hooks:
            for layer, (join, context) in enumerate(zip(self.joins, self.contexts, strict=True)):
                if layer == sender[0]:
                    columns = torch.arange(context.shape[-1]) * self.heads // context.shape[-1] == sender[1]
                    context = torch.where(columns, self.other_contexts[layer], context)
                if layer == sender[0] or freezes_others:
                    hooks.enter_context(join.register_forward_pre_hook(giving(context)))
            yield

    def patched(self, head: Head) -> torch.Tensor:
        with self.sending(head, freezes_others=False):
            return self.figures()

    def path_to_output(self, sender: Head) -> torch.Tensor:
        with self.sending(sender, freezes_others=True):
            return self.figures()

    def path_to_heads(self, sender: Head, role: str, receivers: list[Head]) -> torch.Tensor:
        received: dict[Head, torch.Tensor] = {}

        def keep(head: Head) -> Callable[..., None]:
            return lambda _, __, output: received.update({head: output})

        def put_in(head: Head) -> Callable[..., torch.Tensor]:
            return lambda _, __, output: torch.where(self.columns(role, head[1], output), received[head], output)

        with self.sending(sender, freezes_others=True), ExitStack() as hooks:
            for head in receivers:
                hooks.enter_context(self.projection(role, head[0]).register_forward_hook(keep(head)))
            self.figures()
        with ExitStack() as hooks:
            for head in receivers:
                hooks.enter_context(self.projection(role, head[0]).register_forward_hook(put_in(head)))
            return self.figures()

    def projection(self, role: str, layer: int) -> Any:
        name = {"gpt2": "c_attn", "gpt_neox": "query_key_value"}.get(self.family, f"{role[0]}_proj")
        return getattr(self.attentions[layer], name)

    def columns(self, role: str, head: int, output: torch.Tensor) -> torch.Tensor:
        """Those of the projection's output that are this head's."""
        width, index = output.shape[-1], ROLES.index(role)
        if self.family in ("gpt2", "gpt_neox"):
            piece = index * self.heads + head if self.family == "gpt2" else 3 * head + index
            return torch.arange(width) * 3 * self.heads // width == piece
        count = self.heads if role == "query" else self.model.config.num_key_value_heads
        return torch.arange(width) * count // width == head * count // self.heads
