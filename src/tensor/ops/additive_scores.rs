//! score[i][j] = v · tanh(qᵢ + kⱼ), for one head.

use std::rc::Rc;

use crate::tensor::kernels::lanes::splat;
use crate::tensor::{Layout, Matrix, Tape, Var};

impl Tape<'_> {
    /// Without `squash` there is no tanh: the `no_tanh` fault.
    pub fn additive_scores(&mut self, queries: Var, keys: Var, v: Var, squash: bool, layout: &Rc<Layout>) -> Var {
        let pairs = layout.grids.iter().map(|grid| grid.queries.len * grid.keys.len).sum();
        let (mut scores, mut hidden) = (self.blank((1, layout.cells())), self.blank((pairs, self.value(v).cols())));
        forward(layout, [queries, keys, v].map(|var| self.value(var)), squash, &mut hidden, scores.data_mut());
        let (hidden, layout) = (self.constant(hidden), layout.clone());
        self.record(scores, move |back, d_scores| {
            let [mut dq, mut dk, mut dv] = [queries, keys, v].map(|var| back.grads.take(var));
            let saved = [hidden, v].map(|var| back.values.of(var));
            backward(&layout, saved, squash, d_scores.data(), [&mut dq, &mut dk, &mut dv]);
            back.grads.put(queries, dq);
            back.grads.put(keys, dk);
            back.grads.put(v, dv);
        })
    }
}

/// `hidden` gets a row tanh(qᵢ + kⱼ) for every pair.
fn forward(layout: &Layout, [queries, keys, v]: [&Matrix; 3], squash: bool, hidden: &mut Matrix, scores: &mut [f32]) {
    let (v, units) = (v.data(), v.cols());
    let mut hidden = hidden.data_mut().chunks_exact_mut(units);
    vectorized!(|simd| for (example, grid) in layout.grids.iter().enumerate() {
        let own_keys = &keys.data()[grid.keys.start * units..][..grid.keys.len * units];
        for (query, scores) in grid.queries.range().zip(scores[layout.block(example, 0)].chunks_mut(grid.stride())) {
            let q = queries.row(query);
            for ((k, score), hidden) in own_keys.chunks_exact(units).zip(scores).zip(&mut hidden) {
                let mut total = splat(simd, 0.0);
                for_lanes!(simd, units, |at| {
                    let sum = at.load(q) + at.load(k);
                    let unit = if squash { sum.tanh() } else { sum };
                    at.store(hidden, unit);
                    total = unit.mul_add(at.load(v), total);
                });
                *score = total.sum();
            }
        }
    });
}

/// dq and dk both gain dS v (1 − tanh²), and dv gains dS tanh.
fn backward(
    layout: &Layout,
    [hidden, v]: [&Matrix; 2],
    squash: bool,
    d_scores: &[f32],
    [dq, dk, dv]: [&mut Matrix; 3],
) {
    let (v, units, dv, mut hidden) = (v.data(), v.cols(), dv.data_mut(), hidden.data());
    vectorized!(|simd| for (example, grid) in layout.grids.iter().enumerate() {
        let dk = &mut dk.data_mut()[grid.keys.start * units..][..grid.keys.len * units];
        for (query, d_scores) in grid.queries.range().zip(d_scores[layout.block(example, 0)].chunks(grid.stride())) {
            let (own, rest) = hidden.split_at(grid.keys.len * units);
            hidden = rest;
            for_lanes!(simd, units, |at| {
                let (v, mut to_query, mut to_v) = (at.load(v), splat(simd, 0.0), splat(simd, 0.0));
                for (key, &d_score) in d_scores[..grid.keys.len].iter().enumerate() {
                    let (at, d_score) = (at.shifted(key * units), splat(simd, d_score));
                    let unit = at.load(own);
                    let grad = if squash { v * d_score * (1.0 - unit * unit) } else { v * d_score };
                    at.add_to(dk, grad);
                    (to_query, to_v) = (to_query + grad, unit.mul_add(d_score, to_v));
                }
                at.add_to(dq.row_mut(query), to_query);
                at.add_to(dv, to_v);
            });
        }
    });
}
