"""Does real work with another platform's build: check.py NATIVE_PROGRAM COMMAND…"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parent.parent
STARTS = {"svg": b"<svg", "png": b"\x89PNG", "gif": b"GIF89a", "html": b"<!doctype html>", "csv": b"variant,"}


def run(program: list[str], folder: Path, *arguments: str) -> list[Any]:
    """The lines of JSON that it prints."""
    command = [*program, *arguments, "--json"]
    # Files, since Wine's server outlives the program and would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        status = subprocess.call(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{command} ended with {status}:\n{errors.read().decode(errors='replace')}")
        return [json.loads(line) for line in output]


def agree(found: Any, wanted: Any, at: str, tolerance: float = 2e-4) -> None:
    """`found` may hold more keys than `wanted`."""
    if isinstance(wanted, dict):
        for key, item in wanted.items():
            agree(found.get(key), item, f"{at}.{key}", tolerance)
    elif isinstance(wanted, list) and len(found) == len(wanted):
        for index, pair in enumerate(zip(found, wanted)):
            agree(pair[0], pair[1], f"{at}[{index}]", tolerance)
    elif isinstance(wanted, float) and found is not None:
        if not abs(found - wanted) <= tolerance * (0.1 + abs(wanted)):
            sys.exit(f"{at} is {found}, not {wanted}")
    elif found != wanted:
        sys.exit(f"{at} is {found}, not {wanted}")


def events(lines: list[Any], kind: str) -> list[Any]:
    return [line for line in lines if line["event"] == kind]


def check_case(program: list[str], case: Path) -> None:
    """Values, gradients and training steps, against what PyTorch gave."""
    wanted = json.loads((case / "expected.json").read_bytes())
    flags = []
    if "steps" in wanted:
        probe = wanted["probe"]
        flags = ["--step", "0", "--gradients", "--input", probe["input"], "--target", probe["target"]]
        flags += ["--pad-to", str(probe["pad_to"])] if probe.get("pad_to") else []
        trained = run(program, case, "train", "scenario.yaml")
        agree(events(trained, "step"), wanted["steps"], f"{case.name}: steps", 2e-3)
    [found] = run(program, case, "inspect", "scenario.yaml", *flags)
    for one in (found, wanted["inspect"]):
        # A worked example's one head is not named.
        one["attention"].sort(key=lambda head: (head.get("site"), head.get("layer"), head.get("head")))
    agree(found, wanted["inspect"], case.name)


def check_saved_runs(native: list[str], program: list[str], folder: Path) -> None:
    """Each platform opens what the other saved, at its last step and at one that must be computed again."""
    for name, saver, opener in [("리눅스 run.attn", native, program), ("우리 반/저장 1.attn", program, native)]:
        # The second time replaces the file.
        for steps in (10, 40):
            run(saver, folder, "train", "우리 반/날짜 변환.yaml", "--set", f"train.steps={steps}", "--save", name)
        for flags in ([], ["--step", "3"]):
            [wanted], [found] = (run(one, folder, "inspect", name, *flags) for one in (saver, opener))
            agree(found, wanted, name, 2e-3)
    for ending, start in STARTS.items():
        name = f"우리 반/그림 1.{ending}"
        run(program, folder, "export", "리눅스 run.attn", name)
        agree(start in (folder / name).read_bytes()[:100], True, f"whether {name} is of its kind")


def check_learning(program: list[str], folder: Path) -> str:
    """Returns the instruction set that it chose."""
    trained = run(program, folder, "train", "dates")
    agree(events(trained, "eval")[-1]["exact"], 1.0, "dates: exact answers", 0.05)
    return str(events(trained, "start")[0]["kernels"])


def check_pretrained(native: list[str], program: list[str]) -> None:
    models = TESTS / "fixtures" / "models"
    for name in ("gpt2", "llama", "t5"):
        [wanted], [found] = (run(one, models, "inspect", f"./{name}") for one in (native, program))
        agree(found["attention"], wanted["attention"], name, 2e-3)


def main(native: list[str], program: list[str]) -> None:
    cases = sorted((TESTS / "reference" / "cases").iterdir())
    for case in cases:
        check_case(program, case)
    check_pretrained(native, program)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "우리 반").mkdir()
        shutil.copy(TESTS.parent / "scenarios" / "dates.yaml", folder / "우리 반" / "날짜 변환.yaml")
        check_saved_runs(native, program, folder)
        kernels = check_learning(program, folder)
    print(f"{Path(program[-1]).name} on {kernels}: {len(cases)} cases, saved runs, exports and training agree")


if __name__ == "__main__":
    main(sys.argv[1:2], sys.argv[2:])
