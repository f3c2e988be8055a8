//! weight[j] = score[j] / Σ score, over the keys that are not masked: linear attention's stand-in for the softmax.

use std::rc::Rc;

use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    /// The scores are positive.
    pub fn masked_shares(&mut self, scores: Var, layout: &Rc<Layout>) -> Var {
        let mut weights = self.blank((1, layout.cells()));
        let from = self.value(scores).data();
        let to = weights.data_mut();
        to.fill(0.0);
        for (example, head, query) in layout.each_row() {
            let row = layout.row(example, head, query);
            let total = total(&from[row.clone()]);
            for (weight, score) in to[row.clone()].iter_mut().zip(&from[row]) {
                *weight = score / total;
            }
        }
        let layout = layout.clone();
        self.record(weights, move |back, d_weights| {
            // d score[j] = (d weight[j] − Σ weight d weight) / Σ score
            let mut d_scores = back.grads.blank(scores);
            d_scores.data_mut().fill(0.0);
            for (example, head, query) in layout.each_row() {
                let row = layout.row(example, head, query);
                let d_weights = &d_weights.data()[row.clone()];
                let weights = &back.values.of(back.output).data()[row.clone()];
                let mean: f32 = weights.iter().zip(d_weights).map(|(weight, d_weight)| weight * d_weight).sum();
                let total = total(&back.values.of(scores).data()[row.clone()]);
                for (d_score, d_weight) in d_scores.data_mut()[row].iter_mut().zip(d_weights) {
                    *d_score = (d_weight - mean) / total;
                }
            }
            back.grads.put(scores, d_scores);
        })
    }
}

/// Never 0, even where every score has underflowed.
fn total(scores: &[f32]) -> f32 {
    scores.iter().sum::<f32>() + f32::MIN_POSITIVE
}
