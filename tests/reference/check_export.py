"""Do exported weights give the same probabilities in PyTorch?

    cargo build --release && python tests/reference/check_export.py

ATTNLAB names the program; the default is target/release/attnlab.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file

import models
from models import Spec

PROGRAM = os.environ.get("ATTNLAB", str(Path(__file__).resolve().parents[2] / "target/release/attnlab"))
SOURCE, TARGET, TOLERANCE = "3 Sep 2025", "2025-09-03", 1e-4
MODELS: dict[str, Spec] = {
    "Bahdanau's GRU": {"kind": "rnn"},
    "Luong's LSTM": {"kind": "rnn", "cell": "lstm", "decoder_hidden": 48, "score": "general", "query": "current"},
    "Transformer": {"kind": "transformer"},
    "tied Transformer": {"kind": "transformer", "norm": "pre", "positions": "learned", "tie_embeddings": True},
}


def attnlab(*arguments: object) -> str:
    return subprocess.run([PROGRAM, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def largest_difference(spec: Spec, folder: Path) -> float:
    scenario, run, weights = folder / "scenario.yaml", folder / "run.attn", folder / "out.safetensors"
    scenario.write_text(json.dumps({"task": {"kind": "dates"}, "model": spec, "train": {"steps": 60, "eval_every": 0}}))
    start = json.loads(attnlab("train", scenario, "--save", run, "--json").splitlines()[0])
    attnlab("export", run, weights)
    ours = json.loads(attnlab("inspect", run, "--input", SOURCE, "--target", TARGET, "--json"))["probabilities"]

    sources, targets = start["source_vocabulary"], start["target_vocabulary"]
    model = models.build(spec, len(sources), len(targets))
    model.load_state_dict(load_file(weights), strict=True)
    source, prefix, _ = models.batch([([sources.index(c) for c in SOURCE], [targets.index(c) for c in TARGET])])
    theirs = model(source, prefix)[0][0].softmax(1)
    return float((theirs.detach() - torch.tensor(ours)).abs().max())


def main() -> None:
    agree = True
    for name, spec in MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            difference = largest_difference(spec, Path(folder))
        print(f"{name}: probabilities differ by at most {difference:.1e}")
        agree &= difference <= TOLERANCE
    sys.exit(0 if agree else f"the tolerance is {TOLERANCE}")


if __name__ == "__main__":
    main()
