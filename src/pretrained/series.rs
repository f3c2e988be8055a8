//! A model at several steps: a Trainer's folder of checkpoints, or revisions on the hub.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::saved::{Opener, SavedModel};
use super::trainer::{self, Curves, TrainerState};
use super::weights::file_names;
use super::{CONFIG, adapter, hub};
use crate::error::{Error, Result};
use crate::limits;

/// By rising step, and never empty; with the Trainer's curves. A folder with no checkpoints is itself the one, at step 0.
pub fn of_folder(root: &Path, notices: &mut Vec<String>) -> Result<(Vec<SavedModel>, Curves)> {
    let mut folders = trainer::checkpoint_folders(root);
    if folders.is_empty() {
        return Ok((vec![Opener::default().open(0, root)?], Curves::new()));
    }
    // A log that cannot be read costs only the curve.
    let state = TrainerState::latest(folders.iter().map(|(_, folder)| folder.as_path()), root);
    let state = state.inspect_err(|error| notices.push(format!("there is no curve: {error}"))).unwrap_or_default();
    if file_names(root).is_ok() || root.join(adapter::WEIGHTS).is_file() {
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
    let mut opener = Opener::default();
    for (step, folder) in folders.iter().rev() {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        match opener.open(*step, folder) {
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

/// `names` are `OWNER/NAME@REVISION`.
pub fn of_revisions(names: &[String], notices: &mut Vec<String>) -> Result<Vec<SavedModel>> {
    let revisions = names.iter().map(|name| hub::split_revision(name).1).collect_vec();
    let numbered = revisions.iter().map(|revision| step_in(revision)).collect::<Option<Vec<_>>>();
    let steps = numbered.filter(|steps| steps.iter().all_unique()).unwrap_or_else(|| {
        notices.push(format!(
            "not every revision names its step, so they count from 0 in the order given: {}",
            revisions.join(", ")
        ));
        (0..names.len()).collect()
    });
    let mut opener = Opener::default();
    let mut models: Vec<SavedModel> = Vec::new();
    for (step, name) in steps.into_iter().zip(names).sorted() {
        let model = opener.open(step, &hub::cached(name)?)?;
        if models.first().is_some_and(|first| !first.is_built_like(&model)) {
            return Err(Error::new(format!(
                "the {CONFIG} of {}{name} describes another model than the first revision's",
                hub::PREFIX
            )));
        }
        models.push(model);
    }
    Ok(models)
}

/// As in `step1000`, `step1000-tokens4B` and `checkpoint-500`.
fn step_in(revision: &str) -> Option<usize> {
    let rest =
        ["step", "checkpoint"].iter().find_map(|word| revision.split_once(word)).map_or(revision, |(_, rest)| rest);
    let number = rest.trim_start_matches(['-', '_']).split(['-', '_']).next()?;
    number.parse().ok().filter(|step| *step <= limits::RECORDED_STEPS)
}
