//! The look that every frame needs: one input, run through the model at the present step.

use super::{Answer, Compared, Inspection, Request};
use crate::error::Result;
use crate::nn::{Edit, Trace};
use crate::run::{Branch, InputChoice, Run};
use crate::scenario::Probe;
use crate::task::Id;
use crate::tensor::Matrix;

/// Probes that are answered for each frame.
const MOST_PROBES: usize = 24;

pub(super) fn inspect(run: &mut Run, request: &Request) -> Inspection {
    let branch = &run.branches[request.branch];
    let mut inspection = Inspection {
        branch: request.branch,
        step: branch.step(),
        input: request.input.clone(),
        ..Inspection::empty(branch.setup().clone())
    };
    inspection.problem = fill(&mut inspection, run, request).err().map(|error| error.to_string());
    inspection
}

fn fill(inspection: &mut Inspection, run: &mut Run, request: &Request) -> Result<()> {
    let (branch, needs) = (&mut run.branches[request.branch], &request.needs);
    inspection.edits = branch.edits(&request.interventions)?;
    if needs.probes {
        for probe in 0..inspection.setup.probes.len().min(MOST_PROBES) {
            inspection.probes.push(answer(branch, &InputChoice::Probe(probe), &inspection.edits)?);
        }
    }
    inspection.answer = answer(branch, &request.input, &inspection.edits)?;
    let given = !request.on_its_own;
    inspection.trace = inspection.setup.trace(
        branch.weights(),
        &inspection.answer.input,
        &inspection.edits,
        given,
        needs.gradients,
    )?;
    if needs.next_step
        && let Some((metrics, next)) = run.preview(request.branch)?
    {
        inspection.next_step = Some((metrics, trace_with(&next.weights, inspection)?));
    }
    for &index in &needs.compared {
        let Some(name) = run.branches.get(index).map(|branch| &branch.name) else { continue };
        // Of several seeds, the first stands for its variant.
        if run.named(Some(name))?[0] == index {
            let seen = compare(&mut run.branches[index], inspection, request).unwrap_or_default();
            inspection.compared.push(Compared { branch: index, ..seen });
        }
    }
    Ok(())
}

/// Another branch gets the very same text, whatever its own probes and batches are.
fn compare(other: &mut Branch, inspection: &Inspection, request: &Request) -> Result<Compared> {
    let setup = other.setup().clone();
    let input = inspection.as_probe().map_or(InputChoice::Probe(0), |probe| {
        // Another task has its own right answer.
        let target = probe.target.filter(|_| setup.scenario.task == inspection.setup.scenario.task);
        let pad_to = Some(inspection.answer.input.padding.source).filter(|length| *length > 0);
        InputChoice::Typed(Probe { input: probe.input, target, pad_to })
    });
    let edits = other.edits(&request.interventions)?;
    let answer = answer(other, &input, &edits)?;
    let trace = setup.trace(other.weights(), &answer.input, &edits, !request.on_its_own, false)?;
    Ok(Compared { answer, trace, ..Compared::default() })
}

fn answer(branch: &mut Branch, choice: &InputChoice, edits: &[Edit]) -> Result<Answer> {
    let setup = branch.setup().clone();
    let input = setup.input(choice, branch.step())?;
    if !setup.trains() {
        return Ok(Answer::default());
    }
    setup.model.check_fits(&input.example, input.padding)?;
    Ok(Answer { generated: setup.model.answer(branch.weights(), &input.example.source, input.padding, edits), input })
}

/// The shown input under other weights. The shown rows are its target, so that the grids keep their shape.
pub(super) fn trace_with(weights: &Matrix, inspection: &Inspection) -> Result<Trace> {
    let mut input = inspection.answer.input.clone();
    if !inspection.trace.teacher_forced {
        let rows = inspection.trace.output_ids.len().saturating_sub(1);
        input.example.target = inspection.trace.output_ids[..rows].iter().map(|&id| id as Id).collect();
        input.example.links.clear();
        input.answers = vec![input.example.target.clone()];
    }
    inspection.setup.trace(weights, &input, &inspection.edits, true, false)
}
