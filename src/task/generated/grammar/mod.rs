//! Sentence pairs from rules that spell both languages at once.

mod derive;
mod inventory;
mod rules;

use std::collections::HashMap;

use super::Maker;
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::GrammarSpec;
use crate::tensor::random::{Generator, Purpose, below, stream};
use crate::tokens::{Example, Id, Tokenizer, Tokens};
use derive::{Derivation, Parse};
use rules::Rules;

/// A longer draw is drawn again.
const MOST_TOKENS: usize = 64;
/// Draws that the tokens' frequencies are estimated from.
const CENSUS: usize = 10_000;
/// Choices after which parsing gives up.
const PARSE_BUDGET: usize = 200_000;

pub struct Grammar {
    rules: Rules,
    shortest: Vec<usize>,
    limits_vocabulary: bool,
}

impl Grammar {
    pub fn new(spec: &GrammarSpec, notices: &mut Vec<String>) -> Result<Self> {
        let rules = Rules::new(&spec.rules, notices).map_err(|error| error.under("rules"))?;
        Ok(Self { shortest: derive::shortest_sources(&rules), rules, limits_vocabulary: spec.vocabulary.is_some() })
    }

    fn derive(&self, generator: &mut Generator) -> Option<Derivation<'_>> {
        Derivation::new(&self.rules, None, &mut |count| below(generator, count))
    }
}

impl Maker for Grammar {
    fn tokens(&self) -> Tokens {
        Tokens::Spaces
    }

    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]> {
        let once_each = |side| Ok(inventory::tokens(&self.rules, side)?.into_iter().map(|token| (token, 1)).collect());
        let sides: [Result<HashMap<String, u64>>; 2] = Side::BOTH.map(once_each);
        let [source, target] = sides;
        let mut counts = [source?, target?];
        // The same census for every seed, so that the vocabulary is the grammar's alone.
        let mut generator = stream(0, Purpose::Frequencies, &[]);
        let census = (0..if self.limits_vocabulary { CENSUS } else { 0 })
            .filter_map(|_| self.derive(&mut generator)?.sentences());
        for sentences in census {
            for (counts, tokens) in counts.iter_mut().zip(sentences) {
                for token in tokens {
                    *counts.entry(token.text).or_default() += 1;
                }
            }
        }
        Ok(counts)
    }

    fn longest(&self) -> [usize; 2] {
        Side::BOTH.map(|side| inventory::longest(&self.rules, side))
    }

    fn draw(&self, generator: &mut Generator, _: bool, tokenizer: &Tokenizer) -> Option<Example> {
        self.derive(generator)?.example(tokenizer)
    }

    /// Tries the choices in order, like an odometer, and turns back wherever the source stops matching.
    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example> {
        let letters = tokenizer.text(Side::Source, source).replace(' ', "");
        let Some(parse) = Parse::new(&self.rules, &self.shortest, &letters) else { return Vec::new() };
        let mut choices = Vec::<(usize, usize)>::new();
        let mut answers = Vec::new();
        let mut spent = 0;
        while spent < PARSE_BUDGET {
            let mut used = 0;
            let derivation = Derivation::new(&self.rules, Some(parse), &mut |count| {
                if used == choices.len() {
                    choices.push((0, count));
                }
                used += 1;
                choices[used - 1].0
            });
            spent += used;
            answers.extend(
                derivation.and_then(|found| found.example(tokenizer)).filter(|example| example.source == source),
            );
            while choices.pop_if(|(choice, count)| *choice + 1 == *count).is_some() {}
            match choices.last_mut() {
                Some((choice, _)) if answers.len() < 64 => *choice += 1,
                _ => break,
            }
        }
        answers
    }

    fn is_ambiguous(&self) -> bool {
        true
    }
}
