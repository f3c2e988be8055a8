//! The `model` block.

mod rnn;
mod transformer;
mod worked;

use schemars::JsonSchema;
use serde::Deserialize;

pub use rnn::{Cell, Query, RnnConfig};
pub use transformer::{FeedActivation, Norm, Positions, TransformerConfig};
pub use worked::WorkedConfig;

use super::{IdleKey, within};
use crate::error::{Error, Result, require};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "kind")]
pub enum ModelConfig {
    /// An encoder-decoder RNN, with Bahdanau's attention, Luong's or none.
    Rnn(RnnConfig),
    Transformer(TransformerConfig),
    /// One attention head with numbers typed by hand, and no training.
    Worked(WorkedConfig),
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
    pub fn is_worked(&self) -> bool {
        matches!(self, Self::Worked(_))
    }

    pub fn is_decoder_only(&self) -> bool {
        matches!(self, Self::Transformer(config) if config.encoder_layers == 0)
    }

    pub fn faults(&self) -> &[Fault] {
        match self {
            Self::Rnn(RnnConfig { faults, .. }) | Self::Transformer(TransformerConfig { faults, .. }) => faults,
            Self::Worked(_) => &[],
        }
    }

    /// The model in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Rnn(config) => config.summary(),
            Self::Transformer(config) => config.summary(),
            Self::Worked(config) => format!("One head by hand, {} score", config.score()),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Rnn(config) => config.check(),
            Self::Transformer(config) => config.check(),
            Self::Worked(config) => config.check(),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        match self {
            Self::Rnn(config) => config.idle_keys(),
            Self::Transformer(config) => config.idle_keys(),
            Self::Worked(config) => config.idle_keys(),
        }
    }
}

/// The bound keeps the count of parameters from overflowing before it is checked.
fn width(key: &str, value: usize, least: usize) -> Result<()> {
    within(key, value, least, usize::MAX)?;
    require(value <= 1_000_000, key, || {
        format!("is {value}, too wide for the limit of {} parameters", crate::text::grouped(limits::PARAMETERS))
    })
}

/// `needs` says what a fault lacks in this model.
fn only_faults(faults: &[Fault], needs: impl Fn(Fault) -> Option<&'static str>) -> Result<()> {
    faults.iter().enumerate().try_for_each(|(index, &fault)| match needs(fault) {
        Some(model) => Err(Error::at(&format!("faults.{index}"), format!("`{fault}` needs {model}"))),
        None => Ok(()),
    })
}
