"""What a training loop calls."""

import math
import operator
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .arrays import checked_tokens, checked_vectors, checked_weights, padded_positions, to_floats
from .folder import Folder

LAST_STEP = 1_000_000_000


class Recorder:
    """Writes curves and attention to a folder, which `attnlab FOLDER` follows as it grows.

    A folder that holds a recording is refused, unless `resume` goes on with it or `overwrite` replaces it.
    Everything is written at the call, so there is nothing to close.
    """

    def __init__(self, folder: str | os.PathLike[str], *, resume: bool = False, overwrite: bool = False) -> None:
        self._folder = Folder(folder, resume, overwrite)
        self._heads: dict[str, tuple[int, ...]] = {}

    def log(self, step: int, /, **curves: Any) -> None:
        """One number for each named curve."""
        figures = {name: _figure(name, value) for name, value in curves.items()}
        self._folder.write(_checked_step(step), [{"curves": figures}])

    def attention(
        self,
        name: str,
        weights: Any,
        step: int,
        *,
        tokens: Any = None,
        query_tokens: Any = None,
        key_tokens: Any = None,
        queries: Any = None,
        keys: Any = None,
        values: Any = None,
        scale: float | None = None,
        score_vector: Any = None,
        causal: bool = False,
        padding: Any = None,
        input: str = "",
    ) -> None:
        """Records one example's weights: [queries, keys], with heads, and layers, in front if there are any.

        `tokens` names both axes. `queries`, `keys` and `values` have a row for each token, and `scale` is what
        q·k was multiplied by. With a `score_vector` v, the score is v · tanh(q + k).
        `causal` and `padding` say what should be hidden: they hide nothing themselves.
        `input` names the example, where a run follows several.
        """
        if not isinstance(name, str):
            raise TypeError('the name comes first: recorder.attention("decoder", weights, step)')
        grid = checked_weights(weights)
        rows, columns = grid.shape[-2:]
        line: dict[str, Any] = {"attention": name, "input": str(input), "weights": grid, "causal": bool(causal)}
        axes = [("query_tokens", query_tokens, rows, "queries"), ("key_tokens", key_tokens, columns, "keys")]
        for field, own, count, axis in axes:
            if own is not None:
                line[field] = checked_tokens(own, field, count, axis)
            elif tokens is not None:
                line[field] = checked_tokens(tokens, "tokens", count, axis)
        for field, vectors in [("queries", queries), ("keys", keys), ("values", values)]:
            if vectors is not None:
                line[field] = checked_vectors(vectors, field, grid)
        if len({line[field].shape[-1] if field in line else None for field in ("queries", "keys")}) > 1:
            raise ValueError("give both queries and keys, of one width, or neither: their dot products are the scores")
        if scale is not None:
            line["scale"] = _figure("scale", scale)
        if score_vector is not None:
            line["score_vector"] = to_floats(score_vector, "score_vector").reshape(-1).tolist()
            if queries is None or len(line["score_vector"]) != line["queries"].shape[-1]:
                raise ValueError("score_vector needs queries and keys that are as wide as it is long")
        if padding is not None:
            line["padding"] = padded_positions(padding, columns)
        step = _checked_step(step)
        heads = (1, 1, *grid.shape[:-2])[-2:]
        if self._heads.setdefault(name, heads) != heads:
            raise ValueError(f"{name!r} had {list(self._heads[name])} layers and heads, and now has {list(heads)}")
        self._folder.write(step, [line])

    @contextmanager
    def capture(
        self,
        model: Any,
        step: int,
        *,
        tokens: Any = None,
        query_tokens: Any = None,
        key_tokens: Any = None,
        example: int = 0,
        input: str = "",
    ) -> Iterator[None]:
        """Records every attention of a PyTorch model that runs inside, for one example of the batch.

        For an encoder and a decoder, `key_tokens` is what the first reads and `query_tokens` what the second does.
        """
        from .capturing import Watcher, as_lines

        step = _checked_step(step)
        with Watcher(model, example).watching() as calls:
            yield
        if not calls:
            warnings.warn(
                "capture found no attention. It sees nn.MultiheadAttention, scaled_dot_product_attention and "
                "transformers' models. Hand over weights that you compute yourself with recorder.attention(...)",
                stacklevel=3,
            )
            return
        lines = as_lines(calls, tokens if key_tokens is None else key_tokens, query_tokens)
        self._folder.write(step, [{**line, "input": str(input)} for line in lines])

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        return None


def _checked_step(step: int) -> int:
    number = operator.index(step)
    if not 0 <= number <= LAST_STEP:
        raise ValueError(f"the step is {number}, but steps run from 0 to {LAST_STEP:,}")
    return number


def _figure(name: str, value: Any) -> float | None:
    """JSON has no NaN, so null stands for whatever is not finite."""
    if not isinstance(value, (int, float)):
        array = to_floats(value, name)
        if array.size != 1:
            raise ValueError(f"{name} must be one number, but has the shape {list(array.shape)}")
        value = array.item()
    return float(value) if math.isfinite(value) else None
