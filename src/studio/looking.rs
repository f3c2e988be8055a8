//! The look that every frame needs: one input, run through the model at the present step.

use super::{Answer, Compared, Look, Request};
use crate::error::Result;
use crate::math::Matrix;
use crate::model::{Edit, Trace};
use crate::run::{Branch, Input, Run};
use crate::scenario::Probe;
use crate::task::Id;

/// Probes that are answered for each frame.
const MOST_PROBES: usize = 24;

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
    if needs.probes {
        for probe in 0..look.setup.probes.len().min(MOST_PROBES) {
            look.probes.push(answer(branch, &Input::Probe(probe), &look.edits)?);
        }
    }
    look.answer = answer(branch, &request.input, &look.edits)?;
    let given = !request.on_its_own;
    look.trace = look.setup.trace(branch.weights(), &look.answer.subject, &look.edits, given, needs.gradients)?;
    if needs.next_step
        && let Some((figures, next)) = run.preview(request.branch)?
    {
        look.next_step = Some((figures, trace_with(&next.weights, look)?));
    }
    for &index in &needs.compared {
        let Some(name) = run.branches.get(index).map(|branch| &branch.name) else { continue };
        // Of several seeds, the first stands for its variant.
        if run.named(Some(name))?[0] == index {
            let seen = compare(&mut run.branches[index], look, request).unwrap_or_default();
            look.compared.push(Compared { branch: index, ..seen });
        }
    }
    Ok(())
}

/// Another branch gets the very same text, whatever its own probes and batches are.
fn compare(other: &mut Branch, look: &Look, request: &Request) -> Result<Compared> {
    let setup = other.setup().clone();
    let input = look.as_probe().map_or(Input::Probe(0), |probe| {
        // Another task has its own right answer.
        let target = probe.target.filter(|_| setup.scenario.task == look.setup.scenario.task);
        let pad_to = Some(look.answer.subject.padding.source).filter(|length| *length > 0);
        Input::Typed(Probe { input: probe.input, target, pad_to })
    });
    let edits = other.edits(&request.interventions)?;
    let answer = answer(other, &input, &edits)?;
    let trace = setup.trace(other.weights(), &answer.subject, &edits, !request.on_its_own, false)?;
    Ok(Compared { answer, trace, ..Compared::default() })
}

fn answer(branch: &mut Branch, input: &Input, edits: &[Edit]) -> Result<Answer> {
    let setup = branch.setup().clone();
    let subject = setup.subject(input, branch.step())?;
    if !setup.trains() {
        return Ok(Answer::default());
    }
    setup.model.check_fits(&subject.example, subject.padding)?;
    Ok(Answer {
        written: setup.model.answer(branch.weights(), &subject.example.source, subject.padding, edits),
        subject,
    })
}

/// The shown input under other weights. The shown rows are its target, so that the grids keep their shape.
pub(super) fn trace_with(weights: &Matrix, look: &Look) -> Result<Trace> {
    let mut subject = look.answer.subject.clone();
    if !look.trace.given {
        let rows = look.trace.output_ids.len().saturating_sub(1);
        subject.example.target = look.trace.output_ids[..rows].iter().map(|&id| id as Id).collect();
        subject.example.links.clear();
        subject.answers = vec![subject.example.target.clone()];
    }
    look.setup.trace(weights, &subject, &look.edits, true, false)
}
