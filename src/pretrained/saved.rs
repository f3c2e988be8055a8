//! One folder's model, and all those of a folder of checkpoints.

use std::path::{Path, PathBuf};

use super::blueprint::Blueprint;
use super::families;
use super::settings::Settings;
use super::trainer::{self, Curves, TrainerState};
use super::weights::{WeightFiles, file_names};
use super::{ADAPTER, CONFIG, refuse_adapter};
use crate::error::Result;
use crate::limits;
use crate::nn::{Model, ModelConfig};
use crate::tensor::StoredWeights;

pub struct SavedModel {
    pub step: usize,
    pub folder: PathBuf,
    pub blueprint: Blueprint,
    pub weights: StoredWeights,
}

impl SavedModel {
    fn open(step: usize, folder: &Path) -> Result<Self> {
        let settings = Settings::read(&folder.join(CONFIG))?;
        let mut blueprint = families::read(&settings)?;
        let files = WeightFiles::open(folder)?;
        blueprint.fit_to(&files, &settings)?;
        let model = Model::new(&ModelConfig::Transformer(blueprint.config.clone()), [blueprint.vocabulary; 2]);
        Ok(Self { step, folder: folder.into(), weights: files.arrange(&model.tensors, &blueprint)?, blueprint })
    }

    fn is_built_like(&self, other: &Self) -> bool {
        (&self.blueprint.config, self.blueprint.vocabulary) == (&other.blueprint.config, other.blueprint.vocabulary)
    }

    fn has_the_weights_of(&self, other: &Self) -> bool {
        self.weights.files.iter().map(|file| &file[..]).eq(other.weights.files.iter().map(|file| &file[..]))
    }
}

/// By rising step, and never empty; with the Trainer's curves. A folder with no checkpoints is itself the one, at step 0.
pub fn open_all(root: &Path, notices: &mut Vec<String>) -> Result<(Vec<SavedModel>, Curves)> {
    let mut folders = trainer::checkpoint_folders(root);
    let places = || folders.iter().map(|(_, folder)| folder.as_path());
    if let Some(folder) = places().chain([root]).find(|folder| folder.join(ADAPTER).is_file()) {
        return Err(refuse_adapter(&folder.display().to_string()));
    }
    if folders.is_empty() {
        return Ok((vec![SavedModel::open(0, root)?], Curves::new()));
    }
    // A log that cannot be read costs only the curve.
    let state =
        TrainerState::latest(places(), root).inspect_err(|error| notices.push(format!("there is no curve: {error}")));
    let state = state.unwrap_or_default();
    if file_names(root).is_ok() {
        // `save_model` puts the finished model at the root. Its own log says when that was, or else the plan does.
        let last = folders[folders.len() - 1].0;
        let end = if state.global_step > last { state.global_step } else { state.max_steps.max(last + 1) };
        folders.push((end.min(limits::STEPS.max(last + 1)), root.into()));
    }
    let mut models = whole_and_alike(&folders, notices)?;
    if let [.., before, last] = &models[..]
        && last.folder == root
        && last.has_the_weights_of(before)
    {
        let step = models.remove(models.len() - 2).step;
        models.last_mut().expect("the root's").step = step;
    }
    let curves = state.curves(models[models.len() - 1].step);
    Ok((models, curves))
}

/// Those that open, and have the last one's config. A notice names each other one.
fn whole_and_alike(folders: &[(usize, PathBuf)], notices: &mut Vec<String>) -> Result<Vec<SavedModel>> {
    let mut models: Vec<SavedModel> = Vec::new();
    let mut errors = Vec::new();
    for (step, folder) in folders.iter().rev() {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        match SavedModel::open(*step, folder) {
            Ok(model) if models.first().is_none_or(|last| last.is_built_like(&model)) => models.push(model),
            Ok(_) => {
                notices.push(format!("{name} is left out: its {CONFIG} describes another model than the last one's"));
            }
            Err(error) => {
                notices.push(format!("{name} is left out, as unfinished or unreadable: {}", error.message()));
                errors.push(error);
            }
        }
    }
    models.reverse();
    if models.is_empty() { Err(errors.remove(0)) } else { Ok(models) }
}
