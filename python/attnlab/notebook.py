"""The program's own figure, in a notebook."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .program import find_program
from .recorder import Recorder


@dataclass(frozen=True, repr=False)
class Figure:
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg


def show(
    weights: Any, tokens: Any = None, *, key_tokens: Any = None, layer: int | None = None, head: int | None = None
) -> Figure:
    """Draws [queries, keys], with heads, and layers, in front if there are any, or transformers' `attentions`.

    `tokens` names the queries, and the keys too unless `key_tokens` does. `layer` and `head` pick some of the grids.
    """
    flags = [f"--{name}={number}" for name, number in [("layer", layer), ("head", head)] if number is not None]
    with tempfile.TemporaryDirectory() as folder:
        Recorder(Path(folder, "Attention")).attention("attention", weights, 0, tokens=tokens, key_tokens=key_tokens)
        command = [find_program(), "export", "Attention", "figure.svg", "--view=heads", *flags]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        if done.returncode != 0:
            raise ValueError(done.stderr.strip())
        return Figure(Path(folder, "figure.svg").read_text(encoding="utf-8"))
