//! The loss: −log of the probability given to the right token.

use crate::tensor::kernels::cross_entropy::{backward, forward};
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
}
