//! Published models, as the one Transformer. A family says what a `config.json` means and what each tensor is called.
//!
//! Only JSON and safetensors are read: no pickle, and no code.

pub mod adapter;
mod blueprint;
mod families;
mod head;
pub mod hub;
mod names;
mod saved;
mod series;
mod settings;
mod tokenizer;
mod trainer;
mod vocabulary_files;
mod weights;

use std::path::PathBuf;
use std::sync::Arc;

pub use names::{model_named, what_to_type};

use crate::error::{Error, Result};
use crate::limits::MIB;
use crate::nn::Model;
use crate::scenario::{Files, PretrainedSpec};
use crate::tensor::Weights;
use crate::tokens::{Id, Tokenizer};
use adapter::Adapter;
use saved::SavedModel;
use trainer::Curves;

const CONFIG: &str = "config.json";
const GENERATION_CONFIG: &str = "generation_config.json";
const TOKENIZER: &str = "tokenizer.json";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
const CHAT_TEMPLATE: &str = "chat_template.jinja";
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
    pub weights: Vec<Weights>,
    /// The one that it came with, or is to be fine-tuned with.
    pub adapter: Option<Adapter>,
    pub curves: Curves,
    /// A checksum of its config and its tokenizer.
    settings_checksum: u32,
    pub notices: Vec<String>,
}

fn find_folder(from: &str, files: &mut Files) -> Result<PathBuf> {
    if let Some(name) = from.strip_prefix(hub::PREFIX) {
        return hub::cached(name);
    }
    let path = files.model_folder(from);
    let folder = names::folder_of_its_file(&path).unwrap_or(&path);
    let has_model = [CONFIG, adapter::CONFIG].iter().any(|name| folder.join(name).is_file());
    if has_model || !trainer::checkpoint_folders(folder).is_empty() {
        return Ok(folder.into());
    }
    let usual = "a model is hf:OWNER/NAME, or a folder with config.json, a tokenizer and safetensors weights";
    Err(if folder.is_dir() {
        Error::new(format!("{} has no {CONFIG}", folder.display())).help(usual)
    } else {
        Error::new(format!("{from} is not a folder")).help(what_to_type(from).unwrap_or(usual.into()))
    })
}

/// With the folder that holds them all, and a Trainer's curves.
fn open_all(from: &str, files: &mut Files, notices: &mut Vec<String>) -> Result<(Vec<SavedModel>, PathBuf, Curves)> {
    if let Some(names) = from.strip_prefix(hub::PREFIX).map(hub::each_revision).filter(|names| names.len() > 1) {
        let saved = series::of_revisions(&names, notices)?;
        let root = saved[0].folder.clone();
        return Ok((saved, root, Curves::new()));
    }
    let root = find_folder(from, files)?;
    let (saved, curves) = series::of_folder(&root, notices)?;
    Ok((saved, root, curves))
}

impl Pretrained {
    /// Never touches the network: a model that is not in the cache gives an error that names its download.
    /// Errors carry their key under `model`.
    pub fn open(spec: &PretrainedSpec, files: &mut Files) -> Result<Self> {
        let from = &spec.from;
        let mut notices = Vec::new();
        let (mut saved, root, curves) = open_all(from, files, &mut notices).map_err(|error| error.under("from"))?;
        if let Some(lora) = spec.lora() {
            if saved.len() > 1 {
                notices.push(format!("fine-tuning starts from the last of its {} checkpoints", saved.len()));
                saved.drain(..saved.len() - 1);
            }
            let on_the_hub = from.strip_prefix(hub::PREFIX).filter(|name| !name.contains(','));
            let name = on_the_hub.map_or_else(|| saved[0].folder.display().to_string(), String::from);
            saved[0].adapt(&lora, name).map_err(|error| error.under("lora"))?;
        }
        let last = &saved[saved.len() - 1];
        let mut blueprint = last.blueprint.clone();
        notices.extend(blueprint.only_attention.as_ref().map(|why| format!("{why}, so only its attention is shown")));
        blueprint.config.extras.stored_bytes = saved.iter().map(|model| model.stored().bytes()).max();

        // transformers' Trainer saves the tokenizer only if it was given one, and often just once.
        let places = saved.iter().rev().map(|model| model.folder.as_path()).chain([root.as_path()]);
        let mut places = places
            .chain(root.parent().filter(|_| trainer::step_of(&root).is_some()))
            .chain([last.base_folder.as_path()]);
        let (place, names) =
            places.find_map(|place| Some((place, vocabulary_files::names_in(place)?))).ok_or_else(|| {
                let error =
                    Error::at("from", format!("{from} has no {TOKENIZER}, vocab.txt, or vocab.json with merges.txt"));
                error.help("transformers writes one with `tokenizer.save_pretrained(FOLDER)`")
            })?;
        let of_tokens = names.iter().chain(&[TOKENIZER_CONFIG, CHAT_TEMPLATE]).map(|name| place.join(name));
        let of_model = [CONFIG, GENERATION_CONFIG].map(|name| last.base_folder.join(name));
        let settings = of_tokens.chain(of_model).chain([last.folder.join(adapter::CONFIG)]);
        Ok(Self {
            from: from.clone(),
            length: blueprint.config.max_positions,
            model: Arc::new(saved::model_of(&blueprint)),
            tokenizer: Arc::new(tokenizer::read(place, last, spec, &mut notices)?),
            opening: blueprint.opening,
            settings_checksum: crc32fast::hash(&settings.flat_map(std::fs::read).flatten().collect::<Vec<u8>>()),
            steps: saved.iter().map(|model| model.step).collect(),
            adapter: last.adapter.clone(),
            weights: saved.iter().map(|model| model.weights.clone()).collect(),
            curves,
            notices,
        })
    }

    /// Of its settings, its steps and its last weights, to tell whether it is still the same model.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.settings_checksum);
        let weights = &self.weights[self.weights.len() - 1];
        for file in weights.frozen.iter().flat_map(|stored| &stored.files) {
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
