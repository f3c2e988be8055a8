//! Which of the user's own pairs are trained on, and which are held out.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::corpus::Corpus;
use super::{Longest, Supply, TRAINING_SAMPLE, Task, ValidationExample};
use crate::error::{Result, require};
use crate::nn::Side;
use crate::tensor::random::{Purpose, shuffle, stream};
use crate::text::{counted, grouped};
use crate::tokens::{Example, Id};

/// Validation examples are kept whole, and each is written out at every measurement.
const MOST_MEASURED: usize = 1_000_000;

pub struct Split {
    corpus: Arc<Corpus>,
    pub training: Vec<usize>,
}

impl Split {
    pub fn example(&self, place: usize) -> Example {
        self.corpus.example(self.training[place])
    }

    pub fn as_read(&self, place: usize) -> [String; 2] {
        self.corpus.as_read(self.training[place])
    }

    pub fn answers(&self, source: &[Id]) -> Vec<Example> {
        let corpus = &self.corpus;
        (0..corpus.len())
            .filter(|&pair| corpus.side(pair, Side::Source) == source)
            .map(|pair| corpus.example(pair))
            .collect()
    }
}

pub fn task(corpus: Arc<Corpus>, valid_share: f64, seed: u64) -> Result<Task> {
    let (training, held) = corpus.split(valid_share, seed);
    let measured = if held.is_empty() { &training } else { &held };
    require(measured.len() <= MOST_MEASURED, "valid", || {
        format!("the measures would use {} pairs, and the limit is {}", grouped(measured.len()), grouped(MOST_MEASURED))
    })
    .map_err(|error| error.help("hold out a small share, or give a short `valid_file`"))?;
    let mut notices = corpus.notices.clone();
    if corpus.own < corpus.len() {
        let trained: HashSet<&[Id]> = training.iter().map(|&pair| corpus.identity(pair)).collect();
        let shared = held.iter().filter(|&&pair| trained.contains(corpus.identity(pair))).count();
        if shared > 0 {
            notices.push(format!("valid_file shares its source with the training data in {}", counted(shared, "row")));
        }
    }
    let lengths = (0..corpus.len()).map(|pair| Side::BOTH.map(|side| corpus.side(pair, side).len()));
    let sample: Vec<usize> =
        training.iter().copied().step_by(training.len().div_ceil(TRAINING_SAMPLE).max(1)).collect();
    Ok(Task {
        validation: corpus.with_answers(measured, measured),
        training_sample: if held.is_empty() { Vec::new() } else { corpus.with_answers(&sample, &training) },
        measures_on_training: held.is_empty(),
        longest: lengths.fold(Longest::default(), Longest::including),
        notices,
        ..Task::new(corpus.tokenizer.clone(), Supply::Listed(Split { corpus, training }), seed)
    })
}

impl Corpus {
    /// What must not be on both sides of the split.
    fn identity(&self, pair: usize) -> &[Id] {
        self.side(pair, if self.is_text { Side::Target } else { Side::Source })
    }

    /// The pairs to train on, and those held out.
    fn split(&self, share: f64, seed: u64) -> (Vec<usize>, Vec<usize>) {
        if self.own < self.len() || share == 0.0 {
            return ((0..self.own).collect(), (self.own..self.len()).collect());
        }
        let mut seen = HashSet::default();
        let mut distinct: Vec<&[Id]> =
            (0..self.own).map(|pair| self.identity(pair)).filter(|ids| seen.insert(*ids)).collect();
        shuffle(&mut stream(seed, Purpose::Validation, &[]), &mut distinct);
        let count = ((share * distinct.len() as f64).round() as usize).max(1).min(distinct.len() - 1);
        let rank: HashMap<&[Id], usize> = distinct.into_iter().take(count).zip(0..).collect();
        let (mut held, training): (Vec<_>, _) = (0..self.own).partition(|&pair| rank.contains_key(self.identity(pair)));
        // In the drawn order, so that the first few make a fair sample.
        held.sort_by_cached_key(|&pair| rank[self.identity(pair)]);
        (training, held)
    }

    /// The first of `pairs` with each source gets all the targets that it has `among` those.
    fn with_answers(&self, pairs: &[usize], among: &[usize]) -> Vec<ValidationExample> {
        let mut held: Vec<ValidationExample> =
            pairs.iter().map(|&pair| ValidationExample { example: self.example(pair), answers: Vec::new() }).collect();
        let places = pairs.iter().enumerate().rev().filter(|_| !self.is_text);
        let first: HashMap<&[Id], usize> =
            places.map(|(place, &pair)| (self.side(pair, Side::Source), place)).collect();
        let mut given = HashSet::default();
        for &pair in among {
            let [source, target] = Side::BOTH.map(|side| self.side(pair, side));
            if let Some(&owner) = first.get(source).filter(|_| given.insert((source, target))) {
                held[owner].answers.push(target.to_vec());
            }
        }
        held
    }
}
