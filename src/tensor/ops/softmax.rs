//! weight[j] = exp(score[j]) / Σ exp(score), over the keys that are not masked. A masked key gets exactly 0.

use std::rc::Rc;

use crate::tensor::kernels::lanes::splat;
use crate::tensor::kernels::rows::{dot, largest};
use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    pub fn softmax(&mut self, scores: Var, layout: &Rc<Layout>) -> Var {
        let mut weights = self.blank((1, layout.cells()));
        forward(layout, self.value(scores).data(), weights.data_mut());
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
        let (from, to) = (self.value(scores).data(), weights.data_mut());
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
            let (weights, d_weights) = (back.values.of(back.output).data(), d_weights.data());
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

/// Subtracting the row's top score changes no weight, and keeps exp from overflowing.
fn forward(layout: &Layout, scores: &[f32], weights: &mut [f32]) {
    weights.fill(0.0);
    let mut by_row = Vec::new();
    vectorized!(|simd| for (example, grid, head) in layout.each_head() {
        let (block, stride) = (layout.block(example, head), grid.stride());
        let (scores, weights) = (&scores[block.clone()], &mut weights[block]);
        // A loop for each stage, so that one row's sum does not hold up the next row.
        by_row.resize(grid.queries.len, 0.0);
        for (query, (scores, top)) in scores.chunks_exact(stride).zip(&mut by_row).enumerate() {
            *top = largest(simd, &scores[..layout.visible(grid, query)]);
        }
        let rows = scores.chunks_exact(stride).zip(weights.chunks_exact_mut(stride));
        for (query, ((scores, weights), figure)) in rows.zip(&mut by_row).enumerate() {
            let (top, mut total) = (*figure, splat(simd, 0.0));
            for_lanes!(simd, layout.visible(grid, query), |at| {
                let exp = at.keep((at.load(scores) - top).exp(), 0.0);
                total = total + exp;
                at.whole().store(weights, exp);
            });
            *figure = total.sum().recip();
        }
        for (weights, &share) in weights.chunks_exact_mut(stride).zip(&by_row) {
            for_lanes!(simd, stride, |at| at.store(weights, at.load(weights) * share));
        }
    });
}

/// d score[j] = weight[j] (d weight[j] − Σ weight d weight)
fn backward(layout: &Layout, weights: &[f32], d_weights: &[f32], d_scores: &mut [f32]) {
    d_scores.fill(0.0);
    vectorized!(|simd| for (example, grid, head) in layout.each_head() {
        for query in 0..grid.queries.len {
            let row = layout.row(example, head, query);
            let (weights, d_weights) = (&weights[row.clone()], &d_weights[row.clone()]);
            let (mean, d_scores) = (dot(simd, weights, d_weights), &mut d_scores[row.start..]);
            for_lanes!(simd, row.len(), |at| at
                .whole()
                .store(d_scores, at.load(weights) * (at.load(d_weights) - mean)));
        }
    });
}

/// The unmasked cells of each column.
fn columns(layout: &Layout) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
    layout.each_head().flat_map(move |(example, grid, head)| {
        (0..grid.unmasked).map(move |key| {
            let rows = (0..grid.queries.len).map(move |query| layout.row(example, head, query));
            rows.filter(move |row| key < row.len()).map(move |row| row.start + key)
        })
    })
}
