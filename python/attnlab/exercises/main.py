"""One check: `main(NAME, FILE, FOLDER)` writes verdict.json there, and the recordings `yours` and `expected`."""

import faulthandler
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..folder import Folder
from .catalogue import EXERCISES, WORDS, Exercise, Function
from .judge import differs, judge
from .learner import Learner, Wrong
from .model import PARTS, Converter

# For all of a learner's code. Starting Python and PyTorch is not counted.
SECONDS = 5


class Check:
    def __init__(self, learner: Learner, folder: Path) -> None:
        self.learner = learner
        self.folder = folder
        self.lines: dict[str, dict[str, Any]] = {}
        self.recordings = {name: Folder(folder / name, resume=False, overwrite=False) for name in ("yours", "expected")}

    def draw(self, whose: str, line: dict[str, Any]) -> None:
        self.lines[whose] = line
        self.recordings[whose].write(0, [{"attention": "attention", "tokens": WORDS, **line}])

    def exercise(self, exercise: Exercise) -> str:
        right = {**exercise.arithmetic, "weights": exercise.weights(exercise.right)}
        self.draw("expected", right)
        self.learner.run_file()
        own = self.learner.function(exercise)
        try:
            judge(own, exercise)
        except Wrong as wrong:
            # The grid of `multi_head` is read from its output, where a wrong join would look like wrong weights.
            if wrong.form != "join":
                self.draw_own(own, exercise)
            raise
        self.draw_own(own, exercise)
        return "Right, on every input."

    def draw_own(self, own: Function, exercise: Exercise) -> None:
        right = self.lines["expected"]
        # An answer of the wrong shape has no grid, and the verdict says why.
        with suppress(IndexError, ValueError, Wrong):
            weights = exercise.weights(own)
            if weights.shape == right["weights"].shape:
                labels: dict[str, Any] = {key: right[key] for key in ("query_tokens", "site") if key in right}
                self.draw("yours", {**labels, "weights": weights})

    def whole_model(self) -> str:
        trained = self.folder.parent / "model.json"
        parts = {name: EXERCISES[name]() for name in PARTS}
        self.draw("expected", Converter(trained, {name: part.right for name, part in parts.items()}).line())
        self.learner.run_file()
        own = {}
        for name in reversed(PARTS):
            own[name] = self.learner.function(parts[name])
            try:
                judge(own[name], parts[name])
            except Wrong as wrong:
                raise Wrong(f"In `{parts[name].right.__name__}`: {wrong}", wrong.mistake) from None
        converter = Converter(trained, own)
        self.draw("yours", converter.line())
        facts = converter.facts
        written = "".join(facts["vocabulary"][one] for one in converter.convert())
        if written != facts["text"]:
            raise Wrong(f"With your functions the model writes {written}, where it should write {facts['text']}.")
        return f"Right. With your functions, the model turns {facts['input']} into {written}."

    def first_difference(self) -> list[int] | None:
        """[head, query, key]"""
        if "yours" not in self.lines:
            return None
        yours, right = (self.lines[whose]["weights"] for whose in ("yours", "expected"))
        cells = np.argwhere(differs(yours, right).reshape(-1, *right.shape[-2:]))
        return [int(index) for index in cells[0]] if len(cells) else None


def main(name: str, file: str, folder: str) -> None:
    check = Check(Learner(Path(file).absolute()), Path(folder))
    with open(check.folder / "stuck.txt", "w") as stuck, np.errstate(all="ignore"):
        # From a thread in C, so it ends a loop that catches every exception too.
        faulthandler.dump_traceback_later(SECONDS, exit=True, file=stuck)
        try:
            message = check.whole_model() if name == "generate" else check.exercise(EXERCISES[name]())
            verdict = {"passed": True, "mistake": None, "message": message, "cell": check.first_difference()}
        except Wrong as wrong:
            message = str(wrong).encode(errors="replace").decode()
            cell = check.first_difference()
            if "yours" in check.lines and cell is None:
                message += " The fault does not show in the grid of the small input."
            verdict = {"passed": False, "mistake": wrong.mistake, "message": message, "cell": cell}
        (check.folder / "verdict.json").write_text(json.dumps(verdict))
