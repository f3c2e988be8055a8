//! The cross-entropy loss and its gradient.

use super::lanes::splat;
use super::rows::{largest, sum};
use crate::tensor::Matrix;

/// For as many rows as there are labels, of which `logits` starts with the first.
pub fn forward(logits: &[f32], labels: &[usize], smoothing: f32, probabilities: &mut [f32], losses: &mut [f32]) {
    let tokens = probabilities.len() / labels.len();
    vectorized!(|simd| for (row, &label) in labels.iter().enumerate() {
        let logits = &logits[row * tokens..][..tokens];
        let out = &mut probabilities[row * tokens..][..tokens];
        let top = largest(simd, logits);
        let mut total = splat(simd, 0.0);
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

pub fn log_sum_exp(logits: &Matrix, sums: &mut [f64]) {
    vectorized!(|simd| for (row, sum) in sums.iter_mut().enumerate() {
        let logits = logits.row(row);
        let top = largest(simd, logits);
        let mut total = splat(simd, 0.0);
        for_lanes!(simd, logits.len(), |at| total = total + at.keep((at.load(logits) - top).exp(), 0.0));
        *sum = f64::from(top) + f64::from(total.sum()).ln();
    });
}

/// d logit = probability − truth
pub fn backward(probabilities: &[f32], labels: &[usize], smoothing: f32, dy: &[f32], d_logits: &mut [f32]) {
    let tokens = d_logits.len() / labels.len();
    let spread = smoothing / tokens as f32;
    vectorized!(|simd| for (row, (&label, &dy)) in labels.iter().zip(dy).enumerate() {
        let given = &probabilities[row * tokens..][..tokens];
        let out = &mut d_logits[row * tokens..][..tokens];
        for_lanes!(simd, given.len(), |at| at.store(out, (at.load(given) - spread) * dy));
        out[label] = (given[label] - spread - (1.0 - smoothing)) * dy;
    });
}
