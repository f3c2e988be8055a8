//! Which tokens mattered: integrated gradients (Sundararajan et al. 2017) on the embeddings.
//!
//! attribution = (x − baseline) · the mean gradient on the straight line from the baseline to x
//!
//! They add up to the figure at x minus that at the baseline, once the line is cut finely enough.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::explanation::Explanation;
use crate::error::{Error, Result};
use crate::inspect::{Checkpoint, check_memory};
use crate::limits::MIB;
use crate::nn::{Effect, Hook, Patch, Point, Recording, Side};
use crate::tensor::Buffers;
use crate::tokens::Id;

/// Each round cuts every step in three, and so uses the midpoints of the round before again.
const FIRST_STEPS: usize = 16;
const MOST_STEPS: usize = 1296;
const TOLERANCE: f32 = 0.05;
pub(super) const BYTES_AT_ONCE: f64 = (512 * MIB) as f64;

#[derive(Clone)]
pub struct Attributions {
    /// Each token that the figure depends on, and its attribution. A marker's is 0.
    pub tokens: Vec<(Id, f32)>,
    pub baseline_logit_difference: f32,
    /// The figure minus the baseline's, which they should add up to.
    pub change: f32,
    pub steps: usize,
}

impl Attributions {
    pub fn sum(&self) -> f32 {
        self.tokens.iter().map(|(_, value)| value).sum()
    }

    /// Allowing for rounding where the change is next to nothing.
    pub fn add_up(&self) -> bool {
        (self.sum() - self.change).abs() <= TOLERANCE * self.change.abs() + 1e-6
    }
}

/// The straight line from the baseline to the input: both are [tokens, d_model].
struct Line<'a> {
    checkpoint: &'a Checkpoint,
    explanation: &'a Explanation,
    hooks: &'a [Hook],
    point: Point,
    input: DMatrix<f32>,
    baseline: DMatrix<f32>,
}

impl Checkpoint {
    /// The baseline has the mean embedding in place of each token but the markers.
    pub fn attributions(&self, explanation: &Explanation, hooks: &[Hook]) -> Result<Attributions> {
        let transformer = self.model.as_transformer().ok_or_else(|| Error::new("attributions need a Transformer"))?;
        let subject = &explanation.subject;
        let lengths = self.tokenizer.longest([&subject.example]).max(subject.padding.to);
        check_memory(&self.model, lengths, 2.0)?;
        let batch = self.tokenizer.batch([&subject.example], subject.padding);
        let side = transformer.first_side();
        let read = if side == Side::Source { batch.source.of(0) } else { &batch.prefix.of(0)[..=explanation.row] };
        let ids: Vec<Id> = read.iter().map(|&id| id as Id).collect();

        let mut buffers = Buffers::default();
        let (input, mean) = transformer.embeddings_and_mean(&mut self.pass(&[], &mut buffers).tape, read);
        let mut baseline = input.clone();
        for (row, is_marker) in self.tokenizer.markers_in(&ids).into_iter().enumerate() {
            if !is_marker && !self.tokenizer.is_mask_token(ids[row]) {
                baseline.set_row(row, &mean);
            }
        }
        let line = Line { checkpoint: self, explanation, hooks, point: Point::TokenEmbeddings(side), input, baseline };
        let at_once = ((BYTES_AT_ONCE / (2.0 * self.model.bytes_per_example(lengths))) as usize).clamp(1, FIRST_STEPS);
        let attributions = line.integrate(&ids, at_once, &mut buffers);
        self.weights.check_unchanged()?;
        if attributions.sum().is_finite() { Ok(attributions) } else { Err(self.not_finite()) }
    }
}

impl Line<'_> {
    /// It stops once they add up, and a finer cut has hardly moved them: errors could cancel in the sum by chance.
    fn integrate(&self, ids: &[Id], at_once: usize, buffers: &mut Buffers) -> Attributions {
        let baseline_logit_difference = self.at(&[0.0], buffers).0;
        let change = self.explanation.own.logit_difference - baseline_logit_difference;
        let mut gradients = DMatrix::zeros(self.input.nrows(), self.input.ncols());
        let mut before = None;
        let mut steps = FIRST_STEPS;
        loop {
            let is_new = |step: &usize| steps == FIRST_STEPS || step % 3 != 1;
            let shares: Vec<f32> = (0..steps).filter(is_new).map(|step| (step as f32 + 0.5) / steps as f32).collect();
            for shares in shares.chunks(at_once) {
                gradients += self.at(shares, buffers).1;
            }
            let values = (&self.input - &self.baseline).component_mul(&gradients).column_sum() / steps as f32;
            let tokens = ids.iter().copied().zip(values.iter().map(|value| value + 0.0)).collect();
            let attributions = Attributions { tokens, baseline_logit_difference, change, steps };
            let is_steady = before.is_some_and(|before: nalgebra::DVector<f32>| {
                (before - &values).lp_norm(1) <= TOLERANCE * values.lp_norm(1)
            });
            if (is_steady && attributions.add_up()) || steps >= MOST_STEPS {
                return attributions;
            }
            before = Some(values);
            steps *= 3;
        }
    }

    /// At these shares of the way: the first one's logit difference, and the sum of their gradients.
    fn at(&self, shares: &[f32], buffers: &mut Buffers) -> (f32, DMatrix<f32>) {
        let Self { checkpoint, explanation: Explanation { subject, direction, .. }, point, .. } = *self;
        let put_in = |(example, share): (usize, &f32)| {
            let rows = Arc::new(&self.baseline + (&self.input - &self.baseline) * *share);
            Hook { point, head: None, effect: Effect::Patch(Patch { example: Some(example), ..Patch::from(&rows) }) }
        };
        let hooks: Vec<Hook> = self.hooks.iter().cloned().chain(shares.iter().enumerate().map(put_in)).collect();
        let batch = checkpoint.tokenizer.batch(std::iter::repeat_n(&subject.example, shares.len()), subject.padding);
        let mut pass = checkpoint.pass(&hooks, buffers);
        pass.record(Recording::Everything);
        let features = checkpoint.asked_features(&mut pass, &batch, subject);
        let figure = checkpoint.logit_differences(&mut pass, features, subject, direction.as_ref())[0];

        let direction = &direction.as_ref().expect("a Transformer has one").0;
        let output = checkpoint.model.output_features(&mut pass, features);
        let directions =
            pass.tape.constant_rows(std::iter::repeat_n(direction.as_slice(), shares.len()), direction.len());
        let terms = pass.tape.times(output, directions);
        pass.tape.backward_keeping(terms, 1.0, &mut vec![0.0; checkpoint.model.tensors.len]);

        let embedded = pass.recorded.iter().find(|recorded| recorded.point == point).expect("every point was recorded");
        let mut sum = DMatrix::zeros(self.input.nrows(), self.input.ncols());
        if let Some(all) = pass.tape.grad(embedded.value) {
            for example in 0..shares.len() {
                sum += all.view().rows(example * all.rows() / shares.len(), sum.nrows());
            }
        }
        (figure, sum)
    }
}
