//! The `model` block.

mod rnn;
mod transformer;
mod worked;

use schemars::JsonSchema;
use serde::Deserialize;

pub use rnn::{Cell, Query, RnnSpec};
pub use transformer::{FeedActivation, Norm, Positions, TransformerSpec};
pub use worked::WorkedSpec;

use super::{IdleKey, within};
use crate::error::{Error, Result, require};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "kind")]
pub enum ModelSpec {
    /// An encoder-decoder RNN, with Bahdanau's attention, Luong's or none.
    Rnn(RnnSpec),
    Transformer(TransformerSpec),
    /// One attention head with numbers typed by hand, and no training.
    Worked(WorkedSpec),
}

named! { Score { None = "none", Dot = "dot", ScaledDot = "scaled_dot", General = "general", Additive = "additive" } }
named! {
    /// A mistake that has been made in public code.
    Fault {
        NoTanh = "no_tanh", UnmaskedPadding = "unmasked_padding",
        SoftmaxOverQueries = "softmax_over_queries", ScrambledHeads = "scrambled_heads",
    }
}

impl ModelSpec {
    pub fn is_worked(&self) -> bool {
        matches!(self, Self::Worked(_))
    }

    pub fn is_decoder_only(&self) -> bool {
        matches!(self, Self::Transformer(spec) if spec.encoder_layers == 0)
    }

    pub fn faults(&self) -> &[Fault] {
        match self {
            Self::Rnn(RnnSpec { faults, .. }) | Self::Transformer(TransformerSpec { faults, .. }) => faults,
            Self::Worked(_) => &[],
        }
    }

    /// The model in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Rnn(spec) => spec.summary(),
            Self::Transformer(spec) => spec.summary(),
            Self::Worked(spec) => format!("One head by hand, {} score", spec.score()),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Rnn(spec) => spec.check(),
            Self::Transformer(spec) => spec.check(),
            Self::Worked(spec) => spec.check(),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        match self {
            Self::Rnn(spec) => spec.idle_keys(),
            Self::Transformer(spec) => spec.idle_keys(),
            Self::Worked(spec) => spec.idle_keys(),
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
