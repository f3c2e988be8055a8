//! One folder's model: its own weights, or an adapter with the base that it names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::adapter::{self, Adapter, AdapterConfig, Base};
use super::blueprint::Blueprint;
use super::settings::Settings;
use super::weights::{WeightFiles, file_names};
use super::{CONFIG, families, hub};
use crate::error::{Error, Result};
use crate::nn::{Model, ModelConfig};
use crate::scenario::LoraSpec;
use crate::tensor::{StoredWeights, Weights};

pub struct SavedModel {
    pub step: usize,
    pub folder: PathBuf,
    /// Of its config: another folder, if it is an adapter.
    pub base_folder: PathBuf,
    pub blueprint: Blueprint,
    pub weights: Weights,
    pub adapter: Option<Adapter>,
    files: WeightFiles,
}

/// Opens each base once, however many adapters name it.
#[derive(Default)]
pub struct Opener(HashMap<PathBuf, WeightFiles>);

impl Opener {
    pub fn open(&mut self, step: usize, folder: &Path) -> Result<SavedModel> {
        let adapter = read_adapter(folder)?;
        let base_folder = match &adapter {
            Some((config, _)) if !folder.join(CONFIG).is_file() || file_names(folder).is_err() => {
                config.base_folder(folder)?.map_or_else(|| hub::cached(&config.base), Ok)?
            }
            _ => folder.into(),
        };
        let settings = Settings::read(&base_folder.join(CONFIG))?;
        let mut blueprint = families::read(&settings)?;
        if !self.0.contains_key(&base_folder) {
            self.0.insert(base_folder.clone(), WeightFiles::open(&base_folder)?);
        }
        let files = adapter.iter().fold(self.0[&base_folder].clone(), |base, (_, file)| base.with(file));
        let class = settings.or("architectures", Vec::<String>::new())?.join(", ");
        blueprint.fit_to(
            &files,
            &settings,
            adapter.as_ref().and_then(|(config, _)| config.class()).unwrap_or(&class),
        )?;
        let tensors = &model_of(&blueprint).tensors;
        let weights = Weights { frozen: Some(Arc::new(files.arrange(tensors, &blueprint)?)), ..Weights::default() };
        let mut saved =
            SavedModel { step, folder: folder.into(), base_folder, blueprint, weights, adapter: None, files };
        if let Some((config, file)) = adapter {
            let adapter = Adapter::of_file(
                config,
                &file,
                &Base { blueprint: &saved.blueprint, files: &saved.files, tensors },
                folder,
            )?;
            saved.blueprint.config.extras.lora = Some(adapter.lora());
            saved.weights.learned = Arc::new(adapter.read(&file, &model_of(&saved.blueprint).tensors)?);
            saved.adapter = Some(adapter);
        }
        Ok(saved)
    }
}

fn read_adapter(folder: &Path) -> Result<Option<(AdapterConfig, WeightFiles)>> {
    if !folder.join(adapter::CONFIG).is_file() {
        return Ok(None);
    }
    let config = AdapterConfig::read(&Settings::read(&folder.join(adapter::CONFIG))?)?;
    if !folder.join(adapter::WEIGHTS).is_file() {
        let error = Error::new(format!("{} has an {}, but no {}", folder.display(), adapter::CONFIG, adapter::WEIGHTS));
        return Err(
            error.help("a pickle such as adapter_model.bin is never read: save the adapter again as safetensors")
        );
    }
    Ok(Some((config, WeightFiles::of_files(folder, &[adapter::WEIGHTS.into()])?)))
}

pub fn model_of(blueprint: &Blueprint) -> Model {
    Model::new(&ModelConfig::Transformer(blueprint.config.clone()), [blueprint.vocabulary; 2])
}

impl SavedModel {
    pub fn stored(&self) -> &StoredWeights {
        self.weights.frozen.as_ref().expect("it was read from files")
    }

    /// Readies it to be fine-tuned: with a new adapter, or with the one that it has. `name` is the base's.
    pub fn adapt(&mut self, spec: &LoraSpec, name: String) -> Result<()> {
        if let Some(why) = &self.blueprint.only_attention {
            return Err(Error::new(format!("{why}, so it has no loss to train on")));
        }
        let base = Base { blueprint: &self.blueprint, files: &self.files, tensors: &model_of(&self.blueprint).tensors };
        if let Some(adapter) = &self.adapter {
            return adapter.check_is(spec, &base);
        }
        let adapter = Adapter::new(spec, &base, name)?;
        self.blueprint.config.extras.lora = Some(adapter.lora());
        self.adapter = Some(adapter);
        Ok(())
    }

    pub fn is_built_like(&self, other: &Self) -> bool {
        (&self.blueprint.config, self.blueprint.vocabulary) == (&other.blueprint.config, other.blueprint.vocabulary)
    }

    pub fn has_the_weights_of(&self, other: &Self) -> bool {
        self.stored().files.iter().map(|file| &file[..]).eq(other.stored().files.iter().map(|file| &file[..]))
    }
}
