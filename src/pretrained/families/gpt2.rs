//! GPT-2 (Radford et al. 2019): decoder-only, with the norm first and learned positions.

use super::{Blueprint, FileLayout, Names, Settings, Tokens, base, decoder, extras, function, heads, only_causal};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Norm, Positions, TransformerConfig};

const FILES: FileLayout =
    FileLayout { names: &[NAMES], prefix: "transformer.", is_transposed: true, ..FileLayout::PLAIN };

const NAMES: Names = &[
    ("target_embedding.", "wte."),
    ("positions.", "wpe."),
    ("decoder.layers.N.norm1.", "h.N.ln_1."),
    ("decoder.layers.N.self_attn.in_proj_", "h.N.attn.c_attn."),
    ("decoder.layers.N.self_attn.out_proj.", "h.N.attn.c_proj."),
    ("decoder.layers.N.norm2.", "h.N.ln_2."),
    ("decoder.layers.N.linear1.", "h.N.mlp.c_fc."),
    ("decoder.layers.N.linear2.", "h.N.mlp.c_proj."),
    ("decoder.norm.", "ln_f."),
    ("output.", "lm_head."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    settings.only("scale_attn_by_inverse_layer_idx", false)?;
    only_causal(settings)?;
    let d_model = settings.size(&["n_embd", "hidden_size"], 768)?;
    let config = TransformerConfig {
        d_model,
        heads: heads(settings, &["n_head", "num_attention_heads"], 12, d_model)?,
        d_ff: settings.size(&["n_inner"], 4 * d_model)?,
        decoder_layers: settings.size(&["n_layer", "num_hidden_layers"], 12)?,
        norm: Norm::Pre,
        activation: FeedActivation::Gelu,
        positions: Positions::Learned,
        max_positions: settings.size(&["n_positions", "max_position_embeddings"], 1024)?,
        scale: settings.or("scale_attn_weights", true)?,
        extras: Extras {
            joins_qkv: true,
            ..extras(
                settings.positive("layer_norm_epsilon", 1e-5)?,
                function(settings, "activation_function", "gelu_new")?,
            )
        },
        ..base(settings, true)?
    };
    decoder(settings, config, Tokens(50_257, Some(50_256), Some(50_256)), &FILES)
}
