"""What recording costs a training loop, and what a long recording costs to open: recording.py [STEPS]"""

import os
import pty
import runpy
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import attnlab

EXAMPLE = Path(__file__).resolve().parents[2] / "python" / "examples" / "reverse.py"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


class WithoutCurves(attnlab.Recorder):
    def log(self, step: int, /, **curves: object) -> None:
        pass


def overhead(folder: Path, kind: type[attnlab.Recorder], what: str) -> None:
    train = runpy.run_path(str(EXAMPLE))["train"]
    train(40, kind(folder, overwrite=True))

    def ratio(is_plain_first: bool) -> float:
        recorders = [None, kind(folder, overwrite=True)][:: 1 if is_plain_first else -1]
        # Steps 0 to 39, and so two captures.
        first, second = (seconds(train, 39, recorder) for recorder in recorders)
        return second / first if is_plain_first else first / second

    ratios = [ratio(pair % 2 == 0) for pair in range(150)]
    print(f"{what} adds {statistics.median(ratios) - 1:.1%} to training")


def opening(folder: Path, steps: int) -> None:
    recorder, random = attnlab.Recorder(folder), np.random.default_rng(0)
    weights = random.dirichlet(np.ones(64), size=(6, 8, 64))
    for step in range(steps):
        recorder.log(step, loss=1 / (1 + step))
        recorder.attention("self", weights, step, tokens=range(64))

    def peak_kilobytes(*command: object) -> int:
        child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    command = [attnlab.find_program(), "inspect", folder, "--layer", 0, "--head", 0]
    taken = statistics.median(seconds(peak_kilobytes, *command) for _ in range(9))
    print(
        f"{steps} steps × 48 heads × 64 × 64 open in {taken * 1000:.0f} ms and {peak_kilobytes(*command) / 1000:.0f} MB"
    )


def stepping(folder: Path) -> None:
    """The real explorer, in a terminal of 200 × 50: from a key to the last byte that it draws."""
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (50, 200))
    command = [str(attnlab.find_program()), str(folder), "--theme", "dark"]
    environment = os.environ | {"ATTNLAB_HOME": str(folder.with_name("home")), "TERM": "xterm-256color"}
    child = subprocess.Popen(command, stdin=its_end, stdout=its_end, env=environment, start_new_session=True)

    def press(key: bytes, silence: float = 0.3) -> float:
        started, drawn = time.perf_counter(), None
        os.write(terminal, key)
        while select.select([terminal], [], [], silence)[0]:
            os.read(terminal, 1 << 16)
            drawn = time.perf_counter()
        assert drawn is not None, f"{key!r} drew nothing"
        return drawn - started

    press(b"", silence=2)
    press(b"2")
    for what, key in [("a step", b","), ("a jump", b"<")]:
        taken = [press(key) * 1000 for _ in range(15)]
        print(f"{what} in Heads takes {statistics.median(taken):.0f} ms, and {max(taken):.0f} at worst")
    with open(f"/proc/{child.pid}/status") as status:
        print("the explorer's peak is", *next(line for line in status if line.startswith("VmHWM")).split()[1:])
    child.kill()
    child.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        # First, since a child's peak counts its parent's memory, and PyTorch's is large.
        opening(Path(home, "long"), int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
        stepping(Path(home, "long"))
        overhead(Path(home, "small"), WithoutCurves, "a capture every 20 steps")
        overhead(Path(home, "small"), attnlab.Recorder, "that, with two curves at every step,")
