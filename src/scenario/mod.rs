//! From a YAML file to plain types. Nothing here knows how a model computes.

mod document;
mod files;
mod intervention;
mod lesson;
mod model;
mod names;
mod node;
mod reading;
mod rows;
mod schema;
mod shorthand;
mod task;
mod train;
mod typed;
mod yaml;

pub mod built_in;

use crate::generate::Decoding;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use crate::ui::ViewName;
pub use document::{Document, Source};
pub use files::{FileStamp, Files, Shelf, Shelved, ending, folder_of, in_any_form, is_same_file, read_limited};
pub use intervention::*;
pub use lesson::*;
pub use model::{LoraSpec, ModelSpec, PretrainedSpec, TypedNumber};
pub use names::*;
pub use reading::{ColumnNames, MOST_JOINED, ReadingKeys, Separator, SeparatorName};
pub use rows::{Rows, UnreadColumns};
pub use schema::schema;
pub use shorthand::{Numbers, ShortOr, WordOr, scalar};
pub use task::*;
pub use train::*;

use crate::error::{Result, require};
use crate::limits;

/// The newest `version` of scenario file that this release reads.
pub const VERSION: usize = 1;

/// A key that would change nothing, and the reason.
type IdleKey = (&'static str, &'static str);

/// An attnlab scenario: a task, a model, how to train it, and perhaps a lesson.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The format's version.
    pub version: Option<usize>,
    /// Default: the file's name.
    #[serde(default)]
    pub title: String,
    /// One paragraph for the library screen.
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub seed: u64,
    /// Required for a model that trains. For a pretrained one: the text that it is measured on.
    pub task: Option<TaskSpec>,
    pub model: ModelSpec,
    #[serde(default)]
    pub train: TrainSpec,
    /// How answers are generated, on screen and for the measures. Default: greedy.
    #[serde(default)]
    pub generate: Decoding,
    /// Inputs that the screen follows. Default: five validation examples.
    #[serde(default)]
    pub probes: Vec<ShortOr<String, Probe>>,
    /// A safetensors file of starting weights, under PyTorch's names.
    pub weights: Option<String>,
    #[serde(default)]
    pub interventions: Vec<Intervention>,
    /// Each is laid over the rest of the file, and they train side by side.
    #[serde(default)]
    pub variants: IndexMap<String, Overlay>,
    /// Runs each variant with this many seeds.
    pub repeats: Option<usize>,
    #[serde(default)]
    pub lesson: Vec<Slide>,
    /// For each language's code, a gettext file with the title and the lesson's texts.
    #[serde(default)]
    pub translations: IndexMap<String, String>,
    /// Set by `attnlab assign`: which assignment this is. Its questions have no answers.
    pub homework: Option<String>,
}

/// What a variant may change. The keys within are checked once they are laid over the file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Overlay {
    #[schemars(with = "TaskSpec")]
    task: IgnoredAny,
    #[schemars(with = "ModelSpec")]
    model: IgnoredAny,
    #[schemars(with = "TrainSpec")]
    train: IgnoredAny,
    generate: Decoding,
    weights: Option<String>,
    interventions: Vec<Intervention>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub input: String,
    /// With a target the decoder is given that text.
    #[serde(default, deserialize_with = "shorthand::some_text")]
    pub target: Option<String>,
    /// Pads the input to this many tokens, markers included.
    pub pad_to: Option<usize>,
}

impl Probe {
    /// With whichever parts are given. A new input does not keep the old one's target or padding.
    pub fn changed(&self, input: Option<&str>, target: Option<&str>, pad_to: Option<usize>) -> Self {
        let base = input.map_or_else(|| self.clone(), |input| Self { input: input.into(), ..Self::default() });
        Self { target: target.map(String::from).or(base.target), pad_to: pad_to.or(base.pad_to), input: base.input }
    }
}

impl Scenario {
    pub fn repeats(&self) -> usize {
        self.repeats.unwrap_or(1)
    }

    pub fn probes(&self) -> impl Iterator<Item = Probe> {
        self.probes.iter().map(|probe| match probe {
            ShortOr::Short(input) => Probe { input: input.clone(), ..Probe::default() },
            ShortOr::Full(probe) => probe.clone(),
        })
    }

    /// Everything that can be known without reading data.
    fn check(&self) -> Result<()> {
        require(self.version != Some(0), "version", || "is 0, but versions count from 1".into())?;
        within("repeats", self.repeats(), 1, usize::MAX)?;
        let runs = self.repeats().saturating_mul(self.variants.len().max(1));
        require(runs <= limits::BRANCHES, if self.repeats() > 1 { "repeats" } else { "variants" }, || {
            format!("variants × repeats is {runs}, and the limit is {}", limits::BRANCHES)
        })?;
        self.model.check().map_err(|error| error.under("model"))?;
        self.train.check().map_err(|error| error.under("train"))?;
        self.generate.check().map_err(|error| error.under("generate"))?;
        for (index, intervention) in self.interventions.iter().enumerate() {
            intervention.check().map_err(|error| error.under(&format!("interventions.{index}")))?;
        }
        if matches!(self.model, ModelSpec::Recording(_)) {
            return require(self.interventions.is_empty(), "interventions", || {
                "a recording holds no model to change".into()
            });
        }
        if self.model.pretrained_from().is_some() {
            let Some(task) = &self.task else { return Ok(()) };
            require(task.pairs().is_some(), "task.kind", || {
                "a pretrained model is measured on `text` or `pairs`".into()
            })?;
            within("task.block", task.pairs().and_then(|spec| spec.block).unwrap_or(1), 1, usize::MAX)?;
            return task.check().map_err(|error| error.under("task"));
        }
        let Some(task) = self.task.as_ref().filter(|_| !self.model.is_worked()) else {
            return require(self.model.is_worked(), "task", || {
                "is missing; add one, such as `task: {kind: dates}`".into()
            });
        };
        task.check().map_err(|error| error.under("task"))?;
        within("task.block", task.pairs().and_then(|spec| spec.block).unwrap_or(1), 1, limits::TOKENS)?;
        require(
            !matches!(task, TaskSpec::Text(_)) || self.model.config().is_some_and(|config| config.is_decoder_only()),
            "task.kind",
            || "`text` needs a decoder-only model: `model: {kind: transformer, encoder_layers: 0}`".into(),
        )
    }

    fn idle_keys(&self) -> Vec<IdleKey> {
        if self.model.is_worked() {
            let keys =
                ["task", "train", "generate", "probes", "weights"].map(|key| (key, "a worked example does not train"));
            return [keys.to_vec(), self.model.idle_keys()].concat();
        }
        if matches!(self.model, ModelSpec::Recording(_)) {
            return self.model.idle_keys();
        }
        [self.task.iter().flat_map(TaskSpec::idle_keys).collect(), self.model.idle_keys(), self.train.idle_keys()]
            .concat()
    }
}

fn within(key: &str, value: usize, least: usize, most: usize) -> Result<()> {
    require(value >= least, key, || format!("is {value}, and must be at least {least}"))?;
    require(value <= most, key, || format!("is {value}, and the limit is {}", crate::text::grouped(most)))
}

/// For a share that must leave something over.
fn below_one(key: &str, value: f64) -> Result<()> {
    require((0.0..1.0).contains(&value), key, || format!("is {value}, and must be at least 0 and below 1"))
}

/// The (key, reason) of each row whose condition holds.
fn idle<const N: usize>(rows: [(bool, &'static str, &'static str); N]) -> Vec<IdleKey> {
    rows.into_iter().filter(|row| row.0).map(|(_, key, reason)| (key, reason)).collect()
}
