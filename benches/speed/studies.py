"""Studies over many prompts against plain hooks, and a step of LoRA against peft. `run` starts this."""

import csv
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from speed import PROGRAM

GPT2, DISTILGPT2 = "openai-community/gpt2", "distilbert/distilgpt2"
NAMES = ["John", "Mary", "Tom", "Anna", "Paul", "Kate", "Mark", "Lucy"]
MOVERS = [(9, 9), (9, 6), (10, 0)]
HEADS = list(itertools.product(range(12), range(12)))
STEPS = 12


def prompts(count: int) -> list[list[str]]:
    def text(first: str, second: str, giver: str) -> str:
        return f"When {first} and {second} went to the shops, {giver} gave the bag to"

    pairs = itertools.islice(itertools.cycle(itertools.permutations(NAMES, 2)), count)
    return [[text(a, b, a), f" {b}", f" {a}", text(a, b, b)] for a, b in pairs]


def measured(*command: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output. A child's peak counts its parent's, so this process never loads PyTorch."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1000, printed


def explain(folder: Path, rows: int, *flags: str) -> tuple[float, float, str]:
    with (folder / "prompts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["input", "target", "against", "patch_from"], *prompts(rows)])
    return measured(PROGRAM, "explain", f"hf:{GPT2}", "--data", folder / "prompts.csv", "--json", *flags)


def hooks() -> None:
    import torch
    import transformers
    from hooks import Study

    torch.set_grad_enabled(False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(GPT2)
    own, target, against, other = (
        torch.tensor(tokenizer(list(part)).input_ids) for part in zip(*prompts(32), strict=True)
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(GPT2)
    study = Study(model, own, other, target.flatten().tolist(), against.flatten().tolist())
    jobs: dict[str, Callable[[], list[torch.Tensor]]] = {
        "patches": lambda: [study.patched(head) for head in HEADS],
        "paths": lambda: [study.path_to_heads(head, "query", MOVERS) for head in HEADS if head[0] < 10],
    }
    found = {}
    for name, job in jobs.items():
        start = time.perf_counter()
        means = [float(figures.mean()) for figures in job()]
        found[name] = (time.perf_counter() - start, means)
    print(json.dumps(found))


def studies(folder: Path) -> bool:
    peer = json.loads(measured(sys.executable, "-B", __file__, "hooks")[2])
    patching, memory, _ = explain(folder, 32)
    both, _, printed = explain(folder, 32, "--paths-to", "query:" + ",".join(f"{a}.{b}" for a, b in MOVERS))
    # attnlab always patches every head, so the paths cost what they add.
    ours = {"patches": patching, "paths": both - patching}
    for name, (seconds, means) in peer.items():
        own = [head["logit_difference"] for head in json.loads(printed)[name]]
        off = max(abs(a - b) for a, b in zip(own, means, strict=True))
        print(f"{name}, 32 prompts: {ours[name]:.1f} s against {seconds:.1f} s: {seconds / ours[name]:.1f}x, wanted 2x")
        print(f"  the means differ by at most {off:.1e}")
    few, few_memory, _ = explain(folder, 3)
    print(f"32 rows for 3: {patching / few:.1f}x the time, and {memory:.0f} MB for {few_memory:.0f} MB", flush=True)
    return all(peer[name][0] >= 2 * ours[name] for name in peer)


def peft_step() -> None:
    import peft
    import torch
    import transformers

    settings = peft.LoraConfig(r=8, lora_alpha=16, target_modules=["attn.c_attn", "attn.c_proj"], fan_in_fan_out=True)
    model = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(DISTILGPT2), settings).eval()
    optimizer = torch.optim.Adam([tensor for tensor in model.parameters() if tensor.requires_grad], lr=0.001)
    ids, times = torch.randint(50257, (4, 65)), []
    for _ in range(STEPS):
        start = time.perf_counter()
        optimizer.zero_grad()
        logits = model(ids[:, :-1], use_cache=False).logits
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten()).backward()
        optimizer.step()
        times.append(time.perf_counter() - start)
    print(sum(times[2:]) / (STEPS - 2))


def lora(folder: Path) -> bool:
    (folder / "text.txt").write_text(" ".join(row[0] + row[1] + "." for row in prompts(100)))
    scenario = {
        "task": {"kind": "text", "file": "text.txt", "block": 64},
        "model": {"kind": "pretrained", "from": f"hf:{DISTILGPT2}", "lora": {"rank": 8, "alpha": 16}},
        "train": {"batch": 4, "learning_rate": 0.001, "eval_every": 0},
    }
    (folder / "lora.yaml").write_text(json.dumps(scenario))
    measured(PROGRAM, "check", f"hf:{DISTILGPT2}")  # downloads it, which a scenario would ask about
    own, peer = [], []
    for _ in range(3):
        own.append([measured(PROGRAM, "train", folder / "lora.yaml", "--set", f"train.steps={n}") for n in (2, STEPS)])
        peer.append(measured(sys.executable, "-B", __file__, "peft"))
    step = (min(long[0] for _, long in own) - min(short[0] for short, _ in own)) / (STEPS - 2)
    theirs = min(float(run[2]) for run in peer)
    memory, their_memory = own[0][1][1], peer[0][1]
    print(f"a LoRA step: {step:.2f} s against {theirs:.2f} s: {theirs / step:.2f}x, wanted 1.2x")
    print(f"  {memory:.0f} MB against {their_memory:.0f} MB", flush=True)
    return theirs >= 1.2 * step and memory < their_memory


if __name__ == "__main__":
    asked = sys.argv[1:] or ["lora", "studies"]
    if asked[0] in ("hooks", "peft"):
        {"hooks": hooks, "peft": peft_step}[asked[0]]()
    else:
        with tempfile.TemporaryDirectory() as home:
            reached = [{"lora": lora, "studies": studies}[name](Path(home)) for name in asked]
        sys.exit(not all(reached))
