//! The masked softmax and its gradient, on rows padded to whole vectors.

use pulp::Simd;

use super::lanes::splat;
use super::rows::{dot, largest};
use crate::tensor::{Grid, Layout};

pub fn forward(layout: &Layout, scores: &[f32], weights: &mut [f32]) {
    weights.fill(0.0);
    let mut by_row = Vec::new();
    vectorized!(|simd| for (example, grid, head) in layout.each_head() {
        let block = layout.block(example, head);
        one_head(simd, layout, grid, &scores[block.clone()], &mut weights[block], &mut by_row);
    });
}

/// Subtracting the row's top score changes no weight, and keeps exp from overflowing. `weights` starts as zeros.
#[inline(always)]
pub fn one_head<S: Simd>(
    simd: S,
    layout: &Layout,
    grid: &Grid,
    scores: &[f32],
    weights: &mut [f32],
    by_row: &mut Vec<f32>,
) {
    let stride = grid.stride();
    // A loop for each stage, so that one row's sum does not hold up the next row.
    by_row.resize(grid.queries.len, 0.0);
    for (query, (scores, top)) in scores.chunks_exact(stride).zip(by_row.iter_mut()).enumerate() {
        *top = largest(simd, &scores[layout.visible(grid, query)]);
    }
    let rows = scores.chunks_exact(stride).zip(weights.chunks_exact_mut(stride));
    for (query, ((scores, weights), figure)) in rows.zip(by_row.iter_mut()).enumerate() {
        let visible = layout.visible(grid, query);
        let scores = &scores[visible.clone()];
        let weights = &mut weights[visible.start..];
        let top = *figure;
        let mut total = splat(simd, 0.0);
        for_lanes!(simd, visible.len(), |at| {
            let exp = at.keep((at.load(scores) - top).exp(), 0.0);
            total = total + exp;
            at.widened(weights.len()).store(weights, exp);
        });
        *figure = total.sum().recip();
    }
    for (weights, &share) in weights.chunks_exact_mut(stride).zip(by_row.iter()) {
        for_lanes!(simd, stride, |at| at.store(weights, at.load(weights) * share));
    }
}

/// d score[j] = weight[j] (d weight[j] − Σ weight d weight)
pub fn backward(layout: &Layout, weights: &[f32], d_weights: &[f32], d_scores: &mut [f32]) {
    d_scores.fill(0.0);
    vectorized!(|simd| for (example, grid, head) in layout.each_head() {
        for query in 0..grid.queries.len {
            let row = layout.row(example, head, query);
            let weights = &weights[row.clone()];
            let d_weights = &d_weights[row.clone()];
            let mean = dot(simd, weights, d_weights);
            let row_end = row.start - layout.visible(grid, query).start + grid.stride();
            let d_scores = &mut d_scores[row.start..row_end];
            for_lanes!(simd, row.len(), |at| at
                .widened(d_scores.len())
                .store(d_scores, at.load(weights) * (at.load(d_weights) - mean)));
        }
    });
}
