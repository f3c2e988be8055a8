//! The `model` block: its limits, and the keys that would have no effect. The keys themselves are in `nn/config/`.

mod pretrained;
mod rnn;
mod transformer;
mod worked;

pub use pretrained::{LoraSpec, PretrainedSpec};
pub use worked::TypedNumber;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{IdleKey, within};
use crate::error::{Error, Result, require};
use crate::limits;
use crate::nn::{Fault, ModelConfig, RnnConfig, TransformerConfig, WorkedConfig};

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "kind")]
#[expect(clippy::large_enum_variant, reason = "a run has only a few")]
pub enum ModelSpec {
    /// An encoder-decoder RNN, with Bahdanau's attention, Luong's or none.
    Rnn(RnnConfig),
    Transformer(TransformerConfig),
    /// One attention head with numbers typed by hand, and no training.
    Worked(WorkedConfig),
    /// A published model. It is only run, unless it has `lora`.
    Pretrained(PretrainedSpec),
    /// Attention that another program computed.
    Recording(RecordingSpec),
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordingSpec {
    /// Its folder, or a `.npy` or `.npz` file.
    pub from: String,
}

impl ModelSpec {
    /// None where its own files say.
    pub fn config(&self) -> Option<ModelConfig> {
        match self.clone() {
            Self::Rnn(config) => Some(ModelConfig::Rnn(config)),
            Self::Transformer(config) => Some(ModelConfig::Transformer(config)),
            Self::Worked(config) => Some(ModelConfig::Worked(config)),
            Self::Pretrained(_) | Self::Recording(_) => None,
        }
    }

    pub fn is_worked(&self) -> bool {
        matches!(self, Self::Worked(_))
    }

    pub fn pretrained_from(&self) -> Option<&str> {
        if let Self::Pretrained(spec) = self { Some(&spec.from) } else { None }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Rnn(config) => config.check(),
            Self::Transformer(config) => config.check(),
            Self::Worked(config) => config.check(),
            Self::Pretrained(spec) => spec.check(),
            Self::Recording(RecordingSpec { from }) => require(!from.trim().is_empty(), "from", || "is empty".into()),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        match self {
            Self::Rnn(config) => config.idle_keys(),
            Self::Transformer(config) => config.idle_keys(),
            Self::Worked(config) => config.idle_keys(),
            Self::Recording(_) => {
                ["task", "train", "generate", "probes", "weights"].map(|key| (key, "a recording is only shown")).into()
            }
            Self::Pretrained(spec) => spec.idle_keys(),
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
