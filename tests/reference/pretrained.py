"""Writes tests/fixtures/models: tiny models with random weights, and what transformers makes of each."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

FOLDER = Path(__file__).parent.parent / "fixtures" / "models"
MARKERS = ["[PAD]", "[END]", "[CLS]", "[MASK]"]
WORDS = "the cat and the dog sat on the mat"
SMALL = {"hidden_size": 16, "intermediate_size": 12, "num_hidden_layers": 2, "num_attention_heads": 4}
GPT2 = {"n_embd": 12, "n_inner": 10, "n_layer": 2, "n_head": 3, "n_positions": 48}
T5 = {"d_model": 10, "d_kv": 3, "d_ff": 12, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 100.0,
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 16,
}
SHARED_KEYS = SMALL | {"num_key_value_heads": 2}
DISTILBERT = {"dim": 16, "hidden_dim": 12, "n_layers": 2, "n_heads": 4, "max_position_embeddings": 48}
GEMMA = {
    "head_dim": 8,
    "query_pre_attn_scalar": 5,
    "sliding_window": 3,
    "layer_types": ["sliding_attention", "full_attention"],
    "rope_parameters": {
        "full_attention": {"rope_type": "linear", "factor": 2.0, "rope_theta": 300.0},
        "sliding_attention": {"rope_type": "default", "rope_theta": 20.0},
    },
}
# name: (family, settings, precision)
CASES: dict[str, tuple[str, dict[str, Any], torch.dtype]] = {
    "gpt2": ("gpt2", GPT2, torch.float32),
    "gpt2-later": ("gpt2", GPT2, torch.float16),
    "gpt2-untied": (
        "gpt2",
        GPT2 | {"tie_word_embeddings": False, "activation_function": "gelu", "scale_attn_weights": False},
        torch.float16,
    ),
    "llama": ("llama", SMALL | {"num_key_value_heads": 2, "tie_word_embeddings": True}, torch.bfloat16),
    "llama-3": (
        "llama",
        SMALL | {"head_dim": 8, "num_key_value_heads": 1, "attention_bias": True, "rope_parameters": LLAMA3},
        torch.bfloat16,
    ),
    "t5": ("t5", T5, torch.float32),
    "t5-gated": (
        "t5",
        T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "num_decoder_layers": 1},
        torch.float16,
    ),
    "bert": ("bert", SMALL | {"max_position_embeddings": 48}, torch.float16),
    "gpt-neox": ("gpt_neox", SMALL | {"num_attention_heads": 2}, torch.float16),
    "gpt-neox-serial": (
        "gpt_neox",
        SMALL | {"use_parallel_residual": False, "rotary_pct": 0.5, "attention_bias": False, "rotary_emb_base": 50},
        torch.bfloat16,
    ),
    "mistral": ("mistral", SHARED_KEYS | {"num_hidden_layers": 3, "sliding_window": 4, "head_dim": 6}, torch.bfloat16),
    "qwen2": (
        "qwen2",
        SHARED_KEYS | {"use_sliding_window": True, "sliding_window": 3, "max_window_layers": 1},
        torch.bfloat16,
    ),
    "qwen3": ("qwen3", SHARED_KEYS | {"head_dim": 8, "tie_word_embeddings": True}, torch.bfloat16),
    "gemma3": ("gemma3_text", SHARED_KEYS | GEMMA, torch.bfloat16),
    "roberta": ("roberta", SMALL | {"max_position_embeddings": 49, "hidden_act": "relu"}, torch.float16),
    "distilbert": ("distilbert", DISTILBERT | {"activation": "relu"}, torch.float16),
}
MASKED = ["bert", "roberta", "distilbert"]
FRAMES = {"llama": "[CLS] $A", "t5": "$A [END]"} | dict.fromkeys(MASKED, "[CLS] $A [END]")
LOADERS = {"t5": transformers.AutoModelForSeq2SeqLM} | dict.fromkeys(MASKED, transformers.AutoModelForMaskedLM)


def byte_pairs(family: str) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    every_byte = pre_tokenizers.ByteLevel.alphabet()
    learner = trainers.BpeTrainer(special_tokens=MARKERS, initial_alphabet=every_byte, show_progress=False)
    tokenizer.train_from_iterator([WORDS], learner)
    if family in FRAMES:
        framing = [(marker, MARKERS.index(marker)) for marker in ["[END]", "[CLS]"]]
        tokenizer.post_processor = processors.TemplateProcessing(FRAMES[family], special_tokens=framing)
    return tokenizer


def forward(model: Any, source: list[int], target: list[int]) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """A row of logits for each target token, and each attention's weights in the order it runs."""
    if model.config.model_type == "t5":
        out = model(torch.tensor([source]), decoder_input_ids=torch.tensor([[0, *target[:-1]]]), output_attentions=True)
        decoder = [one for pair in zip(out.decoder_attentions, out.cross_attentions, strict=True) for one in pair]
        return out.logits[0], [*out.encoder_attentions, *decoder]
    if model.config.model_type in MASKED:
        out = model(torch.tensor([source]), output_attentions=True)
        return out.logits[0, [at for at, token in enumerate(source) if token == 3]], list(out.attentions)
    out = model(torch.tensor([source + target[:-1]]), output_attentions=True)
    return out.logits[0, -len(target) :], list(out.attentions)


def expected(model: Any, tokenizer: Tokenizer) -> dict[str, Any]:
    family = model.config.model_type
    text = "the[MASK] sat on é[MASK]" if family in MASKED else "the cat sat on é and the"
    source = tokenizer.encode(text).ids
    target = tokenizer.encode(" dog mat", add_special_tokens=family == "t5").ids
    logits, attentions = forward(model, source, target)
    greedy: list[int] = []
    while family not in MASKED and len(greedy) < 6 and 1 not in greedy:
        greedy.append(int(forward(model, source, [*greedy, 0])[0][-1].argmax()))
    return {
        "input": text,
        "target": " dog mat",
        "source_ids": source,
        "output_ids": target,
        "loss": torch.nn.functional.cross_entropy(logits, torch.tensor(target)).item(),
        "likeliest": logits.argmax(-1).tolist(),
        "logit_difference": float(logits[0, target[0]] - logits[0].mean()),
        "last_rows": [[round(weight, 5) for weight in head[-1].tolist()] for one in attentions for head in one[0]],
        "greedy": greedy,
    }


def write_pair() -> None:
    """What the tiny BERT's first head makes of two texts."""
    model = transformers.AutoModelForMaskedLM.from_pretrained(FOLDER / "bert", attn_implementation="eager").float()
    tokenizer = byte_pairs("bert")
    tokenizer.post_processor = processors.BertProcessing(("[END]", 1), ("[CLS]", 2))
    pair = tokenizer.encode("the cat", " sat on[MASK]")
    out = model(torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids]), output_attentions=True)
    found = {"input": "the cat[END] sat on[MASK]", "first_row": out.attentions[0][0, 0, 0].tolist()}
    Path(__file__).with_name("pair.json").write_text(json.dumps(found) + "\n")


def save(folder: Path, loader: Any, family: str, settings: dict[str, Any], precision: torch.dtype) -> Tokenizer:
    tokenizer = byte_pairs(family)
    ids = {"vocab_size": tokenizer.get_vocab_size(), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
    model = loader.from_config(transformers.AutoConfig.for_model(family, **ids, **settings))
    for tensor in model.parameters():
        tensor.data += 0.3 * torch.randn_like(tensor)
    model.to(precision).save_pretrained(folder, max_shard_size="12KB" if folder.name == "llama-3" else "1GB")
    (folder / "generation_config.json").unlink(missing_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return tokenizer


def load(folder: Path, loader: Any = None) -> Any:
    family = transformers.AutoConfig.from_pretrained(folder).model_type
    loader = loader or LOADERS.get(family, transformers.AutoModelForCausalLM)
    return loader.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32).eval()


def write(name: str, seed: int) -> None:
    torch.manual_seed(seed)
    folder = FOLDER / name
    tokenizer = save(folder, LOADERS.get(CASES[name][0], transformers.AutoModelForCausalLM), *CASES[name])
    (folder / "expected.json").write_text(json.dumps(expected(load(folder), tokenizer)) + "\n")


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    with torch.no_grad():
        for number, case in enumerate(CASES):
            write(case, number)
        write_pair()
