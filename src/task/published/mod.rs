//! A user's rows as a pretrained model reads them.

mod samples;
mod tuning;

use std::collections::HashMap;
use std::sync::Arc;

use super::data::{self, LeftOut};
use super::{Longest, Supply, Task, ValidationExample};
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::pretrained::Pretrained;
use crate::scenario::{Files, PairsSpec, Probe, Rows, TaskSpec};
use crate::text::composed;
use crate::tokens::{Example, Id, PublishedTokenizer, Template, Tokenizer};

/// Of a scenario's file. A large model would keep the screen waiting for more.
const MOST_MEASURED: usize = 100;
/// BERT fills in one token of so many.
const MASK_EVERY: usize = 12;
const PROBES: usize = 4;

/// What reading needs to know of a pretrained model.
#[derive(Clone)]
pub struct Reader {
    pub tokenizer: Arc<Tokenizer>,
    /// What stands in for an empty prompt.
    pub opening: Option<Id>,
    /// The most tokens that it can read at once, and the most that it was made to.
    pub room: usize,
    pub length: usize,
}

/// What a task holds for a pretrained model.
pub struct Published {
    pub reader: Reader,
    /// Of its data, as they were read.
    pub first_rows: Vec<[String; 2]>,
    /// Empty unless it is fine-tuned.
    pub training: Vec<Example>,
}

/// How much of a file is measured, and how.
#[derive(Clone, Copy)]
pub struct Extent {
    pub most_examples: usize,
    /// A plain file is one text, and not a text on each line.
    pub is_one_text: bool,
    pub block: Option<usize>,
}

/// The rows that gave no example, or a doubtful one.
#[derive(Default)]
struct Troubles {
    empty: LeftOut,
    unfit: LeftOut,
    /// Why the first of those does not fit.
    why: Option<Error>,
    glued: Option<String>,
}

impl Reader {
    pub fn of(model: &Pretrained) -> Self {
        let room = model.model.config.position_limit().unwrap_or(usize::MAX).min(limits::POSITIONS);
        Self { tokenizer: model.tokenizer.clone(), opening: model.opening, room, length: model.length.min(room) }
    }

    pub fn task(&self, spec: Option<&TaskSpec>, files: &mut Files) -> Result<Task> {
        let Some((spec, pairs)) = spec.zip(spec.and_then(TaskSpec::pairs)) else { return Ok(self.built_in()) };
        let is_text = matches!(spec, TaskSpec::Text(_));
        let rows = data::own_rows(&self.keys(pairs), is_text, files)?;
        let extent = Extent { most_examples: MOST_MEASURED, is_one_text: pairs.block.is_some(), block: pairs.block };
        self.task_of(&[rows], is_text, extent)
    }

    /// Two columns of a source are a pair of texts, for a model that has a marker to put between them.
    pub fn keys(&self, spec: &PairsSpec) -> PairsSpec {
        let joiner = self.codec().between_a_pair().filter(|_| self.tokenizer.classified().is_some());
        PairsSpec { joiner, ..spec.clone() }
    }

    pub fn translates(&self) -> bool {
        matches!(self.tokenizer.template, Template::Translation { .. })
    }

    fn codec(&self) -> &PublishedTokenizer {
        self.tokenizer.codec_as().expect("a pretrained model has its own tokenizer")
    }

    pub fn task_of(&self, sets: &[Arc<Rows>], is_text: bool, extent: Extent) -> Result<Task> {
        let (examples, notices) = self.examples_of(sets, is_text, extent)?;
        Ok(Task { notices, ..self.with(self.with_answers(examples, is_text), first_rows(&sets[0], is_text)) })
    }

    /// With notices.
    fn examples_of(&self, sets: &[Arc<Rows>], is_text: bool, extent: Extent) -> Result<(Vec<Example>, Vec<String>)> {
        if is_text && self.translates() {
            return Err(Error::at("kind", "T5 answers an input, so it is measured on `pairs`"));
        }
        if is_text && self.tokenizer.is_chat() {
            return Err(Error::at("kind", "a chat has a question and its answer, so it is measured on `pairs`"));
        }
        let window = extent.block.unwrap_or(self.length);
        if window > self.room {
            return Err(Error::at("block", format!("is {window}, but the model reads at most {} tokens", self.room)));
        }
        let mut examples = Vec::new();
        let mut notices = Vec::new();
        for rows in sets {
            let said = self.gather(rows, is_text, extent, &mut examples)?;
            notices.extend(rows.all_notices().chain(&said).map(|notice| format!("{}: {notice}", rows.name)));
        }
        if examples.is_empty() {
            return Err(Error::new([vec!["there is nothing to measure on".into()], notices].concat().join("; ")));
        }
        Ok((examples, notices))
    }

    /// Returns notices.
    fn gather(&self, rows: &Rows, is_text: bool, extent: Extent, examples: &mut Vec<Example>) -> Result<Vec<String>> {
        let window = extent.block.unwrap_or(self.length);
        let whole = rows.plain_text().filter(|_| extent.is_one_text);
        let all = whole.map_or_else(|| rows.iter(), |text| Box::new(std::iter::once((1, ["", text]))));
        let mut troubles = Troubles::default();
        for (line, [source, target]) in all {
            if examples.len() > extent.most_examples {
                break;
            }
            // A spreadsheet's cell often ends in a space that nobody meant. A text is kept whole.
            let target = Some(target.trim_end_matches(' ')).filter(|_| !is_text).unwrap_or(target);
            if target.is_empty() || (!is_text && source.trim().is_empty()) {
                troubles.empty.add(line);
                continue;
            }
            let [source, target] = [source, target].map(|text| composed(text.into()));
            let glued = || Some(format!("on line {line}, {}", self.tokenizer.glued(&source, &target)?));
            troubles.glued = troubles.glued.or_else(glued);
            match self.examples(&source, &target, window) {
                Ok(more) => examples.extend(more),
                Err(error) if whole.is_some() => return Err(error.remark(&format!("in {}", rows.name))),
                Err(error) => {
                    troubles.unfit.add(line);
                    troubles.why.get_or_insert(error);
                }
            }
        }
        let Troubles { empty, unfit, why, glued } = troubles;
        let unfit =
            unfit.describe("that the model cannot take", "line").zip(why).map(|(rows, why)| format!("{rows}: {why}"));
        let most = extent.most_examples;
        let cut = (examples.len() > most)
            .then(|| format!("the views measure its first {most} examples; `evaluate` takes all"));
        examples.truncate(most);
        Ok([empty.describe("with an empty side", "line"), unfit, glued, cut].into_iter().flatten().collect())
    }

    fn with(&self, validation: Vec<ValidationExample>, first_rows: Vec<[String; 2]>) -> Task {
        let lengths = validation.iter().map(|held| [held.example.source.len(), held.example.target.len()]);
        Task {
            longest: lengths.fold(Longest::default(), Longest::including),
            validation,
            ..Task::new(
                self.tokenizer.clone(),
                Supply::Published(Published { reader: self.clone(), first_rows, training: Vec::new() }),
                0,
            )
        }
    }

    /// One for a pair, and one for each window of a text, which has no source.
    fn examples(&self, source: &str, target: &str, window: usize) -> Result<Vec<Example>> {
        if !source.is_empty() {
            return Ok(vec![self.of_pair(source, target)?]);
        }
        let windows = self.windows(&self.codec().ids_of_long(target)?, window);
        if windows.is_empty() { Err(Error::new("it is too short to predict anything in")) } else { Ok(windows) }
    }

    fn of_pair(&self, prompt: &str, target: &str) -> Result<Example> {
        let (mut source, _) = self.tokenizer.read(Side::Source, prompt)?;
        let (target, _) = self.tokenizer.read_target(prompt, &mut source, target)?;
        let example = Example { source, target, links: Vec::new() };
        let length = self.tokenizer.longest([&example]).longer();
        if length > self.room {
            return Err(Error::new(format!("it has {length} tokens, and the limit is {}", self.room)));
        }
        if self.tokenizer.predicts_masked() && self.tokenizer.label_count(&example) != example.target.len() {
            let mask = self.tokenizer.mask_token().ok_or_else(|| self.tokenizer.nothing_masked())?;
            return Err(Error::new(format!("its target does not have one token for each {mask}")));
        }
        if example.source.is_empty() || example.target.is_empty() {
            return Err(Error::new("the model's tokenizer makes no token of one side"));
        }
        Ok(example)
    }

    /// They lie end to end. A decoder predicts every token but the text's first, once; BERT reads each window between
    /// its markers.
    fn windows(&self, ids: &[Id], window: usize) -> Vec<Example> {
        if self.tokenizer.answers_at_once() {
            let size = window.saturating_sub(self.framed(&[]).len()).max(1);
            return ids.chunks(size).map(|stretch| self.with_masks(self.framed(stretch))).collect();
        }
        let ids = self.framed(ids);
        let starts = (0..ids.len().saturating_sub(1)).step_by(window);
        starts.map(|start| super::running::stretch(&ids[start..], window)).collect()
    }

    fn framed(&self, ids: &[Id]) -> Vec<Id> {
        self.codec().framed(ids)
    }

    fn with_masks(&self, mut source: Vec<Id>) -> Example {
        let mut target = Vec::new();
        if let Template::MaskedLm { mask: Some(mask), .. } = self.tokenizer.template {
            let words = source.iter_mut().rev().filter(|id| !self.tokenizer.is_marker(**id) || **id == mask);
            for (_, id) in words.enumerate().filter(|(from_end, id)| from_end % MASK_EVERY == 1 || **id == mask) {
                target.insert(0, std::mem::replace(id, mask));
            }
        }
        Example { source, target, links: Vec::new() }
    }

    /// A decoder's stop before their last word, and leave it room to go on.
    pub(super) fn probes(&self, validation: &[ValidationExample]) -> Vec<Probe> {
        let text = |ValidationExample { example, .. }: &ValidationExample| {
            let Example { source, target, .. } = example;
            if self.tokenizer.template != Template::Continuation || source.len() > 1 {
                return self.tokenizer.source_text(example);
            }
            let prompt = &target[..target.len().saturating_sub(2).min(self.room / 2).min(32)];
            self.tokenizer.text(Side::Source, &[source, prompt].concat())
        };
        validation.iter().take(PROBES).map(|held| Probe { input: text(held), ..Probe::default() }).collect()
    }

    /// The first pair with each source gets all that source's targets as its right answers.
    fn with_answers(&self, examples: Vec<Example>, is_text: bool) -> Vec<ValidationExample> {
        let mut held: Vec<ValidationExample> =
            examples.into_iter().map(|example| ValidationExample { example, answers: Vec::new() }).collect();
        let mut first = HashMap::new();
        for index in (0..held.len()).filter(|_| !is_text) {
            let Example { source, mut target, .. } = held[index].example.clone();
            target.retain(|&id| self.tokenizer.is_scored(id));
            held[*first.entry(source).or_insert(index)].answers.push(target);
        }
        held
    }
}

fn first_rows(rows: &Rows, is_text: bool) -> Vec<[String; 2]> {
    let shown = |(_, sides): (usize, [&str; 2])| sides.map(|text| composed(text.trim_end().into()));
    let is_whole = |[source, target]: &[String; 2]| !target.is_empty() && (is_text || !source.is_empty());
    rows.iter().map(shown).filter(is_whole).take(3).collect()
}
