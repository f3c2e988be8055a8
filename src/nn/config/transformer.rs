//! The sizes and the parts of a Transformer.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Fault;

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

    /// Whether a new token leaves the numbers of those before it alone, so that their keys and values can be kept.
    pub fn can_cache(&self) -> bool {
        self.causal_mask && !self.faults.iter().any(|fault| fault.leaks_later_tokens())
    }

    pub fn d_v(&self) -> usize {
        self.d_v.unwrap_or(self.d_model / self.heads)
    }
}
