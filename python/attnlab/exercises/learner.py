"""A learner's file, as functions that take and give NumPy arrays."""

import ast
import importlib
import inspect
import sys
import traceback
import types
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import to_numpy
from .catalogue import Exercise, Function


class Wrong(Exception):
    """A verdict: its message is for the learner."""

    def __init__(self, message: str, mistake: str | None = None, form: str = "") -> None:
        super().__init__(message)
        self.mistake = mistake
        self.form = form


def imports_torch(path: Path) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):
        # Running it will say what is wrong.
        return False
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return any(name.split(".")[0] == "torch" for name in names)


class Learner:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.torch: Any = importlib.import_module("torch") if imports_torch(path) else None
        self.module = types.ModuleType("exercise")

    def run_file(self) -> None:
        # Last, so that it can import its neighbours and none of them stands in for a library.
        sys.path.append(str(self.path.parent))
        self.module.__file__ = str(self.path)
        sys.modules["exercise"] = self.module
        self.guarded(lambda: exec(compile(self.path.read_bytes(), self.path, "exec"), vars(self.module)), "")

    def function(self, exercise: Exercise) -> Function:
        name, returns = exercise.right.__name__, exercise.returns
        own = getattr(self.module, name, None)
        if not callable(own):
            raise Wrong(f"{self.path.name} has no function `{name}`.")

        def call(*arguments: Any) -> Any:
            result = self.guarded(
                lambda: own(*map(self.given, arguments)), f" It was given {shown(exercise, arguments)}."
            )
            is_sequence = isinstance(result, (tuple, list)) and (len(returns) > 1 or isinstance(result, tuple))
            parts = list(result) if is_sequence and returns != ["ids"] else [result]
            if len(parts) != len(returns) or any(part is None for part in parts):
                counted = f"{len(parts)} value{'s' * (len(parts) != 1)}."
                found = "None. Is a `return` missing?" if result is None else counted
                raise Wrong(f"`{name}` must return {', '.join(returns)}, but it returned {found}")
            arrays = [as_numbers(part, what) for part, what in zip(parts, returns)]
            return arrays[0] if len(arrays) == 1 else tuple(arrays)

        return call

    def given(self, argument: Any) -> Any:
        """Always a copy, so that changing it in place spoils nothing."""
        if callable(argument):

            def given_function(rows: Any) -> Any:
                return self.given(argument(to_numpy(rows)))

            given_function.__qualname__ = argument.__name__
            return given_function
        if not isinstance(argument, np.ndarray):
            return argument
        if self.torch is None:
            return argument.copy()
        return self.torch.from_numpy(argument.astype(bool if argument.dtype == bool else np.float32, order="C"))

    def guarded(self, work: Function, context: str) -> Any:
        try:
            return work()
        except NotImplementedError as error:
            raise Wrong(f"Not written yet: {self.own_line(error)}") from None
        except SyntaxError as error:
            raise Wrong(f"{Path(error.filename or '').name}, line {error.lineno}: SyntaxError: {error.msg}") from None
        except (Exception, SystemExit) as error:
            said = f"{type(error).__name__}: {str(error)[:400].strip().rstrip('.')}"
            raise Wrong(f"{self.own_line(error)}\n{said}.{context}".strip()) from None

    def own_line(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == self.path.parent]
        return f"{Path(own[-1].filename).name}, line {own[-1].lineno}: {own[-1].line}" if own else ""


def as_numbers(value: Any, what: str) -> Any:
    try:
        return to_numpy(value).astype(np.float64)
    except (TypeError, ValueError):
        raise Wrong(f"`{what}` must be an array of numbers, but is a {type(value).__name__}.") from None


def shown(exercise: Exercise, arguments: tuple[Any, ...]) -> str:
    """The arguments by name, each array as its shape."""
    named = zip(inspect.signature(exercise.right).parameters, arguments)
    said = (
        f"{name} of shape {list(one.shape)}" if np.ndim(one) else f"{name}={one}"
        for name, one in named
        if not callable(one)
    )
    return ", ".join(said)
