//! Copying, reversing and sorting strings of random symbols.

use std::collections::HashMap;

use super::Maker;
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::{SymbolsSpec, TaskSpec};
use crate::tensor::random::{Generator, below};
use crate::tokens::{Example, Id, Tokenizer};

pub const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

enum Operation {
    Copy,
    Reverse,
    Sort,
}

pub struct Symbols {
    operation: Operation,
    spec: SymbolsSpec,
}

impl Symbols {
    pub fn new(task: &TaskSpec, spec: &SymbolsSpec) -> Self {
        let operation = match task {
            TaskSpec::Reverse(_) => Operation::Reverse,
            TaskSpec::Sort(_) => Operation::Sort,
            _ => Operation::Copy,
        };
        Self { operation, spec: spec.clone() }
    }

    /// Both sides have the same symbols, so the same ids, and ids sort as code points do.
    fn answer(&self, source: Vec<Id>) -> Example {
        let mut target = source.clone();
        let len = source.len() as u16;
        let links = match self.operation {
            Operation::Copy => (0..len).zip(0..len).collect(),
            Operation::Reverse => {
                target.reverse();
                (0..len).zip((0..len).rev()).collect()
            }
            Operation::Sort => {
                target.sort_unstable();
                let pairs = (0..len).flat_map(|to| (0..len).map(move |from| (to, from)));
                pairs.filter(|&(to, from)| target[usize::from(to)] == source[usize::from(from)]).collect()
            }
        };
        Example { source, target, links }
    }
}

impl Maker for Symbols {
    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]> {
        let symbols: HashMap<_, _> = ALPHABET[..self.spec.symbols].chars().map(|symbol| (symbol.into(), 1)).collect();
        Ok([symbols.clone(), symbols])
    }

    fn longest(&self) -> [usize; 2] {
        [self.spec.length[1].max(self.spec.valid_length.map_or(0, |[_, most]| most)); 2]
    }

    fn draw(&self, generator: &mut Generator, for_validation: bool, tokenizer: &Tokenizer) -> Option<Example> {
        let [least, most] = self.spec.valid_length.filter(|_| for_validation).unwrap_or(self.spec.length);
        let len = least + below(generator, most - least + 1);
        let mut pool: Vec<usize> = (0..self.spec.symbols).collect();
        let symbol = |_| {
            let place = below(generator, pool.len());
            let index = if self.spec.distinct { pool.swap_remove(place) } else { place };
            tokenizer.learned().vocabularies[Side::Source].id(&ALPHABET[index..=index])
        };
        Some(self.answer((0..len).map(symbol).collect()))
    }

    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example> {
        let has_unknown = source.iter().any(|&id| Some(id) == tokenizer.markers.unknown);
        let known = !has_unknown && source.len() <= crate::limits::TOKENS;
        known.then(|| self.answer(source.into())).into_iter().collect()
    }
}
