//! The `model` block: its limits, and the keys that would have no effect. The keys themselves are in `nn/config/`.

mod rnn;
mod transformer;
mod worked;

pub use worked::TypedNumber;

use super::{IdleKey, within};
use crate::error::{Error, Result, require};
use crate::limits;
use crate::nn::{Fault, ModelConfig};

impl ModelConfig {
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
