//! What a model is, before it has any weights.

mod extras;
mod layer;
mod lora;
mod recorded;
mod rnn;
mod transformer;
mod worked;

pub use extras::{Extras, Rope, RopeScaling, Transform};
pub use layer::SublayerPlan;
pub use lora::{LayerPart, Lora};
pub use recorded::RecordedConfig;
pub use rnn::{Cell, RnnConfig, Wiring};
pub use transformer::{FeedActivation, Norm, Normalization, Positions, TransformerConfig, Weighting};
pub use worked::{TypedMatrix, WorkedConfig};

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a run has only a few")]
pub enum ModelConfig {
    Rnn(RnnConfig),
    Transformer(TransformerConfig),
    Worked(WorkedConfig),
    Recorded(RecordedConfig),
}

named! { Score { None = "none", Dot = "dot", ScaledDot = "scaled_dot", General = "general", Additive = "additive" } }
named! {
    /// A mistake that has been made in public code.
    Fault {
        NoTanh = "no_tanh", UnmaskedPadding = "unmasked_padding",
        SoftmaxOverQueries = "softmax_over_queries", ScrambledHeads = "scrambled_heads",
    }
}

impl ModelConfig {
    pub fn is_decoder_only(&self) -> bool {
        matches!(self, Self::Transformer(config) if config.encoder_layers == 0)
    }

    pub fn is_encoder_only(&self) -> bool {
        matches!(self, Self::Transformer(config) if config.decoder_layers == 0)
    }

    /// Its own weights stay in their files. Only an adapter of it can be trained.
    pub fn is_frozen(&self) -> bool {
        matches!(self, Self::Transformer(config) if config.extras.stored_bytes.is_some())
    }

    pub fn lora(&self) -> Option<&Lora> {
        if let Self::Transformer(config) = self { config.extras.lora.as_ref() } else { None }
    }

    pub fn faults(&self) -> &[Fault] {
        match self {
            Self::Rnn(RnnConfig { faults, .. }) | Self::Transformer(TransformerConfig { faults, .. }) => faults,
            Self::Worked(_) | Self::Recorded(_) => &[],
        }
    }

    pub fn has_fault(&self, fault: Fault) -> bool {
        self.faults().contains(&fault)
    }

    /// The most tokens in one sequence, markers included, if there is a limit.
    pub fn position_limit(&self) -> Option<usize> {
        match self {
            Self::Transformer(config) if config.positions == Positions::Learned => Some(config.max_positions),
            _ => None,
        }
    }
}
