//! Examples: where they come from, how they become tokens, and where attention is expected to look.

mod corpus;
mod data;
mod generated;
mod order;
mod starter;
mod tokens;
mod vocabulary;

use std::sync::Arc;

pub use starter::scenario_for_data;
pub use vocabulary::{EOS, Id, PAD, SOS, UNK, Vocabulary};

use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{Files, Probe, TaskSpec};
use corpus::{Corpus, Split};
use generated::Endless;
use order::Order;
use tokens::Splitter;

pub const SOURCE: usize = 0;
pub const TARGET: usize = 1;

/// Token ids, without markers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    pub source: Vec<Id>,
    pub target: Vec<Id>,
    /// The answer key, as (target position, source position). It is never trained on.
    pub links: Vec<(u16, u16)>,
}

#[derive(Clone, Debug)]
pub struct Held {
    pub example: Example,
    /// Every target given for this source. Empty where an earlier example has the same source.
    pub answers: Vec<Vec<Id>>,
}

/// How each side's text becomes ids and back.
#[derive(Clone)]
pub struct Language {
    pub vocabularies: [Arc<Vocabulary>; 2],
    splitters: [Splitter; 2],
}

impl Language {
    /// The ids, and the tokens that read as `<unk>`.
    pub fn read(&self, side: usize, text: &str) -> (Vec<Id>, Vec<String>) {
        let (prepared, mut unknown) = (self.splitters[side].prepare(text), Vec::new());
        let vocabulary = &self.vocabularies[side];
        let id = |token: &str| {
            let id = vocabulary.id(token);
            if vocabulary.as_read(id) == UNK && !unknown.iter().any(|seen| seen == token) {
                unknown.push(token.to_string());
            }
            id
        };
        (self.splitters[side].split(&prepared).into_iter().map(id).collect(), unknown)
    }

    /// The text that the ids spell, up to any `<eos>`.
    pub fn text(&self, side: usize, ids: &[Id]) -> String {
        let tokens = ids.iter().take_while(|&&id| id != EOS).map(|&id| self.vocabularies[side].token(id));
        self.splitters[side].join(tokens)
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: usize) -> &'static str {
        self.splitters[side].gap()
    }
}

enum Supply {
    Generated(Endless),
    Listed(Split),
}

pub struct Task {
    pub language: Language,
    pub validation: Vec<Held>,
    /// Nothing is held out, so the measures use training examples.
    pub measures_on_training: bool,
    /// Lines of text, with no source.
    pub is_text: bool,
    /// The most tokens in a source, in a target, and in both together.
    pub longest: [usize; 3],
    pub notices: Vec<String>,
    supply: Supply,
    order: Order,
}

/// Builds tasks, and reads each data set only once however many variants and seeds use it.
#[derive(Default)]
pub struct TaskBuilder {
    corpora: Vec<(TaskSpec, bool, Arc<Corpus>)>,
    tasks: Vec<(TaskSpec, bool, u64, Arc<Task>)>,
}

impl TaskBuilder {
    /// With `joined`, both sides share one vocabulary. Errors carry their key under `task`.
    pub fn build(
        &mut self,
        spec: &TaskSpec,
        joined: bool,
        seed: u64,
        probes: &[Probe],
        files: &mut Files,
    ) -> Result<Arc<Task>> {
        if let Some(built) = self.tasks.iter().find(|built| (&built.0, built.1, built.2) == (spec, joined, seed)) {
            return Ok(built.3.clone());
        }
        let task = match spec {
            TaskSpec::Pairs(pairs) | TaskSpec::Text(pairs) => {
                let known = self.corpora.iter().find(|known| (&known.0, known.1) == (spec, joined));
                let corpus = match known {
                    Some(known) => Ok(known.2.clone()),
                    None => Corpus::read(pairs, matches!(spec, TaskSpec::Text(_)), joined, files).map(Arc::new),
                };
                corpus.and_then(|corpus| {
                    self.corpora.push((spec.clone(), joined, corpus.clone()));
                    corpus::task(corpus, pairs.valid, seed)
                })
            }
            _ => generated::task(spec, joined, seed, probes),
        };
        let task = Arc::new(task.map_err(|error| error.under("task"))?);
        self.tasks.push((spec.clone(), joined, seed, task.clone()));
        Ok(task)
    }
}

impl Task {
    /// None where they are endless.
    pub fn train_examples(&self) -> Option<usize> {
        match &self.supply {
            Supply::Generated(endless) => endless.fixed_size,
            Supply::Listed(split) => Some(split.training.len()),
        }
    }

    /// The examples of step `step`, counted from 1: a pure function of the seed and the step.
    pub fn batch(&self, step: usize, size: usize, shuffle: bool) -> Vec<Example> {
        let places = |count| self.order.places(count, (step - 1) * size, size, shuffle).into_iter();
        match &self.supply {
            Supply::Generated(endless) => match endless.fixed_size {
                Some(count) => places(count).map(|place| endless.fixed_example(place)).collect(),
                None => endless.batch(step, size),
            },
            Supply::Listed(split) => places(split.training.len()).map(|place| split.example(place)).collect(),
        }
    }

    /// Every right answer that is known for this source, with its answer key.
    pub fn solve(&self, source: &[Id]) -> Vec<Example> {
        match &self.supply {
            _ if self.is_text => Vec::new(),
            Supply::Generated(endless) => {
                let held = self.validation.iter().find(|held| held.example.source == source);
                held.map(|held| held.example.clone()).into_iter().chain(endless.solve(source)).collect()
            }
            Supply::Listed(split) => split.answers(source),
        }
    }

    /// The length that measures are kept by.
    pub fn length_of(&self, example: &Example) -> usize {
        if self.is_text { example.target.len() } else { example.source.len() }
    }

    pub fn has_unknown(&self, example: &Example) -> bool {
        let unknown =
            |side: usize, ids: &[Id]| ids.iter().any(|&id| self.language.vocabularies[side].as_read(id) == UNK);
        unknown(SOURCE, &example.source) || unknown(TARGET, &example.target)
    }

    pub fn has_answer_key(&self) -> bool {
        self.validation.iter().any(|held| !held.example.links.is_empty())
    }

    pub fn as_probe(&self, example: &Example) -> Probe {
        let (input, target) =
            (self.language.text(SOURCE, &example.source), self.language.text(TARGET, &example.target));
        Probe { input, target: Some(target), pad_to: None }
    }

    pub fn default_probes(&self) -> Vec<Probe> {
        let distinct = self.validation.iter().filter(|held| self.is_text || !held.answers.is_empty());
        distinct.take(5).map(|held| self.as_probe(&held.example)).collect()
    }

    /// Typed text as an example, with the answer key if its target is the right one, and a notice of any `<unk>`.
    pub fn read_probe(&self, probe: &Probe) -> Result<(Example, Option<String>)> {
        let (source, mut unknown) = self.language.read(SOURCE, &probe.input);
        let (target, more) = self.language.read(TARGET, probe.target.as_deref().unwrap_or_default());
        unknown.extend(more);
        let sizes = [
            ("the input has", source.len()),
            ("the target has", target.len()),
            ("pad_to is", probe.pad_to.unwrap_or(0)),
        ];
        if let Some((what, size)) = sizes.into_iter().find(|(_, size)| *size > limits::TOKENS) {
            return Err(Error::new(format!("{what} {size} tokens, and the limit is {}", limits::TOKENS)));
        }
        let links = self.solve(&source).into_iter().find(|right| right.target == target).unwrap_or_default().links;
        let quoted: Vec<String> = unknown.iter().take(12).map(|token| format!("\"{token}\"")).collect();
        let notice =
            (!quoted.is_empty()).then(|| format!("not in the vocabulary, so read as <unk>: {}", quoted.join(" ")));
        Ok((Example { source, target, links }, notice))
    }
}
