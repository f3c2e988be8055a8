//! DistilBERT (Sanh et al. 2019): BERT with fewer layers and no segments.

use super::{Blueprint, FileLayout, Names, Settings, bert, function, heads};
use crate::error::Result;
use crate::nn::{Transform, TransformerConfig};
use crate::tensor::Activation;

const POOLER: Transform = Transform { function: Activation::Relu, is_normed: false };

const FILES: FileLayout = FileLayout {
    names: &[NAMES],
    prefix: "distilbert.transformer.",
    pooler: Some((POOLER, &[("transform.", "pre_classifier."), ("output.", "classifier.")])),
    ..FileLayout::PLAIN
};

const NAMES: Names = &[
    ("source_embedding.", "embeddings.word_embeddings."),
    // With `sinusoidal_pos_embds` the file has the waves in this table.
    ("positions.", "embeddings.position_embeddings."),
    ("embedding_norm.", "embeddings.LayerNorm."),
    (
        "encoder.layers.N.self_attn.in_proj_",
        "layer.N.attention.q_lin.+layer.N.attention.k_lin.+layer.N.attention.v_lin.",
    ),
    ("encoder.layers.N.self_attn.out_proj.", "layer.N.attention.out_lin."),
    ("encoder.layers.N.norm1.", "layer.N.sa_layer_norm."),
    ("encoder.layers.N.linear1.", "layer.N.ffn.lin1."),
    ("encoder.layers.N.linear2.", "layer.N.ffn.lin2."),
    ("encoder.layers.N.norm2.", "layer.N.output_layer_norm."),
    ("transform.", "vocab_transform."),
    ("transform_norm.", "vocab_layer_norm."),
    ("output.", "vocab_projector."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    let d_model = settings.size(&["dim", "hidden_size"], 768)?;
    let config = TransformerConfig {
        d_model,
        heads: heads(settings, &["n_heads", "num_attention_heads"], 12, d_model)?,
        d_ff: settings.size(&["hidden_dim"], 3072)?,
        encoder_layers: settings.size(&["n_layers", "num_hidden_layers"], 6)?,
        ..bert::encoder(settings, 1e-12, function(settings, "activation", "gelu")?)?
    };
    Ok(Blueprint::new(config, settings.size(&["vocab_size"], 30_522)?, &FILES))
}
