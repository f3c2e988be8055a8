//! The slower parts of a snapshot. They are worked out one at a time, so that a key never waits for them all.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inspection::trace_with;
use super::snapshot::Past;
use super::{Controller, Inspection, Reply};
use crate::error::Result;
use crate::inspect::Trace;
use crate::lesson;
use crate::nn::{HeadId, Hook};
use crate::run::{Branch, Measured};
use crate::scenario::Intervention;
use crate::train::Evaluation;

/// Points in a cell's history.
const HISTORY: usize = 24;
/// Over all of them: a large input gets fewer points.
const HISTORY_CELLS: usize = 32 << 20;
/// Measuring stops after this long to look for a key.
const MEASURING: Duration = Duration::from_millis(10);

impl Controller {
    /// Works out the slide's focus or one of its figures, once the run has got as far as its step. False if none is
    /// missing. It may leave a branch at that step; the next piece of work brings it back.
    pub(super) fn next_page_detail(&mut self) -> Result<bool> {
        let (branch, Some(page)) = (self.request.branch, &self.request.page) else { return Ok(false) };
        if self.clock.step < page.step.min(self.end()) && !self.run.branches[branch].skips_steps() {
            return Ok(false);
        }
        let details = &mut self.details;
        let selector = page.focus.selector();
        if !details.focused && selector.role().is_some() {
            details.focused = true;
            self.run.seek(branch, page.step)?;
            self.replies.push(Reply::Focus(lesson::focused_head(&mut self.run.branches[branch], &selector)?));
            return Ok(true);
        }
        let Some(claim) = page.figures.get(details.figures.len()) else { return Ok(false) };
        details.figures.push(lesson::figure(&mut self.run, page, claim).map_err(|error| error.to_string()));
        Ok(true)
    }

    /// Works on one more thing that is still missing. False if there was none.
    pub(super) fn next_detail(&mut self) -> Result<bool> {
        if self.sweep() || self.follow_over_training()? {
            return Ok(true);
        }
        let request = &self.request;
        let details = &mut self.details;
        let inspection = &self.shown;
        if inspection.setup.is_worked() || inspection.problem.is_some() {
            return Ok(false);
        }
        let branch = &mut self.run.branches[request.branch];
        let next_to_mute = inspection.setup.model.heads().get(details.muted.len()).copied();
        let is_measured = |index: usize| details.compared.iter().any(|(done, _)| *done == index);
        let next_to_compare = request.needs.compared.iter().copied().find(|&index| !is_measured(index));
        if details.measured.is_none() {
            details.measured = measure_a_while(branch, inspection.hooks.clone());
        } else if request.needs.history && inspection.setup.has_timeline() && details.history.is_none() {
            details.history = Some(Arc::new(past(branch, inspection)?));
        } else if request.needs.muting
            && inspection.setup.trains()
            && let Some(head) = next_to_mute
        {
            details.muted.extend(headline_without(branch, &inspection.hooks, head));
        } else if let Some(index) = next_to_compare
            && let Some(other) = self.run.branches.get_mut(index)
        {
            details.compared.extend(evaluation_now(other, &request.interventions).map(|done| (index, done)));
        } else {
            return Ok(request.needs.curves && self.run.branches[request.branch].measure_next_checkpoint());
        }
        Ok(true)
    }
}

/// The shown input's weights at steps spread over the run.
fn past(branch: &Branch, inspection: &Inspection) -> Result<Past> {
    let grids = |trace: &Trace| trace.heads.iter().map(|head| head.weights.clone()).collect();
    let mut past = Past::new();
    let cells: usize = inspection.trace.heads.iter().map(|head| head.weights.len()).sum();
    for state in branch.landmarks(HISTORY.min(HISTORY_CELLS / cells.max(1))) {
        past.push((state.step, grids(&trace_with(&state, inspection)?)));
    }
    if past.last().is_some_and(|(step, _)| *step < inspection.step) {
        past.push((inspection.step, grids(&inspection.trace)));
    }
    Ok(past)
}

/// None, here and below, until it has been called often enough to finish.
fn measure_a_while(branch: &mut Branch, hooks: Vec<Hook>) -> Option<Arc<Measured>> {
    branch.measure_until(hooks, true, Some(Instant::now() + MEASURING))
}

fn headline_without(branch: &mut Branch, hooks: &[Hook], head: HeadId) -> Option<f64> {
    let measured = measure_a_while(branch, [hooks, &[Hook::mute(head)]].concat())?;
    Some(measured.evaluation.get(branch.setup().headline()).unwrap_or(0.0))
}

/// From the record where that has it. Empty if the branch cannot be measured so.
fn evaluation_now(branch: &mut Branch, interventions: &[Intervention]) -> Option<Arc<Evaluation>> {
    let recorded = branch.record.evaluation_by(branch.step());
    if let Some(recorded) = recorded.filter(|recorded| recorded.step == branch.step() && interventions.is_empty()) {
        return Some(recorded.clone());
    }
    match branch.hooks(interventions) {
        Ok(hooks) if !branch.setup().is_worked() => Some(measure_a_while(branch, hooks)?.evaluation.clone()),
        _ => Some(Arc::default()),
    }
}
