//! What transformers' Trainer leaves behind: a `checkpoint-N` folder for each saved step, and a log of the losses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::settings::read_json;
use crate::error::Result;
use crate::inspect::Measure;

const STATE: &str = "trainer_state.json";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TrainerState {
    /// The step at which it was written, and the one at which training was to end.
    pub global_step: usize,
    pub max_steps: usize,
    log_history: Vec<Logged>,
}

/// One line of the log.
#[derive(Deserialize)]
struct Logged {
    step: usize,
    loss: Option<f64>,
    eval_loss: Option<f64>,
    learning_rate: Option<f64>,
    grad_norm: Option<f64>,
}

/// Each measure's figures, by step.
pub type Curves = BTreeMap<Measure, BTreeMap<usize, f64>>;

impl TrainerState {
    /// The one that was written last, of those in these folders.
    pub fn latest<'a>(folders: impl DoubleEndedIterator<Item = &'a Path>, root: &Path) -> Result<Self> {
        let read = |path: Option<PathBuf>| path.map_or_else(|| Ok(Self::default()), |path| read_json::<Self>(&path));
        let of_checkpoint = read(folders.rev().map(|folder| folder.join(STATE)).find(|path| path.is_file()))?;
        let of_root = read(Some(root.join(STATE)).filter(|path| path.is_file()))?;
        Ok(std::cmp::max_by_key(of_root, of_checkpoint, |state| (state.global_step, state.log_history.len())))
    }

    pub fn curves(&self, last_step: usize) -> Curves {
        let mut curves = Curves::new();
        for line in self.log_history.iter().filter(|line| line.step <= last_step) {
            let figures = [
                (Measure::TrainLoss, line.loss),
                (Measure::Loss, line.eval_loss),
                (Measure::LearningRate, line.learning_rate),
                (Measure::GradNorm, line.grad_norm),
            ];
            for (measure, figure) in figures
                .into_iter()
                .filter_map(|(measure, figure)| Some((measure, figure.filter(|figure| figure.is_finite())?)))
            {
                curves.entry(measure).or_default().entry(line.step).or_insert(figure);
            }
        }
        curves
    }
}

pub fn step_of(folder: &Path) -> Option<usize> {
    folder.file_name()?.to_str()?.strip_prefix("checkpoint-")?.parse::<u32>().ok().map(|step| step as usize)
}

/// By rising step, whole or not.
pub fn checkpoint_folders(folder: &Path) -> Vec<(usize, PathBuf)> {
    let inside = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> =
        inside.filter(|path| path.is_dir()).filter_map(|path| Some((step_of(&path)?, path))).collect();
    found.sort();
    found.dedup_by_key(|(step, _)| *step);
    found
}
