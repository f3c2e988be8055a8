//! Examples: where they come from, and where attention is expected to look.

mod builder;
mod corpus;
mod data;
mod gather;
mod generated;
mod order;
mod prompts;
mod published;
mod running;
mod solved;
mod split;
mod starter;
mod test_set;

use std::sync::Arc;

pub use builder::TaskBuilder;
pub use data::gunzipped;
pub use prompts::{Prompt, Prompts};
pub use published::Reader;
pub use starter::{as_flags, scenario_for_data};
pub use test_set::{Segment, TestSet};

use crate::error::{Error, Result};
use crate::limits;
use crate::nn::{Lengths, Side};
use crate::scenario::Probe;
use crate::tokens::{Example, Id, Tokenizer};
use generated::Endless;
use order::Order;
use published::Published;
use running::RunningText;
use solved::Solved;
use split::Split;

/// The most training examples that are measured beside the validation examples.
const TRAINING_SAMPLE: usize = 256;
const PROBES: usize = 5;

#[derive(Clone, Debug)]
pub struct ValidationExample {
    pub example: Example,
    /// Every target given for this source. Empty where an earlier example has the same source, and for text.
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
    Running(RunningText),
    Published(Published),
}

pub struct Task {
    pub tokenizer: Arc<Tokenizer>,
    pub validation: Vec<ValidationExample>,
    /// Those of them that are repeated random tokens. They alone measure induction, and they measure nothing else.
    pub random: std::ops::Range<usize>,
    /// Spread over the training set. Empty where that is endless, and so never seen twice.
    pub training_sample: Vec<ValidationExample>,
    /// Nothing is held out, so the measures use training examples.
    pub measures_on_training: bool,
    /// Text to continue, with no source.
    pub is_text: bool,
    pub longest: Longest,
    pub notices: Vec<String>,
    supply: Supply,
    order: Order,
    solved: Solved,
}

impl Task {
    /// With nothing to measure yet.
    fn new(tokenizer: Arc<Tokenizer>, supply: Supply, seed: u64) -> Self {
        Self {
            is_text: tokenizer.is_text(),
            tokenizer,
            validation: Vec::new(),
            random: 0..0,
            training_sample: Vec::new(),
            measures_on_training: false,
            longest: Longest::default(),
            notices: Vec::new(),
            supply,
            order: Order::new(seed),
            solved: Solved::default(),
        }
    }

    /// None where they are endless.
    pub fn train_examples(&self) -> Option<usize> {
        match &self.supply {
            Supply::Generated(endless) => endless.fixed_size,
            Supply::Listed(split) => Some(split.training.len()),
            Supply::Running(_) => None,
            Supply::Published(published) => Some(published.training.len()),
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
            Supply::Running(text) => text.batch(step, size),
            Supply::Published(Published { training, .. }) => {
                places(training.len()).map(|place| training[place].clone()).collect()
            }
        }
    }

    /// Up to three training examples as source and target, as they were before tokens and lower case.
    pub fn first_examples(&self) -> Vec<[String; 2]> {
        let count = self.train_examples().map_or(3, |all| all.min(3));
        let spelled = |example: &Example| [self.tokenizer.source_text(example), self.tokenizer.target_text(example)];
        match &self.supply {
            Supply::Generated(_) => self.batch(1, count, false).iter().map(spelled).collect(),
            Supply::Published(published) => published.first_rows.clone(),
            Supply::Listed(split) => (0..count).map(|place| split.as_read(place)).collect(),
            Supply::Running(text) => {
                (0..count).map(|line| text.corpus.as_read(line)).filter(|[_, line]| !line.is_empty()).collect()
            }
        }
    }

    /// The same, a line each.
    pub fn first_lines(&self) -> Vec<String> {
        let line = |[source, target]: [String; 2]| {
            if source.is_empty() || (self.is_text && self.reader().is_none()) {
                target
            } else {
                format!("{source} → {target}")
            }
        };
        self.first_examples().into_iter().map(line).collect()
    }

    /// Every right answer that is known for this source, with its answer key.
    pub fn solve(&self, source: &[Id]) -> Vec<Example> {
        self.solved.get_or(source, || match &self.supply {
            Supply::Generated(endless) => {
                let held = self.validation.iter().find(|held| held.example.source == source);
                held.map(|held| held.example.clone()).into_iter().chain(endless.solve(source)).collect()
            }
            Supply::Listed(split) if !self.is_text => split.answers(source),
            Supply::Listed(_) | Supply::Running(_) | Supply::Published(..) => Vec::new(),
        })
    }

    /// The length that measures are kept by.
    pub fn length_of(&self, example: &Example) -> usize {
        if self.is_text { example.target.len() } else { example.source.len() }
    }

    pub fn has_unknown(&self, example: &Example) -> bool {
        let unknown = |side: Side, ids: &[Id]| ids.iter().any(|&id| self.tokenizer.reads_as_unknown(side, id));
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

    /// For a pretrained model.
    pub fn reader(&self) -> Option<&Reader> {
        if let Supply::Published(published) = &self.supply { Some(&published.reader) } else { None }
    }

    pub fn default_probes(&self) -> Vec<Probe> {
        if let Some(reader) = self.reader() {
            return reader.probes(&self.validation);
        }
        if let Some(block) = self.tokenizer.block() {
            let spread = self.validation.iter().step_by(self.validation.len().div_ceil(PROBES));
            return spread.map(|held| self.prompt_from(&held.example, block / 4)).collect();
        }
        let distinct = self.validation.iter().filter(|held| self.is_text || !held.answers.is_empty());
        distinct.take(PROBES).map(|held| self.as_probe(&held.example)).collect()
    }

    /// So many tokens of a stretch, from the start of a line if it has one.
    fn prompt_from(&self, stretch: &Example, tokens: usize) -> Probe {
        let is_line_end = |id: &&Id| self.tokenizer.token(Side::Target, **id as usize) == "\n";
        let line = stretch.target.iter().skip_while(|id| !is_line_end(id)).skip_while(is_line_end);
        let line: Vec<Id> = line.take(tokens.max(1)).copied().collect();
        let ids = if line.len() < tokens { &stretch.target[..tokens.min(stretch.target.len())] } else { &line };
        Probe { input: self.tokenizer.text(Side::Target, ids), ..Probe::default() }
    }

    /// Typed text as ids, and the tokens that read as `<unk>`.
    pub fn read_input(&self, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        let (mut source, unknown) = self.tokenizer.read(Side::Source, text)?;
        match &self.supply {
            Supply::Running(text) => source.extend(source.is_empty().then(|| text.opening())),
            Supply::Published(Published { reader, .. }) if source.is_empty() => {
                let opening = reader.opening.filter(|_| text.is_empty());
                source.push(opening.ok_or_else(|| Error::new("the model's tokenizer makes no token of this input"))?);
            }
            _ => self.check_length("the input has", source.len())?,
        }
        Ok((source, unknown))
    }

    /// Typed text as an example, with the answer key if its target is the right one, and a notice of anything surprising.
    pub fn read_probe(&self, probe: &Probe) -> Result<(Example, Option<String>)> {
        let (mut source, mut unknown) = self.read_input(&probe.input)?;
        let typed_target = probe.target.as_deref().unwrap_or_default();
        let (target, more) = self.tokenizer.read_target(&probe.input, &mut source, typed_target)?;
        unknown.extend(more);
        self.check_length("the target has", target.len())?;
        self.check_length("pad_to is", probe.pad_to.unwrap_or(0))?;
        let links = self.solve(&source).into_iter().find(|right| right.target == target).unwrap_or_default().links;
        let notice = unknown_notice(&unknown).or_else(|| self.tokenizer.glued(&probe.input, typed_target));
        Ok((Example { source, target, links }, notice))
    }

    fn check_length(&self, what: &str, tokens: usize) -> Result<()> {
        let limit = self.reader().map_or(limits::TOKENS, |reader| reader.room);
        if tokens > limit {
            return Err(Error::new(format!("{what} {tokens} tokens, and the limit is {limit}")));
        }
        Ok(())
    }
}

pub fn unknown_notice<'a>(tokens: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let quoted: Vec<String> = tokens.into_iter().take(12).map(|token| format!("\"{token}\"")).collect();
    (!quoted.is_empty()).then(|| format!("not in the vocabulary, so read as <unk>: {}", quoted.join(" ")))
}
