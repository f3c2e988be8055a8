//! weight[j] = exp(score[j]) / Σ exp(score), over the keys that are not masked. A masked key gets exactly 0.

use std::rc::Rc;

use crate::tensor::kernels::softmax::{backward, forward};
use crate::tensor::kernels::spread_heads;
use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    /// The layout holds the mask.
    pub fn masked_softmax(&mut self, scores: Var, layout: &Rc<Layout>) -> Var {
        let mut weights = self.blank((1, layout.cells()));
        let softmax = if self.spreads(layout) { spread_heads::softmax } else { forward };
        softmax(layout, self.value(scores).data(), weights.data_mut());
        let layout = layout.clone();
        self.record(weights, move |back, d_weights| {
            let mut d_scores = back.grads.blank(scores);
            backward(&layout, back.values.of(back.output).data(), d_weights.data(), d_scores.data_mut());
            back.grads.put(scores, d_scores);
        })
    }

    /// The `softmax_over_queries` fault: columns sum to 1.
    pub fn softmax_down_columns(&mut self, scores: Var, layout: &Rc<Layout>) -> Var {
        let mut weights = self.blank((1, layout.cells()));
        let from = self.value(scores).data();
        let to = weights.data_mut();
        to.fill(0.0);
        for column in columns(layout) {
            let top = column.clone().map(|cell| from[cell]).fold(f32::NEG_INFINITY, f32::max);
            for cell in column.clone() {
                to[cell] = (from[cell] - top).exp();
            }
            let total: f32 = column.clone().map(|cell| to[cell]).sum();
            for cell in column {
                to[cell] /= total;
            }
        }
        let layout = layout.clone();
        self.record(weights, move |back, d_weights| {
            let weights = back.values.of(back.output).data();
            let d_weights = d_weights.data();
            let mut d_scores = back.grads.take(scores);
            for column in columns(&layout) {
                let mean: f32 = column.clone().map(|cell| weights[cell] * d_weights[cell]).sum();
                for cell in column {
                    d_scores.data_mut()[cell] += weights[cell] * (d_weights[cell] - mean);
                }
            }
            back.grads.put(scores, d_scores);
        })
    }
}

/// The unmasked cells of each column.
fn columns(layout: &Layout) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
    layout.each_head().flat_map(move |(example, grid, head)| {
        (0..grid.unmasked).map(move |key| {
            let top = layout.block(example, head).start + key;
            let queries = (0..grid.queries.len).filter(move |&query| layout.visible(grid, query).contains(&key));
            queries.map(move |query| top + query * grid.stride())
        })
    })
}
