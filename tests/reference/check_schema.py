"""Does `attnlab schema` accept the project's scenarios, and reject typos?

    cargo build --release && python tests/reference/check_schema.py

ATTNLAB names the program; the default is target/release/attnlab.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ATTNLAB", str(ROOT / "target/release/attnlab"))
SOUND = ["scenarios/*.yaml", "benches/speed/*.yaml", "tests/reference/cases/*/*.yaml", "tests/fixtures/format-*/*.yaml"]
LOOSE = [
    "title: 2025",
    "probes: [007]",
    "task: {kind: copy, distinct: 'yes'}",
    "variants: {a: , b: {model: {cell: lstm}}}",
    "lesson: [{ask: {question: Which, choices: [1, 2], answer: 1}}]",
]
TYPOS = [
    "titel: Dates",
    "task: {kind: dats}",
    "task: {kind: copy, lenght: [1, 2]}",
    "model: {kind: rnn, score: aditive}",
    "model: {kind: rnn, heads: 2}",
    "train: {learning_rte: 0.1}",
    "train: {steps: many}",
    "interventions: [{do: muet}]",
    "variants: {a: {modle: {}}}",
    "variants: {a: {model: {cel: gru}}}",
    "lesson: [{claims: [{measure: exakt, above: 0}]}]",
]


def main() -> None:
    # PyYAML alone takes 1e-9 for text.
    yaml.SafeLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^\d+e-?\d+$"), "0123456789")
    schema = json.loads(subprocess.run([PROGRAM, "schema"], stdout=subprocess.PIPE, check=True).stdout)
    Draft202012Validator.check_schema(schema)
    validator, failures = Draft202012Validator(schema), []
    paths = [path for pattern in SOUND for path in sorted(ROOT.glob(pattern))]
    for path in paths:
        # A round trip through JSON makes text of what PyYAML took for a date.
        scenario: Any = json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str))
        if error := best_match(validator.iter_errors(scenario)):
            failures.append(f"{path.relative_to(ROOT)}: {error.json_path}: {error.message[:200]}")
    sound = {"task": {"kind": "copy"}, "model": {"kind": "rnn"}}
    failures += [f"refused {keys}" for keys in LOOSE if not validator.is_valid(sound | yaml.safe_load(keys))]
    failures += [f"accepted {typo}" for typo in TYPOS if validator.is_valid(sound | yaml.safe_load(typo))]
    print(*failures, f"{len(paths)} scenarios and {len(TYPOS)} typos; {len(failures)} judged wrongly", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
