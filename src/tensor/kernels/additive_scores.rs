//! The additive score and its gradient.

use super::lanes::splat;
use crate::tensor::{Layout, Matrix};

/// `hidden` gets a row tanh(qᵢ + kⱼ) for every pair.
pub fn forward(
    layout: &Layout,
    [queries, keys, v]: [&Matrix; 3],
    with_tanh: bool,
    hidden: &mut Matrix,
    scores: &mut [f32],
) {
    let units = v.cols();
    let v = v.data();
    let mut hidden = hidden.data_mut().chunks_exact_mut(units);
    vectorized!(|simd| for (example, grid) in layout.grids.iter().enumerate() {
        let own_keys = &keys.data()[grid.keys.start * units..][..grid.keys.len * units];
        for (query, scores) in grid.queries.range().zip(scores[layout.block(example, 0)].chunks_mut(grid.stride())) {
            let q = queries.row(query);
            for ((k, score), hidden) in own_keys.chunks_exact(units).zip(scores).zip(&mut hidden) {
                let mut total = splat(simd, 0.0);
                for_lanes!(simd, units, |at| {
                    let sum = at.load(q) + at.load(k);
                    let unit = if with_tanh { sum.tanh() } else { sum };
                    at.store(hidden, unit);
                    total = unit.mul_add(at.load(v), total);
                });
                *score = total.sum();
            }
        }
    });
}

/// dq and dk both gain dS v (1 − tanh²), and dv gains dS tanh.
pub fn backward(
    layout: &Layout,
    [hidden, v]: [&Matrix; 2],
    with_tanh: bool,
    d_scores: &[f32],
    [dq, dk, dv]: [&mut Matrix; 3],
) {
    let units = v.cols();
    let v = v.data();
    let dv = dv.data_mut();
    let mut hidden = hidden.data();
    vectorized!(|simd| for (example, grid) in layout.grids.iter().enumerate() {
        let dk = &mut dk.data_mut()[grid.keys.start * units..][..grid.keys.len * units];
        for (query, d_scores) in grid.queries.range().zip(d_scores[layout.block(example, 0)].chunks(grid.stride())) {
            let (own, rest) = hidden.split_at(grid.keys.len * units);
            hidden = rest;
            for_lanes!(simd, units, |at| {
                let v = at.load(v);
                let mut to_query = splat(simd, 0.0);
                let mut to_v = splat(simd, 0.0);
                for (key, &d_score) in d_scores[..grid.keys.len].iter().enumerate() {
                    let at = at.shifted(key * units);
                    let d_score = splat(simd, d_score);
                    let unit = at.load(own);
                    let grad = if with_tanh { v * d_score * (1.0 - unit * unit) } else { v * d_score };
                    at.add_to(dk, grad);
                    to_query = to_query + grad;
                    to_v = unit.mul_add(d_score, to_v);
                }
                at.add_to(dq.row_mut(query), to_query);
                at.add_to(dv, to_v);
            });
        }
    });
}
