#!/usr/bin/env python3
"""How cost grows, what measuring adds, generating, memory, and a busy core.  scaling.py [PART…]

Linux only. It needs `cargo build --release` and nothing else, prints figures, and judges nothing.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("ATTNLAB", str(HERE.parent.parent / "target/release/attnlab"))
SMALL = ("single-example", "bahdanau", "luong", "transformer")


def benchmark(name: str) -> Path:
    return next(HERE.rglob(f"{name}.yaml"))


def train(what: object, *settings: str, threads: int = 2) -> tuple[float, float]:
    return timed("train", what, f"--threads={threads}", *(f"--set={setting}" for setting in settings))


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    command = [PROGRAM, *map(str, arguments)]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def best(what: object, *settings: str, threads: int = 2) -> float:
    return min(train(what, *settings, threads=threads)[0] for _ in range(3))


def a_step(what: object, steps: int, *settings: str) -> float:
    return (best(what, f"train.steps={steps + 2}", *settings) - best(what, "train.steps=2", *settings)) / steps


def growth() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for words in (500, 5000):
            draw = random.Random(0)
            sides = [" ".join(f"w{draw.randrange(words)}" for _ in range(10)) for _ in range(20_000)]
            Path(folder, f"{words}.tsv").write_text("".join(f"{side}\t{side}\n" for side in sides))
        few, many = (
            f"task={{kind: pairs, tokens: spaces, valid: 0.0004, file: {folder}/{n}.tsv}}" for n in (500, 5000)
        )
        short, long = (f"task={{kind: reverse, valid_size: 2, length: [{n}, {n}]}}" for n in (10, 100))
        changes = {
            "batch": (["train.batch=32"], ["train.batch=320"]),
            "length": ([short], [long]),
            "vocabulary": ([few], [many]),
        }
        for name in ("bahdanau", "transformer"):
            for what, (small, large) in changes.items():
                ratio = a_step(benchmark(name), 15, *large) / a_step(benchmark(name), 100, *small)
                print(f"{name}: ten times the {what} takes {ratio:.1f} times as long")


def measuring() -> None:
    print(f"dates: the default evaluations add {best('dates') / best('dates', 'train.eval_every=0') - 1:.0%}")


def generating() -> None:
    """PAIRS names a scenario of sentence pairs, and INPUTS a file of at least 10,000 of its kind of input."""
    if not {"PAIRS", "INPUTS"} <= os.environ.keys():
        return print("generating: set PAIRS and INPUTS")
    lines = Path(os.environ["INPUTS"]).read_text().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        run, inputs = Path(folder, "run.attn"), Path(folder, "inputs.txt")
        timed("train", os.environ["PAIRS"], "--save", run)
        for beam in (1, 5):
            for count in (1000, 10_000):
                inputs.write_text("".join(random.Random(0).sample(lines, count)))
                seconds = min(timed("generate", run, "--inputs", inputs, f"--beam={beam}")[0] for _ in range(3))
                print(f"{count} sentences, with a beam of {beam}: {seconds:.2f} s")


def memory() -> None:
    for name in SMALL:
        print(f"{name}: {train(benchmark(name))[1]:.0f} MB")
    for steps in (1000, 100_000):
        print(f"dates at batch 2, {steps} steps: {train('dates', 'train.batch=2', f'train.steps={steps}')[1]:.1f} MB")
    print("paper-size: {:.1f} s, {:.0f} MB".format(*train("paper-size")))


def busy() -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            for name in SMALL:
                one, two = (best(benchmark(name), threads=threads) for threads in (1, 2))
                print(f"{name}: with one core busy, two threads take {two / one:.2f} of one thread's time")
        finally:
            other.kill()


if __name__ == "__main__":
    for part in (growth, measuring, generating, memory, busy):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
