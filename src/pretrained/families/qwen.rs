//! Qwen2 (Yang et al. 2024): Llama, with biases on W_Q, W_K and W_V. Qwen3 (2025) normalises queries and keys instead.

use super::llama::{self, Usual};
use super::{Blueprint, Settings, Tokens, decoder, rope, sliding_window, windows};
use crate::error::Result;

const USUAL: Usual = Usual { d_ff: 22_016, kv_heads: Some(32), positions: 32_768, ..llama::USUAL };

pub fn read_second(settings: &Settings) -> Result<Blueprint> {
    let mut blueprint = read(settings, &USUAL)?;
    blueprint.config.bias = true;
    blueprint.config.extras.joining_bias = Some(false);
    Ok(blueprint)
}

pub fn read_third(settings: &Settings) -> Result<Blueprint> {
    let mut blueprint = read(settings, &Usual { d_k: Some(128), ..USUAL })?;
    blueprint.config.bias = settings.or("attention_bias", false)?;
    blueprint.config.qk_norm = true;
    Ok(blueprint)
}

fn read(settings: &Settings, usual: &Usual) -> Result<Blueprint> {
    let mut config = rope::with_one(settings, llama::config(settings, usual)?)?;
    let width = if settings.or("use_sliding_window", false)? { sliding_window(settings)? } else { None };
    let without_a_window: usize = settings.or("max_window_layers", 28)?;
    config.extras.windows = Some(windows(settings, config.decoder_layers, width, |layer| layer >= without_a_window)?);
    decoder(settings, config, Tokens(151_936, None, None), &llama::FILES)
}
