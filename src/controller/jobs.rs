//! The slower parts of a snapshot. Each is worked out a slice at a time, so that a key never waits for them all.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inspection::trace_with;
use super::snapshot::Past;
use super::surveys::{ExamplesJob, SurveyJob};
use super::sweeps::SweepJob;
use super::{Controller, Job, Reply, Urgency};
use crate::error::Result;
use crate::inspect::Trace;
use crate::lesson::{self, Page};
use crate::nn::Hook;
use crate::run::{Branch, Measured};

/// The most urgent first.
pub(super) const JOBS: [&dyn Job; 10] = [
    &SlideFigures,
    &GoingBack,
    &SweepJob,
    &SurveyJob,
    &ExamplesJob,
    &Measures,
    &CellHistory,
    &MutedHeads,
    &ComparedBranches,
    &CheckpointCurves,
];

/// Points in a cell's history.
const HISTORY: usize = 24;
/// Over all of them: a large input gets fewer points.
const HISTORY_CELLS: usize = 32 << 20;
/// Measuring stops after this long to look for a key.
const MEASURING: Duration = Duration::from_millis(10);

impl Controller {
    fn can_measure(&self) -> bool {
        self.shown.setup.can.take_input && self.shown.problem.is_none()
    }

    fn lacks_focus(&self, page: &Page) -> bool {
        !self.details.focused && page.head.role().is_some()
    }

    fn next_to_compare(&self) -> Option<usize> {
        let is_due = |index: &usize| self.details.compared.iter().all(|(done, _)| done != index);
        self.request.needs.compared.iter().copied().filter(|index| *index < self.run.branches.len()).find(is_due)
    }
}

/// None until it has been called often enough to finish.
fn measure_a_while(branch: &mut Branch, hooks: Vec<Hook>) -> Result<Option<Arc<Measured>>> {
    branch.first().timeline.check_unchanged()?;
    Ok(branch.measure_until(hooks, true, Some(Instant::now() + MEASURING)))
}

/// The slide's focus and its figures, once the run has got as far as its step. A slice may leave a branch at that
/// step; the next piece of work brings it back.
struct SlideFigures;

impl Job for SlideFigures {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        let page = controller.request.page.as_ref()?;
        let has_arrived = controller.clock.step >= page.step.min(controller.end()) || controller.branch().skips_steps();
        let is_missing = controller.lacks_focus(page) || controller.details.figures.len() < page.figures.len();
        (has_arrived && is_missing).then_some(Urgency::AtOnce)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let Some(page) = controller.request.page.clone() else { return Ok(()) };
        if controller.lacks_focus(&page) {
            controller.details.focused = true;
            controller.run.seek(controller.request.branch, page.step)?;
            let head = lesson::focused_head(controller.branch_mut(), &page.head)?;
            controller.reply(Reply::Focus(head));
        } else {
            let figure = lesson::figure(&mut controller.run, &page, &page.figures[controller.details.figures.len()]);
            controller.details.figures.push(figure.map_err(|error| error.to_string()));
        }
        Ok(())
    }
}

/// The steps just behind the cursor, so that a step back finds them ready.
struct GoingBack;

impl Job for GoingBack {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        (!controller.frozen && !controller.is_ready_to_go_back).then_some(Urgency::WhenPaused)
    }

    fn do_slice(&self, Controller { request, run, is_ready_to_go_back, .. }: &mut Controller) -> Result<()> {
        let count = run.branches.len();
        let shown = std::iter::once(&request.branch).chain(&request.needs.compared);
        *is_ready_to_go_back = !shown.filter(|&&branch| branch < count).any(|&branch| run.prepare_going_back(branch));
        Ok(())
    }
}

struct Measures;

impl Job for Measures {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        // Recorded measures know nothing of an intervention made just now.
        let is_recorded = controller.request.followed.interventions.is_empty();
        let urgency = if is_recorded { Urgency::WhenSettled } else { Urgency::EveryFrame };
        (controller.can_measure() && controller.details.measured.is_none()).then_some(urgency)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let hooks = controller.shown.hooks.clone();
        controller.details.measured = measure_a_while(controller.branch_mut(), hooks)?;
        Ok(())
    }
}

/// The shown input's weights at steps spread over the run.
struct CellHistory;

impl Job for CellHistory {
    fn urgency(&self, Controller { request, shown, details, .. }: &Controller) -> Option<Urgency> {
        let has_one = shown.setup.has_timeline() && shown.problem.is_none();
        (request.needs.history && has_one && details.history.is_none()).then_some(Urgency::WhenSettled)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let shown = &controller.shown;
        let weights = |trace: &Trace, id| trace.head(id).map(|head| head.weights.clone()).unwrap_or_default();
        let grids = |trace: &Trace| shown.trace.heads.iter().map(|head| weights(trace, head.id)).collect();
        let cells: usize = shown.trace.heads.iter().map(|head| head.weights.len()).sum();
        let switches = controller.request.needs.switches;
        let mut past = Past::new();
        for state in controller.branch().landmarks(HISTORY.min(HISTORY_CELLS / cells.max(1))) {
            match trace_with(&state, shown) {
                // An input need not have been recorded from the start.
                Err(_) if !shown.setup.can.run => {}
                trace => {
                    let mut trace = trace?;
                    if switches.whole_words {
                        trace.join_words(&shown.setup.tokenizer, switches.by_value);
                    }
                    past.push((state.step, grids(&trace)));
                }
            }
        }
        if past.last().is_some_and(|(step, _)| *step < shown.step) {
            past.push((shown.step, grids(&shown.trace)));
        }
        controller.details.history = Some(Arc::new(past));
        Ok(())
    }
}

/// The headline measure without each head in turn.
struct MutedHeads;

impl Job for MutedHeads {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        let setup = &controller.shown.setup;
        let is_wanted = controller.request.needs.muting && setup.trains_whole() && controller.can_measure();
        (is_wanted && controller.details.muted.len() < setup.model.heads().len()).then_some(Urgency::WhenSettled)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let shown = controller.shown.clone();
        let mute = Hook::mute(shown.setup.model.heads()[controller.details.muted.len()]);
        let measured = measure_a_while(controller.branch_mut(), [&shown.hooks[..], &[mute]].concat())?;
        let headline = measured.map(|measured| measured.evaluation.get(shown.setup.headline()).unwrap_or(0.0));
        controller.details.muted.extend(headline);
        Ok(())
    }
}

struct ComparedBranches;

impl Job for ComparedBranches {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        controller.next_to_compare().filter(|_| controller.can_measure()).map(|_| Urgency::WhenSettled)
    }

    /// From the record where that has it. A branch that cannot be measured so gets empty measures.
    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let Some(index) = controller.next_to_compare() else { return Ok(()) };
        let interventions = &controller.request.followed.interventions;
        let branch = &mut controller.run.branches[index];
        let recorded = branch.record.evaluation_at(branch.step()).filter(|_| interventions.is_empty()).cloned();
        let evaluation = match (recorded, branch.setup().can.take_input) {
            (None, true) => match branch.hooks(interventions) {
                Ok(hooks) => measure_a_while(branch, hooks)?.map(|measured| measured.evaluation.clone()),
                Err(_) => Some(Arc::default()),
            },
            (recorded, _) => Some(recorded.unwrap_or_default()),
        };
        controller.details.compared.extend(evaluation.map(|done| (index, done)));
        Ok(())
    }
}

/// The measures at each saved step.
struct CheckpointCurves;

impl Job for CheckpointCurves {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        let is_wanted = controller.request.needs.curves && controller.can_measure();
        controller.branch().unmeasured_checkpoint().filter(|_| is_wanted).map(|_| Urgency::WhenSettled)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        controller.branch_mut().measure_next_checkpoint();
        Ok(())
    }
}
