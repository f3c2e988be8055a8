"""The right answer to each exercise and, given a mistake's name, the answer which that mistake leads to."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array


def softmax(x: Array, mistake: str = "") -> Array:
    axis = {"softmax_over_queries": -2, "softmax_over_heads": 1, "softmax_over_everything": None}.get(mistake, -1)
    summed = None if mistake == "softmax_over_everything/the sum alone" else axis
    top = {"overflow": 0.0, "one_maximum": x.max()}.get(mistake, x.max(axis, keepdims=True))
    exp = np.exp(x - top)
    return exp / exp.sum(summed, keepdims=True)


def attention(q: Array, k: Array, v: Array, mask: Array | None = None, mistake: str = "") -> tuple[Array, Array]:
    heads, queries, width = q.shape[-3:]
    squared_divisors = {
        "no_scale": 1,
        "scaled_by_d_model": heads * width,
        "scaled_by_d_model/no root": (heads * width) ** 2,
        "no_square_root": width**2,
        "scaled_by_tokens": k.shape[-2],
        "scaled_by_tokens/queries": queries,
        "scaled_by_value_width": v.shape[-1],
    }
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(squared_divisors.get(mistake, width))
    if mask is not None and mistake not in ("mask_ignored", "mask_after_softmax"):
        hidden_score = {"mask_with_zero": 0.0, "mask_added": scores - 1}.get(mistake, -np.inf)
        scores = np.where(~mask if mistake == "mask_inverted" else mask, scores, hidden_score)
    weights = scores if mistake == "no_softmax" else softmax(scores, mistake)
    if mask is not None and mistake == "mask_after_softmax":
        weights = weights * mask
    return weights @ v, weights


def causal_mask(tokens: int, mistake: str = "") -> Array:
    query, key = np.indices((tokens, tokens))
    wrong = {
        "mask_inverted": key > query,
        "mask_transposed": key >= query,
        "hides_itself": key < query,
        "sees_one_ahead": key <= query + 1,
    }
    return wrong.get(mistake, key <= query)


def bahdanau(state: Array, memory: Array, w: Array, u: Array, v: Array, mistake: str = "") -> tuple[Array, Array]:
    query, keys = (state @ w)[:, None], memory @ u
    wrong = {"no_tanh": query + keys, "tanh_before_the_sum": np.tanh(query) + np.tanh(keys)}
    return _weighted_memory(wrong.get(mistake, np.tanh(query + keys)) @ v, memory, mistake)


def luong(state: Array, memory: Array, w: Array, mistake: str = "") -> tuple[Array, Array]:
    scores = np.einsum("bn,nm,btm->bt", state, w, memory)
    width = {"scaled": w.shape[1], "scaled/by the state": w.shape[0]}.get(mistake, 1)
    return _weighted_memory(scores / np.sqrt(width), memory, mistake)


def _weighted_memory(scores: Array, memory: Array, mistake: str) -> tuple[Array, Array]:
    weights = scores if mistake == "no_softmax" else softmax(scores, mistake)
    context = np.einsum("bt,btm->bm", weights, memory)
    return context / memory.shape[1] if mistake == "mean_for_sum" else context, weights


def multi_head(x: Array, w_q: Array, w_k: Array, w_v: Array, w_o: Array, heads: int, mistake: str = "") -> Array:
    batch, tokens, _ = x.shape
    if mistake == "matrices_transposed":
        w_q, w_k, w_v, w_o = w_q.T, w_k.T, w_v.T, w_o.T
    heads = 1 if mistake == "one_head" else heads

    def split(rows: Array) -> Array:
        if mistake == "heads_not_swapped":
            return rows.reshape(batch, tokens, heads, -1)
        if mistake in ("scrambled_heads/split", "scrambled_heads/both"):
            return rows.reshape(batch, heads, tokens, -1)
        return rows.reshape(batch, tokens, heads, -1).swapaxes(1, 2)

    context, _ = attention(split(x @ w_q), split(x @ w_k), split(x @ w_v), None, mistake)
    if mistake not in ("scrambled_heads/join", "scrambled_heads/both", "heads_not_swapped"):
        context = context.swapaxes(1, 2)
    joined = context.reshape(x.shape)
    return joined if mistake == "no_output_projection" else joined @ w_o


def positions(tokens: int, d_model: int, mistake: str = "") -> Array:
    position, column = np.indices((tokens, d_model))
    pair, is_sine = column // 2, column % 2 == 0
    if mistake == "sines_then_cosines":
        pair, is_sine = column % (d_model // 2), column < d_model // 2
    wrong = {"wrong_frequencies": pair, "wrong_frequencies/column": column, "wrong_frequencies/twice": 4 * pair}
    wrong["wrong_frequencies/twice the column"] = 2 * column
    angle = (position + (mistake == "counts_from_one")) / 10000 ** (wrong.get(mistake, 2 * pair) / d_model)
    return np.where(is_sine != (mistake == "sine_and_cosine_swapped"), np.sin(angle), np.cos(angle))


def layer_norm(x: Array, mistake: str = "") -> Array:
    axis = -2 if mistake == "norm_over_tokens" else -1
    variance = x.var(axis, keepdims=True, ddof=int(mistake == "sample_variance"))
    return x if mistake == "no_norm" else (x - x.mean(axis, keepdims=True)) / np.sqrt(variance + 1e-5)


def block(x: Array, attend: Callable[[Array], Array], w_1: Array, w_2: Array, mistake: str = "") -> Array:
    def feed_forward(rows: Array) -> Array:
        return (rows @ w_1 if mistake == "no_relu" else np.maximum(rows @ w_1, 0)) @ w_2

    for which, sublayer in [("first", attend), ("second", feed_forward)]:
        normed = layer_norm(x, mistake)
        if mistake == "norm_after":
            x = layer_norm(x + sublayer(x))
        elif mistake in ("no_residual", f"no_residual/{which}"):
            x = sublayer(normed)
        else:
            x = (normed if mistake == "residual_of_the_norm" else x) + sublayer(normed)
    return x


def step(q: Array, k: Array, v: Array, old_keys: Array, old_values: Array, mistake: str = "") -> tuple[Array, ...]:
    order = -1 if mistake == "new_token_first" else 1
    keys, values = (np.concatenate(parts[::order], axis=-2) for parts in [(old_keys, k), (old_values, v)])
    seen = {"new_token_left_out": (old_keys, old_values), "cache_ignored": (k, v)}.get(mistake, (keys, values))
    output, _ = attention(q, *seen, None, mistake)
    kept = {"cache_not_kept": (old_keys, old_values), "cache_dropped": (k, v)}.get(mistake, (keys, values))
    return output, *kept


def rope(x: Array, mistake: str = "") -> Array:
    tokens, width = x.shape[-2:]
    position, pair = np.indices((tokens, width // 2))
    exponent = (1 if mistake == "wrong_frequencies" else 2) * pair / width
    angle = (position + (mistake == "counts_from_one")) / 10000**exponent * (-1 if mistake == "turned_back" else 1)
    first, second = slice(0, width // 2), slice(width // 2, None)
    if mistake == "neighbours_paired":
        first, second = slice(0, None, 2), slice(1, None, 2)
    turned = x.copy()
    turned[..., first] = x[..., first] * np.cos(angle) - x[..., second] * np.sin(angle)
    a = (turned if mistake == "turned_in_place" else x)[..., first]
    turned[..., second] = a * np.sin(angle) + x[..., second] * np.cos(angle)
    return turned


def generate(model: Callable[[list[int]], Array], start: int, end: int, limit: int, mistake: str = "") -> list[int]:
    ids = [start]
    while len(ids) <= limit and (ids[-1] != end or mistake == "never_stops"):
        logits = model(ids[-1:] if mistake == "only_the_last_token" else ids)
        ids.append(int(logits[0 if mistake == "first_row" else -1].argmax()))
    if ids[-1] == end and mistake not in ("never_stops", "keeps_markers/end", "keeps_markers/both"):
        ids.pop()
    return ids if mistake in ("keeps_markers/start", "keeps_markers/both") else ids[1:]
