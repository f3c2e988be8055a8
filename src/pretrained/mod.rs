//! Published models, as the one Transformer. A family says what a `config.json` means and what each tensor is called.
//!
//! Only JSON and safetensors are read: no pickle, and no code.

mod families;
mod history;
pub mod hub;
mod settings;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::inspect::Measure;
use crate::limits::MIB;
use crate::nn::{Model, ModelConfig};
use crate::scenario::{Files, read_limited};
use crate::tensor::StoredWeights;
use crate::tokens::{Id, Markers, PublishedTokenizer, Template, Tokenizer};
use families::Blueprint;
use history::Logged;
use settings::Settings;
use weights::WeightFiles;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const JSON_BYTES: usize = 128 * MIB;

pub struct Pretrained {
    /// As the scenario names it.
    pub from: String,
    pub model: Arc<Model>,
    pub tokenizer: Arc<Tokenizer>,
    /// What stands in for an empty prompt.
    pub opening: Option<Id>,
    /// Each checkpoint's step and weights, by rising step. A single model is step 0.
    pub steps: Vec<(usize, Arc<StoredWeights>)>,
    log: Vec<Logged>,
    pub notices: Vec<String>,
}

/// Whether this is `hf:OWNER/NAME`, or a folder that might hold a model.
pub fn is_named(what: &Path) -> bool {
    what.to_str().is_some_and(|name| name.starts_with(hub::PREFIX)) || what.is_dir()
}

impl Pretrained {
    /// Never touches the network: a model that is not in the cache gives an error that names its download.
    pub fn open(from: &str, files: &mut Files) -> Result<Self> {
        let folder = match from.strip_prefix(hub::PREFIX) {
            Some(name) => hub::cached(name)?,
            None => files.model_folder(from),
        };
        let checkpoints = history::checkpoints(&folder);
        let (_, last) = checkpoints.last().expect("a folder stands for itself");
        if !last.join(CONFIG).is_file() {
            let what = if folder.is_dir() { format!("has no {CONFIG}") } else { "is not a folder".into() };
            let help = "a model is hf:OWNER/NAME, or a folder with config.json, tokenizer.json and safetensors weights";
            return Err(Error::new(format!("{from} {what}")).help(help));
        }
        let mut blueprint = families::read(&Settings::read(&last.join(CONFIG))?)?;
        let mut notices = blueprint.fit_to(&WeightFiles::open(last)?);
        let model = Model::new(&ModelConfig::Transformer(blueprint.config.clone()), [blueprint.vocabulary; 2]);
        let load = |(step, folder): &(usize, PathBuf)| {
            Ok((*step, Arc::new(WeightFiles::open(folder)?.arrange(&model.tensors, &blueprint)?)))
        };
        let steps = checkpoints.iter().map(load).collect::<Result<_>>()?;
        // transformers' Trainer saves the tokenizer only if it was given one, and often just once.
        let places = checkpoints.iter().rev().map(|(_, folder)| folder.as_path()).chain([folder.as_path()]);
        let places = places.chain(folder.parent().filter(|_| history::step_of(&folder).is_some()));
        let missing = || {
            Error::new(format!("{from} has no {TOKENIZER}"))
                .help("transformers writes one with `tokenizer.save_pretrained(FOLDER)`")
        };
        let path = places.map(|place| place.join(TOKENIZER)).find(|path| path.is_file()).ok_or_else(missing)?;
        Ok(Self {
            from: from.into(),
            model: Arc::new(model),
            tokenizer: Arc::new(tokenizer(&path, &blueprint)?),
            opening: blueprint.opening,
            steps,
            log: history::log(&folder, &checkpoints, &mut notices),
            notices,
        })
    }

    pub fn last_step(&self) -> usize {
        self.steps[self.steps.len() - 1].0
    }

    pub fn saved_steps(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().map(|(step, _)| *step)
    }

    /// (step, figure), from the Trainer's log.
    pub fn logged(&self, measure: Measure) -> impl Iterator<Item = (usize, f64)> {
        self.log.iter().filter_map(move |line| Some((line.step, line.get(measure)?)))
    }

    pub fn logs(&self, measure: Measure) -> bool {
        self.logged(measure).next().is_some()
    }

    pub fn logged_steps(&self) -> impl Iterator<Item = usize> {
        self.log.iter().map(|line| line.step)
    }

    /// The latest checkpoint at or before this step, or else the first.
    pub fn at(&self, step: usize) -> &(usize, Arc<StoredWeights>) {
        &self.steps[self.steps.partition_point(|(saved, _)| *saved <= step).saturating_sub(1)]
    }
}

fn tokenizer(path: &Path, blueprint: &Blueprint) -> Result<Tokenizer> {
    let bytes = read_limited(path, JSON_BYTES)?;
    let published = PublishedTokenizer::read(&path.display().to_string(), &bytes, blueprint.vocabulary)?;
    let first_of = |tokens: [&str; 2]| tokens.into_iter().find_map(|token| published.id(token));
    let template = match blueprint.template {
        Template::Gaps { .. } if blueprint.config.extras.transforms_features => {
            Template::Gaps { mask: first_of(["[MASK]", "<mask>"]) }
        }
        other => other,
    };
    let end = |place: usize| blueprint.ends.get(place).copied();
    // With no `pad` or `start` here, every token can be generated, as it can in transformers.
    let unknown = first_of(["[UNK]", "<unk>"]);
    let markers = Markers { end: end(0), other_ends: [1, 2, 3].map(end), unknown, ..Markers::default() };
    Ok(Tokenizer::of_published(published, blueprint.vocabulary, markers, template))
}
