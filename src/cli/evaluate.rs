//! `evaluate`: every measure on a file that the run has not seen.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::Output;
use super::answering::{Line, LineReader, answer_all, decoding, model_of};
use super::arguments::{Common, Evaluate};
use super::events::evaluation_fields;
use super::opening::exit_status;
use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::generate::Generated;
use crate::inspect::{Checkpoint, Measure, check_fits};
use crate::named::Named;
use crate::nn::{Hook, Side};
use crate::pretrained::model_named;
use crate::run::{History, Run, Setup, is_of_task};
use crate::scenario::built_in;
use crate::task::{Segment, TestSet, ValidationExample, as_flags};
use crate::text::counted;
use crate::tokens::{Id, LearnedCodec, Tokenizer};
use crate::train::{BleuTokenizer, Evaluation, Evaluator, sacrebleu};

/// Between two moves of the progress bar.
const SHARDS: usize = 32;

/// Each segment's source and answer.
pub(super) type Answers = Vec<(Vec<Id>, Generated)>;

pub fn run(own: &Evaluate, common: &Common, output: &mut Output) -> Result<u8> {
    let mut ready = None;
    let (mut opened, index) = with_task(own, common).open_at(&own.what, own.step, History::Least, |run, setup| {
        ready = Some((decoding(own.decoding, setup)?, read(own, run, setup)?));
        Ok(())
    })?;
    let (settings, set) = ready.expect("read before training");
    if settings.samples.is_some_and(|samples| samples > 1) {
        notice("only each input's first sample is measured");
    }
    let branch = &mut opened.run.branches[index];
    let model = model_of(branch, settings)?;
    let setup = branch.setup();
    let answers = answer(&model, &set, LineReader::new(setup, &own.data))?;
    let evaluation = measure(&model, &set, &answers, branch.step())?;
    let scores = plain_text_scores(&set.segments, &answers, &setup.tokenizer);

    let mut fields = json!({
        "run": own.what.to_string_lossy(), "variant": branch.name, "seed": setup.seed, "settings": common.settings,
        "data": own.data, "decoding": settings.summary(), "examples": set.task.validation.len(),
        "sacrebleu": null, "sacrebleu_tokenizer": null,
    });
    for (name, value) in evaluation_fields(&evaluation, setup).into_iter().chain(scores.clone()) {
        fields[name] = value;
    }
    output.emit(&fields);

    let examples = counted(set.task.validation.len(), "example");
    let how = if evaluation.total.sources == 0 { String::new() } else { format!(", {}", settings.summary()) };
    let variant =
        if setup.scenario.variants.is_empty() && branch.parent.is_none() { "" } else { &format!(", {}", branch.name) };
    output.say(&format!("{}{variant}: step {}, on {examples} of {}{how}", own.what.display(), branch.step(), own.data));
    let classifies = setup.tokenizer.labels().is_some();
    if let Some(share) = evaluation.get(Measure::TokenAccuracy).filter(|_| classifies) {
        output.say(&format!("{:>20}  {}", "accuracy", Measure::TokenAccuracy.format(share)));
    }
    let of_text = [Measure::TokenAccuracy, Measure::Bleu, Measure::Perplexity];
    for measure in Measure::evaluated().filter(|measure| !(classifies && of_text.contains(measure))) {
        let Some(value) = evaluation.get(measure) else { continue };
        output.say(&format!("{:>20}  {}", measure.name(), measure.format(value)));
    }
    for (name, value) in scores {
        let shown =
            value.as_f64().map_or_else(|| value.as_str().unwrap_or_default().into(), |score| format!("{score:.2}"));
        output.say(&format!("{name:>20}  {shown}"));
    }
    Ok(exit_status(&opened))
}

/// A model that is named by itself has no task, so `--set task.block=N` and its like get one, on the data.
pub(super) fn with_task(own: &Evaluate, common: &Common) -> Common {
    let sets = |key: &str| common.settings.iter().any(|setting| setting.trim_start().starts_with(key));
    let is_bare = model_named(&own.what).is_some() && built_in::source(&own.what.to_string_lossy()).is_none();
    let mut common = common.clone();
    if is_bare && common.settings.iter().any(|setting| is_of_task(setting)) && !sets("task=") {
        let kind = if sets("task.block") { "text" } else { "pairs" };
        let file =
            own.references.first().map_or(json!(own.data), |target| json!({"source": own.data, "target": target}));
        common.settings.insert(0, format!("task={}", json!({"kind": kind, "file": file})));
    }
    common
}

/// Examples that the model has no positions for are left out.
pub(super) fn read(own: &Evaluate, run: &Run, setup: &Setup) -> Result<TestSet> {
    let spec = setup.scenario.task.as_ref();
    let set = TestSet::read(setup.task_for_input()?, spec, &run.plan.files, &own.data, &own.references);
    let mut set = set.map_err(|error| error.rewording_help(as_flags))?;
    let task = &mut set.task;
    for text in task.notices.iter().filter(|text| !run.plan.notices.contains(text)) {
        notice(&as_flags(text));
    }
    let all = task.validation.len();
    let fits =
        |held: &ValidationExample| check_fits(&setup.model, &setup.tokenizer, &held.example, setup.model.padding_to(0));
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

fn answer(model: &(Checkpoint, Vec<Hook>), set: &TestSet, mut reader: LineReader) -> Result<Answers> {
    let lines =
        set.segments.iter().map(|segment| Line { number: segment.line, text: Ok(segment.source.as_str().into()) });
    let mut answers = Vec::new();
    answer_all(model, lines.map(|line| reader.read(line)), [set.segments.len(), 1], |line, _, answer| {
        // The test set's tokenizer tells apart the tokens that are new to the model.
        let source = set.task.tokenizer.read(Side::Source, &line.text).unwrap_or_default().0;
        answers.push((source, answer.unwrap_or_default()));
        true
    })?;
    reader.finish();
    Ok(answers)
}

pub(super) fn measure(
    (checkpoint, hooks): &(Checkpoint, Vec<Hook>),
    set: &TestSet,
    answers: &Answers,
    step: usize,
) -> Result<Evaluation> {
    let task = &set.task;
    let mut evaluator = Evaluator::new(&checkpoint.model, task, true);
    if !answers.is_empty() {
        let by_source: HashMap<_, _> = answers.iter().rev().map(|(source, answer)| (source, answer)).collect();
        let answer =
            |held: &ValidationExample| by_source.get(&held.example.source).copied().cloned().unwrap_or_default();
        evaluator = evaluator.with_answers(task.validation.iter().map(answer).collect());
    }
    let bar = progress("measuring", task.validation.len());
    while !evaluator.advance(checkpoint, task, hooks, SHARDS) {
        checkpoint.weights.check_unchanged()?;
        bar.set_position(evaluator.examples_done() as u64);
    }
    checkpoint.weights.check_unchanged().map(|()| evaluator.finish(step).0)
}

/// A run that reads lower case can never write a capital, so it gets a second score that overlooks them.
fn plain_text_scores(segments: &[Segment], answers: &Answers, tokenizer: &Tokenizer) -> Map<String, Value> {
    let mut scores = Map::new();
    if segments.is_empty() {
        return scores;
    }
    let references = || segments.iter().flat_map(|segment| &segment.references).map(String::as_str);
    let words = BleuTokenizer::suiting(references());
    if references().all(|reference| words.words(reference).len() < 4) {
        notice("no right answer has four words, so sacreBLEU is 0 even for perfect ones: use `exact`");
    }
    let score = |cased: fn(&str) -> String| {
        let texts = answers.iter().map(|(_, answer)| cased(&tokenizer.plain_text(&answer.tokens)));
        let references = segments.iter().map(|segment| segment.references.iter().map(|text| cased(text)).collect());
        json!(sacrebleu(texts.zip(references), words))
    };
    scores.insert("sacrebleu".into(), score(str::to_string));
    if tokenizer.codec_as::<LearnedCodec>().is_some_and(|codec| codec.splitters[Side::Target].lowercase) {
        scores.insert("sacrebleu_lowercase".into(), score(str::to_lowercase));
    }
    scores.insert("sacrebleu_tokenizer".into(), json!(words));
    scores
}
