//! What a pretrained model is measured on: the user's file, or else a few sentences and some repeated random tokens.

use std::sync::Arc;

use super::{Held, Longest, Supply, Task, data};
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::scenario::{DataFile, Files, PairsSpec, Probe, TaskSpec};
use crate::tensor::random::{Purpose, below, stream};
use crate::text::grouped;
use crate::tokens::{Example, Id, Template, Tokenizer};

/// In English and in German.
const SENTENCES: [[&str; 2]; 8] = [
    [
        "The keeper walked down to the river, and the dog ran ahead.",
        "Der Wärter ging zum Fluss, und der Hund lief voraus.",
    ],
    [
        "I have read the book that you gave me last week.",
        "Ich habe das Buch gelesen, das du mir letzte Woche gegeben hast.",
    ],
    [
        "The capital of France is Paris, and it lies on a river.",
        "Die Hauptstadt Frankreichs ist Paris, und sie liegt an einem Fluss.",
    ],
    ["She opened the window because the room was too warm.", "Sie öffnete das Fenster, weil das Zimmer zu warm war."],
    [
        "Prices rose sharply in the first half of the year.",
        "Die Preise sind in der ersten Jahreshälfte stark gestiegen.",
    ],
    [
        "When the rain stopped, the children went outside to play.",
        "Als der Regen aufhörte, gingen die Kinder zum Spielen hinaus.",
    ],
    ["We will meet at the station tomorrow at nine.", "Wir treffen uns morgen um neun am Bahnhof."],
    ["Nobody knew why the old bridge had been closed.", "Niemand wusste, warum die alte Brücke gesperrt worden war."],
];
/// How T5 is told its task.
const INSTRUCTION: &str = "translate English to German: ";
const RANDOM_EXAMPLES: usize = 3;
/// Each is so many tokens, twice over.
const RANDOM_TOKENS: usize = 24;
/// Of a scenario's file. A large model would keep the screen waiting for more.
const MOST_MEASURED: usize = 100;
/// BERT fills in one token of so many.
const GAP_EVERY: usize = 12;
const PROBES: usize = 4;

/// What reading needs to know of a pretrained model.
#[derive(Clone)]
pub struct Reader {
    pub tokenizer: Arc<Tokenizer>,
    /// What stands in for an empty prompt.
    pub opening: Option<Id>,
    /// The most tokens that it reads at once.
    pub room: usize,
}

/// A line number, a source and a target. Text has only the target.
pub type NumberedPair = (usize, [String; 2]);

impl Reader {
    pub fn task(&self, spec: Option<&TaskSpec>, files: &mut Files) -> Result<Task> {
        let Some((spec, pairs)) = spec.zip(spec.and_then(TaskSpec::pairs)) else { return Ok(self.built_in()) };
        let mut notices = Vec::new();
        let mut rows = self.rows(pairs, pairs.file.as_ref(), matches!(spec, TaskSpec::Text(_)), files, &mut notices)?;
        if rows.len() > MOST_MEASURED {
            let all = grouped(rows.len());
            notices.push(format!("it is measured on the first {MOST_MEASURED} of {all} rows; `evaluate` takes all"));
            rows.truncate(MOST_MEASURED);
        }
        self.of_rows(&rows, notices)
    }

    pub fn translates(&self) -> bool {
        matches!(self.tokenizer.template, Template::Translation { .. })
    }

    pub fn rows(
        &self,
        spec: &PairsSpec,
        file: Option<&DataFile>,
        is_text: bool,
        files: &mut Files,
        notices: &mut Vec<String>,
    ) -> Result<Vec<NumberedPair>> {
        if is_text && self.translates() {
            return Err(Error::at("kind", "T5 answers an input, so it is measured on `pairs`"));
        }
        let mut rows = Vec::new();
        let mut empty = data::LeftOut::default();
        let name = data::read(spec, file, is_text, files, notices, &mut |line, texts| {
            if texts[usize::from(is_text)..].iter().any(|text| text.trim().is_empty()) {
                empty.add(line);
            } else {
                rows.push((line, texts.map(|text| crate::text::composed(text.trim_end().into()))));
            }
            Ok(())
        })?;
        notices.extend(
            empty.describe("with an empty side", "line").filter(|_| !is_text).map(|text| format!("{name}: {text}")),
        );
        Ok(rows)
    }

    pub fn of_rows(&self, rows: &[NumberedPair], mut notices: Vec<String>) -> Result<Task> {
        let mut validation = Vec::new();
        let mut unfit = data::LeftOut::default();
        for (line, [source, target]) in rows {
            let examples =
                if source.is_empty() { self.of_text(target) } else { Vec::from_iter(self.of_pair(source, target)) };
            if examples.is_empty() {
                unfit.add(*line);
            }
            let answers = |example: &Example| Vec::from_iter(self.translates().then(|| example.target.clone()));
            validation.extend(examples.into_iter().map(|example| Held { answers: answers(&example), example }));
        }
        let why = if self.tokenizer.fills_gaps() {
            "too long for the model, or without one target token for each [MASK]"
        } else {
            "too long for the model, or too short to predict anything in"
        };
        notices.extend(unfit.describe(why, "line"));
        if validation.is_empty() {
            return Err(Error::new(format!("there is nothing to measure on: every row is empty, {why}")));
        }
        Ok(Task { notices, ..self.with(validation, rows) })
    }

    fn built_in(&self) -> Task {
        let row = |[english, german]: [&str; 2]| {
            if self.translates() {
                [format!("{INSTRUCTION}{english}"), german.into()]
            } else {
                [String::new(), english.into()]
            }
        };
        let rows: Vec<NumberedPair> = (1..).zip(SENTENCES.map(row)).collect();
        let examples = |(_, [source, target]): &NumberedPair| {
            if self.translates() { Vec::from_iter(self.of_pair(source, target)) } else { self.of_text(target) }
        };
        let sentences: Vec<Example> = rows.iter().flat_map(examples).collect();
        let random = sentences.len()..sentences.len() + RANDOM_EXAMPLES;
        let all = sentences.into_iter().chain((0..RANDOM_EXAMPLES).map(|number| self.repeated_random(number)));
        Task { random, ..self.with(all.map(|example| Held { example, answers: Vec::new() }).collect(), &rows) }
    }

    fn with(&self, validation: Vec<Held>, rows: &[NumberedPair]) -> Task {
        let lengths = validation.iter().map(|held| [held.example.source.len(), held.example.target.len()]);
        let first_rows = rows.iter().take(3).map(|(_, texts)| texts.clone()).collect();
        Task {
            longest: lengths.fold(Longest::default(), Longest::including),
            validation,
            ..Task::new(self.tokenizer.clone(), Supply::Published(self.clone(), first_rows), 0)
        }
    }

    fn of_pair(&self, source: &str, target: &str) -> Option<Example> {
        let [source, target] =
            [(Side::Source, source), (Side::Target, target)].map(|(side, text)| self.tokenizer.read(side, text).0);
        let example = Example { source, target, links: Vec::new() };
        let fits = self.tokenizer.longest([&example]).longer() <= self.room;
        let fills = !self.tokenizer.fills_gaps() || self.tokenizer.label_count(&example) == example.target.len();
        (fits && fills && !example.source.is_empty() && !example.target.is_empty()).then_some(example)
    }

    /// A long text is cut into stretches.
    fn of_text(&self, text: &str) -> Vec<Example> {
        let ids = self.tokenizer.read(Side::Target, text).0;
        let size = self.room.min(limits::TOKENS).saturating_sub(self.framed(&[]).len()).max(1);
        ids.chunks(size).filter_map(|stretch| self.predicting(self.framed(stretch))).collect()
    }

    /// With the markers that the tokenizer puts round a text.
    fn framed(&self, ids: &[Id]) -> Vec<Id> {
        let markers = self.tokenizer.read(Side::Source, "").0;
        let before = self.tokenizer.published.as_ref().map_or(0, |published| published.framing[0]).min(markers.len());
        [&markers[..before], ids, &markers[before..]].concat()
    }

    /// A decoder predicts every token but the first, and BERT those that are masked.
    fn predicting(&self, mut source: Vec<Id>) -> Option<Example> {
        let mut target = Vec::new();
        match self.tokenizer.template {
            Template::Gaps { mask: None } => {}
            Template::Gaps { mask: Some(mask) } => {
                let words = source.iter_mut().rev().filter(|id| !self.tokenizer.is_marker(**id) || **id == mask);
                for (_, id) in words.enumerate().filter(|(from_end, id)| from_end % GAP_EVERY == 1 || **id == mask) {
                    target.insert(0, std::mem::replace(id, mask));
                }
            }
            _ if source.len() < 2 => return None,
            _ => target = source.split_off(1),
        }
        Some(Example { source, target, links: Vec::new() })
    }

    /// Nothing but induction can predict its second half.
    fn repeated_random(&self, number: usize) -> Example {
        let mut generator = stream(0, Purpose::Validation, &[number]);
        let size = self.tokenizer.sizes()[Side::Source];
        let is_plain = |id: &Id| !self.tokenizer.is_marker(*id) && !self.tokenizer.is_gap(*id);
        let drawn = (0..20 * RANDOM_TOKENS).map(|_| below(&mut generator, size) as Id).filter(is_plain);
        let count = RANDOM_TOKENS.min(self.room.saturating_sub(self.framed(&[]).len()) / 2);
        let twice = drawn.take(count).collect::<Vec<_>>().repeat(2);
        let mut source = self.framed(&twice);
        source.resize(source.len().max(1), 0);
        let target = match self.tokenizer.template {
            Template::Gaps { .. } => Vec::new(),
            Template::Translation { .. } => twice,
            _ => source.split_off(1),
        };
        Example { source, target, links: Vec::new() }
    }

    /// A decoder's stop before their last word, and leave it room to go on.
    pub(super) fn probes(&self, validation: &[Held]) -> Vec<Probe> {
        let text = |Held { example, .. }: &Held| {
            let Example { source, target, .. } = example;
            if self.tokenizer.template != Template::Continuation {
                return self.tokenizer.source_text(example);
            }
            let prompt = &target[..target.len().saturating_sub(2).min(self.room / 2).min(32)];
            self.tokenizer.text(Side::Source, &[source, prompt].concat())
        };
        validation.iter().take(PROBES).map(|held| Probe { input: text(held), ..Probe::default() }).collect()
    }
}
