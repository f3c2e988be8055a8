//! What each family's `config.json` means. Defaults are those of transformers.
//!
//! A setting that changes the arithmetic is honoured, or refused by name.

mod bert;
mod distilbert;
mod gemma;
mod gpt2;
mod gpt_neox;
mod llama;
mod mistral;
mod qwen;
mod roberta;
mod rope;
mod t5;

use serde_json::{Map, Value};

use super::blueprint::{Blueprint, FileLayout, Names};
use super::settings::Settings;
use crate::error::Result;
use crate::nn::{Extras, TransformerConfig};
use crate::tensor::Activation;
use crate::tokens::{Id, Template};

type Read = fn(&Settings) -> Result<Blueprint>;

/// By `model_type`.
const FAMILIES: [(&str, Read); 12] = [
    ("gpt2", gpt2::read),
    ("gpt_neox", gpt_neox::read),
    ("llama", llama::read),
    ("mistral", mistral::read),
    ("qwen2", qwen::read_second),
    ("qwen3", qwen::read_third),
    ("gemma3_text", gemma::read),
    ("t5", t5::read),
    ("bert", bert::read),
    ("roberta", roberta::read),
    ("xlm-roberta", roberta::read),
    ("distilbert", distilbert::read),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    let kind = settings.or("model_type", String::new())?;
    let Some((_, read)) = FAMILIES.iter().find(|(name, _)| *name == kind) else {
        return Err(settings.refusal("model_type", "which is not supported").list(FAMILIES.map(|(name, _)| name)));
    };
    for key in ["quantization_config", "pruned_heads"] {
        settings.only(key, Map::<String, Value>::new())?;
    }
    settings.only("add_cross_attention", false)?;
    settings.absent("transformers_weights")?;
    read(settings)
}

/// Every token of a decoder sees all those before it, and none after.
fn only_causal(settings: &Settings) -> Result<()> {
    settings.only("is_causal", true)?;
    settings.absent("sliding_window")?;
    settings.absent("attention_chunk_size")?;
    let kinds: Vec<String> = settings.or("layer_types", Vec::new())?;
    if kinds.iter().any(|kind| kind != "full_attention") {
        return Err(settings.refusal("layer_types", "which is not supported"));
    }
    Ok(())
}

/// Each layer's window, by `layer_types`, or else by the family's own rule.
fn windows(
    settings: &Settings,
    layers: usize,
    width: Option<usize>,
    slides: impl Fn(usize) -> bool,
) -> Result<Vec<Option<usize>>> {
    settings.only("is_causal", true)?;
    settings.absent("attention_chunk_size")?;
    let Some(kinds) = settings.get::<Vec<String>>("layer_types")? else {
        return Ok((0..layers).map(|layer| width.filter(|_| slides(layer))).collect());
    };
    if kinds.len() != layers {
        return Err(settings.refusal("layer_types", &format!("but there are {layers} layers")));
    }
    let window = |kind: &String| match (kind.as_str(), width) {
        ("full_attention", _) => Ok(None),
        ("sliding_attention", Some(_)) => Ok(width),
        ("sliding_attention", None) => Err(settings.refusal("layer_types", "but no `sliding_window` is in use")),
        _ => Err(settings.refusal("layer_types", "which is not supported")),
    };
    kinds.iter().map(window).collect()
}

/// Null is no window.
fn sliding_window(settings: &Settings) -> Result<Option<usize>> {
    let is_null = settings.has("sliding_window") && settings.get::<Value>("sliding_window")?.is_none();
    (!is_null).then(|| settings.size(&["sliding_window"], 4096)).transpose()
}

/// What a family has where its config says nothing: the vocabulary's size, and its first and last marker.
struct Tokens(usize, Option<Id>, Option<Id>);

/// A model that continues text.
fn decoder(
    settings: &Settings,
    config: TransformerConfig,
    Tokens(size, first, last): Tokens,
    files: &'static FileLayout,
) -> Result<Blueprint> {
    let vocabulary = settings.size(&["vocab_size"], size)?;
    Ok(Blueprint {
        template: Template::Continuation,
        ends: settings.ids("eos_token_id", last, vocabulary),
        opening: settings.ids("bos_token_id", first, vocabulary).pop(),
        ..Blueprint::new(config, vocabulary, files)
    })
}

/// What all the families have in common.
fn base(settings: &Settings, is_tied: bool) -> Result<TransformerConfig> {
    Ok(TransformerConfig {
        encoder_layers: 0,
        scale_embeddings: false,
        tie_embeddings: settings.or("tie_word_embeddings", is_tied)?,
        ..TransformerConfig::default()
    })
}

fn extras(epsilon: f64, function: Activation) -> Extras {
    Extras {
        epsilon: epsilon as f32,
        function: Some(function),
        output_bias: Some(false),
        stored_bytes: Some(0),
        ..Extras::default()
    }
}

fn function(settings: &Settings, key: &str, default: &str) -> Result<Activation> {
    function_named(&settings.or(key, default.to_string())?)
        .ok_or_else(|| settings.refusal(key, "which is not supported"))
}

fn function_named(name: &str) -> Option<Activation> {
    match name {
        "relu" => Some(Activation::Relu),
        "gelu" | "gelu_python" => Some(Activation::ExactGelu),
        "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" | "gelu_python_tanh" | "gelu_accurate" => Some(Activation::Gelu),
        "silu" | "swish" => Some(Activation::Silu),
        _ => None,
    }
}

/// A number of heads that divides the width.
fn heads(settings: &Settings, keys: &[&str], default: usize, width: usize) -> Result<usize> {
    let heads = settings.size(keys, default)?;
    if width.is_multiple_of(heads) {
        Ok(heads)
    } else {
        Err(settings.refusal(keys[0], &format!("which does not divide {width}")))
    }
}
