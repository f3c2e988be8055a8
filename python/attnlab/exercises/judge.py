"""Compares a function's numbers with the right ones, and then with those of each mistake."""

from itertools import permutations
from typing import Any

import numpy as np

from ..arrays import Array
from .catalogue import Exercise, Function
from .learner import Wrong, shown
from .mistakes import WHERE, WHY

# Room for float32, and far below what any mistake changes.
TOLERANCE = 1e-3


def differs(found: Array, wanted: Array) -> Array:
    return ~np.isclose(found, wanted, rtol=TOLERANCE, atol=TOLERANCE)


def is_same(found: Array, wanted: Array) -> bool:
    return found.shape == wanted.shape and not differs(found, wanted).any()


def is_reordered(found: list[Array], wanted: list[Array], count: int) -> bool:
    """Each case has `count` results."""
    starts = range(0, len(found), count)
    return any(
        all(is_same(found[start + at], wanted[start + to]) for at, to in enumerate(order) for start in starts)
        for order in permutations(range(count))
    )


def results(function: Function, exercise: Exercise, **flags: Any) -> list[Array]:
    """Each case's, one after another."""
    returned = (function(*case, **flags) for case in exercise.cases)
    return [np.asarray(part, float) for one in returned for part in (one if isinstance(one, tuple) else [one])]


def is_explained(found: Array, mistaken: Array, is_nan_the_fault: bool) -> bool:
    """A row that is all masked gives NaN with −∞ and something else with −1e9, so such a row proves nothing."""
    if found.shape != mistaken.shape:
        return False
    is_open = ~np.isfinite(mistaken)
    return not (differs(found, mistaken) & ~is_open).any() and not (
        is_nan_the_fault and np.isfinite(found[is_open]).any()
    )


def judge(own: Function, exercise: Exercise) -> None:
    """Raises `Wrong` unless it is right."""
    found, wanted = results(own, exercise), results(exercise.right, exercise)
    wrong = [at for at, pair in enumerate(zip(found, wanted)) if not is_same(*pair)]
    if not wrong:
        return
    for mistake in exercise.mistakes:
        mistaken = results(exercise.right, exercise, mistake=mistake)
        if all(is_explained(one, other, mistake in ("overflow", "one_maximum")) for one, other in zip(found, mistaken)):
            name, _, form = mistake.partition("/")
            raise Wrong(WHY[name] + WHERE.get(mistake, ""), name, form)
    if is_reordered(found, wanted, len(exercise.returns)):
        raise Wrong(f"The results are the other way round: return {', '.join(exercise.returns)}.")
    # A wrong shape says most, and wrong weights come before the output that is made of them.
    at = min(wrong, key=lambda at: (found[at].shape == wanted[at].shape, at // len(exercise.returns), -at))
    case, part = divmod(at, len(exercise.returns))
    what = exercise.returns[part]
    message = f"{difference(what, found[at], wanted[at])}."
    if what == "weights" and found[at].shape == wanted[at].shape and differs(found[at].sum(-1), np.ones(1)).any():
        message += " Each row of weights must add up to 1, and yours do not."
    given = shown(exercise, exercise.cases[case])
    raise Wrong(f"{message} No known mistake gives these numbers by itself. It was given {given}.")


def difference(what: str, found: Array, wanted: Array) -> str:
    if found.shape != wanted.shape:
        return f"{what} has the shape {list(found.shape)}, and should have {list(wanted.shape)}"
    cell = tuple(np.argwhere(differs(found, wanted))[0].tolist())
    return f"{what}{list(cell)} is {found[cell]:.4g}, and should be {wanted[cell]:.4g}"
