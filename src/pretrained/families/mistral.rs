//! Mistral (Jiang et al. 2023): Llama, with a window in every layer.

use super::llama::{self, Usual};
use super::{Blueprint, Settings, Tokens, decoder, rope, sliding_window, windows};
use crate::error::Result;

const USUAL: Usual = Usual { d_ff: 14_336, kv_heads: Some(8), positions: 131_072, ..llama::USUAL };

pub fn read(settings: &Settings) -> Result<Blueprint> {
    let mut config = rope::with_one(settings, llama::config(settings, &USUAL)?)?;
    config.extras.windows = Some(windows(settings, config.decoder_layers, sliding_window(settings)?, |_| true)?);
    decoder(settings, config, Tokens(32_000, Some(1), Some(2)), &llama::FILES)
}
