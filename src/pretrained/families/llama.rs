//! Llama (Touvron et al. 2023): decoder-only, with RMS norm, rotary positions, gates and shared keys.

use super::{
    Blueprint, FileLayout, Names, Settings, Tokens, base, decoder, extras, function, heads, only_causal, rope,
};
use crate::error::Result;
use crate::nn::{Extras, FeedActivation, Norm, Normalization, Positions, TransformerConfig};

pub const FILES: FileLayout = FileLayout { names: &[NAMES], prefix: "model.", ..FileLayout::PLAIN };

pub const NAMES: Names = &[
    ("target_embedding.", "embed_tokens."),
    ("decoder.layers.N.norm1.", "layers.N.input_layernorm."),
    (
        "decoder.layers.N.self_attn.in_proj_",
        "layers.N.self_attn.q_proj.+layers.N.self_attn.k_proj.+layers.N.self_attn.v_proj.",
    ),
    ("decoder.layers.N.self_attn.out_proj.", "layers.N.self_attn.o_proj."),
    ("decoder.layers.N.self_attn.q_norm.", "layers.N.self_attn.q_norm."),
    ("decoder.layers.N.self_attn.k_norm.", "layers.N.self_attn.k_norm."),
    ("decoder.layers.N.norm2.", "layers.N.post_attention_layernorm."),
    ("decoder.layers.N.gate.", "layers.N.mlp.gate_proj."),
    ("decoder.layers.N.linear1.", "layers.N.mlp.up_proj."),
    ("decoder.layers.N.linear2.", "layers.N.mlp.down_proj."),
    ("decoder.norm.", "norm."),
    ("output.", "lm_head."),
];

/// What a family of this design has where its config says nothing.
pub struct Usual {
    pub d_model: usize,
    pub d_ff: usize,
    pub layers: usize,
    pub heads: usize,
    /// None is as many as `heads`, and d_model / heads.
    pub kv_heads: Option<usize>,
    pub d_k: Option<usize>,
    pub positions: usize,
    pub is_tied: bool,
}

pub const USUAL: Usual = Usual {
    d_model: 4096,
    d_ff: 11_008,
    layers: 32,
    heads: 32,
    kv_heads: None,
    d_k: None,
    positions: 2048,
    is_tied: false,
};

pub fn read(settings: &Settings) -> Result<Blueprint> {
    only_causal(settings)?;
    let mut config = rope::with_one(settings, config(settings, &USUAL)?)?;
    config.bias = settings.or("attention_bias", false)?;
    config.extras.feed_forward_bias = Some(settings.or("mlp_bias", false)?);
    decoder(settings, config, Tokens(32_000, Some(1), Some(2)), &FILES)
}

/// With no biases, and no angles yet.
pub fn config(settings: &Settings, usual: &Usual) -> Result<TransformerConfig> {
    settings.only("rope_interleaved", false)?;
    settings.only("partial_rotary_factor", 1.0)?;
    let d_model = settings.size(&["hidden_size"], usual.d_model)?;
    let query_heads = settings.size(&["num_attention_heads"], usual.heads)?;
    let d_k = settings.size(&["head_dim"], usual.d_k.unwrap_or(d_model / query_heads))?;
    if d_k % 2 == 1 {
        return Err(settings.refusal("head_dim", &format!("so a head has {d_k} dimensions, which make no pairs")));
    }
    // Null is as many as there are heads.
    let kv_heads = usual.kv_heads.filter(|_| !settings.has("num_key_value_heads")).unwrap_or(query_heads);
    Ok(TransformerConfig {
        d_model,
        heads: query_heads,
        kv_heads: Some(heads(settings, &["num_key_value_heads"], kv_heads, query_heads)?),
        d_k: Some(d_k),
        d_v: Some(d_k),
        d_ff: settings.size(&["intermediate_size"], usual.d_ff)?,
        decoder_layers: settings.size(&["num_hidden_layers"], usual.layers)?,
        norm: Norm::Pre,
        normalization: Normalization::Rms,
        activation: FeedActivation::Swiglu,
        positions: Positions::Rope,
        max_positions: settings.size(&["max_position_embeddings"], usual.positions)?,
        bias: false,
        extras: Extras {
            feed_forward_bias: Some(false),
            ..extras(settings.positive("rms_norm_eps", 1e-6)?, function(settings, "hidden_act", "silu")?)
        },
        ..base(settings, usual.is_tied)?
    })
}
