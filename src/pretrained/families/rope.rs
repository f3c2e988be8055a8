//! The angles of rotary positions. transformers 4 writes `rope_theta` and `rope_scaling`, and 5 writes both in
//! `rope_parameters`.

use super::Settings;
use crate::error::Result;
use crate::nn::{Extras, Rope, RopeScaling, TransformerConfig};

const ORIGINAL: &str = "original_max_position_embeddings";

pub fn block(settings: &Settings) -> Result<Settings> {
    let older = settings.block("rope_scaling")?;
    if older.is_empty() { settings.block("rope_parameters") } else { Ok(older) }
}

/// For a model whose layers all turn their whole heads alike.
pub fn with_one(settings: &Settings, config: TransformerConfig) -> Result<TransformerConfig> {
    let block = block(settings)?;
    block.only("partial_rotary_factor", 1.0)?;
    let rope = read(settings, &block, settings.positive("rope_theta", 10_000.0)?, config.max_positions)?;
    Ok(with(rope, config))
}

pub fn with(rope: Rope, config: TransformerConfig) -> TransformerConfig {
    TransformerConfig { rope_base: rope.base, extras: Extras { rope_scaling: rope.scaling, ..config.extras }, ..config }
}

/// `base` counts where the block has none.
pub fn read(settings: &Settings, block: &Settings, base: f64, positions: usize) -> Result<Rope> {
    block.absent("full_attention")?;
    let key = if block.get::<String>("rope_type")?.is_some() { "rope_type" } else { "type" };
    let scaling = match block.or(key, "default".to_string())?.as_str() {
        "default" => RopeScaling::None,
        "linear" => RopeScaling::Linear(block.positive("factor", 0.0)?),
        "llama3" => RopeScaling::Llama3 {
            factor: block.positive("factor", 0.0)?,
            turns: [block.positive("low_freq_factor", 0.0)?, block.positive("high_freq_factor", 0.0)?],
            // transformers lets the one at the top overrule the one in this block.
            positions: settings.positive(ORIGINAL, block.positive(ORIGINAL, positions as f64)?)?,
        },
        _ => return Err(block.refusal(key, "which is not supported").list(["default", "linear", "llama3"])),
    };
    Ok(Rope { base: block.positive("rope_theta", base)?, scaling })
}
