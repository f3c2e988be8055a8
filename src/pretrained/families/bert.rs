//! BERT (Devlin et al. 2019): the 2017 paper's encoder alone, with learned positions.

use super::{Blueprint, FileLayout, Names, Settings, base, extras, function, heads};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Positions, Transform, TransformerConfig};
use crate::tensor::Activation;

pub const POOLER: Transform = Transform { function: Activation::Tanh, is_normed: false };

const FILES: FileLayout = FileLayout {
    names: &[NAMES],
    prefix: "bert.",
    pooler: Some((POOLER, &[("transform.", "pooler.dense."), ("output.", "classifier.")])),
    ..FileLayout::PLAIN
};

pub const NAMES: Names = &[
    ("source_embedding.", "embeddings.word_embeddings."),
    ("positions.", "embeddings.position_embeddings."),
    ("segments.", "embeddings.token_type_embeddings."),
    ("embedding_norm.", "embeddings.LayerNorm."),
    (
        "encoder.layers.N.self_attn.in_proj_",
        "encoder.layer.N.attention.self.query.+encoder.layer.N.attention.self.key.+encoder.layer.N.attention.self.value.",
    ),
    ("encoder.layers.N.self_attn.out_proj.", "encoder.layer.N.attention.output.dense."),
    ("encoder.layers.N.norm1.", "encoder.layer.N.attention.output.LayerNorm."),
    ("encoder.layers.N.linear1.", "encoder.layer.N.intermediate.dense."),
    ("encoder.layers.N.linear2.", "encoder.layer.N.output.dense."),
    ("encoder.layers.N.norm2.", "encoder.layer.N.output.LayerNorm."),
    ("transform.", "cls.predictions.transform.dense."),
    ("transform_norm.", "cls.predictions.transform.LayerNorm."),
    ("output.", "cls.predictions.decoder.|cls.predictions."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    Ok(Blueprint::new(config(settings)?, settings.size(&["vocab_size"], 30_522)?, &FILES))
}

pub fn config(settings: &Settings) -> Result<TransformerConfig> {
    settings.only("position_embedding_type", "absolute".to_string())?;
    let d_model = settings.size(&["hidden_size"], 768)?;
    let function = function(settings, "hidden_act", "gelu")?;
    let shared = encoder(settings, settings.positive("layer_norm_eps", 1e-12)?, function)?;
    Ok(TransformerConfig {
        d_model,
        heads: heads(settings, &["num_attention_heads"], 12, d_model)?,
        d_ff: settings.size(&["intermediate_size"], 3072)?,
        encoder_layers: settings.size(&["num_hidden_layers"], 12)?,
        extras: Extras { segments: Some(settings.size(&["type_vocab_size"], 2)?), ..shared.extras },
        ..shared
    })
}

/// All but the sizes and the segments.
pub fn encoder(settings: &Settings, epsilon: f64, function: Activation) -> Result<TransformerConfig> {
    settings.only("is_decoder", false)?;
    settings.only("is_causal", false)?;
    Ok(TransformerConfig {
        decoder_layers: 0,
        activation: FeedActivation::Gelu,
        positions: Positions::Learned,
        max_positions: settings.size(&["max_position_embeddings"], 512)?,
        extras: Extras {
            output_bias: Some(true),
            norms_embeddings: true,
            transform: Some(Transform { function, is_normed: true }),
            ..extras(epsilon, function)
        },
        ..base(settings, true)?
    })
}
