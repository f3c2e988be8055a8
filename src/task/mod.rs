//! Examples: where they come from, and where attention is expected to look.

mod builder;
mod corpus;
mod data;
mod generated;
mod order;
mod solved;
mod split;
mod starter;

use std::sync::Arc;

pub use builder::TaskBuilder;
pub use starter::{as_flags, scenario_for_data};

use crate::error::{Error, Result};
use crate::limits;
use crate::nn::{Lengths, Side};
use crate::scenario::Probe;
use crate::tokens::{Example, Id, Tokenizer};
use generated::Endless;
use order::Order;
use solved::Solved;
use split::Split;

#[derive(Clone, Debug)]
pub struct Held {
    pub example: Example,
    /// Every target given for this source. Empty where an earlier example has the same source.
    pub answers: Vec<Vec<Id>>,
}

/// The most tokens in any example.
#[derive(Clone, Copy, Default)]
pub struct Longest {
    pub source: usize,
    pub target: usize,
    /// Source and target together.
    pub both: usize,
}

impl Longest {
    fn including(self, [source, target]: [usize; 2]) -> Self {
        Self { source: self.source.max(source), target: self.target.max(target), both: self.both.max(source + target) }
    }
}

enum Supply {
    Generated(Endless),
    Listed(Split),
}

pub struct Task {
    pub tokenizer: Arc<Tokenizer>,
    pub validation: Vec<Held>,
    /// Nothing is held out, so the measures use training examples.
    pub measures_on_training: bool,
    /// Lines of text, with no source.
    pub is_text: bool,
    pub longest: Longest,
    pub notices: Vec<String>,
    supply: Supply,
    order: Order,
    solved: Solved,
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

    /// Up to three training examples as source and target, as they were before tokens and lower case.
    pub fn first_examples(&self) -> Vec<[String; 2]> {
        let count = self.train_examples().map_or(3, |all| all.min(3));
        let spelled = |example: &Example| [self.tokenizer.source_text(example), self.tokenizer.target_text(example)];
        match &self.supply {
            Supply::Generated(_) => self.batch(1, count, false).iter().map(spelled).collect(),
            Supply::Listed(split) => (0..count).map(|place| split.as_read(place)).collect(),
        }
    }

    /// The same, a line each.
    pub fn first_lines(&self) -> Vec<String> {
        let line = |[source, target]: [String; 2]| if self.is_text { target } else { format!("{source} → {target}") };
        self.first_examples().into_iter().map(line).collect()
    }

    /// Every right answer that is known for this source, with its answer key.
    pub fn solve(&self, source: &[Id]) -> Vec<Example> {
        self.solved.get_or(source, || match &self.supply {
            _ if self.is_text => Vec::new(),
            Supply::Generated(endless) => {
                let held = self.validation.iter().find(|held| held.example.source == source);
                held.map(|held| held.example.clone()).into_iter().chain(endless.solve(source)).collect()
            }
            Supply::Listed(split) => split.answers(source),
        })
    }

    /// The length that measures are kept by.
    pub fn length_of(&self, example: &Example) -> usize {
        if self.is_text { example.target.len() } else { example.source.len() }
    }

    pub fn has_unknown(&self, example: &Example) -> bool {
        let unknown =
            |side: Side, ids: &[Id]| ids.iter().any(|&id| self.tokenizer.vocabularies[side].reads_as_unknown(id));
        unknown(Side::Source, &example.source) || unknown(Side::Target, &example.target)
    }

    pub fn longest_held_out(&self) -> Lengths {
        self.tokenizer.longest(self.validation.iter().map(|held| &held.example))
    }

    pub fn has_answer_key(&self) -> bool {
        self.validation.iter().any(|held| !held.example.links.is_empty())
    }

    pub fn as_probe(&self, example: &Example) -> Probe {
        Probe {
            input: self.tokenizer.source_text(example),
            target: Some(self.tokenizer.target_text(example)),
            pad_to: None,
        }
    }

    pub fn default_probes(&self) -> Vec<Probe> {
        let distinct = self.validation.iter().filter(|held| self.is_text || !held.answers.is_empty());
        distinct.take(5).map(|held| self.as_probe(&held.example)).collect()
    }

    /// Typed text as an example, with the answer key if its target is the right one, and a notice of any `<unk>`.
    pub fn read_probe(&self, probe: &Probe) -> Result<(Example, Option<String>)> {
        let (source, mut unknown) = self.tokenizer.read(Side::Source, &probe.input);
        let (target, more) = self.tokenizer.read(Side::Target, probe.target.as_deref().unwrap_or_default());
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
