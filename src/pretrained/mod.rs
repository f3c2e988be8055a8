//! Published models, as the one Transformer. A family says what a `config.json` means and what each tensor is called.
//!
//! Only JSON and safetensors are read: no pickle, and no code.

mod blueprint;
mod families;
pub mod hub;
mod names;
mod saved;
mod settings;
mod tokenizer;
mod trainer;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use names::{model_named, what_to_type};

use crate::error::{Error, Result};
use crate::limits::MIB;
use crate::nn::{Model, ModelConfig};
use crate::scenario::Files;
use crate::tensor::StoredWeights;
use crate::tokens::{Id, Tokenizer};
use trainer::Curves;

const CONFIG: &str = "config.json";
const GENERATION_CONFIG: &str = "generation_config.json";
const TOKENIZER: &str = "tokenizer.json";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
const ADAPTER: &str = "adapter_config.json";
const JSON_BYTES: usize = 128 * MIB;

pub struct Pretrained {
    /// As the scenario names it.
    pub from: String,
    pub model: Arc<Model>,
    pub tokenizer: Arc<Tokenizer>,
    /// What stands in for an empty prompt.
    pub opening: Option<Id>,
    /// The most tokens that it was made to read.
    pub length: usize,
    /// Each checkpoint's step and weights, by rising step. A single model is step 0.
    pub steps: Vec<usize>,
    pub weights: Vec<Arc<StoredWeights>>,
    pub curves: Curves,
    /// A checksum of its config and its tokenizer.
    settings_checksum: u32,
    pub notices: Vec<String>,
}

fn refuse_adapter(model: &str) -> Error {
    Error::new(format!("{model} has an adapter ({ADAPTER}), which is not supported"))
        .help("merge it into the weights with peft's `merge_and_unload()`, and save that model")
}

fn find_folder(from: &str, files: &mut Files) -> Result<PathBuf> {
    if let Some(name) = from.strip_prefix(hub::PREFIX) {
        return hub::cached(name);
    }
    let path = files.model_folder(from);
    let folder = names::folder_of_its_file(&path).unwrap_or(&path);
    let has_model = [CONFIG, ADAPTER].iter().any(|name| folder.join(name).is_file());
    if has_model || !trainer::checkpoint_folders(folder).is_empty() {
        return Ok(folder.into());
    }
    let usual = "a model is hf:OWNER/NAME, or a folder with config.json, tokenizer.json and safetensors weights";
    Err(if folder.is_dir() {
        Error::new(format!("{} has no {CONFIG}", folder.display())).help(usual)
    } else {
        Error::new(format!("{from} is not a folder")).help(what_to_type(from).unwrap_or(usual.into()))
    })
}

impl Pretrained {
    /// Never touches the network: a model that is not in the cache gives an error that names its download.
    pub fn open(from: &str, files: &mut Files) -> Result<Self> {
        let root = find_folder(from, files)?;
        let mut notices = Vec::new();
        let (saved, curves) = saved::open_all(&root, &mut notices)?;
        let last = &saved[saved.len() - 1];
        let blueprint = &last.blueprint;
        if !blueprint.predicts_tokens() {
            notices.push("this model has no layer that predicts tokens, so only its attention is shown".into());
        }
        // transformers' Trainer saves the tokenizer only if it was given one, and often just once.
        let places = saved.iter().rev().map(|model| model.folder.as_path()).chain([root.as_path()]);
        let places = places.chain(root.parent().filter(|_| trainer::step_of(&root).is_some()));
        let missing = || {
            Error::new(format!("{from} has no {TOKENIZER}"))
                .help("transformers writes one with `tokenizer.save_pretrained(FOLDER)`")
        };
        let path = places.map(|place| place.join(TOKENIZER)).find(|path| path.is_file()).ok_or_else(missing)?;
        let mut config = blueprint.config.clone();
        config.extras.stored_bytes = saved.iter().map(|model| model.weights.bytes()).max();
        Ok(Self {
            from: from.into(),
            length: config.max_positions,
            model: Arc::new(Model::new(&ModelConfig::Transformer(config), [blueprint.vocabulary; 2])),
            tokenizer: Arc::new(tokenizer::read(&path, blueprint, &last.folder, &mut notices)?),
            opening: blueprint.opening,
            settings_checksum: checksum(&[&path, &last.folder.join(CONFIG), &last.folder.join(GENERATION_CONFIG)]),
            steps: saved.iter().map(|model| model.step).collect(),
            weights: saved.into_iter().map(|model| Arc::new(model.weights)).collect(),
            curves,
            notices,
        })
    }

    /// Of its settings, its steps and its last weights, to tell whether it is still the same model.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.settings_checksum);
        let weights = &self.weights[self.weights.len() - 1];
        for file in &weights.files {
            hasher.update(file);
        }
        for &step in &self.steps {
            hasher.update(&(step as u64).to_le_bytes());
        }
        // Weights that were written over are no longer those that this run showed.
        hasher.update(&[weights.check_unchanged().is_ok().into()]);
        hasher.finalize()
    }
}

fn checksum(paths: &[&Path]) -> u32 {
    crc32fast::hash(&paths.iter().flat_map(|path| std::fs::read(path).unwrap_or_default()).collect::<Vec<u8>>())
}
