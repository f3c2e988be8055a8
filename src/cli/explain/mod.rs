//! `explain`: why one token of an answer, for one input or on average over a file.

mod json;
mod report;
mod tables;

use serde_json::Value;

use super::Output;
use super::answering::LeftOut;
use super::arguments::{Common, Explain, first_probe_with};
use super::opening::exit_status;
use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::inspect::{Checkpoint, Figures, Input, Subject, TraceMode, Wanted, Why};
use crate::limits::MIB;
use crate::nn::Hook;
use crate::run::{History, Setup};
use crate::task::{Prompt, Prompts};
use crate::tensor::workers;
use report::Report;

/// Rows are worked on side by side only while all of them together stay within this.
const BYTES_AT_ONCE: f64 = (1024 * MIB) as f64;

/// All that is the same for every input.
struct Question<'a> {
    setup: &'a Setup,
    checkpoint: Checkpoint,
    hooks: Vec<Hook>,
    why: Why,
    wanted: Wanted,
}

pub fn run(own: &Explain, common: &Common, output: &mut Output) -> Result<u8> {
    let prompts = own.rivals.data.as_deref().map(Prompts::to_explain).transpose()?;
    let (mut opened, index) =
        common.open_at(&own.what, own.step, History::Least, |_, setup| check(own, prompts.as_ref(), setup))?;
    let branch = &mut opened.run.branches[index];
    let wanted = Wanted {
        lens: true,
        patches: true,
        paths_to: own.rivals.paths_to.clone(),
        stream: own.stream,
        attributions: own.tokens,
    };
    let setup = &branch.setup().clone();
    let question = Question {
        setup,
        checkpoint: branch.checkpoint(),
        hooks: branch.hooks(&[])?,
        why: own.rivals.why(own.position),
        wanted,
    };
    if setup.model.as_transformer().is_none() {
        notice("an RNN has no residual stream, so it has no contributions and no lens; patching its attention works");
    }
    let report = |rows| Report { setup, step: branch.step(), receivers: own.rivals.paths_to.as_ref(), rows };
    let Some(prompts) = &prompts else {
        let figures = [question.of_one(own)?];
        report(&figures).warn_of_attributions();
        output.emit(&report(&figures).json());
        report(&figures).print(output);
        return Ok(exit_status(&opened));
    };
    let (rows, figures, left_out) = question.of_many(prompts)?;
    report(&figures).warn_of_attributions();
    let each = || rows.iter().copied().zip(figures.chunks(1).map(report)).filter(|_| own.rows);
    if output.json {
        output.emit(&report(&figures).json_of_means(left_out, own.rows.then(each)));
    }
    report(&figures).print(output);
    tables::print_rows(each(), output);
    Ok(exit_status(&opened))
}

/// All that can be refused without the weights.
fn check(own: &Explain, prompts: Option<&Prompts>, setup: &Setup) -> Result<()> {
    let has_other = prompts.map_or(own.rivals.patch_from.is_some(), |prompts| prompts.has_other(&own.rivals.why(0)));
    let flag = [("--stream", own.stream), ("--paths-to", own.rivals.paths_to.is_some())]
        .into_iter()
        .find(|(_, is_given)| *is_given);
    if let Some((flag, _)) = flag.filter(|_| !has_other) {
        return Err(
            Error::new(format!("{flag} needs another input")).help("add --patch-from TEXT, or a column `patch_from`")
        );
    }
    own.rivals.paths_to.as_ref().map(|receivers| receivers.check(&setup.model)).transpose()?;
    if own.tokens && setup.model.as_transformer().is_none() {
        return Err(Error::new("--tokens needs a Transformer"));
    }
    if own.tokens && prompts.is_some() && !own.rows {
        return Err(Error::new("rows have other tokens, so their attributions have no mean").help("add --rows"));
    }
    if prompts.is_some() { setup.task_for_input().map(drop) } else { given_subject(own, setup).map(drop) }
}

/// No subject yet where the model must first answer for itself.
fn given_subject(own: &Explain, setup: &Setup) -> Result<(Input, Option<Subject>)> {
    let input = setup.input(&first_probe_with(setup, own.input.as_deref(), own.target.as_deref(), None)?, 0)?;
    setup.check_patches(&[], &input)?;
    if own.target.is_some() && input.example.target.is_empty() && !setup.tokenizer.closes_targets() {
        return Err(Error::new("the target has no token"));
    }
    if !input.target_given && setup.can.take_input {
        return Ok((input, None));
    }
    let subject = setup.subject_of_target(&input, &own.rivals.why(own.position))?;
    Ok((input, Some(subject)))
}

impl Question<'_> {
    fn of_one(&self, own: &Explain) -> Result<Figures> {
        let Self { setup, checkpoint, hooks, why, wanted } = self;
        let (input, subject) = given_subject(own, setup)?;
        input.notice.as_deref().inspect(|text| notice(text));
        let rival = input.typed.as_ref().zip(why.against.as_ref());
        rival.and_then(|(prompt, against)| setup.tokenizer.glued(prompt, against)).inspect(|text| notice(text));
        let subject = match subject {
            Some(subject) => subject,
            None => {
                let trace = checkpoint.trace(&input, hooks, TraceMode::Generating)?;
                setup.subject(trace.example, &trace.output_ids, &input, why).map_err(Error::without_place)?
            }
        };
        if subject.against == Some(subject.token) {
            notice("the two answers have the same token here, so the difference is 0: pick another --position");
        }
        let heads = setup.model.heads().len()
            + wanted.paths_to.as_ref().map_or(0, |receivers| receivers.senders(&setup.model).len());
        let of_stream = usize::from(wanted.stream) * checkpoint.lens_depth() * subject.example.source.len();
        let bar = progress("explaining", heads + of_stream);
        checkpoint.figures(subject, wanted, hooks, |more| bar.inc(more as u64))
    }

    /// The rows that could be used, their figures, and as JSON those that could not.
    fn of_many<'p>(&self, prompts: &'p Prompts) -> Result<(Vec<&'p Prompt>, Vec<Figures>, Value)> {
        let Self { setup, checkpoint, hooks, why, wanted } = self;
        prompts.notices.iter().for_each(|text| notice(text));
        let glued = |row: &Prompt| {
            [&row.target, &row.against].into_iter().find_map(|text| setup.tokenizer.glued(&row.input, text.as_ref()?))
        };
        if let Some((line, text)) = prompts.rows.iter().find_map(|row| Some((row.line, glued(row)?))) {
            notice(&format!("{}, line {line}: {text}", prompts.file));
        }
        let mut left_out = LeftOut::new(&prompts.file);
        let (mut rows, mut figures) = (Vec::new(), Vec::new());
        let bar = progress("explaining", prompts.rows.len());
        for some in prompts.rows.chunks(16 * workers::threads()) {
            let subjects: Vec<Result<Subject>> = some.iter().map(|row| setup.subject_of_row(row, why)).collect();
            let longest = setup.tokenizer.longest(subjects.iter().flatten().map(|subject| &subject.example));
            let fitting = (BYTES_AT_ONCE / (wanted.working_bytes() + setup.model.bytes_per_example(longest))) as usize;
            let at_once = if fitting >= workers::threads() { some.len() } else { fitting.max(1) };
            let answer = |subject: &Result<Subject>| {
                let own = checkpoint.figures(subject.clone()?, wanted, hooks, drop);
                bar.inc(1);
                own
            };
            for (row, own) in
                some.iter().zip(subjects.chunks(at_once).flat_map(|subjects| workers::map(subjects, answer)))
            {
                checkpoint.weights.check_unchanged()?;
                match own {
                    Ok(own) => {
                        rows.push(row);
                        figures.push(own);
                    }
                    Err(why) => bar.suspend(|| left_out.add(row.line, why)),
                }
            }
        }
        drop(bar);
        let left_out = left_out.finish(rows.len())?;
        Ok((rows, figures, left_out))
    }
}
