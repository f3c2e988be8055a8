"""How many times faster than the faster of PyTorch and JAX is a training step? `run` starts this.

attnlab is timed from outside: a long run minus a short one, best of three. So its
time includes making batches and printing, and the peers' does not.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("ATTNLAB", str(HERE.parents[1] / "target/release/attnlab"))
WANTED = {"single-example": 2.0, "bahdanau": 4.0, "luong": 4.0, "transformer": 4.0, "wide": 1.8}
SHORT = 5


def train(scenario: Path, *settings: str) -> tuple[float, int, int]:
    """The seconds, steps and parameters of one run."""
    start = time.perf_counter()
    printed = subprocess.run([PROGRAM, "train", scenario, "--json", *settings], capture_output=True, check=True).stdout
    events = [json.loads(line) for line in printed.splitlines()]
    return time.perf_counter() - start, events[-1]["step"], events[0]["parameters"]


def ratio(scenario: Path) -> float:
    _, steps, parameters = train(scenario)
    long = min(train(scenario)[0] for _ in range(3))
    short = min(train(scenario, "--set", f"train.steps={SHORT}")[0] for _ in range(3))
    ours = 1e3 * (long - short) / (steps - SHORT)
    command = [sys.executable, "-B", str(HERE / "peers.py"), str(scenario)]
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[1] / "tests/reference")}
    peers = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, env=environment).stdout)
    if parameters != peers["parameters"]:
        sys.exit(f"{scenario.stem}: {parameters} parameters, but the peers have {peers['parameters']}")
    times: float = min(peers["jax_ms"], peers["torch_ms"]) / ours
    print(
        f"{scenario.stem}: {ours:.2f} ms, JAX {peers['jax_ms']}, PyTorch {peers['torch_ms']}:"
        f" {times:.1f}x, {peers['megaflops'] / ours:.0f} GFLOP/s",
        flush=True,
    )
    return times


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in WANTED]:
        sys.exit(f"there is no benchmark {unknown[0]}; use one of: {', '.join(WANTED)}")
    ratios = {name: ratio(HERE / f"{name}.yaml") for name in names or WANTED}
    slow = [f"{name}: wanted {WANTED[name]}x" for name, times in ratios.items() if times < WANTED[name]]
    summary = ", ".join(f"{name} {times:.1f}x" for name, times in ratios.items())
    print(*slow, f"{len(ratios) - len(slow)} of {len(ratios)} reach their ratio: {summary}", sep="\n")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main(sys.argv[1:])
