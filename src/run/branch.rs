//! One line of training: what was recorded, and a cursor that can move to any step of it.

use std::sync::Arc;
use std::time::Instant;

use super::keyframes::{History, Keyframes};
use super::measured::Measurements;
use super::segments::{Segment, SettingChange};
use super::{Record, Setup};
use crate::error::{Error, Result};
use crate::train::{State, StepMetrics, Trainer};

/// A recomputed loss may differ from the recorded one by this share before the run counts as drifted.
const DRIFT: f32 = 1e-4;
/// Getting ready to go back is not begun if it would take more seconds than this: a paused explorer should rest.
const LONGEST_PREPARATION: f64 = 1.0;

fn agree(recorded: StepMetrics, again: StepMetrics) -> bool {
    (recorded.loss - again.loss).abs() <= DRIFT * recorded.loss.abs() + 1e-7
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Arrived,
    /// Among steps that were recorded already.
    Moved,
    Trained,
}

pub struct Branch {
    pub name: String,
    /// For a fork: the branch that it left, and where.
    pub parent: Option<(String, usize)>,
    pub changes: Vec<SettingChange>,
    pub record: Record,
    /// The step at which a number stopped being finite.
    pub diverged: Option<usize>,
    /// Recomputed steps do not match the record, so only keyframes can be visited.
    pub drifted: bool,
    pub(super) segments: Vec<Segment>,
    pub(super) keyframes: Keyframes,
    pub(super) state: Option<State>,
    pub(super) measured: Measurements,
}

impl Branch {
    pub(super) fn new(name: String, setup: Arc<Setup>) -> Self {
        let segments = vec![Segment::first(setup)];
        let (changes, record, keyframes, measured) = Default::default();
        Self {
            name,
            parent: None,
            changes,
            record,
            diverged: None,
            drifted: false,
            segments,
            keyframes,
            state: None,
            measured,
        }
    }

    pub(super) fn keep(&mut self, history: History, sharers: usize) {
        let bytes = State::BYTES_PER_PARAMETER * self.setup().model.tensors.len;
        self.keyframes.keep(history, bytes, self.planned_steps(), sharers);
    }

    /// Where the cursor is.
    pub fn step(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.step)
    }

    pub fn last_step(&self) -> usize {
        self.first().timeline.saved_at(usize::MAX).unwrap_or(self.record.steps())
    }

    /// None where any step can be computed.
    pub fn saved_steps(&self) -> Option<&[usize]> {
        self.first().timeline.saved_steps()
    }

    /// Whether there are steps that cannot be visited.
    pub fn skips_steps(&self) -> bool {
        self.drifted || self.saved_steps().is_some()
    }

    pub fn planned_steps(&self) -> usize {
        self.latest().steps().max(self.last_step())
    }

    /// The step that asking for `step` leads to.
    pub fn reachable(&self, step: usize) -> usize {
        if let Some(saved) = self.first().timeline.saved_at(step) {
            return saved;
        }
        let step = step.min(if self.diverged.is_some() { self.last_step() } else { self.planned_steps() });
        let kept = self.keyframes.at_or_before(step).map_or(0, |state| state.step);
        let goes_on = step >= self.last_step() && (kept >= self.last_step() || self.step() >= self.last_step());
        if self.drifted && !goes_on { kept } else { step }
    }

    /// The nearest step after `step` that can be visited.
    pub fn next_reachable(&self, step: usize) -> usize {
        let next_keyframe = self.keyframes.steps().find(|&kept| kept > step).filter(|_| self.drifted);
        let next_checkpoint = self.saved_steps().and_then(|steps| steps.iter().copied().find(|&saved| saved > step));
        self.reachable(next_keyframe.or(next_checkpoint).unwrap_or(step + 1))
    }

    /// Why a step cannot be visited.
    pub fn unreachable(&self, step: usize) -> Error {
        if let Some(steps) = self.saved_steps() {
            if !self.first().can.run {
                return Error::new(format!(
                    "no attention was recorded at step {step}; the nearest is step {}",
                    self.reachable(step)
                ));
            }
            let steps = steps.iter().map(usize::to_string);
            return Error::new(format!("there is no checkpoint at step {step}")).list(steps);
        }
        match self.diverged {
            _ if step > self.planned_steps() => {
                Error::new(format!("there is no step {step}: the run has {}", self.planned_steps()))
            }
            Some(_) if step > self.last_step() => Error::failure(self.divergence().unwrap_or_default()),
            _ => Error::new(format!(
                "step {step} cannot be recomputed as it was recorded; the keyframe before it is step {}",
                self.reachable(step)
            )),
        }
    }

    pub fn divergence(&self) -> Option<String> {
        let step = self.diverged?;
        let last = self.last_step();
        Some(format!(
            "training diverged at step {step}: a number is no longer finite. \
             It stopped on its last good step, {last}. Try a lower learning rate"
        ))
    }

    pub(super) fn state(&mut self) -> &mut State {
        // A worked example has its numbers changed at step 0.
        let first = &self.segments[self.segment(0)].setup;
        self.state.get_or_insert_with(|| State::start(first.starting_weights()))
    }

    /// Frees the cursor's memory. It goes back to step 0.
    pub fn rest(&mut self) {
        (self.state, self.measured) = Default::default();
    }

    pub(super) fn seek(&mut self, step: usize, trainer: &mut Trainer) -> Result<usize> {
        while self.approach(step, trainer)? != Progress::Arrived {}
        Ok(self.step())
    }

    pub(super) fn approach(&mut self, step: usize, trainer: &mut Trainer) -> Result<Progress> {
        if self.saved_steps().is_some() {
            self.state().step = self.reachable(step);
            return Ok(Progress::Arrived);
        }
        self.find_training_heads(trainer)?;
        if self.owes_evaluation() {
            self.record_evaluation()?;
        }
        let target = self.reachable(step);
        let cursor = self.step();
        let (start, cursor_leads_there) = if self.drifted {
            // Nothing can be recomputed, so weights without their moments are the best start that there is.
            (self.keyframes.at_or_before(target).cloned(), cursor <= target)
        } else {
            (self.keyframes.best_start(target).cloned(), self.state.as_ref().is_none_or(|state| state.leads_to(target)))
        };
        if !cursor_leads_there || start.as_ref().is_some_and(|start| start.step > cursor) {
            if let Some(state) = self.state.as_ref().filter(|state| state.step == self.record.steps()) {
                self.keyframes.insert(state);
            }
            self.state = start.as_deref().cloned();
            return Ok(Progress::Moved);
        }
        if cursor == target { Ok(Progress::Arrived) } else { self.advance(trainer) }
    }

    /// Whether the cursor is on the last step, and its measures are due but were never begun or were cut short.
    fn owes_evaluation(&self) -> bool {
        let step = self.step();
        let is_due = step == 0 || self.segments[self.segment(step - 1)].setup.scenario.train.evaluates_at(step);
        let is_recorded = self.record.evaluations.last().is_some_and(|last| last.step == step);
        step == self.last_step() && is_due && !is_recorded && self.diverged.is_none()
    }

    /// The state at the last step, if it is at hand.
    pub(super) fn tip(&self) -> Option<&State> {
        let kept = self.keyframes.at_or_before(self.last_step()).map(|state| &**state);
        self.state.iter().chain(kept).find(|state| state.step == self.record.steps() && state.step > 0)
    }

    pub(super) fn preview(&mut self, trainer: &mut Trainer) -> Result<Option<(StepMetrics, State)>> {
        if self.saved_steps().is_some() {
            return Ok(None);
        }
        self.find_training_heads(trainer)?;
        let cursor = self.step();
        if !self.state().leads_to(cursor + 1) && !self.drifted {
            self.state = self.keyframes.best_start(cursor - 1).map(|state| State::clone(state));
            while self.step() < cursor && !self.drifted {
                self.advance(trainer)?;
            }
        }
        let mut next = self.state().clone();
        Ok(self.segments[self.segment(next.step)].step(&mut next, trainer).map(|metrics| (metrics, next)))
    }

    /// Repeats one of the steps behind the cursor, so that going back finds it ready. False if none is left to do.
    pub(super) fn prepare_going_back(&mut self, trainer: &mut Trainer) -> bool {
        let cursor = self.step();
        let Some(start) = self.keyframes.start_for_gap(cursor).filter(|_| self.saved_steps().is_none()) else {
            return false;
        };
        let seconds = (cursor - start) as f64 * self.record.seconds / self.last_step() as f64;
        // Finding an segment's heads, and reporting a drift, are left to the cursor when it gets there.
        if seconds > LONGEST_PREPARATION || self.drifted || self.segments[self.segment(start)].training_hooks.is_none()
        {
            return false;
        }
        let kept = self.keyframes.best_start(start).map(|state| State::clone(state));
        if kept.as_ref().is_some_and(|kept| !kept.leads_to(start + 1)) {
            return false;
        }
        let mut state = kept.unwrap_or_else(|| State::start(self.first().starting_weights()));
        let both = self.record.metrics(start + 1).zip(self.segments[self.segment(start)].step(&mut state, trainer));
        let agrees = both.is_some_and(|(recorded, again)| agree(recorded, again));
        if agrees {
            self.keyframes.offer(&state, cursor);
        }
        agrees
    }

    fn advance(&mut self, trainer: &mut Trainer) -> Result<Progress> {
        let step = self.state().step + 1;
        let segment = self.segment(step - 1);
        let started = Instant::now();
        // The state stays in its place throughout, in case the step is cancelled.
        let state = self.state.as_mut().expect("just made");
        let metrics = self.segments[segment].step(state, trainer);
        let seconds = started.elapsed().as_secs_f64();
        match (self.record.metrics(step), metrics) {
            (Some(recorded), Some(again)) if agree(recorded, again) => {
                self.keyframes.offer(state, step);
                Ok(Progress::Moved)
            }
            (Some(_), _) => {
                self.keyframes.forget_recomputed(self.record.steps());
                self.drifted = true;
                self.state = None;
                Ok(Progress::Moved)
            }
            (None, Some(metrics)) => {
                self.record.push(metrics);
                self.record.seconds += seconds;
                let setup = &self.segments[segment].setup;
                if setup.trains_whole() {
                    self.keyframes.offer_new(state, setup.most_tokens_a_step());
                } else {
                    // An adapter's copy costs nothing beside a step.
                    self.keyframes.insert(state);
                }
                if self.owes_evaluation() {
                    self.record_evaluation()?;
                }
                Ok(Progress::Trained)
            }
            (None, None) => {
                self.diverge(step, step - 1);
                Ok(Progress::Trained)
            }
        }
    }

    /// The weights of step `broken` gave a number that is not finite, so the last good step is the one before.
    fn diverge(&mut self, noticed: usize, broken: usize) {
        let good = broken.saturating_sub(1).max(self.segments[self.segment(broken)].from);
        self.diverged = Some(noticed);
        self.record.truncate(good);
        self.keyframes.truncate(good);
        self.measured = Measurements::default();
    }

    pub(super) fn record_evaluation(&mut self) -> Result<()> {
        let step = self.step();
        match self.measure(&[])? {
            Some(measured) if measured.evaluation.is_finite() => {
                self.record.add_evaluation(measured.evaluation.clone());
            }
            Some(_) => self.diverge(step, step),
            None => {}
        }
        Ok(())
    }

    /// A copy of the past up to `step`, with the cursor if it is within that.
    pub(super) fn split_off(&self, step: usize) -> Self {
        let mut record = self.record.clone();
        let mut keyframes = self.keyframes.clone();
        record.truncate(step);
        keyframes.truncate(step);
        Self {
            name: self.name.clone(),
            parent: self.parent.clone(),
            changes: self.changes.iter().filter(|change| change.step <= step).cloned().collect(),
            record,
            diverged: None,
            drifted: self.drifted,
            segments: self.segments[..=self.segment(step)].to_vec(),
            keyframes,
            state: self.state.as_ref().filter(|state| state.step <= step).cloned(),
            measured: Measurements::default(),
        }
    }

    #[cfg(feature = "workbench")]
    pub fn keyframe_bytes(&self) -> usize {
        self.keyframes.bytes()
    }
}
