//! GPT-NeoX (Black et al. 2022) and Pythia: attention and the feed-forward network side by side, and rotary positions
//! on a part of each head.

use super::{
    Blueprint, FileLayout, Names, Settings, Tokens, base, decoder, extras, function, heads, only_causal, rope,
};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Norm, Positions, TransformerConfig};

const FILES: FileLayout =
    FileLayout { names: &[NAMES], prefix: "gpt_neox.", interleaves_qkv: true, ..FileLayout::PLAIN };

const NAMES: Names = &[
    ("target_embedding.", "embed_in."),
    ("decoder.layers.N.norm1.", "layers.N.input_layernorm."),
    ("decoder.layers.N.self_attn.in_proj_", "layers.N.attention.query_key_value."),
    ("decoder.layers.N.self_attn.out_proj.", "layers.N.attention.dense."),
    ("decoder.layers.N.norm2.", "layers.N.post_attention_layernorm."),
    ("decoder.layers.N.linear1.", "layers.N.mlp.dense_h_to_4h."),
    ("decoder.layers.N.linear2.", "layers.N.mlp.dense_4h_to_h."),
    ("decoder.norm.", "final_layer_norm."),
    ("output.", "embed_out.|lm_head."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    only_causal(settings)?;
    let d_model = settings.size(&["hidden_size"], 6144)?;
    let heads = heads(settings, &["num_attention_heads"], 64, d_model)?;
    settings.only("head_dim", d_model / heads)?;
    let block = rope::block(settings)?;
    let share = block.positive("partial_rotary_factor", settings.positive("rotary_pct", 0.25)?)?;
    let rotated_width = ((d_model / heads) as f64 * share) as usize;
    if share > 1.0 || rotated_width == 0 || rotated_width % 2 == 1 {
        let (place, key) = if block.has("partial_rotary_factor") {
            (&block, "partial_rotary_factor")
        } else {
            (settings, "rotary_pct")
        };
        return Err(place
            .refusal(key, &format!("so {rotated_width} of a head's dimensions would be turned, which make no pairs")));
    }
    let has_bias = settings.or("attention_bias", true)?;
    let config = TransformerConfig {
        d_model,
        heads,
        d_ff: settings.size(&["intermediate_size"], 24_576)?,
        decoder_layers: settings.size(&["num_hidden_layers"], 44)?,
        norm: Norm::Pre,
        activation: FeedActivation::Gelu,
        positions: Positions::Rope,
        max_positions: settings.size(&["max_position_embeddings"], 2048)?,
        extras: Extras {
            is_parallel: settings.or("use_parallel_residual", true)?,
            rotated_width: Some(rotated_width),
            joins_qkv: true,
            qkv_bias: Some(has_bias),
            joining_bias: Some(has_bias),
            ..extras(settings.positive("layer_norm_eps", 1e-5)?, function(settings, "hidden_act", "gelu")?)
        },
        ..base(settings, false)?
    };
    let rope = rope::read(settings, &block, settings.positive("rotary_emb_base", 10_000.0)?, config.max_positions)?;
    decoder(settings, rope::with(rope, config), Tokens(50_432, Some(0), Some(2)), &FILES)
}
