"""Each exercise's inputs, made to tell its mistakes apart, and the small one that is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Array
from . import answers

Function = Callable[..., Any]
WORDS = ["the", "cat", "sat", "down"]
SCALES = ["no_scale", "scaled_by_d_model", "scaled_by_d_model/no root", "no_square_root", "scaled_by_tokens"]
WHOLE_SUMS = ["softmax_over_everything", "softmax_over_everything/the sum alone"]
AXES = ["softmax_over_queries", "softmax_over_heads", *WHOLE_SUMS]


@dataclass
class Exercise:
    right: Function
    returns: list[str]
    # Arguments. The first is drawn; in the others, axes differ in size, so that taking one for another shows.
    cases: list[tuple[Any, ...]]
    # What follows a slash tells apart forms of one mistake.
    mistakes: list[str]
    # The weights that a function gives on the small input.
    weights: Callable[[Function], Array]
    # The rest of the right answer's line in a recording.
    arithmetic: dict[str, Any] = field(default_factory=dict)


def normal(*shape: int, seed: int = 0) -> Array:
    """Exact in float32 too."""
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32).astype(np.float64)


# Small enough to check by hand: [tokens, width].
Q = np.array([[1.0, 0, 1, 0], [0, 2, 0, 1], [1, 2, 0, 0], [0, 1, 2, 1]])
K = np.array([[1.0, 0, 0, 0], [0, 2, 1, 0], [1, 0, 2, 1], [0, 1, 0, 1]])
V = np.eye(4)


def weights_of(queries: Array, keys: Array) -> Array:
    return answers.softmax(queries @ keys.swapaxes(-1, -2) / np.sqrt(keys.shape[-1]))


def softmax() -> Exercise:
    far_apart = normal(3, 5) + np.array([[1000.0], [0.0], [-1000.0]])
    cases = [(Q @ K.T,), (normal(2, 3, 5),), (far_apart,)]
    mistakes = ["softmax_over_queries", "overflow", "one_maximum"]
    arithmetic = {"queries": Q, "keys": K, "scale": 1}
    return Exercise(answers.softmax, ["weights"], cases, mistakes, lambda own: own(Q @ K.T), arithmetic)


def attention() -> Exercise:
    small = (Q[None, None], K[None, None], V[None, None], answers.causal_mask(4))
    q, k, v = normal(2, 3, 5, 8), normal(2, 3, 7, 8), normal(2, 3, 7, 6)
    # Each row and each column has both, so that no way of masking can give NaN.
    scattered = np.indices((2, 3, 5, 7)).sum(axis=0) % 3 > 0
    padding = (np.arange(7) < np.array([[6], [4]]))[:, None, None]
    cases = [small, (q, k, v), (q, k, v, scattered), (q, k, v, padding)]
    mistakes = [*SCALES, "scaled_by_tokens/queries", "scaled_by_value_width", *AXES]
    mistakes += ["mask_inverted", "mask_ignored", "mask_with_zero", "mask_added", "mask_after_softmax"]
    arithmetic = {"queries": Q, "keys": K, "values": V, "causal": True}
    returns = ["output", "weights"]
    return Exercise(answers.attention, returns, cases, mistakes, lambda own: own(*small)[1][0, 0], arithmetic)


def causal_mask() -> Exercise:
    def weights(own: Function) -> Array:
        return answers.attention(Q[None], K[None], V, own(4) != 0)[1][0]

    mistakes = ["mask_inverted", "mask_transposed", "hides_itself", "sees_one_ahead"]
    arithmetic = {"queries": Q, "keys": K, "causal": True}
    return Exercise(answers.causal_mask, ["mask"], [(4,), (7,), (1,)], mistakes, weights, arithmetic)


def from_a_decoder(right: Function, cases: list[tuple[Any, ...]], mistakes: list[str], **arithmetic: Any) -> Exercise:
    """The first case's batch is four states, which look at one memory."""
    arithmetic |= {"values": K, "scale": 1, "query_tokens": ["le", "chat", "s'est", "assis"], "site": "cross"}
    mistakes = [*mistakes, "softmax_over_queries", *WHOLE_SUMS, "no_softmax", "mean_for_sum"]
    return Exercise(right, ["context", "weights"], cases, mistakes, lambda own: own(*cases[0])[1], arithmetic)


def bahdanau() -> Exercise:
    w, u, v = normal(4, 3).round(1), normal(4, 3, seed=1).round(1), np.array([2.0, -1, 2])
    cases = [(Q, np.stack([K] * 4), w, u, v), (normal(3, 4), normal(3, 7, 6), normal(4, 5), normal(6, 5), normal(5))]
    mistakes = ["no_tanh", "tanh_before_the_sum"]
    return from_a_decoder(answers.bahdanau, cases, mistakes, queries=Q @ w, keys=K @ u, score_vector=v.tolist())


def luong() -> Exercise:
    w = np.eye(4) + np.eye(4, k=1) / 2
    cases = [(Q, np.stack([K] * 4), w), (normal(3, 4), normal(3, 7, 6), normal(4, 6) / 2)]
    return from_a_decoder(answers.luong, cases, ["scaled", "scaled/by the state"], queries=Q @ w, keys=K)


def multi_head() -> Exercise:
    # Each head's values are one-hot, and w_o changes nothing, so the output is the heads' weights side by side.
    queries, keys = np.stack([Q, K]), np.stack([K, Q[::-1]])
    w_q, w_k = (np.vstack([np.hstack(list(both)), np.zeros((4, 8))]) for both in (queries, keys))
    small = (np.hstack([V, V])[None], w_q, w_k, np.eye(8), np.eye(8), 2)
    matrices = [normal(12, 12, seed=seed) / 3 for seed in range(4)]
    cases = [small, (normal(2, 5, 12), *matrices, 3), (normal(3, 7, 12), *matrices, 2)]
    mistakes = [*SCALES, *AXES, "no_softmax", "one_head", "heads_not_swapped", "no_output_projection"]
    mistakes += ["matrices_transposed", *(f"scrambled_heads/{where}" for where in ("split", "join", "both"))]

    def weights(own: Function) -> Array:
        return np.stack(np.hsplit(own(*small)[0], 2))

    return Exercise(answers.multi_head, ["output"], cases, mistakes, weights, {"queries": queries, "keys": keys})


def positions() -> Exercise:
    mistakes = ["sines_then_cosines", "sine_and_cosine_swapped", "counts_from_one", "wrong_frequencies"]
    mistakes += [f"wrong_frequencies/{form}" for form in ("column", "twice", "twice the column")]
    table = answers.positions(4, 4)

    def weights(own: Function) -> Array:
        return weights_of(Q + own(4, 4), K + own(4, 4))

    arithmetic = {"queries": Q + table, "keys": K + table}
    return Exercise(answers.positions, ["table"], [(4, 4), (9, 6), (5, 16)], mistakes, weights, arithmetic)


def block() -> Exercise:
    def attend(rows: Array) -> Array:
        return weights_of(rows, rows) @ rows

    def weights(own: Function) -> Array:
        """Those of whatever the block gives its attention."""
        read = []

        def watched(rows: Array) -> Array:
            read.append(rows)
            return attend(rows)

        watched.__name__ = attend.__name__
        own(Q[None], watched, normal(4, 6), normal(6, 4))
        return weights_of(read[0][0], read[0][0])

    cases = [(Q[None], attend, normal(4, 6), normal(6, 4)), (3 * normal(2, 5, 6), attend, normal(6, 9), normal(9, 6))]
    mistakes = ["no_norm", "norm_over_tokens", "sample_variance", "norm_after", "residual_of_the_norm", "no_relu"]
    mistakes += ["no_residual", "no_residual/first", "no_residual/second"]
    arithmetic = {"queries": answers.layer_norm(Q), "keys": answers.layer_norm(Q)}
    return Exercise(answers.block, ["output"], cases, mistakes, weights, arithmetic)


def kv_cache() -> Exercise:
    # The values are one-hot, so the output is the weights.
    small = tuple(rows[None, None] for rows in (Q[3:], K[3:], V[3:], K[:3], V[:3]))
    large = (normal(2, 3, 1, 8), normal(2, 3, 1, 8, seed=1), normal(2, 3, 1, 6), normal(2, 3, 4, 8), normal(2, 3, 4, 6))
    mistakes = [*SCALES, *AXES, "new_token_left_out", "cache_ignored"]
    mistakes += ["cache_not_kept", "cache_dropped", "new_token_first"]
    arithmetic = {"queries": Q[3:], "keys": K, "values": V, "query_tokens": WORDS[3:], "site": "decoder"}
    returns = ["output", "keys", "values"]
    return Exercise(answers.step, returns, [small, large], mistakes, lambda own: own(*small)[0][0, 0], arithmetic)


def rope() -> Exercise:
    def weights(own: Function) -> Array:
        return weights_of(own(Q[None, None]), own(K[None, None]))[0, 0]

    cases = [(Q[None, None],), (normal(2, 3, 7, 10),)]
    mistakes = ["neighbours_paired", "turned_back", "turned_in_place", "wrong_frequencies", "counts_from_one"]
    arithmetic = {"queries": answers.rope(Q), "keys": answers.rope(K)}
    return Exercise(answers.rope, ["turned"], cases, mistakes, weights, arithmetic)


def generate() -> Exercise:
    def model(ids: list[int]) -> Array:
        """A stand-in for a model: each row predicts the sum of the ids so far, plus 2."""
        return np.eye(11)[(np.cumsum(ids) + 2) % 11]

    # It writes 3, 6, 1, 2, 4, 8, 5, and so on.
    cases = [(model, 1, 8, 12), (model, 1, 0, 4)]
    mistakes = ["first_row", "only_the_last_token", "never_stops"]
    mistakes += [f"keeps_markers/{which}" for which in ("start", "end", "both")]
    return Exercise(answers.generate, ["ids"], cases, mistakes, lambda _: V)


EXERCISES = {
    make.__name__.replace("_", "-"): make
    for make in (
        softmax,
        attention,
        causal_mask,
        bahdanau,
        luong,
        multi_head,
        positions,
        block,
        kv_cache,
        rope,
        generate,
    )
}
