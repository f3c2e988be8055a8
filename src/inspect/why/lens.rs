//! Reading the residual stream as tokens: what each layer would answer, and what one part speaks for.

use std::ops::Range;

use nalgebra::DMatrix;

use super::explanation::{Contribution, Explanation};
use crate::generate::likeliest;
use crate::inspect::Checkpoint;
use crate::nn::Transformer;
use crate::tensor::Buffers;
use crate::tokens::Markers;

const LIKELIEST: usize = 5;
const PUSHES: usize = 8;

/// What the model would predict at one position, if it ended after one layer.
#[derive(Clone)]
pub struct Guess {
    pub logit_difference: f32,
    /// (id, probability)
    pub likeliest: Vec<(usize, f32)>,
}

/// The tokens whose logits a part raises most, and those that it lowers most: (id, by how much more than the mean).
#[derive(Clone)]
pub struct Pushes {
    pub up: Vec<(usize, f32)>,
    pub down: Vec<(usize, f32)>,
}

impl Checkpoint {
    /// After this layer, for these positions of the last stack. Nothing without a residual stream.
    pub fn lens(&self, explanation: &Explanation, layer: usize, rows: Range<usize>) -> Vec<Guess> {
        let Some(transformer) = self.model.as_transformer() else { return Vec::new() };
        let stream = explanation.own.activations[&transformer.stream_after(layer)].rows_range(rows).into_owned();
        self.guesses(transformer, explanation, &stream)
    }

    /// After each layer, for the position that predicts the token.
    pub fn lens_of_the_answer(&self, explanation: &Explanation) -> Vec<Guess> {
        let Some(transformer) = self.model.as_transformer() else { return Vec::new() };
        let after = |layer| explanation.own.activations[&transformer.stream_after(layer)].row(explanation.row);
        self.guesses(
            transformer,
            explanation,
            &DMatrix::from_rows(&(0..self.lens_depth()).map(after).collect::<Vec<_>>()),
        )
    }

    fn guesses(&self, transformer: &Transformer, explanation: &Explanation, stream: &DMatrix<f32>) -> Vec<Guess> {
        let mut buffers = Buffers::default();
        let mut pass = self.pass(&[], &mut buffers);
        let features = transformer.finish_early(&mut pass.tape, stream);
        let logits = self.model.logits(&mut pass, features);
        let log_totals = pass.tape.log_sum_exp(logits);
        let guess = |(row, log_total): (usize, f64)| {
            let logits = pass.tape.value(logits).row(row);
            let probability = |id: usize| (f64::from(logits[id]) - log_total).exp() as f32;
            Guess {
                logit_difference: explanation.subject.logit_difference(logits),
                likeliest: highest(logits, LIKELIEST).map(|id| (id, probability(id))).collect(),
            }
        };
        log_totals.into_iter().enumerate().map(guess).collect()
    }

    /// How many layers the lens has.
    pub fn lens_depth(&self) -> usize {
        self.model.as_transformer().map_or(0, |transformer| transformer.depth(transformer.last_side()))
    }

    pub fn pushes(&self, contribution: &Contribution) -> Option<Pushes> {
        let mut buffers = Buffers::default();
        let mut pass = self.pass(&[], &mut buffers);
        let logits = self.model.as_transformer()?.logits_of(&mut pass.tape, &contribution.features);
        // Adding the same to every logit changes no probability.
        let mean = logits.iter().sum::<f32>() / logits.len() as f32;
        let lowered: Vec<f32> = logits.iter().map(|logit| -logit).collect();
        let count = PUSHES.min(logits.len() / 2);
        let [up, down] =
            [&logits, &lowered].map(|order| highest(order, count).map(|id| (id, logits[id] - mean)).collect());
        Some(Pushes { up, down })
    }
}

fn highest(logits: &[f32], count: usize) -> impl Iterator<Item = usize> + use<> {
    likeliest(logits, count, &Markers::default()).into_iter().map(|id| id as usize)
}
