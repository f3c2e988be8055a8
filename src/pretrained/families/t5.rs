//! T5 (Raffel et al. 2020): an encoder and a decoder, with RMS norm first, relative positions, and no biases or scale.

use super::{Blueprint, FileLayout, Names, Settings, base, extras, function_named, only_causal};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Norm, Normalization, Positions, TransformerConfig};
use crate::tensor::Activation;
use crate::tokens::Template;

const FILES: FileLayout = FileLayout { names: &[NAMES], ..FileLayout::PLAIN };

const NAMES: Names = &[
    ("source_embedding.", "shared.|encoder.embed_tokens.|decoder.embed_tokens."),
    ("encoder.relative_bias.", "encoder.block.0.layer.0.SelfAttention.relative_attention_bias."),
    ("encoder.layers.N.norm1.", "encoder.block.N.layer.0.layer_norm."),
    (
        "encoder.layers.N.self_attn.in_proj_",
        "encoder.block.N.layer.0.SelfAttention.q.+encoder.block.N.layer.0.SelfAttention.k.+encoder.block.N.layer.0.SelfAttention.v.",
    ),
    ("encoder.layers.N.self_attn.out_proj.", "encoder.block.N.layer.0.SelfAttention.o."),
    ("encoder.layers.N.norm2.", "encoder.block.N.layer.1.layer_norm."),
    ("encoder.layers.N.gate.", "encoder.block.N.layer.1.DenseReluDense.wi_0."),
    (
        "encoder.layers.N.linear1.",
        "encoder.block.N.layer.1.DenseReluDense.wi.|encoder.block.N.layer.1.DenseReluDense.wi_1.",
    ),
    ("encoder.layers.N.linear2.", "encoder.block.N.layer.1.DenseReluDense.wo."),
    ("encoder.norm.", "encoder.final_layer_norm."),
    ("decoder.relative_bias.", "decoder.block.0.layer.0.SelfAttention.relative_attention_bias."),
    ("decoder.layers.N.norm1.", "decoder.block.N.layer.0.layer_norm."),
    (
        "decoder.layers.N.self_attn.in_proj_",
        "decoder.block.N.layer.0.SelfAttention.q.+decoder.block.N.layer.0.SelfAttention.k.+decoder.block.N.layer.0.SelfAttention.v.",
    ),
    ("decoder.layers.N.self_attn.out_proj.", "decoder.block.N.layer.0.SelfAttention.o."),
    ("decoder.layers.N.norm2.", "decoder.block.N.layer.1.layer_norm."),
    (
        "decoder.layers.N.multihead_attn.in_proj_",
        "decoder.block.N.layer.1.EncDecAttention.q.+decoder.block.N.layer.1.EncDecAttention.k.+decoder.block.N.layer.1.EncDecAttention.v.",
    ),
    ("decoder.layers.N.multihead_attn.out_proj.", "decoder.block.N.layer.1.EncDecAttention.o."),
    ("decoder.layers.N.norm3.", "decoder.block.N.layer.2.layer_norm."),
    ("decoder.layers.N.gate.", "decoder.block.N.layer.2.DenseReluDense.wi_0."),
    (
        "decoder.layers.N.linear1.",
        "decoder.block.N.layer.2.DenseReluDense.wi.|decoder.block.N.layer.2.DenseReluDense.wi_1.",
    ),
    ("decoder.layers.N.linear2.", "decoder.block.N.layer.2.DenseReluDense.wo."),
    ("decoder.norm.", "decoder.final_layer_norm."),
    ("output.", "lm_head."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    only_causal(settings)?;
    let base = base(settings, true)?;
    let (function, is_gated) = feed_forward(settings)?;
    let d_k = settings.size(&["d_kv", "head_dim"], 64)?;
    let encoder_layers = settings.size(&["num_layers", "num_hidden_layers"], 6)?;
    let config = TransformerConfig {
        d_model: settings.size(&["d_model", "hidden_size"], 512)?,
        heads: settings.size(&["num_heads", "num_attention_heads"], 8)?,
        d_k: Some(d_k),
        d_v: Some(d_k),
        d_ff: settings.size(&["d_ff"], 2048)?,
        encoder_layers,
        decoder_layers: settings.size(&["num_decoder_layers"], encoder_layers)?,
        norm: Norm::Pre,
        normalization: Normalization::Rms,
        activation: if is_gated { FeedActivation::Geglu } else { FeedActivation::Relu },
        positions: Positions::Relative,
        max_positions: settings.size(&["n_positions"], 512)?,
        scale: false,
        bias: false,
        extras: Extras {
            buckets: settings.size(&["relative_attention_num_buckets"], 32)?,
            last_bucket_from: settings.size(&["relative_attention_max_distance"], 128)?,
            shares_embeddings: true,
            // Before transformers 5, tying also meant this.
            scales_output: settings.or("scale_decoder_outputs", base.tie_embeddings)?,
            ..extras(settings.positive("layer_norm_epsilon", 1e-6)?, function)
        },
        ..base
    };
    if config.extras.buckets < 4 {
        return Err(settings.refusal("relative_attention_num_buckets", "and must be at least 4"));
    }
    let vocabulary = settings.size(&["vocab_size"], 32_128)?;
    let start = ["decoder_start_token_id", "pad_token_id"]
        .into_iter()
        .find_map(|key| settings.ids(key, None, vocabulary).pop());
    let ends = settings.ids("eos_token_id", Some(1), vocabulary);
    if ends.is_empty() {
        return Err(settings.refusal("eos_token_id", "but T5 needs a token to end with"));
    }
    let template = Template::Translation { start: start.unwrap_or(0) };
    Ok(Blueprint { template, ends, ..Blueprint::new(config, vocabulary, &FILES) })
}

/// The function, and whether it is a gate.
fn feed_forward(settings: &Settings) -> Result<(Activation, bool)> {
    let both = settings.or("feed_forward_proj", "relu".to_string())?;
    let gated = both.strip_prefix("gated-").map(|name| if name == "gelu" { "gelu_new" } else { name });
    let own: Option<String> = settings.get("dense_act_fn")?;
    let key = if own.is_some() { "dense_act_fn" } else { "feed_forward_proj" };
    let function = function_named(own.as_deref().or(gated).unwrap_or(&both));
    Ok((
        function.ok_or_else(|| settings.refusal(key, "which is not supported"))?,
        settings.or("is_gated_act", gated.is_some())?,
    ))
}
