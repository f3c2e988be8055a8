//! How much of a run's history a file has room for. Each trained branch's last weights always go in.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::limits::{self, MIB};
use crate::run::keyframes::SAVED;
use crate::run::{Branch, Run};
use crate::train::State;

pub struct Budget {
    /// No room for the optimizer's moments, nor for starting weights that the seed gives again.
    pub is_lean: bool,
    /// For each trained branch, beyond its last step.
    spare: usize,
}

fn weight_bytes(branch: &Branch) -> usize {
    if branch.saved_steps().is_some() { 0 } else { size_of::<f32>() * branch.first().model.tensors.len }
}

impl Budget {
    /// `room` is for weights and moments.
    pub fn of(run: &Run, room: usize) -> Self {
        let trained = || run.branches.iter().filter(|branch| branch.record.steps() > 0);
        let starts: usize = run.branches.iter().filter(|branch| branch.parent.is_none()).map(weight_bytes).sum();
        let last_states: usize = trained().map(state_bytes).sum();
        let spare = room.checked_sub(starts + last_states);
        Self { is_lean: spare.is_none(), spare: spare.unwrap_or(0) / trained().count().max(1) }
    }

    /// How many keyframes a branch may have before its last step.
    pub fn earlier_keyframes(&self, branch: &Branch) -> usize {
        (SAVED - 1).min(self.spare / state_bytes(branch).max(1))
    }
}

fn state_bytes(branch: &Branch) -> usize {
    State::BYTES_PER_PARAMETER * branch.first().model.tensors.len
}

/// Refuses now a run that could not be saved once these branches are trained.
pub fn check_room(run: &Run, to_train: &[usize]) -> Result<()> {
    let mut total: usize = run.plan.files.kept.values().map(|bytes| bytes.len()).sum();
    total += run.plan.files.rows.iter().map(|(_, rows)| rows.json_bytes()).sum::<usize>();
    for (index, branch) in run.branches.iter().enumerate() {
        let steps = if to_train.contains(&index) { branch.planned_steps() } else { branch.last_step() };
        let record = record_bytes(branch, steps);
        if record > super::EVALUATIONS_BYTES {
            let message = format!("the measures would take about {} MiB, which is too much to save", record / MIB);
            return Err(Error::at("train.eval_every", message).help("measure less often"));
        }
        let copies = usize::from(steps > 0) + usize::from(branch.first().scenario.weights.is_some());
        total += record + 12 * steps + copies * weight_bytes(branch);
    }
    if total > limits::RUN_BYTES {
        let [total, limit] = [total, limits::RUN_BYTES].map(|bytes| bytes / MIB);
        let error = Error::new(format!("the saved run would take about {total} MiB, and the limit is {limit} MiB"));
        return Err(error.help("save one --variant at a time, or use a smaller model or a larger train.eval_every"));
    }
    Ok(())
}

/// At most about this much JSON.
fn record_bytes(branch: &Branch, steps: usize) -> usize {
    let setup = branch.latest();
    let Some(task) = &setup.task else { return 0 };
    let groups: HashSet<_> =
        task.validation.iter().map(|held| (task.length_of(&held.example), task.has_unknown(&held.example))).collect();
    let evaluations = 2 + steps.checked_div(setup.scenario.train.evaluation_interval()).unwrap_or(0);
    let target_lengths: HashSet<_> = task.validation.iter().map(|held| held.example.target.len()).collect();
    evaluations * (250 * (groups.len() + target_lengths.len() + 2) + 160 * setup.model.heads().len())
}
