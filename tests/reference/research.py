"""Writes tests/fixtures/research: what transformers, peft and plain hooks make of the tiny models of pretrained.py."""

import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import processors

from pretrained import CASES, DISTILBERT, GPT2, MASKED, SHARED_KEYS, SMALL, byte_pairs, forward, load, save
from pretrained import FOLDER as MODELS

sys.path.insert(0, str(Path(__file__).parents[2] / "benches" / "speed"))
from hooks import ROLES, Study

FOLDER = MODELS.parent / "research"
DECODERS = ["gpt2", "llama", "gpt-neox", "mistral", "qwen2", "qwen3", "gemma3"]
ROWS = [
    ["the cat sat on the mat and the", " dog", " cat", "the cat sat on the dog and the"],
    ["the dog and the", " mat", " sat", "the cat and the"],
]
SEQUENCE, TOKEN = transformers.AutoModelForSequenceClassification, transformers.AutoModelForTokenClassification
THREE = {"id2label": {0: "bad", 1: "so so", 2: "good"}}
TAGS = {"id2label": {0: "O", 1: "B-PET", 2: "B-THING"}}
ENCODER = SMALL | {"max_position_embeddings": 48}
CLASSIFIERS: dict[str, Any] = {
    "bert-text": (SEQUENCE, "bert", ENCODER | THREE),
    "distilbert-text": (SEQUENCE, "distilbert", DISTILBERT | THREE),
    "roberta-score": (SEQUENCE, "roberta", ENCODER | {"num_labels": 1}),
    "gpt2-text": (SEQUENCE, "gpt2", GPT2 | THREE),
    "bert-tokens": (TOKEN, "bert", ENCODER | TAGS),
    "qwen2-tokens": (TOKEN, "qwen2", SHARED_KEYS | TAGS),
}


def rounded(figures: Iterable[Any]) -> list[float]:
    return [round(float(figure), 6) for figure in figures]


def write(name: str, found: Any) -> None:
    (FOLDER / name).write_text(json.dumps(found) + "\n")


def patching(name: str) -> list[Any]:
    """For each row: every head patched, and its paths to the output and to the last heads."""
    model, tokenizer = load(MODELS / name), byte_pairs(CASES[name][0])
    layers, count = model.config.num_hidden_layers, model.config.num_attention_heads
    heads = [(layer, head) for layer in range(layers) for head in range(count)]
    receivers = [(layer, count - layer) for layer in range(1, layers)]
    rows = []
    for text, target, against, other in ROWS:
        own, other = (torch.tensor([tokenizer.encode(one).ids]) for one in (text, other))
        study = Study(
            model, own, other, *(tokenizer.encode(one, add_special_tokens=False).ids for one in (target, against))
        )
        paths = {"output": rounded(study.path_to_output(head) for head in heads)}
        for role in ROLES:
            key = f"{role}:" + ",".join(f"{layer}.{head}" for layer, head in receivers)
            paths[key] = rounded(study.path_to_heads(head, role, receivers) for head in heads[:-count])
        rows.append(
            {"logit_difference": float(study.figures()), "patches": rounded(map(study.patched, heads)), "paths": paths}
        )
    return rows


def attributions(name: str) -> Any:
    """Integrated gradients, a point at a time."""
    family = CASES[name][0]
    model, tokenizer = load(MODELS / name), byte_pairs(family)
    text = "the cat sat on[MASK] mat" if family in MASKED else "the cat sat on the"
    ids = torch.tensor([tokenizer.encode(text).ids])
    target, against = (tokenizer.encode(word, add_special_tokens=False).ids[0] for word in (" dog", " cat"))
    table = model.get_input_embeddings()
    own, mean = table(ids).detach(), table(torch.arange(model.config.vocab_size)).mean(0).detach()
    baseline = torch.where((ids < 4)[..., None], own, mean)
    row = ids[0].tolist().index(3) if family in MASKED else -1

    def figure(embeddings: torch.Tensor) -> torch.Tensor:
        more = {"decoder_input_ids": torch.tensor([[0]])} if family == "t5" else {}
        logits = model(inputs_embeds=embeddings, **more).logits[0, row]
        return logits[target] - logits[against]

    total, steps = torch.zeros_like(own), 4000
    for step in range(steps):
        point = (baseline + (step + 0.5) / steps * (own - baseline)).requires_grad_()
        total += torch.autograd.grad(figure(point), point)[0]
    values = ((own - baseline) * total / steps).sum(-1)[0]
    return {"input": text, "values": rounded(values), "baseline": float(figure(baseline).detach())}


def importance() -> list[float]:
    """Michel et al.'s, with a gate on each head."""
    model, tokenizer = load(MODELS / "gpt2"), byte_pairs("gpt2")
    gates = torch.ones(2, 3, requires_grad=True)
    for block, gate in zip(model.transformer.h, range(2), strict=True):
        block.attn.c_proj.register_forward_pre_hook(
            lambda _, given, layer=gate: given[0] * gates[layer].repeat_interleave(4)
        )
    total = torch.zeros(2, 3)
    for text, target, *_ in ROWS:
        labels = tokenizer.encode(target).ids
        logits = forward(model, tokenizer.encode(text).ids, labels)[0]
        total += torch.autograd.grad(torch.nn.functional.cross_entropy(logits, torch.tensor(labels)), gates)[0].abs()
    return rounded((total / total.norm(dim=1, keepdim=True)).flatten())


def classifier(name: str) -> None:
    loader, family, settings = CLASSIFIERS[name]
    folder = FOLDER / "classifiers" / name
    tokenizer = save(folder, loader, family, settings, torch.float16)
    if family in MASKED:
        frame = processors.RobertaProcessing if family == "roberta" else processors.BertProcessing
        tokenizer.post_processor = frame(("[END]", 1), ("[CLS]", 2))
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    is_pair = family in MASKED and loader is SEQUENCE
    encoded = tokenizer.encode("the cat", "sat on é") if is_pair else tokenizer.encode("the cat sat on é")
    segments = {"token_type_ids": torch.tensor([encoded.type_ids])} if family == "bert" else {}
    logits = load(folder, loader)(torch.tensor([encoded.ids]), **segments).logits[0]
    between = "[END]" * (2 if family == "roberta" else 1) if is_pair else " "
    found = {"input": f"the cat{between}sat on é", "ids": encoded.ids, "logits": logits.tolist()}
    (folder / "expected.json").write_text(json.dumps(found) + "\n")


def adapter(name: str, base: Any, loader: Any = None) -> None:
    """A random adapter on every layer of the blocks, its gradients on one batch, and ten steps of Adam from there."""
    base = load(base, loader)
    family = base.config.model_type
    tokenizer = byte_pairs(family)
    is_linear = (torch.nn.Linear, transformers.pytorch_utils.Conv1D)
    layers = [
        own for own, module in base.named_modules() if isinstance(module, is_linear) and any(map(str.isdigit, own))
    ]
    settings = peft.LoraConfig(
        r=2, lora_alpha=3, target_modules=layers, fan_in_fan_out=family == "gpt2", init_lora_weights=False
    )
    model = peft.get_peft_model(base, settings).eval()
    folder = FOLDER / "adapters" / name
    model.save_pretrained(folder)
    (folder / "README.md").unlink()
    saved = json.loads((folder / "adapter_config.json").read_text()) | {"base_model_name_or_path": "."}
    (folder / "adapter_config.json").write_text(
        json.dumps(saved | {"target_modules": sorted(saved["target_modules"])}) + "\n"
    )
    pairs = [["the cat sat on", " the mat"], ["the dog and", " cat"]]
    if loader:
        pairs = [["the cat sat on", "good"], ["the dog and", "so so"]]
    elif family in MASKED:
        pairs = [["the[MASK] sat on[MASK]", " cat mat"], ["the[MASK] and", " dog"]]

    def row(text: str, target: str) -> Any:
        source = tokenizer.encode(text).ids
        if loader:
            return model(torch.tensor([source])).logits, [list(THREE["id2label"].values()).index(target)]
        labels = tokenizer.encode(target, add_special_tokens=family == "t5").ids
        return forward(model, source, labels)[0], labels

    trained = {own.replace(".default", ""): tensor for own, tensor in model.named_parameters() if tensor.requires_grad}
    optimizer, losses = torch.optim.Adam(trained.values(), lr=0.01), []
    for step in range(10):
        logits, labels = zip(*(row(*pair) for pair in pairs), strict=True)
        loss = torch.nn.functional.cross_entropy(
            torch.cat(logits), torch.tensor([one for some in labels for one in some])
        )
        optimizer.zero_grad()
        loss.backward()
        if step == 0:
            save_file(
                {own: tensor.grad.contiguous() for own, tensor in trained.items()}, folder / "gradients.safetensors"
            )
        optimizer.step()
        losses.append(loss.item())
    (folder / "expected.json").write_text(json.dumps({"pairs": pairs, "losses": rounded(losses)}) + "\n")


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    torch.manual_seed(0)
    with torch.no_grad():
        write("patching.json", {"rows": ROWS, "models": {name: patching(name) for name in DECODERS}})
        for name in CLASSIFIERS:
            classifier(name)
    write("attributions.json", {name: attributions(name) for name in ["gpt2", "gemma3", "gpt-neox", "t5", "bert"]})
    write("importance.json", importance())
    for name in [*DECODERS, "t5-gated", *MASKED]:
        adapter(name, MODELS / name)
    adapter("distilbert-text", FOLDER / "classifiers" / "distilbert-text", SEQUENCE)
