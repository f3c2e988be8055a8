//! `inspect`: one forward pass, or the worst mistakes.

pub(super) mod json;
pub(super) mod tables;

use serde_json::json;

use super::Output;
use super::arguments::{Common, Inspect};
use super::opening::exit_status;
use super::output::{notice, short, spinner};
use crate::error::{Error, Result};
use crate::inspect::{Difference, Input, Trace, TraceMode};
use crate::run::{Branch, History, Minus, Mistake, Run, Setup};
use crate::text::{brief, counted};
use crate::train::matching_heads;

pub fn run(own: &Inspect, common: &Common, output: &mut Output) -> Result<u8> {
    let (mut opened, index) =
        common.open_at(&own.what, own.moment.step, History::Least, |_, setup| check(own, setup))?;
    let status = exit_status(&opened);
    let branch = &mut opened.run.branches[index];
    if let Some(count) = own.mistakes {
        return mistakes(branch, count, output).map(|()| status);
    }
    let trace = trace(own, branch)?;
    let difference =
        own.moment.minus().map(|minus| difference(own, &mut opened.run, index, &minus, &trace)).transpose()?;
    let branch = &opened.run.branches[index];
    if output.json {
        output.emit(&json::of_trace(&trace, branch, own.top, difference.as_ref()));
    } else if let Some(difference) = &difference {
        tables::print_difference(&trace, difference, output);
    } else {
        tables::print(&trace, branch.setup(), branch.step(), own.top, output);
    }
    Ok(status)
}

/// All that can be refused without the weights.
fn check(own: &Inspect, setup: &Setup) -> Result<()> {
    if own.mistakes.is_some() {
        return setup.check_has_answers();
    }
    let input = setup.input(&own.moment.input(setup)?, 0)?;
    setup.check_patches(&[], &input)?;
    if own.gradients && setup.can.are_read_only() {
        return setup.check_trains("it has no gradients");
    }
    let first_probe_known = own.moment.input.is_none() && !input.answers.is_empty();
    if own.gradients && !input.target_given && !first_probe_known {
        return Err(Error::new("--gradients needs a loss, and so a target").help("add --target TEXT"));
    }
    if !own.moment.heads.selector().is_all() {
        matching_heads(&setup.model.heads(), &own.moment.heads.selector())?;
    }
    setup.check_memory(&input, mode(own, &input).memory_factor())
}

fn mode(own: &Inspect, input: &Input) -> TraceMode {
    match (own.gradients, input.target_given) {
        (true, _) => TraceMode::Gradients,
        (false, true) => TraceMode::TeacherForcing,
        (false, false) => TraceMode::Generating,
    }
}

pub(super) fn trace(own: &Inspect, branch: &mut Branch) -> Result<Trace> {
    let setup = branch.setup().clone();
    let input = setup.input(&own.moment.input(&setup)?, branch.step())?;
    if let Some(text) = &input.notice
        && (own.moment.input.is_some() || own.moment.target.is_some())
    {
        notice(text);
    }
    let hooks = branch.hooks(&[])?;
    let mut trace = branch.checkpoint().trace(&input, &hooks, mode(own, &input))?;
    if !own.moment.heads.selector().is_all() {
        let heads = setup.model.heads();
        let chosen = matching_heads(&heads, &own.moment.heads.selector())?;
        trace.heads.retain(|head| chosen.iter().any(|&index| heads[index] == head.id));
    }
    if own.moment.words {
        trace.join_words(&setup.tokenizer, false);
    }
    Ok(trace)
}

fn difference(own: &Inspect, run: &mut Run, index: usize, minus: &Minus, trace: &Trace) -> Result<Difference> {
    let _waiting = spinner(&format!("finding {minus}"));
    let (other, hooks) = run.subtrahend(index, minus)?;
    let branch = &mut run.branches[index];
    let input = branch.setup().input(&own.moment.input(branch.setup())?, branch.step())?;
    let mut theirs = other.trace_like_that_of(&branch.checkpoint(), trace, &input, &hooks)?;
    if own.moment.words {
        theirs.join_words(&other.tokenizer, false);
    }
    Difference::between(trace, &theirs)
}

fn mistakes(branch: &mut Branch, count: usize, output: &mut Output) -> Result<()> {
    let measured = branch.measure_for_mistakes(&[])?;
    let task = branch.setup().task_for_input()?;
    let step = branch.step();
    let wrong = measured.wrong();
    let inputs = measured.outcomes.len();
    output.say(&format!("step {step}: {} wrong of {}", wrong.len(), counted(inputs, "input")));
    let mut listed = Vec::new();
    for outcome in wrong.iter().take(count) {
        let mistake = Mistake::of(outcome, task);
        let Mistake { input, generated, cut, targets, loss } = &mistake;
        output.say(&format!("{input} → {} ✗ ({})  loss {}", mistake.shown(), targets[0], brief((*loss).into())));
        listed.push(json!({
            "input": input, "target": targets[0], "targets": targets, "text": generated, "cut": cut, "loss": short(*loss),
        }));
    }
    output.emit(&json!({"step": step, "wrong": wrong.len(), "of": inputs, "mistakes": listed}));
    Ok(())
}
