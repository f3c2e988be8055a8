//! Looking at a branch where its cursor stands: its checkpoint, its measures and its mistakes.

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::Branch;
use super::measured::{Conditions, Measured, Measurements};
use crate::error::{Error, Result};
use crate::inspect::Checkpoint;
use crate::nn::{Hook, Side};
use crate::scenario::Intervention;
use crate::task::Task;
use crate::tensor::workers;
use crate::train::{self, Evaluation, Evaluator, Outcome, State};

const REMEMBERED: usize = 8;
/// Shards whose results are held at once.
const MOST_SHARDS: usize = 64;

/// A validation example that the model gets wrong.
pub struct Mistake {
    pub input: String,
    pub generated: String,
    /// It ran out of room.
    pub cut: bool,
    /// Every answer that would have been right.
    pub targets: Vec<String>,
    pub loss: f32,
}

impl Mistake {
    pub fn of(outcome: &Outcome, task: &Task) -> Self {
        let held = &task.validation[outcome.index];
        let tokenizer = &task.tokenizer;
        Self {
            input: tokenizer.source_text(&held.example),
            generated: tokenizer.text(Side::Target, &outcome.generated.tokens),
            cut: outcome.generated.cut,
            targets: held.answers.iter().map(|answer| tokenizer.text(Side::Target, answer)).collect(),
            loss: outcome.loss,
        }
    }

    /// With `…` where it was cut.
    pub fn shown(&self) -> String {
        format!("{}{}", self.generated, if self.cut { "…" } else { "" })
    }
}

impl Branch {
    /// The model at the cursor.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.setup().clone().checkpoint(self.state())
    }

    /// The cursor's weights, without what only training needs.
    pub fn current(&mut self) -> State {
        let state = self.state();
        State { step: state.step, weights: state.weights.clone(), moments: None }
    }

    /// The scenario's interventions and then `extra`, as edits to heads.
    pub fn hooks(&mut self, extra: &[Intervention]) -> Result<Vec<Hook>> {
        let setup = self.setup().clone();
        let trained = self.segments[self.segment(self.step())].training_hooks.clone();
        let own = setup.scenario.interventions.iter().filter(|one| !one.training || trained.is_none());
        let found = train::resolve(&setup.model.heads(), own.chain(extra), self)?;
        Ok([trained.unwrap_or_default(), found].concat())
    }

    /// None for a worked example.
    pub fn measure(&mut self, extra: &[Intervention]) -> Result<Option<Arc<Measured>>> {
        let hooks = self.hooks(extra)?;
        Ok(self.measure_with(hooks, true))
    }

    /// As [`Self::measure`], for whoever wants its wrong answers.
    pub fn measure_for_mistakes(&mut self, extra: &[Intervention]) -> Result<Arc<Measured>> {
        self.setup().check_has_answers()?;
        self.measure(extra)?.ok_or_else(|| Error::new("nothing was measured"))
    }

    pub fn measure_with(&mut self, hooks: Vec<Hook>, padded: bool) -> Option<Arc<Measured>> {
        self.measure_until(hooks, padded, None)
    }

    /// None for a worked example, for weights that have changed, or if the deadline came first. Asked the same again, it goes on where it stopped.
    pub fn measure_until(
        &mut self,
        hooks: Vec<Hook>,
        padded: bool,
        deadline: Option<Instant>,
    ) -> Option<Arc<Measured>> {
        let setup = self.setup().clone();
        let asked = Conditions { step: self.step(), hooks, padded };
        let Measurements { done, unfinished, .. } = &mut self.measured;
        done.retain(|known| known.conditions.step == asked.step);
        if let Some(known) = done.iter().find(|known| known.conditions == asked) {
            return Some(known.clone());
        }
        let task = setup.task.as_ref()?;
        let begun = unfinished.take_if(|(conditions, _)| *conditions == asked).map(|(_, evaluator)| evaluator);
        let mut evaluator = begun.unwrap_or_else(|| Evaluator::new(&setup.model, task, padded));
        let shards = if deadline.is_some() { workers::threads() } else { MOST_SHARDS };
        let checkpoint = self.checkpoint();
        while !evaluator.advance(&checkpoint, task, &asked.hooks, shards) {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                self.measured.unfinished = Some((asked, evaluator));
                return None;
            }
        }
        checkpoint.weights.check_unchanged().ok()?;
        let (evaluation, outcomes) = evaluator.finish(asked.step);
        let measured = Arc::new(Measured { evaluation: Arc::new(evaluation), outcomes, conditions: asked });
        if setup.timeline.saved_steps().is_some() && measured.conditions.hooks.is_empty() {
            self.record.insert_evaluation(measured.evaluation.clone());
        }
        // The first is usually the intact one, which roles and comparisons ask for again and again.
        self.measured.done.truncate(REMEMBERED);
        self.measured.done.push(measured.clone());
        Some(measured)
    }

    /// The measures with no intervention at all.
    pub fn intact(&mut self) -> Arc<Evaluation> {
        if let Some(known) = self.record.evaluation_at(self.step()).filter(|_| self.saved_steps().is_some()) {
            return known.clone();
        }
        self.measure_with(Vec::new(), true).map(|measured| measured.evaluation.clone()).unwrap_or_default()
    }

    /// A saved step that the curves have no measures of yet.
    pub fn unmeasured_checkpoint(&self) -> Option<usize> {
        let steps = self.saved_steps().filter(|_| self.first().can.take_input)?;
        steps.iter().copied().find(|step| self.record.evaluation_at(*step).is_none())
    }

    /// False if none was left.
    pub fn measure_next_checkpoint(&mut self) -> bool {
        let Some(step) = self.unmeasured_checkpoint() else { return false };
        let mut other = self.split_off(step);
        other.state().step = step;
        other
            .measure_with(Vec::new(), true)
            .map(|measured| self.record.insert_evaluation(measured.evaluation.clone()))
            .is_some()
    }

    /// About `count` states spread over what has been recorded, from the start.
    pub fn landmarks(&self, count: usize) -> Vec<Arc<State>> {
        if let Some(steps) = self.saved_steps() {
            let steps =
                steps.iter().copied().step_by(steps.len().div_ceil(count.max(1))).chain(steps.last().copied()).dedup();
            return steps.map(|step| Arc::new(State { step, ..State::start(Arc::default()) })).collect();
        }
        let start = Arc::new(State::start(self.first().starting_weights()));
        let wanted = (1..=count)
            .filter_map(|part| self.keyframes.at_or_before((part * self.last_step()).div_ceil(count)).cloned());
        let mut states: Vec<Arc<State>> = std::iter::once(start).chain(wanted).collect();
        states.dedup_by_key(|state| state.step);
        states
    }
}
