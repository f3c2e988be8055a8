//! What a model is, before it has any weights.

mod layer;
mod recorded;
mod rnn;
mod transformer;
mod worked;

pub use layer::SublayerPlan;
pub use recorded::RecordedConfig;
pub use rnn::{Cell, RnnConfig, Wiring};
pub use transformer::{
    Extras, FeedActivation, Norm, Normalization, Positions, RopeScaling, TransformerConfig, Weighting,
};
pub use worked::{TypedMatrix, WorkedConfig};

#[derive(Clone, Debug, PartialEq)]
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

    /// Its weights are only read, so a pass keeps nothing for a gradient.
    pub fn is_frozen(&self) -> bool {
        matches!(self, Self::Transformer(config) if config.extras.stored_bytes.is_some())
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
