//! The inspection that every frame needs: one input, run through the model at the present step.

use std::sync::Arc;

use super::{Answer, Compared, Inspection, Request};
use crate::error::Result;
use crate::inspect::{Input, Steering, Trace, TraceMode};
use crate::nn::Hook;
use crate::run::{Branch, InputChoice, Run};
use crate::scenario::Probe;
use crate::tensor::Matrix;

/// Probes that are answered for each frame.
const MOST_PROBES: usize = 24;
/// The screen holds the last inspection while the next is made, and each may have a second trace.
pub const MEMORY_FACTOR: f64 = 6.0;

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
    let branch = &mut run.branches[request.branch];
    let needs = &request.needs;
    inspection.hooks = branch.hooks(&request.interventions)?;
    if needs.probes {
        for probe in 0..inspection.setup.probes.len().min(MOST_PROBES) {
            let choice = InputChoice::Probe(probe);
            let picked = if choice == request.input { request.steering.picked.clone() } else { Vec::new() };
            let steering = Steering { picked, ..request.steering.clone() };
            inspection.probes.push(answer(branch, &choice, steering, &inspection.hooks, false)?);
        }
    }
    inspection.setup.check_memory(&inspection.setup.input(&request.input, branch.step())?, MEMORY_FACTOR)?;
    inspection.answer = answer(branch, &request.input, request.steering.clone(), &inspection.hooks, true)?;
    let mode = match (request.on_its_own, needs.gradients) {
        (true, _) => TraceMode::Generating,
        (false, false) => TraceMode::TeacherForcing,
        (false, true) => TraceMode::Gradients,
    };
    let Answer { input, generated } = &inspection.answer;
    inspection.trace = branch.checkpoint().trace_with_answer(input, generated, &inspection.hooks, mode)?;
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
        let pad_to = Some(inspection.answer.input.padding.to.source).filter(|length| *length > 0);
        InputChoice::Typed(Probe { input: probe.input, target, pad_to })
    });
    let hooks = other.hooks(&request.interventions)?;
    setup.check_memory(&setup.input(&input, other.step())?, MEMORY_FACTOR * request.needs.compared.len() as f64)?;
    let steering = Steering { decoding: request.steering.decoding, ..Steering::default() };
    let answer = answer(other, &input, steering, &hooks, true)?;
    let mode = if request.on_its_own { TraceMode::Generating } else { TraceMode::TeacherForcing };
    let trace = other.checkpoint().trace_with_answer(&answer.input, &answer.generated, &hooks, mode)?;
    Ok(Compared { answer, trace, ..Compared::default() })
}

fn answer(
    branch: &mut Branch,
    choice: &InputChoice,
    steering: Steering,
    hooks: &[Hook],
    is_shown: bool,
) -> Result<Answer> {
    let input = Input { steering, ..branch.setup().input(choice, branch.step())? };
    Ok(Answer { generated: branch.checkpoint().answer(&input, hooks, is_shown)?, input })
}

/// The shown input under other weights. The shown rows are its target, so that the grids keep their shape.
pub(super) fn trace_with(weights: &Arc<Matrix>, inspection: &Inspection) -> Result<Trace> {
    let mut input = inspection.answer.input.clone();
    if !inspection.trace.teacher_forced {
        input.example = inspection.trace.example.clone();
        input.example.links.clear();
        input.answers = vec![input.example.target.clone()];
    }
    inspection.setup.checkpoint(weights).trace(&input, &inspection.hooks, TraceMode::TeacherForcing)
}
