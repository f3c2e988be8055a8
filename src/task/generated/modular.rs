//! Sums that wrap round: with a modulus of 53, `50 + 7` → `4`. Some of the table is trained on, and the rest held out.

use std::collections::HashMap;

use itertools::iproduct;

use super::Maker;
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::ModularSpec;
use crate::tensor::random::{Generator, below};
use crate::tokens::{Example, Id, Tokenizer, Tokens};

pub struct Modular(pub ModularSpec);

impl Modular {
    fn sum(&self, a: usize, b: usize, tokenizer: &Tokenizer) -> Example {
        let source = [a.to_string(), "+".into(), b.to_string()]
            .map(|token| tokenizer.learned().vocabularies[Side::Source].id(&token));
        let target = tokenizer.learned().vocabularies[Side::Target].id(&((a + b) % self.0.modulus).to_string());
        Example { source: source.into(), target: vec![target], links: vec![(0, 0), (0, 2)] }
    }
}

impl Maker for Modular {
    fn tokens(&self) -> Tokens {
        Tokens::Words
    }

    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]> {
        let numbers = (0..self.0.modulus).map(|number| (number.to_string(), 1));
        Ok([numbers.clone().chain([("+".into(), 1)]).collect(), numbers.collect()])
    }

    fn longest(&self) -> [usize; 2] {
        [3, 1]
    }

    fn draw(&self, generator: &mut Generator, _: bool, tokenizer: &Tokenizer) -> Option<Example> {
        let [a, b] = [(); 2].map(|()| below(generator, self.0.modulus));
        Some(self.sum(a, b, tokenizer))
    }

    fn table(&self, tokenizer: &Tokenizer) -> Option<(Vec<Example>, f64)> {
        let numbers = 0..self.0.modulus;
        Some((iproduct!(numbers.clone(), numbers).map(|(a, b)| self.sum(a, b, tokenizer)).collect(), self.0.valid))
    }

    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example> {
        let tokens: Vec<&str> = source.iter().map(|&id| tokenizer.token(Side::Source, id as usize)).collect();
        let [a, "+", b] = tokens[..] else { return Vec::new() };
        a.parse().ok().zip(b.parse().ok()).map(|(a, b)| self.sum(a, b, tokenizer)).into_iter().collect()
    }
}
