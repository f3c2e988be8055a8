"""Any framework's tensors as NumPy arrays, and the checks on what belongs with a grid of weights."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# The program's own limits.
MOST_TOKENS = 2048
MOST_HEADS = 4096
MOST_NUMBERS = 1 << 26


def to_numpy(tensor: Any) -> Array:
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu()
        # NumPy has no bfloat16.
        return np.asarray((tensor.float() if tensor.is_floating_point() else tensor).numpy())
    if isinstance(tensor, (list, tuple)):
        parts = [to_numpy(part) for part in tensor]
        if len({part.shape for part in parts}) > 1:
            raise ValueError(f"the parts of a list must have one shape, but have {[part.shape for part in parts]}")
        return np.array(parts)
    return np.asarray(tensor)


def to_floats(tensor: Any, what: str) -> Array:
    array = to_numpy(tensor)
    if array.dtype.kind in "OUSc":
        raise TypeError(f"{what} must be an array of real numbers, not {type(tensor).__name__} of {array.dtype}")
    if array.size > MOST_NUMBERS:
        raise ValueError(f"{what} has {array.size:,} numbers, and the limit is {MOST_NUMBERS:,}")
    return array.astype(np.float32, order="C")


def checked_weights(tensor: Any) -> Array:
    if isinstance(tensor, (list, tuple)) and len(tensor) > 0 and getattr(tensor[0], "ndim", 0) == 4:
        # transformers' `attentions`: [batch, heads, queries, keys] for each layer.
        tensor = [layer[0] for layer in tensor]
    weights = to_floats(tensor, "weights")
    if not 2 <= weights.ndim <= 4 or weights.size == 0:
        raise ValueError(
            f"weights has the shape {list(weights.shape)}, but must be [queries, keys], [heads, queries, keys] "
            "or [layers, heads, queries, keys]. Of a batch, give one example: weights[0]"
        )
    if max(weights.shape[-2:]) > MOST_TOKENS or math.prod(weights.shape[:-2]) > MOST_HEADS:
        raise ValueError(
            f"weights has the shape {list(weights.shape)}, and the limit is {MOST_HEADS} heads of {MOST_TOKENS} tokens"
        )
    return weights


def checked_vectors(tensor: Any, what: str, weights: Array) -> Array:
    """Queries, keys or values. Several heads may share theirs."""
    vectors = to_floats(tensor, what)
    wanted = [*weights.shape[:-2], weights.shape[-2 if what == "queries" else -1]]
    found = list(vectors.shape[:-1])
    if len(found) == len(wanted) > 1 and found[-2] > 0 and wanted[-2] % found[-2] == 0:
        found[-2] = wanted[-2]
    if found != wanted or vectors.size == 0:
        shape = ", ".join(map(str, wanted))
        raise ValueError(f"{what} has the shape {list(vectors.shape)}, but these weights need [{shape}, width]")
    return vectors


def as_text(tokens: Any) -> list[str]:
    """A string is a token a character. Ids are written as numbers."""
    if hasattr(tokens, "shape"):
        tokens = to_numpy(tokens).tolist()
    tokens = list(tokens)
    if len(tokens) == 1 and isinstance(tokens[0], (list, tuple)):
        tokens = tokens[0]
    if any(isinstance(token, (list, tuple)) for token in tokens):
        raise ValueError("tokens must be those of one example, not of a batch")
    plain = (token.item() if hasattr(token, "item") else token for token in tokens)
    encoded = (token if isinstance(token, bytes) else str(token).encode(errors="replace") for token in plain)
    return [token.decode(errors="replace") for token in encoded]


def checked_tokens(tokens: Any, what: str, count: int, axis: str) -> list[str]:
    text = as_text(tokens)
    if len(text) != count:
        raise ValueError(f"{what} has {len(text)} tokens, but the weights have {count} {axis}")
    return text


def padded_positions(padding: Any, keys: int) -> list[int]:
    given = to_numpy(padding)
    if given.dtype.kind in "iu" and given.ndim == 0 and 0 <= given <= keys:
        return list(range(keys - int(given), keys))
    given = given.reshape(-1)
    if given.dtype == bool and len(given) == keys:
        return [int(position) for position in np.flatnonzero(given)]
    if len(given) == keys and np.isin(given, (0, 1)).all():
        raise ValueError("padding of 0s and 1s could be meant either way: give booleans, such as attention_mask == 0")
    if len(given) == 0 or (given.dtype.kind in "iu" and ((given >= 0) & (given < keys)).all()):
        return [int(position) for position in given]
    raise ValueError(f"padding must be {keys} booleans, one for each key, or positions, or a count of keys at the end")
