"""How many times faster than transformers are pretrained models? `run` starts this.

attnlab is timed from outside, as a long job minus a short one, best of three. transformers is timed inside
Python, but for the time from launch to the first token.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import transformers
from speed import PROGRAM

GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M"
SHORT = "Monday, Tuesday, Wednesday,"
LONG = "She opened the window because the room was too warm, and sat down. " * 18
TEXTS = [f"When Ann and Tom went to the shop, {name} gave the bag to" for name in ["Tom", "Ann"]]
COLD = f"""import transformers as t
ids = t.AutoTokenizer.from_pretrained({GPT2!r})({SHORT!r}, return_tensors="pt").input_ids
t.AutoModelForCausalLM.from_pretrained({GPT2!r})(ids)"""
TOKENS = 65


def best(job: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def attnlab(command: str, model: str, *flags: str) -> Any:
    line = [PROGRAM, command, f"hf:{model}", "--json", *flags]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def ours(model: str, text: str, tokens: int) -> float:
    return best(lambda: attnlab("generate", model, "--input", text, "--max-tokens", str(tokens)))


class Peer:
    def __init__(self, name: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def ids(self, text: str) -> torch.Tensor:
        return self.tokenizer(text, return_tensors="pt").input_ids

    def seconds(self, text: str, tokens: int) -> float:
        ids = self.ids(text)
        return best(lambda: self.model.generate(ids, do_sample=False, min_new_tokens=tokens, max_new_tokens=tokens))

    def patch_every_head(self) -> None:
        """A whole pass for each head, as a plain script would."""
        own, other = (self.ids(text) for text in TEXTS)
        joins = [block.attn.c_proj for block in self.model.transformer.h]
        contexts: list[torch.Tensor] = []
        recorders = [join.register_forward_pre_hook(lambda _, given: contexts.append(given[0])) for join in joins]
        self.model(other, logits_to_keep=1)
        for recorder in recorders:
            recorder.remove()
        for join, context in zip(joins, contexts, strict=True):
            for head in range(12):
                is_own = torch.arange(768) // 64 == head
                hook = join.register_forward_pre_hook(lambda _, x, a=is_own, b=context: (torch.where(a, b, x[0]),))
                self.model(own, logits_to_keep=1)
                hook.remove()


# Each gives our seconds, the peer's, and how many tokens or heads that was for.
Timed = tuple[float, float, int]


def first_token() -> Timed:
    cold = best(lambda: subprocess.run([sys.executable, "-c", COLD], capture_output=True, check=True))
    return ours(GPT2, SHORT, 1), cold, 1


def reading() -> Timed:
    peer = Peer(GPT2)
    tokens = peer.ids(LONG).numel() - peer.ids(SHORT).numel()
    return ours(GPT2, LONG, 1) - ours(GPT2, SHORT, 1), peer.seconds(LONG, 1) - peer.seconds(SHORT, 1), tokens


def generating(model: str) -> Timed:
    peer = Peer(model)
    count = len(attnlab("generate", model, "--input", SHORT, "--max-tokens", str(TOKENS))["ids"])
    theirs = peer.seconds(SHORT, count) - peer.seconds(SHORT, 1)
    return ours(model, SHORT, count) - ours(model, SHORT, 1), theirs, count - 1


def patching() -> Timed:
    flags = ["--input", TEXTS[0], "--target", " Ann", "--against", " Tom", "--patch-from", TEXTS[1]]
    return best(lambda: attnlab("explain", GPT2, *flags)), best(Peer(GPT2).patch_every_head), 144


JOBS: dict[str, tuple[Callable[[], Timed], float]] = {
    "first token": (first_token, 8),
    "reading": (reading, 1.5),
    "generating, f32": (lambda: generating(GPT2), 1.6),
    "generating, bf16": (lambda: generating(SMOL), 3.5),
    "patching": (patching, 5),
}


def main() -> None:
    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for model in [GPT2, SMOL]:
        attnlab("check", model)
    reached = 0
    for name, (job, wanted) in JOBS.items():
        own, peer, count = job()
        reached += peer / own >= wanted
        rates = f"{count / own:.1f} a second against {count / peer:.1f}"
        print(f"{name}: {own:.3f} s against {peer:.3f} s, {rates}: {peer / own:.1f}x, wanted {wanted}x", flush=True)
    print(f"{reached} of {len(JOBS)} reach their ratio")
    sys.exit(reached < len(JOBS))


if __name__ == "__main__":
    main()
