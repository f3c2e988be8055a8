//! The loss: −log of the probability given to the right token.

use crate::tensor::kernels::cross_entropy::{backward, forward, log_sum_exp};
use crate::tensor::{Tape, Var};

impl Tape<'_> {
    /// Returns each row's loss, [rows, 1], and softmax(logits). `smoothing` of the truth is spread over all tokens.
    pub fn cross_entropy(&mut self, logits: Var, labels: Vec<usize>, smoothing: f32) -> (Var, Var) {
        let mut probabilities = self.blank(self.value(logits).shape());
        let mut losses = self.blank((labels.len(), 1));
        forward(self.value(logits), &labels, smoothing, &mut probabilities, losses.data_mut());
        let probabilities = self.constant(probabilities);
        let losses = self.record(losses, move |back, dy| {
            let mut d_logits = back.grads.blank(logits);
            backward(back.values.of(probabilities), &labels, smoothing, dy.data(), &mut d_logits);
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
