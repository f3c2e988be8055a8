//! The loss: −log of the probability given to the right token.

use crate::tensor::kernels::lanes::splat;
use crate::tensor::kernels::rows::{largest, sum};
use crate::tensor::{Matrix, Tape, Var};

impl Tape<'_> {
    /// Returns each row's loss, [rows, 1], and softmax(logits). `smoothing` of the truth is spread over all tokens.
    pub fn cross_entropy(&mut self, logits: Var, labels: Vec<usize>, smoothing: f32) -> (Var, Var) {
        let (mut probabilities, mut losses) = (self.blank(self.value(logits).shape()), self.blank((labels.len(), 1)));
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

fn forward(logits: &Matrix, labels: &[usize], smoothing: f32, probabilities: &mut Matrix, losses: &mut [f32]) {
    vectorized!(|simd| for (row, &label) in labels.iter().enumerate() {
        let (logits, out) = (logits.row(row), probabilities.row_mut(row));
        let (top, mut total) = (largest(simd, logits), splat(simd, 0.0));
        for_lanes!(simd, logits.len(), |at| {
            let exp = at.keep((at.load(logits) - top).exp(), 0.0);
            total = total + exp;
            at.store(out, exp);
        });
        let total = total.sum();
        for_lanes!(simd, logits.len(), |at| at.store(out, at.load(out) * total.recip()));
        let mean = if smoothing > 0.0 { sum(simd, logits) / logits.len() as f32 } else { top };
        losses[row] = total.ln() + (1.0 - smoothing) * (top - logits[label]) + smoothing * (top - mean);
    });
}

/// d logit = probability − truth
fn backward(probabilities: &Matrix, labels: &[usize], smoothing: f32, dy: &[f32], d_logits: &mut Matrix) {
    let spread = smoothing / probabilities.cols() as f32;
    vectorized!(|simd| for (row, (&label, &dy)) in labels.iter().zip(dy).enumerate() {
        let (given, out) = (probabilities.row(row), d_logits.row_mut(row));
        for_lanes!(simd, given.len(), |at| at.store(out, (at.load(given) - spread) * dy));
        out[label] = (given[label] - spread - (1.0 - smoothing)) * dy;
    });
}
