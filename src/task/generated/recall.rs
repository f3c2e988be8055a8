//! Pairs, and then questions about them: `c=7 a=3 f=1 f? c?` → `1 7`.
//!
//! A pair is one token, so that the task is only to find it again, however many there are.

use std::collections::HashMap;

use itertools::iproduct;

use super::Maker;
use super::symbols::ALPHABET;
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::RecallSpec;
use crate::tensor::random::{Generator, below, shuffle};
use crate::tokens::{Example, Id, Tokenizer, Tokens};

pub struct Recall(pub RecallSpec);

impl Recall {
    fn names(&self) -> Vec<char> {
        ALPHABET.chars().take(self.0.symbols).collect()
    }
}

impl Maker for Recall {
    fn tokens(&self) -> Tokens {
        Tokens::Spaces
    }

    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]> {
        let values = 0..self.0.values;
        let pairs = iproduct!(self.names(), values.clone()).map(|(name, value)| format!("{name}={value}"));
        let questions = self.names().into_iter().map(|name| format!("{name}?"));
        Ok([
            pairs.chain(questions).map(|token| (token, 1)).collect(),
            values.map(|value| (value.to_string(), 1)).collect(),
        ])
    }

    fn longest(&self) -> [usize; 2] {
        let pairs = self.0.pairs[1].max(self.0.valid_pairs.map_or(0, |[_, most]| most));
        [pairs + self.0.questions, self.0.questions]
    }

    fn draw(&self, generator: &mut Generator, for_validation: bool, tokenizer: &Tokenizer) -> Option<Example> {
        let [least, most] = self.0.valid_pairs.filter(|_| for_validation).unwrap_or(self.0.pairs);
        let mut names = self.names();
        shuffle(generator, &mut names);
        names.truncate(least + below(generator, most - least + 1));
        let mut tokens: Vec<String> =
            names.iter().map(|name| format!("{name}={}", below(generator, self.0.values))).collect();
        // No name is asked twice until all have been.
        shuffle(generator, &mut names);
        tokens.extend(names.iter().cycle().take(self.0.questions).map(|name| format!("{name}?")));
        let source: Vec<Id> =
            tokens.iter().map(|token| tokenizer.learned().vocabularies[Side::Source].id(token)).collect();
        self.solve(&source, tokenizer).pop()
    }

    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example> {
        let tokens: Vec<&str> = source.iter().map(|&id| tokenizer.token(Side::Source, id as usize)).collect();
        let mut example = Example { source: source.into(), ..Example::default() };
        for (asked_at, name) in tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.strip_suffix('?')?)))
        {
            let pair =
                |(at, token): (usize, &&str)| Some((at, token.strip_prefix(name)?.strip_prefix('=')?.to_string()));
            let Some((at, value)) = tokens[..asked_at].iter().enumerate().rev().find_map(pair) else {
                return Vec::new();
            };
            example.links.push((example.target.len() as u16, at as u16));
            example.target.push(tokenizer.learned().vocabularies[Side::Target].id(&value));
        }
        if example.target.is_empty() { Vec::new() } else { vec![example] }
    }
}
