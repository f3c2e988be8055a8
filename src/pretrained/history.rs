//! What transformers' Trainer leaves behind: a `checkpoint-N` folder for each saved step, with the losses so far.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::CONFIG;
use super::settings::read_json;
use crate::inspect::Measure;

const STATE: &str = "trainer_state.json";

/// One line of its log.
#[derive(Clone, Copy, Deserialize)]
pub struct Logged {
    pub step: usize,
    loss: Option<f64>,
    eval_loss: Option<f64>,
    learning_rate: Option<f64>,
    grad_norm: Option<f64>,
}

impl Logged {
    pub fn get(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::TrainLoss => self.loss,
            Measure::Loss => self.eval_loss,
            Measure::LearningRate => self.learning_rate,
            Measure::GradNorm => self.grad_norm,
            _ => None,
        }
    }
}

pub fn step_of(folder: &Path) -> Option<usize> {
    folder.file_name()?.to_str()?.strip_prefix("checkpoint-")?.parse::<u32>().ok().map(|step| step as usize)
}

/// By rising step. A folder with none is itself the one, at step 0.
pub fn checkpoints(folder: &Path) -> Vec<(usize, PathBuf)> {
    let inside = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let whole = inside.filter(|path| path.join(CONFIG).is_file());
    let mut found: Vec<_> = whole.filter_map(|path| Some((step_of(&path)?, path))).collect();
    found.sort();
    found.dedup_by_key(|(step, _)| *step);
    if found.is_empty() { vec![(0, folder.into())] } else { found }
}

/// Up to the last checkpoint. A log that cannot be read costs only the curve.
pub fn log(folder: &Path, checkpoints: &[(usize, PathBuf)], notices: &mut Vec<String>) -> Vec<Logged> {
    #[derive(Deserialize)]
    struct TrainerState {
        log_history: Vec<Logged>,
    }
    let places = checkpoints.iter().rev().map(|(_, folder)| folder.as_path()).chain([folder]);
    let last = checkpoints.last().map_or(0, |(step, _)| *step);
    let Some(path) = places.map(|place| place.join(STATE)).find(|path| last > 0 && path.is_file()) else {
        return Vec::new();
    };
    let state =
        read_json::<TrainerState>(&path).inspect_err(|error| notices.push(format!("there is no curve: {error}")));
    state.into_iter().flat_map(|state| state.log_history).filter(|line| line.step <= last).collect()
}
