//! The sizes and the parts of a Transformer.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Extras, Fault, Rope};
use crate::tensor::Activation;

named! { Norm { Post = "post", Pre = "pre", None = "none" } }
named! { FeedActivation { Relu = "relu", Gelu = "gelu", Swiglu = "swiglu", Geglu = "geglu" } }
named! { Normalization { Layer = "layer", Rms = "rms" } }
named! {
/// How scores become weights.
Weighting { Softmax = "softmax", Linear = "linear" } }
named! {
    Positions {
        Sinusoidal = "sinusoidal", Learned = "learned", None = "none",
        Rope = "rope", Alibi = "alibi", Relative = "relative",
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TransformerConfig {
    pub d_model: usize,
    pub heads: usize,
    /// Neighbouring heads share keys and values, in this many groups. Default: heads.
    pub kv_heads: Option<usize>,
    /// 0 is attention only.
    pub d_ff: usize,
    /// Default: d_model / heads.
    pub d_k: Option<usize>,
    /// Default: d_model / heads.
    pub d_v: Option<usize>,
    /// 0 is decoder-only.
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    /// Where the norm stands.
    pub norm: Norm,
    pub normalization: Normalization,
    /// False lets each sublayer's output replace its input.
    pub residual: bool,
    /// An RMS norm on each head's queries and keys, before any rotation.
    pub qk_norm: bool,
    pub activation: FeedActivation,
    pub positions: Positions,
    /// The size of the table of learned positions.
    pub max_positions: usize,
    /// For `rope`: pair i turns by rope_base^(−2i / d_k) a position.
    pub rope_base: f64,
    /// In self-attention a query sees only keys fewer than this many positions away.
    pub window: Option<usize>,
    /// `linear` has no softmax.
    pub attention: Weighting,
    /// False leaves out every bias.
    pub bias: bool,
    /// Multiplies the embeddings by √d_model.
    pub scale_embeddings: bool,
    /// Divides scores by √d_k.
    pub scale: bool,
    pub causal_mask: bool,
    pub tie_embeddings: bool,
    pub dropout: f32,
    pub faults: Vec<Fault>,
    #[serde(skip)]
    pub extras: Extras,
}

impl Positions {
    /// Whether they act inside self-attention, by the distance from a query to a key.
    pub fn are_relative(self) -> bool {
        matches!(self, Self::Rope | Self::Alibi | Self::Relative)
    }

    /// Whether a row is added to each token's embedding.
    pub fn are_added(self) -> bool {
        matches!(self, Self::Sinusoidal | Self::Learned)
    }
}

impl FeedActivation {
    pub fn is_gated(self) -> bool {
        matches!(self, Self::Swiglu | Self::Geglu)
    }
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
            residual: true,
            qk_norm: false,
            activation: FeedActivation::Relu,
            positions: Positions::Sinusoidal,
            max_positions: 128,
            scale: true,
            causal_mask: true,
            tie_embeddings: false,
            dropout: 0.0,
            faults: Vec::new(),
            kv_heads: None,
            normalization: Normalization::Layer,
            rope_base: 10_000.0,
            window: None,
            attention: Weighting::Softmax,
            bias: true,
            scale_embeddings: true,
            extras: Extras::default(),
        }
    }
}

impl TransformerConfig {
    /// Of the feed-forward networks.
    pub fn function(&self) -> Activation {
        self.extras.function.unwrap_or(match self.activation {
            FeedActivation::Relu => Activation::Relu,
            FeedActivation::Gelu | FeedActivation::Geglu => Activation::Gelu,
            FeedActivation::Swiglu => Activation::Silu,
        })
    }

    /// For a layer with a window, or with none.
    pub fn rope(&self, has_window: bool) -> Rope {
        let usual = Rope { base: self.rope_base, scaling: self.extras.rope_scaling };
        self.extras.window_rope.filter(|_| has_window).unwrap_or(usual)
    }

    /// How many of a head's dimensions rotary positions turn.
    pub fn rotated_width(&self) -> usize {
        self.extras.rotated_width.unwrap_or(self.d_k())
    }

    pub fn kv_heads(&self) -> usize {
        self.kv_heads.unwrap_or(self.heads)
    }

    pub fn d_k(&self) -> usize {
        self.d_k.unwrap_or(self.d_model / self.heads)
    }

    /// Whether a new token leaves the numbers of those before it alone, so that their keys and values can be kept.
    pub fn can_cache(&self) -> bool {
        self.causal_mask && self.decoder_layers > 0 && !self.faults.iter().any(|fault| fault.leaks_later_tokens())
    }

    pub fn d_v(&self) -> usize {
        self.d_v.unwrap_or(self.d_model / self.heads)
    }
}
