//! Llama (Touvron et al. 2023): decoder-only, with RMS norm, rotary positions, gates and shared keys.

use super::{Blueprint, Names, Settings, base, extras, function, heads, only_causal};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Norm, Normalization, Positions, RopeScaling, TransformerConfig};
use crate::tokens::Template;

const NAMES: Names = &[
    ("target_embedding.", "embed_tokens."),
    ("decoder.layers.N.norm1.", "layers.N.input_layernorm."),
    (
        "decoder.layers.N.self_attn.in_proj_",
        "layers.N.self_attn.q_proj.+layers.N.self_attn.k_proj.+layers.N.self_attn.v_proj.",
    ),
    ("decoder.layers.N.self_attn.out_proj.", "layers.N.self_attn.o_proj."),
    ("decoder.layers.N.norm2.", "layers.N.post_attention_layernorm."),
    ("decoder.layers.N.gate.", "layers.N.mlp.gate_proj."),
    ("decoder.layers.N.linear1.", "layers.N.mlp.up_proj."),
    ("decoder.layers.N.linear2.", "layers.N.mlp.down_proj."),
    ("decoder.norm.", "norm."),
    ("output.", "lm_head."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    settings.only("rope_interleaved", false)?;
    settings.only("partial_rotary_factor", 1.0)?;
    only_causal(settings)?;
    let d_model = settings.size(&["hidden_size"], 4096)?;
    let query_heads = settings.size(&["num_attention_heads"], 32)?;
    let d_k = settings.size(&["head_dim"], d_model / query_heads)?;
    if d_k % 2 == 1 {
        return Err(settings.refusal("head_dim", &format!("so a head has {d_k} dimensions, which make no pairs")));
    }
    let (rope_base, rope_scaling) = rope(settings)?;
    let config = TransformerConfig {
        d_model,
        heads: query_heads,
        kv_heads: Some(heads(settings, &["num_key_value_heads"], query_heads, query_heads)?),
        d_k: Some(d_k),
        d_v: Some(d_k),
        d_ff: settings.size(&["intermediate_size"], 11_008)?,
        decoder_layers: settings.size(&["num_hidden_layers"], 32)?,
        norm: Norm::Pre,
        normalization: Normalization::Rms,
        activation: FeedActivation::Swiglu,
        positions: Positions::Rope,
        max_positions: settings.size(&["max_position_embeddings"], 2048)?,
        rope_base,
        bias: settings.or("attention_bias", false)?,
        extras: Extras {
            rope_scaling,
            feed_forward_bias: Some(settings.or("mlp_bias", false)?),
            ..extras(settings.positive("rms_norm_eps", 1e-6)?, function(settings, "hidden_act", "silu")?)
        },
        ..base(settings, false)?
    };
    let vocabulary = settings.size(&["vocab_size"], 32_000)?;
    Ok(Blueprint {
        config,
        vocabulary,
        template: Template::Continuation,
        ends: settings.ids("eos_token_id", Some(2), vocabulary),
        opening: settings.ids("bos_token_id", Some(1), vocabulary).pop(),
        names: NAMES,
        is_transposed: false,
    })
}

/// transformers 4 writes `rope_theta` and `rope_scaling`, and 5 writes both in `rope_parameters`.
fn rope(settings: &Settings) -> Result<(f64, RopeScaling)> {
    const ORIGINAL: &str = "original_max_position_embeddings";
    let older = settings.block("rope_scaling")?;
    let rope = if older.is_empty() { settings.block("rope_parameters")? } else { older };
    rope.only("partial_rotary_factor", 1.0)?;
    rope.absent("full_attention")?;
    let key = if rope.get::<String>("rope_type")?.is_some() { "rope_type" } else { "type" };
    let scaling = match rope.or(key, "default".to_string())?.as_str() {
        "default" => RopeScaling::None,
        "linear" => RopeScaling::Linear(rope.positive("factor", 0.0)?),
        "llama3" => RopeScaling::Llama3 {
            factor: rope.positive("factor", 0.0)?,
            turns: [rope.positive("low_freq_factor", 0.0)?, rope.positive("high_freq_factor", 0.0)?],
            // transformers lets the one at the top overrule the one in this block.
            positions: settings
                .positive(ORIGINAL, rope.positive(ORIGINAL, settings.or("max_position_embeddings", 2048.0)?)?)?,
        },
        _ => return Err(rope.refusal(key, "which is not supported").list(["default", "linear", "llama3"])),
    };
    Ok((rope.positive("rope_theta", settings.positive("rope_theta", 10_000.0)?)?, scaling))
}
