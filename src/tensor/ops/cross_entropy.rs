//! The loss: −log of the probability given to the right token.

use itertools::izip;

use crate::tensor::kernels::cross_entropy::{backward, forward, log_sum_exp};
use crate::tensor::{Tape, Var, workers};

const ROWS_AT_ONCE: usize = 8;

impl Tape<'_> {
    /// Returns each row's loss, [rows, 1], and softmax(logits). `smoothing` of the truth is spread over all tokens.
    pub fn cross_entropy(&mut self, logits: Var, labels: Vec<usize>, smoothing: f32) -> (Var, Var) {
        let mut probabilities = self.blank(self.value(logits).shape());
        let mut losses = self.blank((labels.len(), 1));
        let (given, tokens) = (self.value(logits).data(), probabilities.cols());
        // A large model's rows are shared among the threads.
        let rows = if self.weights.are_stored() { ROWS_AT_ONCE } else { labels.len().max(1) };
        let pieces = izip!(
            given.chunks(rows * tokens),
            labels.chunks(rows),
            probabilities.data_mut().chunks_mut(rows * tokens),
            losses.data_mut().chunks_mut(rows)
        );
        workers::map(pieces, |(logits, labels, probabilities, losses)| {
            forward(logits, labels, smoothing, probabilities, losses);
        });
        let probabilities = self.constant(probabilities);
        let losses = self.record(losses, move |back, dy| {
            let mut d_logits = back.grads.blank(logits);
            let given = back.values.of(probabilities).data();
            let pieces = izip!(
                given.chunks(rows * tokens),
                labels.chunks(rows),
                dy.data().chunks(rows),
                d_logits.data_mut().chunks_mut(rows * tokens)
            );
            workers::map(pieces, |(given, labels, dy, d_logits)| backward(given, labels, smoothing, dy, d_logits));
            back.grads.put(logits, d_logits);
        });
        (losses, probabilities)
    }

    /// ln Σ exp(logit) for each row. A logit less this is its log probability. It has no gradient.
    pub fn log_sum_exp(&self, logits: Var) -> Vec<f64> {
        let mut sums = vec![0.0; self.value(logits).rows()];
        log_sum_exp(self.value(logits), &mut sums);
        sums
    }
}
