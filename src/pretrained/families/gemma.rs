//! Gemma 3 (2025): Llama, with a norm on both sides of each sublayer, normed queries and keys, and a window in most
//! layers, which turn by angles of their own.

use super::llama::{self, Usual};
use super::{Blueprint, FileLayout, Names, Settings, Tokens, decoder, function, rope, sliding_window, windows};
use crate::error::Result;
use crate::nn::{FeedActivation, Rope};

const USUAL: Usual = Usual {
    d_model: 2304,
    d_ff: 9216,
    layers: 26,
    heads: 8,
    kv_heads: Some(4),
    d_k: Some(256),
    positions: 131_072,
    is_tied: true,
};

const FILES: FileLayout = FileLayout { names: &[NAMES, llama::NAMES], gains_start_at_one: true, ..llama::FILES };

const NAMES: Names = &[
    ("decoder.layers.N.output_norm1.", "layers.N.post_attention_layernorm."),
    ("decoder.layers.N.norm2.", "layers.N.pre_feedforward_layernorm."),
    ("decoder.layers.N.output_norm2.", "layers.N.post_feedforward_layernorm."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    settings.absent("attn_logit_softcapping")?;
    settings.absent("final_logit_softcapping")?;
    settings.only("use_bidirectional_attention", false)?;
    let config = llama::config(settings, &USUAL)?;
    let [whole, within_window] = ropes(settings, config.max_positions)?;
    let mut config = rope::with(whole, config);
    config.bias = settings.or("attention_bias", false)?;
    config.qk_norm = true;
    config.scale_embeddings = true;
    config.activation = FeedActivation::Geglu;
    let every = settings.size(&["sliding_window_pattern"], 6)?;
    let extras = &mut config.extras;
    extras.function = Some(function(settings, "hidden_activation", "gelu_pytorch_tanh")?);
    extras.norms_outputs = true;
    extras.score_width = Some(settings.size(&["query_pre_attn_scalar"], 256)?);
    extras.window_rope = Some(within_window);
    extras.windows =
        Some(windows(settings, config.decoder_layers, sliding_window(settings)?, |layer| (layer + 1) % every > 0)?);
    decoder(settings, config, Tokens(262_208, Some(2), Some(1)), &FILES)
}

/// For the layers that see everything, and for those with a window.
fn ropes(settings: &Settings, positions: usize) -> Result<[Rope; 2]> {
    let both = settings.block("rope_parameters")?;
    if both.keys().any(|key| !["full_attention", "sliding_attention"].contains(&key)) {
        return Err(settings.refusal("rope_parameters", "which has no block for each kind of layer"));
    }
    let read = |block: Settings, key: &str, base: f64| {
        block.only("partial_rotary_factor", 1.0)?;
        rope::read(settings, &block, settings.positive(key, base)?, positions)
    };
    let whole = settings.block("rope_scaling")?.over(both.block("full_attention")?);
    Ok([read(whole, "rope_theta", 1e6)?, read(both.block("sliding_attention")?, "rope_local_base_freq", 1e4)?])
}
