//! What each family's `config.json` means. Defaults are those of transformers.
//!
//! A setting that changes the arithmetic is honoured, or refused by name.

mod bert;
mod gpt2;
mod llama;
mod t5;

use serde_json::{Map, Value};

use super::blueprint::{Blueprint, Names};
use super::settings::Settings;
use super::weights::WeightFiles;
use crate::error::{Error, Result};
use crate::nn::{Extras, TransformerConfig};
use crate::tensor::Activation;
use crate::tokens::Template;

pub fn read(settings: &Settings) -> Result<Blueprint> {
    let read = match settings.or("model_type", String::new())?.as_str() {
        "gpt2" => gpt2::read,
        "llama" => llama::read,
        "t5" => t5::read,
        "bert" => bert::read,
        _ => {
            return Err(settings.refusal("model_type", "which is not supported").list(["gpt2", "llama", "t5", "bert"]));
        }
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

impl Blueprint {
    /// Settles what the config leaves to the weights.
    pub fn fit_to(&mut self, files: &WeightFiles, settings: &Settings) -> Result<()> {
        let config = &self.config;
        let head = files.any_of(&["score.", "classifier.", "classification_head.", "qa_outputs."]);
        if let Some(head) = head.filter(|_| config.decoder_layers > 0) {
            let class = settings.or("architectures", Vec::<String>::new())?.join(", ");
            let message = format!("the model is a classifier (`architectures` is [{class}], with the head `{head}`)");
            return Err(Error::new(message + ", which is not supported"));
        }
        let embedding = if config.encoder_layers > 0 { "source_embedding.weight" } else { "target_embedding.weight" };
        let has_output = files.has("output.weight", self);
        let has_decoder = config.decoder_layers == 0 || files.has("decoder.norm.weight", self);
        let has_transform = !config.extras.transforms_features || files.has("transform.weight", self);
        let predicts = (config.tie_embeddings || has_output) && has_decoder && has_transform;
        self.config.tie_embeddings &= !(has_output && files.has(embedding, self));
        if !predicts {
            self.keep_only_attention();
        }
        Ok(())
    }

    /// The input is then only read, by the encoder if there is one. The output layer is never run.
    fn keep_only_attention(&mut self) {
        let config = &mut self.config;
        if config.encoder_layers > 0 {
            config.decoder_layers = 0;
        }
        config.tie_embeddings = true;
        config.extras.transforms_features = false;
        config.extras.output_bias = Some(false);
        self.template = Template::MaskedLm { mask: None, separator: None };
    }

    pub fn predicts_tokens(&self) -> bool {
        self.config.extras.transforms_features || !matches!(self.template, Template::MaskedLm { .. })
    }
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
    Extras { epsilon: epsilon as f32, function: Some(function), output_bias: Some(false), ..Extras::default() }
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
