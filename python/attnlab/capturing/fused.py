"""PyTorch's attention functions. Each reader takes the example's number, and then that function's own arguments."""

import inspect
import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .call import Call, additive, as_floats, attend, causal_mask, own_copy

MULTI_HEAD_ARGUMENTS = list(inspect.signature(F.multi_head_attention_forward).parameters)


def pick(batch: Tensor, example: int) -> Tensor:
    """A batch of one is shared by all."""
    return batch[example if batch.size(0) > 1 else 0]


def of_dot_product(
    example: int,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Call:
    def by_head(tensor: Tensor) -> Tensor:
        """[batch, …, rows, columns] → [heads, rows, columns]"""
        tensor = pick(tensor, example) if tensor.ndim == query.ndim > 2 else tensor
        if query.ndim > 4:
            tensor = tensor.expand(*query.shape[1:-2], *tensor.shape[-2:])
        return torch.atleast_2d(tensor).reshape(-1, *torch.atleast_2d(tensor).shape[-2:])

    queries = own_copy(by_head(query[example].unsqueeze(0) if query.ndim > 2 else query))
    keys, values = own_copy(by_head(key)), own_copy(by_head(value))
    bias = None if attn_mask is None else additive(by_head(attn_mask), hides=False)
    if is_causal:
        bias = causal_mask(queries.shape[1], keys.shape[1]) + (0 if bias is None else bias)
    return attend(queries, keys, values, scale, bias)


def split_heads(rows: Tensor, heads: int) -> Tensor:
    return rows.unflatten(-1, (heads, -1)).transpose(0, 1)


def project(inputs: list[Tensor], matrices: Any, bias: Tensor | None) -> list[Tensor]:
    biases = [None] * 3 if bias is None else as_floats(bias).chunk(3)
    return [F.linear(as_floats(rows), as_floats(matrix), own) for rows, matrix, own in zip(inputs, matrices, biases)]


def multi_head_bias(given: dict[str, Any], example: int, queries: int, keys: int) -> Tensor | None:
    mask, padding = given.get("attn_mask"), given.get("key_padding_mask")
    if padding is None and given.get("is_causal") and not given.get("need_weights", True):
        # PyTorch then trusts the hint, and does not read the mask.
        return causal_mask(queries, keys)
    masks = []
    if mask is not None:
        masks.append(mask if mask.ndim == 2 else mask.unflatten(0, (-1, given["num_heads"]))[example])
    if padding is not None:
        masks.append(padding[example] if padding.ndim == 2 else padding)
    if not masks:
        return None
    zeros = torch.zeros(1, queries, keys, dtype=torch.float32, device="cpu")
    return sum((additive(one, hides=True) for one in masks), zeros)


def of_multi_head(example: int, *arguments: Any, **named: Any) -> Call:
    given = dict(zip(MULTI_HEAD_ARGUMENTS, arguments)) | named
    heads, is_batched = given["num_heads"], given["query"].ndim == 3
    inputs = [given[role][:, example] if is_batched else given[role] for role in ("query", "key", "value")]
    is_separate = given.get("use_separate_proj_weight")
    matrices = [given[f"{role}_proj_weight"] for role in "qkv"] if is_separate else given["in_proj_weight"].chunk(3)
    queries, keys, values = project(inputs, matrices, given["in_proj_bias"])

    bias = multi_head_bias(given, example, len(queries), len(keys))
    if given["bias_k"] is not None:
        keys, values = (
            torch.cat([keys, own_copy(given["bias_k"][0])]),
            torch.cat([values, own_copy(given["bias_v"][0])]),
        )
    if given["add_zero_attn"]:
        keys, values = F.pad(keys, (0, 0, 0, 1)), F.pad(values, (0, 0, 0, 1))
    extra_keys = len(keys) - len(inputs[1])
    if bias is not None and extra_keys:
        bias = F.pad(bias, (0, extra_keys))

    call = attend(split_heads(queries, heads), split_heads(keys, heads), split_heads(values, heads), None, bias)
    if bias is not None and given.get("need_weights", True):
        # On this path a query that sees no key gets NaN, which spreads through the model.
        call.weights = call.weights.masked_fill(bias.isneginf().all(-1, keepdim=True), math.nan)
    call.extra_keys = extra_keys
    call.is_cross = not torch.equal(inputs[0], inputs[1])
    return call


def of_fast_path(example: int, rows: Tensor, heads: int, matrix: Tensor, bias: Tensor, mask: Any, kind: Any) -> Call:
    """Self-attention. A mask of kind 1 is [batch, keys]; any other is [queries, keys], perhaps for each head."""
    queries, keys, values = (split_heads(one, heads) for one in project([rows] * 3, matrix.chunk(3), bias))
    if mask is not None:
        # These kernels hide every key whose mask is not 0.
        mask = additive((mask[example] if kind == 1 or mask.ndim == 4 else mask) != 0, hides=True)
    return attend(queries, keys, values, None, mask)


def of_native_multi_head(example: int, *arguments: Any) -> Call:
    query, _, _, _, heads, matrix, bias, _, _, mask, _, _, kind = arguments
    return of_fast_path(example, query[example], heads, matrix, bias, mask, kind)


def of_encoder_layer(example: int, *arguments: Any) -> Call:
    source, width, heads, matrix, bias, _, _, _, is_norm_first, epsilon, gain, shift, *_, mask, kind = arguments
    rows = own_copy(source[example])
    if is_norm_first:
        rows = F.layer_norm(rows, (width,), own_copy(gain), own_copy(shift), epsilon)
    return of_fast_path(example, rows, heads, matrix, bias, mask, kind)


READERS: dict[Any, Any] = {
    F.scaled_dot_product_attention: of_dot_product,
    F.multi_head_attention_forward: of_multi_head,
    torch._native_multi_head_attention: of_native_multi_head,
    torch._transformer_encoder_layer_fwd: of_encoder_layer,
}
