//! The keys of `kind: transformer`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fault, only_faults, width};
use crate::error::{Error, Result};
use crate::scenario::{IdleKey, below_one, idle, within};
use crate::text::counted;

named! { Norm { Post = "post", Pre = "pre" } }
named! { FeedActivation { Relu = "relu", Gelu = "gelu" } }
named! { Positions { Sinusoidal = "sinusoidal", Learned = "learned", None = "none" } }

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TransformerConfig {
    pub d_model: usize,
    pub heads: usize,
    /// 0 is attention only.
    pub d_ff: usize,
    /// Default: d_model / heads.
    pub d_k: Option<usize>,
    /// Default: d_model / heads.
    pub d_v: Option<usize>,
    /// 0 is decoder-only.
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub norm: Norm,
    pub activation: FeedActivation,
    pub positions: Positions,
    /// The size of the table of learned positions.
    pub max_positions: usize,
    /// Divides scores by √d_k.
    pub scale: bool,
    pub causal_mask: bool,
    pub tie_embeddings: bool,
    pub dropout: f32,
    pub faults: Vec<Fault>,
}

impl Default for TransformerConfig {
    fn default() -> Self {
        Self {
            d_model: 64,
            heads: 4,
            d_ff: 128,
            d_k: None,
            d_v: None,
            encoder_layers: 2,
            decoder_layers: 2,
            norm: Norm::Post,
            activation: FeedActivation::Relu,
            positions: Positions::Sinusoidal,
            max_positions: 128,
            scale: true,
            causal_mask: true,
            tie_embeddings: false,
            dropout: 0.0,
            faults: Vec::new(),
        }
    }
}

impl TransformerConfig {
    pub fn d_k(&self) -> usize {
        self.d_k.unwrap_or(self.d_model / self.heads)
    }

    pub fn d_v(&self) -> usize {
        self.d_v.unwrap_or(self.d_model / self.heads)
    }

    pub(super) fn check(&self) -> Result<()> {
        width("d_model", self.d_model, 1)?;
        within("heads", self.heads, 1, 1024)?;
        width("d_ff", self.d_ff, 0)?;
        width("max_positions", self.max_positions, 1)?;
        within("encoder_layers", self.encoder_layers, 0, 256)?;
        within("decoder_layers", self.decoder_layers, 1, 256)?;
        if !self.d_model.is_multiple_of(self.heads) && (self.d_k.is_none() || self.d_v.is_none()) {
            let error = Error::at("heads", format!("{} heads do not divide d_model, {}", self.heads, self.d_model));
            return Err(error.help("choose a number that divides it, or give both d_k and d_v"));
        }
        width("d_k", self.d_k(), 1)?;
        width("d_v", self.d_v(), 1)?;
        below_one("dropout", self.dropout.into())?;
        only_faults(&self.faults, |fault| (fault == Fault::NoTanh).then_some("an rnn with `score: additive`"))
    }

    pub(super) fn summary(&self) -> String {
        let depth = match self.encoder_layers {
            0 => format!("Decoder-only Transformer, {}", counted(self.decoder_layers, "layer")),
            layers => format!("Transformer, {layers} + {} layers", self.decoder_layers),
        };
        format!("{depth}, {}, d_model {}", counted(self.heads, "head"), self.d_model)
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([
            (self.positions != Positions::Learned, "model.max_positions", "the positions are not learned"),
            (self.d_ff == 0, "model.activation", "there is no feed-forward layer"),
        ])
    }
}
