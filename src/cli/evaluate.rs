//! `evaluate`: every measure on a file that the run has not seen.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::Output;
use super::answering::{answer_all, decoding, model_of, read_lines};
use super::arguments::{Common, Evaluate};
use super::events::evaluation_fields;
use super::opening::exit_status;
use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::generate::Generated;
use crate::inspect::{Checkpoint, Measure, check_fits};
use crate::limits;
use crate::named::Named;
use crate::nn::{Hook, Side};
use crate::run::{History, Setup};
use crate::scenario::{Files, PairsSpec, ShortOr, Sides, TaskSpec};
use crate::task::{Held, TestSet, as_flags};
use crate::text::counted;
use crate::train::{Evaluation, Evaluator, sacrebleu};

/// Between two moves of the progress bar.
const SHARDS: usize = 32;

pub fn run(own: &Evaluate, common: &Common, output: &mut Output) -> Result<u8> {
    let mut ready = None;
    let (mut opened, index) = common.open_at(&own.what, own.step, History::Least, |_, setup| {
        setup.task_for_input()?;
        ready = Some((decoding(own.decoding, setup)?, read(own, setup)?));
        Ok(())
    })?;
    let (settings, set) = ready.expect("read before training");
    if settings.samples.is_some_and(|samples| samples > 1) {
        notice("only each input's first sample is measured");
    }
    let branch = &mut opened.run.branches[index];
    let model = model_of(branch, settings)?;
    let setup = branch.setup();
    let sources = read_lines(setup, &own.data, set.rows.iter().map(|(line, [source, _])| (*line, source.as_str())));
    let mut answers = Vec::new();
    answer_all(&model, &sources, 1, |_, answer| {
        answers.push(answer.unwrap_or_default());
        true
    })?;

    let evaluation = measure(&model, &set, &answers, branch.step());
    let mut fields = evaluation_fields(&evaluation, setup);
    fields.insert("examples".into(), set.task.validation.len().into());
    let scores = plain_text_scores(&set, &answers, setup);
    fields.insert("sacrebleu".into(), Value::Null);
    fields.extend(scores.clone());
    output.emit(&fields);

    let examples = counted(set.task.validation.len(), "example");
    let how = if set.rows.is_empty() { String::new() } else { format!(", {}", settings.summary()) };
    output.say(&format!("step {}, on {examples} of {}{how}", branch.step(), own.data));
    for measure in Measure::evaluated() {
        let Some(value) = evaluation.get(measure) else { continue };
        output.say(&format!("{:>20}  {}", measure.name(), measure.format(value)));
    }
    for (name, score) in scores {
        output.say(&format!("{name:>20}  {:.2}", score.as_f64().unwrap_or_default()));
    }
    Ok(exit_status(&opened))
}

/// Examples that the model has no positions for are left out.
fn read(own: &Evaluate, setup: &Setup) -> Result<TestSet> {
    let any_length = PairsSpec { max_length: limits::TOKENS, ..PairsSpec::default() };
    let spec = setup.scenario.task.as_ref().and_then(TaskSpec::pairs).unwrap_or(&any_length);
    let file = match own.references.clone() {
        Some(target) => ShortOr::Full(Sides { source: own.data.clone(), target }),
        None => ShortOr::Short(own.data.clone()),
    };
    let files = &mut Files::in_folder(Path::new(""));
    let mut set = match setup.task_for_input()?.reader() {
        Some(reader) => {
            let is_of_pairs = matches!(setup.scenario.task, Some(TaskSpec::Pairs(_))) || own.references.is_some();
            TestSet::read_with(reader, spec, &file, !is_of_pairs && !reader.translates(), files)?
        }
        None => TestSet::read(spec, &file, &setup.tokenizer, files)?,
    };
    let task = &mut set.task;
    for text in &task.notices {
        notice(&as_flags(text));
    }
    let all = task.validation.len();
    let fits = |held: &Held| check_fits(&setup.model, &setup.tokenizer, &held.example, setup.model.padding_to(0));
    let why = task.validation.iter().find_map(|held| fits(held).err());
    task.validation.retain(|held| fits(held).is_ok());
    match why {
        Some(why) if task.validation.is_empty() => {
            return Err(Error::new(format!("nothing in {} fits: {why}", own.data)));
        }
        Some(why) => {
            notice(&format!("left out {}; of the first: {why}", counted(all - task.validation.len(), "example")));
        }
        None => {}
    }
    Ok(set)
}

/// `answers` has one for each of the set's rows.
fn measure(
    (checkpoint, hooks): &(Checkpoint, Vec<Hook>),
    set: &TestSet,
    answers: &[Generated],
    step: usize,
) -> Evaluation {
    let task = &set.task;
    let sources = set.rows.iter().map(|(_, [source, _])| task.tokenizer.read(Side::Source, source).0);
    let by_source: HashMap<_, _> = sources.zip(answers).rev().collect();
    let answer = |held: &Held| by_source.get(&held.example.source).copied().cloned().unwrap_or_default();
    let mut evaluator =
        Evaluator::new(&checkpoint.model, task, true).with_answers(task.validation.iter().map(answer).collect());
    let bar = progress("measuring", task.validation.len());
    while !evaluator.advance(checkpoint, task, hooks, SHARDS) {
        bar.set_position(evaluator.examples_done() as u64);
    }
    evaluator.finish(step).0
}

/// A run that reads lower case can never write a capital, so it gets a second score that overlooks them.
fn plain_text_scores(set: &TestSet, answers: &[Generated], setup: &Setup) -> Map<String, Value> {
    let text = |answer: &Generated| setup.tokenizer.text(Side::Target, &answer.tokens);
    let pairs = || answers.iter().zip(&set.rows).map(|(answer, (_, [_, reference]))| [text(answer), reference.clone()]);
    let mut scores = Map::new();
    if !set.rows.is_empty() {
        scores.insert("sacrebleu".into(), json!(sacrebleu(pairs())));
        if setup.tokenizer.splitters[Side::Target].lowercase {
            let lower = pairs().map(|pair| pair.map(|text| text.to_lowercase()));
            scores.insert("sacrebleu_lowercase".into(), json!(sacrebleu(lower)));
        }
    }
    scores
}
