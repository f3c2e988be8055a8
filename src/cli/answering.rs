//! What `generate` and `evaluate` share: the flags' settings, the inputs as tokens, and answering them in order.

use std::borrow::Cow;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::{Value, json};

use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::generate::{Decoding, Generated};
use crate::inspect::{Asked, Checkpoint, check_fits};
use crate::nn::Hook;
use crate::run::{Branch, Setup};
use crate::task::unknown_notice;
use crate::text::{counted, excerpt_of};
use crate::tokens::{Example, Id};

/// Answers between two moves of the progress bar.
const ROUND: usize = 1024;
const MOST_NAMED_LINES: usize = 10;

/// The flags over the scenario's `generate` block.
pub fn decoding(flags: Decoding, setup: &Setup) -> Result<Decoding> {
    let flag = |key: &str| format!("--{}", key.replace('_', "-"));
    flags.check().map_err(|error| Error::new(format!("{} {}", flag(&error.key().concat()), error.message())))?;
    let decoding = flags.over(setup.scenario.generate);
    let mut checkpoint = setup.unweighted();
    checkpoint.decoding = decoding;
    checkpoint.bytes_to_answer(checkpoint.generation(), 1)?;
    for (key, why) in decoding.idle_keys().into_iter().filter(|idle| flags.idle_keys().contains(idle)) {
        notice(&format!("{} has no effect: {why}", flag(key)));
    }
    Ok(decoding)
}

/// The model at the branch's step, generating by these settings, and the scenario's interventions.
pub fn model_of(branch: &mut Branch, decoding: Decoding) -> Result<(Checkpoint, Vec<Hook>)> {
    Ok((Checkpoint { decoding, ..branch.checkpoint() }, branch.hooks(&[])?))
}

/// Its ids, and the tokens that read as `<unk>`. What the model has no room for is refused.
pub fn read_input(setup: &Setup, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
    let (source, unknown) = setup.task_for_input()?.read_input(text)?;
    let example = Example { source, ..Example::default() };
    check_fits(&setup.model, &setup.tokenizer, &example, setup.model.padding_to(0))?;
    Ok((example.source, unknown))
}

/// One of many inputs.
pub struct Line<'a> {
    pub number: usize,
    /// Or why the line holds none.
    pub text: Result<Cow<'a, str>>,
}

/// A line with its ids, or why it gets an empty answer.
pub struct ReadLine<'a> {
    pub number: usize,
    pub text: Cow<'a, str>,
    pub source: Result<Vec<Id>>,
}

/// Turns lines into ids as they are needed, and gives notices of those that it cannot.
pub struct LineReader<'a> {
    setup: &'a Setup,
    file: &'a str,
    unknown: IndexSet<String>,
    skipped: usize,
}

impl<'a> LineReader<'a> {
    pub fn new(setup: &'a Setup, file: &'a str) -> Self {
        Self { setup, file, unknown: IndexSet::new(), skipped: 0 }
    }

    pub fn read<'t>(&mut self, Line { number, text }: Line<'t>) -> ReadLine<'t> {
        let is_blank = |text: &str| text.chars().all(|letter| letter.is_whitespace() || letter == '\u{FEFF}');
        let read = match &text {
            Ok(text) if is_blank(text) => Err(Error::new("the line is empty")),
            Ok(text) => read_input(self.setup, text),
            Err(why) => Err(why.clone()),
        };
        if let Err(why) = &read {
            self.skipped += 1;
            if self.skipped <= MOST_NAMED_LINES {
                notice(&format!("{}, line {number}: {why}, so its answer is left empty", self.file));
            }
        }
        let source = read.map(|(source, new)| {
            self.unknown.extend(new.into_iter().take(100_usize.saturating_sub(self.unknown.len())));
            source
        });
        ReadLine { number, text: text.unwrap_or_default(), source }
    }

    pub fn finish(self) {
        let Self { file, unknown, skipped, .. } = self;
        if skipped > MOST_NAMED_LINES {
            notice(&format!("{file}: in all, the answers to {} are left empty", counted(skipped, "line")));
        }
        if let Some(text) = unknown_notice(&unknown) {
            notice(&format!("{file}: {text}{}", if unknown.len() > 12 { " and more" } else { "" }));
        }
    }
}

/// The rows of a file that could not be used.
pub struct LeftOut<'a> {
    file: &'a str,
    rows: Vec<(usize, String)>,
}

impl<'a> LeftOut<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, rows: Vec::new() }
    }

    pub fn add(&mut self, line: usize, why: Error) {
        if self.rows.len() < MOST_NAMED_LINES {
            notice(&format!("{}, line {line} is left out: {why}", self.file));
        }
        self.rows.push((line, why.to_string()));
    }

    /// As JSON. Refuses a file of which no row was `used`.
    pub fn finish(self, used: usize) -> Result<Value> {
        if let Some(rest) = self.rows.get(MOST_NAMED_LINES..).filter(|rest| !rest.is_empty()) {
            notice(&format!(
                "{}: also left out are lines {}",
                self.file,
                excerpt_of(&rest.iter().map(|(line, _)| line).join(", "), 400)
            ));
        }
        if used == 0 {
            return Err(Error::new(format!("no row of {} can be used", self.file)));
        }
        Ok(self.rows.into_iter().map(|(line, why)| json!({"line": line, "why": why})).collect())
    }
}

/// Gives `take` each line and sample with its answer, in order, until it returns false. A line that was refused has
/// no answer. Only one round of the `count` lines is held at a time.
pub fn answer_all<'t>(
    (checkpoint, hooks): &(Checkpoint, Vec<Hook>),
    lines: impl Iterator<Item = ReadLine<'t>>,
    [count, samples]: [usize; 2],
    mut take: impl FnMut(&ReadLine, usize, Option<Generated>) -> bool,
) -> Result<()> {
    let bar = progress("generating", count * samples);
    let places = lines.map(Rc::new).enumerate().cartesian_product(0..samples);
    for round in &places.chunks(ROUND) {
        let round: Vec<_> = round.collect();
        let asked = round.iter().filter_map(|((input, line), sample)| {
            Some(Asked { source: line.source.as_ref().ok()?, place: [*input, *sample] })
        });
        let mut answers = checkpoint.answers(&asked.collect::<Vec<_>>(), hooks)?.into_iter();
        let mut give =
            |line: &ReadLine, sample| take(line, sample, line.source.as_ref().ok().and_then(|_| answers.next()));
        if !bar.suspend(|| round.iter().all(|((_, line), sample)| give(line, *sample))) {
            break;
        }
        bar.inc(round.len() as u64);
    }
    Ok(())
}
