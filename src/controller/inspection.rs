//! The inspection that every frame needs: one input, run through the model at the present step.

use std::sync::Arc;

use super::{Answer, Compared, Inspection, Request, Subtraction};
use crate::error::Result;
use crate::inspect::{DecodingOptions, Difference, Explanation, Input, Switches, Trace, TraceMode, Why};
use crate::nn::Hook;
use crate::run::{Branch, InputChoice, Minus, Run, Setup};
use crate::scenario::Probe;
use crate::train::State;

/// Probes that are answered for each frame.
const MOST_PROBES: usize = 24;

/// The screen holds the last inspection while the next is made. In training, each may have gradients and a second trace.
pub fn memory_factor(setup: &Setup) -> f64 {
    match (setup.can.are_read_only(), setup.model.config.is_frozen()) {
        (true, _) => 2.0,
        // An adapter has few gradients.
        (false, true) => 4.0,
        (false, false) => 6.0,
    }
}

/// What still holds of the `last` one is not worked out again.
pub(super) fn inspect(run: &mut Run, request: &Request, last: &Inspection) -> Inspection {
    let branch = &run.branches[request.branch];
    let mut inspection = Inspection {
        branch: request.branch,
        step: branch.step(),
        input: request.followed.input.clone(),
        ..Inspection::empty(branch.setup().clone())
    };
    inspection.problem = fill(&mut inspection, run, request, last).err().map(|error| error.to_string());
    if request.needs.switches.whole_words {
        let Inspection { trace, compared, setup, .. } = &mut inspection;
        for trace in compared.iter_mut().map(|one| &mut one.trace).chain([trace]) {
            trace.join_words(&setup.tokenizer, request.needs.switches.by_value);
        }
    }
    if let Some(minus) = request.needs.minus.as_ref().filter(|_| inspection.problem.is_none()) {
        inspection.difference =
            Some(subtract(&inspection, run, minus, request.needs.switches, last).map_err(|error| error.to_string()));
    }
    inspection
}

fn subtract(
    inspection: &Inspection,
    run: &mut Run,
    minus: &Minus,
    switches: Switches,
    last: &Inspection,
) -> Result<Subtraction> {
    let known = last
        .subtraction()
        .filter(|known| known.minus == *minus && minus.step.is_some() && last.branch == inspection.branch);
    let other = known.map_or_else(|| run.subtrahend(inspection.branch, minus), |known| Ok(known.other.clone()))?;
    let own = run.branches[inspection.branch].checkpoint();
    let mut theirs = other.0.trace_like_that_of(&own, &inspection.trace, &inspection.answer.input, &other.1)?;
    if switches.whole_words {
        theirs.join_words(&own.tokenizer, switches.by_value);
    }
    Ok(Subtraction { minus: minus.clone(), heads: Difference::between(&inspection.trace, &theirs)?, other })
}

fn fill(inspection: &mut Inspection, run: &mut Run, request: &Request, last: &Inspection) -> Result<()> {
    let branch = &mut run.branches[request.branch];
    let needs = &request.needs;
    inspection.hooks = branch.hooks(&request.followed.interventions)?;
    let is_same_model = Arc::ptr_eq(&last.setup, &inspection.setup)
        && (last.branch, last.step, &last.hooks) == (inspection.branch, inspection.step, &inspection.hooks);
    let last = Some(last).filter(|last| is_same_model && last.problem.is_none() && !last.trace.heads.is_empty());
    if needs.probes {
        for probe in 0..inspection.setup.probes.len().min(MOST_PROBES) {
            let choice = InputChoice::Probe(probe);
            let picked =
                if choice == request.followed.input { request.decoding_options.picked.clone() } else { Vec::new() };
            let decoding_options = DecodingOptions { picked, ..request.decoding_options.clone() };
            let known = last.and_then(|last| last.probes.get(probe));
            inspection.probes.push(answer(branch, &choice, decoding_options, &inspection.hooks, false, known)?);
        }
    }
    let setup = &inspection.setup;
    let input = setup.input(&request.followed.input, branch.step())?;
    setup.check_memory(&input, memory_factor(setup))?;
    setup.check_patches(&request.followed.interventions, &input)?;
    let known = last.map(|last| &last.answer);
    inspection.answer =
        answer(branch, &request.followed.input, request.decoding_options.clone(), &inspection.hooks, true, known)?;
    // Why walks along the answer, so a text that has none given goes on by itself.
    let is_continued = needs.why.is_some() && inspection.answer.input.answers.is_empty();
    let mode = match (request.followed.free_running || is_continued, needs.gradients) {
        (true, _) => TraceMode::Generating,
        (false, false) => TraceMode::TeacherForcing,
        (false, true) => TraceMode::Gradients,
    };
    let Answer { input, generated } = &inspection.answer;
    inspection.trace = branch.checkpoint().trace_with_answer(input, generated, &inspection.hooks, mode)?;
    inspection.why = needs
        .why
        .as_ref()
        .map(|needs| explain(branch, inspection, &needs.why, last).map_err(|error| error.to_string()));
    if needs.next_step
        && let Some((metrics, next)) = run.preview(request.branch)?
    {
        inspection.next_step = Some((metrics, trace_with(&next, inspection)?));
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

fn explain(
    branch: &mut Branch,
    inspection: &Inspection,
    why: &Why,
    last: Option<&Inspection>,
) -> Result<Arc<Explanation>> {
    let subject = inspection.setup.subject_of(&inspection.trace, &inspection.answer.input, why)?;
    match last.and_then(Inspection::explanation).filter(|known| known.subject == subject) {
        Some(known) => Ok(known.clone()),
        None => branch.checkpoint().explain(subject, &inspection.hooks).map(Arc::new),
    }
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
    // A recording of one input has nothing else to show.
    let input = if !setup.can.run && setup.probes == [Probe::default()] { InputChoice::Probe(0) } else { input };
    let hooks = other.hooks(&request.followed.interventions)?;
    setup.check_memory(
        &setup.input(&input, other.step())?,
        memory_factor(&setup) * request.needs.compared.len() as f64,
    )?;
    let decoding_options =
        DecodingOptions { decoding: request.decoding_options.decoding, ..DecodingOptions::default() };
    let answer = answer(other, &input, decoding_options, &hooks, true, None)?;
    let mode = if request.followed.free_running { TraceMode::Generating } else { TraceMode::TeacherForcing };
    let trace = other.checkpoint().trace_with_answer(&answer.input, &answer.generated, &hooks, mode)?;
    Ok(Compared { answer, trace, ..Compared::default() })
}

fn answer(
    branch: &mut Branch,
    choice: &InputChoice,
    decoding_options: DecodingOptions,
    hooks: &[Hook],
    is_shown: bool,
    known: Option<&Answer>,
) -> Result<Answer> {
    let input = Input { decoding_options, ..branch.setup().input(choice, branch.step())? };
    // Which position is looked at changes no answer.
    let is_the_same = |known: &&Answer| {
        let decoding_options =
            DecodingOptions { position: input.decoding_options.position, ..known.input.decoding_options.clone() };
        input == Input { decoding_options, ..known.input.clone() }
    };
    let generated = match known.filter(is_the_same) {
        Some(known) => known.generated.clone(),
        None => branch.checkpoint().answer(&input, hooks, is_shown)?,
    };
    Ok(Answer { input, generated })
}

/// The shown input under other weights. The shown rows are its target, so that the grids keep their shape.
pub(super) fn trace_with(state: &State, inspection: &Inspection) -> Result<Trace> {
    inspection.setup.checkpoint(state).trace_like(&inspection.trace, &inspection.answer.input, &inspection.hooks)
}
