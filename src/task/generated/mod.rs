//! Tasks that make their own examples, and keep some of them out of training.

mod dates;
mod grammar;
mod modular;
mod recall;
mod symbols;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Longest, Supply, TRAINING_SAMPLE, Task, ValidationExample};
use crate::error::{Error, Result};
use crate::nn::Side;
use crate::scenario::{Probe, TaskSpec};
use crate::tensor::random::{Generator, Purpose, shuffle, stream};
use crate::tokens::{Example, Id, Splitter, Template, Tokenizer, Tokens, Vocabulary};

/// How often a draw is tried again before giving up.
const PATIENCE: usize = 2000;

/// What a generated task must be able to do.
trait Maker: Send + Sync {
    fn tokens(&self) -> Tokens {
        Tokens::Characters
    }

    /// Every token that each side can hold, with how common it is.
    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]>;

    /// The most tokens in a source and in a target.
    fn longest(&self) -> [usize; 2];

    /// None asks to be drawn again.
    fn draw(&self, generator: &mut Generator, for_validation: bool, tokenizer: &Tokenizer) -> Option<Example>;

    /// The right answers to a source: none if this task can make no sense of it.
    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example>;

    /// Every example that there is, and the share of them to hold out, where the task is to fill in a table.
    fn table(&self, _: &Tokenizer) -> Option<(Vec<Example>, f64)> {
        None
    }

    /// Whether a source may have more right answers than the draws have shown.
    fn is_ambiguous(&self) -> bool {
        false
    }
}

pub struct Endless {
    maker: Box<dyn Maker>,
    tokenizer: Arc<Tokenizer>,
    seed: u64,
    /// The sources of the validation examples and the probes.
    barred: HashSet<Vec<Id>>,
    /// A training example for when patience runs out.
    spare: Example,
    pub fixed_size: Option<usize>,
    /// The training set, where it is part of a table.
    listed: Vec<Example>,
}

impl Endless {
    fn try_example(&self, generator: &mut Generator) -> Option<Example> {
        let mut draws = (0..PATIENCE).filter_map(|_| self.maker.draw(generator, false, &self.tokenizer));
        draws.find(|example| !self.barred.contains(&example.source))
    }

    fn example(&self, generator: &mut Generator) -> Example {
        self.try_example(generator).unwrap_or_else(|| self.spare.clone())
    }

    pub fn batch(&self, step: usize, size: usize) -> Vec<Example> {
        let mut generator = stream(self.seed, Purpose::Batch, &[step]);
        (0..size).map(|_| self.example(&mut generator)).collect()
    }

    pub fn fixed_example(&self, place: usize) -> Example {
        let drawn = || self.example(&mut stream(self.seed, Purpose::TrainingSet, &[place]));
        self.listed.get(place).cloned().unwrap_or_else(drawn)
    }

    pub fn solve(&self, source: &[Id]) -> Vec<Example> {
        self.maker.solve(source, &self.tokenizer)
    }

    /// At most a fifth of the distinct sources, and of those of each length, so that training keeps the rest.
    fn hold_out(&self, wanted: usize) -> Vec<ValidationExample> {
        let mut generator = stream(self.seed, Purpose::Validation, &[]);
        let mut found = Distinct::default();
        let mut since_new = 0;
        // Drawing until nothing new comes counts a small task's sources; a large task soon has enough.
        while found.0.len() < 5 * wanted && since_new < PATIENCE + 2 * found.0.len() {
            let is_new =
                self.maker.draw(&mut generator, true, &self.tokenizer).is_some_and(|example| found.add(example));
            since_new = if is_new { 0 } else { since_new + 1 };
        }
        let mut of_length: HashMap<usize, usize> = HashMap::new();
        for source in found.0.keys() {
            *of_length.entry(source.len()).or_default() += 1;
        }
        let mut tried: HashMap<usize, usize> = HashMap::new();
        let has_room = |held: &ValidationExample| {
            let length = held.example.source.len();
            let count = tried.entry(length).or_default();
            *count += 1;
            *count <= of_length[&length].div_ceil(5)
        };
        let count = wanted.min(found.0.len() / 5);
        self.with_every_answer(found.0.into_values().filter(has_room).take(count).collect())
    }

    /// Keeps the training set, and returns the rest. That holds the probes.
    fn split_table(&mut self, mut table: Vec<Example>, share: f64, probes: &[Vec<Id>]) -> Vec<ValidationExample> {
        shuffle(&mut stream(self.seed, Purpose::Validation, &[]), &mut table);
        table.sort_by_key(|example| !probes.contains(&example.source));
        let probed = table.partition_point(|example| probes.contains(&example.source));
        let count = ((share * table.len() as f64).round() as usize).max(if share > 0.0 { probed.max(1) } else { 0 });
        self.listed = table.split_off(count.min(table.len() - 1));
        self.fixed_size = Some(self.listed.len());
        table.into_iter().map(|example| ValidationExample { answers: vec![example.target.clone()], example }).collect()
    }

    fn training_sample(&self) -> Vec<ValidationExample> {
        let mut found = Distinct::default();
        for place in 0..self.fixed_size.unwrap_or(0).min(TRAINING_SAMPLE) {
            found.add(self.fixed_example(place));
        }
        self.with_every_answer(found.0.into_values().collect())
    }

    fn with_every_answer(&self, mut held: Vec<ValidationExample>) -> Vec<ValidationExample> {
        for held in held.iter_mut().filter(|_| self.maker.is_ambiguous()) {
            for right in self.solve(&held.example.source) {
                if !held.answers.contains(&right.target) {
                    held.answers.push(right.target);
                }
            }
        }
        held
    }
}

/// Examples by source, each with every target seen for it.
#[derive(Default)]
struct Distinct(IndexMap<Vec<Id>, ValidationExample>);

impl Distinct {
    /// Whether its source is new.
    fn add(&mut self, example: Example) -> bool {
        let before = self.0.len();
        let target = example.target.clone();
        let held = self.0.entry(example.source.clone()).or_insert(ValidationExample { example, answers: Vec::new() });
        if held.answers.len() < 64 && !held.answers.contains(&target) {
            held.answers.push(target);
        }
        self.0.len() > before
    }
}

pub fn task(spec: &TaskSpec, joined: bool, seed: u64, probes: &[Probe]) -> Result<Task> {
    let mut notices = Vec::new();
    let (maker, keep, valid_size, fixed_size): (Box<dyn Maker>, _, _, _) = match spec {
        TaskSpec::Dates(dates) => (Box::new(dates::Dates::new(dates)?), None, dates.valid_size, dates.train_size),
        TaskSpec::Copy(own) | TaskSpec::Reverse(own) | TaskSpec::Sort(own) => {
            (Box::new(symbols::Symbols::new(spec, own)), None, own.valid_size, own.train_size)
        }
        TaskSpec::Recall(own) => (Box::new(recall::Recall(own.clone())), None, own.valid_size, own.train_size),
        TaskSpec::Modular(own) => (Box::new(modular::Modular(own.clone())), None, own.valid_size, None),
        TaskSpec::Grammar(rules) => (
            Box::new(grammar::Grammar::new(rules, &mut notices)?),
            rules.vocabulary,
            rules.valid_size,
            rules.train_size,
        ),
        TaskSpec::Pairs(_) | TaskSpec::Text(_) => unreachable!("these kinds are read, not generated"),
    };
    let tokenizer = Arc::new(tokenizer(&*maker, joined, keep)?);
    let longest = Longest::default().including(maker.longest());
    let (barred, spare, listed) = Default::default();
    let mut endless = Endless { maker, tokenizer: tokenizer.clone(), seed, barred, spare, fixed_size, listed };
    let find_spare = |endless: &Endless| endless.try_example(&mut stream(seed, Purpose::Batch, &[0]));
    let nothing_drawn = || Error::at("rules", "no sentence came out with both sides between 1 and 64 tokens long");
    endless.spare = find_spare(&endless).ok_or_else(nothing_drawn)?;

    let probed: Vec<Vec<Id>> =
        probes.iter().flat_map(|probe| tokenizer.read(Side::Source, &probe.input)).map(|(ids, _)| ids).collect();
    let mut validation = match endless.maker.table(&tokenizer) {
        Some((table, share)) => endless.split_table(table, share, &probed),
        None => endless.hold_out(valid_size),
    };
    validation.truncate(valid_size);
    let measures_on_training = validation.is_empty();
    if measures_on_training {
        let mut found = Distinct::default();
        for place in 0..endless.fixed_size.unwrap_or(usize::MAX).min(PATIENCE) {
            found.add(endless.fixed_example(place));
        }
        validation = found.0.into_values().take(valid_size).collect();
    } else if endless.listed.is_empty() {
        let held = validation.iter().map(|held| held.example.source.clone());
        endless.barred = held.chain(probed).collect();
        let nothing_left = || Error::new("the probes and the validation examples leave nothing to train on");
        endless.spare =
            find_spare(&endless).ok_or_else(|| nothing_left().help("make the task larger, or list fewer probes"))?;
    }
    let training_sample = if measures_on_training { Vec::new() } else { endless.training_sample() };
    let task = Task::new(tokenizer, Supply::Generated(endless), seed);
    Ok(Task { validation, training_sample, measures_on_training, longest, notices, ..task })
}

fn tokenizer(maker: &dyn Maker, joined: bool, keep: Option<usize>) -> Result<Tokenizer> {
    let mut inventory = maker.inventory()?;
    if joined {
        for (token, count) in std::mem::take(&mut inventory[Side::Target]) {
            *inventory[Side::Source].entry(token).or_default() += count;
        }
    }
    let [source, target] = inventory.map(|counted| Vocabulary::new(counted.into_iter().collect(), keep).map(Arc::new));
    let source = source?;
    let vocabularies = [source.clone(), if joined { source } else { target? }];
    let template = if joined { Template::DecoderOnly } else { Template::EncoderDecoder };
    Ok(Tokenizer::new(vocabularies, [maker.tokens(); 2].map(Splitter::new), template))
}
