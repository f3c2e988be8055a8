//! Filling a scene: the look that every frame needs, and then the slower details, one at a time.

use std::sync::Arc;

use super::scene::Past;
use super::{Answer, Look, Reply, Request, Studio};
use crate::error::Result;
use crate::lesson::{self, Page};
use crate::model::{Change, Edit, Trace};
use crate::run::{Branch, Input, Run, Setup, Subject};
use crate::scenario::{Measure, Probe};

/// Probes that are answered for each frame.
const MOST_PROBES: usize = 24;
/// Points in a cell's history.
const HISTORY: usize = 24;

pub(super) fn look(run: &mut Run, request: &Request) -> Look {
    let branch = &run.branches[request.branch];
    let mut look = Look {
        branch: request.branch,
        step: branch.step(),
        input: request.input.clone(),
        ..Look::empty(branch.setup().clone())
    };
    look.problem = fill(&mut look, run, request).err().map(|error| error.to_string());
    look
}

fn fill(look: &mut Look, run: &mut Run, request: &Request) -> Result<()> {
    let (branch, needs) = (&mut run.branches[request.branch], &request.needs);
    look.edits = branch.edits(&request.interventions)?;
    for probe in 0..if needs.probes { look.setup.probes.len().min(MOST_PROBES) } else { 0 } {
        look.probes.push(answer(branch, &Input::Probe(probe), &look.edits)?);
    }
    look.answer = answer(branch, &request.input, &look.edits)?;
    let (setup, subject) = (&look.setup, &look.answer.subject);
    look.trace = setup.trace(branch.weights(), subject, &look.edits, !request.on_its_own, needs.gradients)?;
    if let Some((figures, next)) = if needs.next_step { run.preview(request.branch)? } else { None } {
        look.next_step = Some((figures, setup.trace(&next.weights, &as_shown(look), &look.edits, true, false)?));
    }
    // The other branches get the very same text, whatever their own probes and batches are.
    let same_text = |other: &Setup| {
        let Some(task) = &setup.task else { return Input::Probe(0) };
        let (probe, pad_to) =
            (task.as_probe(&subject.example), Some(subject.padding.source).filter(|length| *length > 0));
        // Another task has its own right answer.
        let shares_target = !subject.answers.is_empty() && other.scenario.task == setup.scenario.task;
        Input::Typed(Probe { target: probe.target.filter(|_| shares_target), pad_to, ..probe })
    };
    for &index in &needs.compared {
        let first_seed = run
            .branches
            .iter()
            .position(|other| Some(&other.name) == run.branches.get(index).map(|branch| &branch.name));
        let Some(other) = run.branches.get_mut(index).filter(|_| first_seed == Some(index)) else { continue };
        let seen = other.edits(&request.interventions).and_then(|edits| {
            let input = same_text(other.setup());
            let answer = answer(other, &input, &edits)?;
            let trace =
                other.setup().clone().trace(other.weights(), &answer.subject, &edits, !request.on_its_own, false)?;
            Ok((index, answer, trace))
        });
        look.compared.push(seen.unwrap_or((index, Answer::default(), Trace::default())));
    }
    Ok(())
}

fn answer(branch: &mut Branch, input: &Input, edits: &[Edit]) -> Result<Answer> {
    let setup = branch.setup().clone();
    let subject = setup.subject(input, branch.step())?;
    if setup.task.is_none() {
        return Ok(Answer::default());
    }
    setup.model.check_fits(&subject.example, subject.padding)?;
    Ok(Answer {
        written: setup.model.answer(branch.weights(), &subject.example.source, subject.padding, edits),
        subject,
    })
}

/// The input with the shown rows as its target, so that other weights give a grid of the same shape.
fn as_shown(look: &Look) -> Subject {
    let mut subject = look.answer.subject.clone();
    if !look.trace.given {
        let rows = look.trace.output_ids.len().saturating_sub(1);
        subject.example.target = look.trace.output_ids[..rows].iter().map(|&id| id as u32).collect();
        (subject.example.links, subject.answers) = (Vec::new(), vec![subject.example.target.clone()]);
    }
    subject
}

/// The shown input's weights at steps spread over the run.
fn past(branch: &Branch, look: &Look) -> Result<Past> {
    let subject = as_shown(look);
    let weights = |trace: Trace| trace.heads.into_iter().map(|head| head.weights).collect();
    let at = |state: Arc<crate::train::State>| {
        Ok((state.step, weights(look.setup.trace(&state.weights, &subject, &look.edits, true, false)?)))
    };
    let mut past: Past = branch.landmarks(HISTORY).into_iter().map(at).collect::<Result<_>>()?;
    if past.last().is_some_and(|(step, _)| *step < look.step) {
        past.push((look.step, look.trace.heads.iter().map(|head| head.weights.clone()).collect()));
    }
    Ok(past)
}

impl Studio {
    /// Works out the slide's focus or one of its figures, once the run has got as far as its step. False if none is missing.
    /// It may leave a branch at that step; the next piece of work brings it back.
    pub(super) fn next_page_detail(&mut self) -> Result<bool> {
        let (end, branch, details) = (self.end(), self.request.branch, &mut self.details);
        let reached = |page: &&Arc<Page>| page.step.min(end) <= self.clock.step || self.run.branches[branch].drifted;
        let Some(page) = self.request.page.as_ref().filter(reached) else { return Ok(false) };
        if !std::mem::replace(&mut details.focused, true) && page.focus.selector().role().is_some() {
            self.run.seek(branch, page.step)?;
            self.replies
                .push(Reply::Focus(lesson::focused_head(&mut self.run.branches[branch], &page.focus.selector())?));
            return Ok(true);
        }
        let Some(claim) = page.figures.get(details.figures.len()) else { return Ok(false) };
        details.figures.push(lesson::figure(&mut self.run, page, claim).map_err(|error| error.to_string()));
        Ok(true)
    }

    /// Works out one more thing that is still missing. False if there was none.
    pub(super) fn next_detail(&mut self) -> Result<bool> {
        let (request, details, look) = (&self.request, &mut self.details, &self.shown);
        if look.setup.task.is_none() || look.problem.is_some() {
            return Ok(false);
        }
        let (branch, heads) = (&mut self.run.branches[request.branch], look.setup.model.heads());
        if details.measured.is_none() {
            details.measured = branch.measure_with(look.edits.clone(), true);
        } else if request.needs.history && details.history.is_none() {
            details.history = Some(Arc::new(past(branch, look)?));
        } else if let Some(&head) = heads.get(details.muted.len()).filter(|_| request.needs.muting) {
            let edits = [look.edits.clone(), vec![Edit { head, change: Change::Mute }]].concat();
            details.muted.push(
                branch
                    .measure_with(edits, true)
                    .and_then(|measured| measured.evaluation.get(Measure::Exact))
                    .unwrap_or(0.0),
            );
        } else if let Some(&index) =
            request.needs.compared.iter().find(|index| details.compared.iter().all(|(done, _)| done != *index))
        {
            let Some(other) = self.run.branches.get_mut(index) else { return Ok(false) };
            let recorded = other
                .record
                .evaluation_by(other.step())
                .filter(|known| known.step == other.step() && request.interventions.is_empty())
                .cloned();
            let measure =
                || other.measure(&request.interventions).ok().flatten().map(|measured| measured.evaluation.clone());
            details.compared.push((index, recorded.or_else(measure).unwrap_or_default()));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
