//! Layer normalisation and its gradient.

use super::lanes::splat;
use super::rows::sum;
use crate::tensor::Matrix;

pub fn forward(x: &[f32], rule: NormRule, gain: &[f32], bias: Option<&[f32]>, moments: &mut [f32], y: &mut [f32]) {
    let cols = gain.len();
    let share = 1.0 / cols as f32;
    let moments = moments.as_chunks_mut::<2>().0;
    vectorized!(|simd| {
        // A loop for each stage, so that one row's sum does not hold up the next row.
        for (x, [mean, _]) in x.chunks_exact(cols).zip(&mut *moments) {
            *mean = if rule.centres { sum(simd, x) * share } else { 0.0 };
        }
        for (x, [mean, inverse]) in x.chunks_exact(cols).zip(&mut *moments) {
            let mut squares = splat(simd, 0.0);
            for_lanes!(simd, cols, |at| {
                let centred = at.keep(at.load(x) - *mean, 0.0);
                squares = centred.mul_add(centred, squares);
            });
            *inverse = (squares.sum() * share + rule.epsilon).sqrt().recip();
        }
        for ((x, y), &[mean, inverse]) in x.chunks_exact(cols).zip(y.chunks_exact_mut(cols)).zip(&*moments) {
            for_lanes!(simd, cols, |at| {
                let bias = if let Some(bias) = bias { at.load(bias) } else { splat(simd, 0.0) };
                at.store(y, ((at.load(x) - mean) * inverse).mul_add(at.load(gain), bias));
            });
        }
    });
}

/// With u = g dy:  dx = (u − mean(u) − x̂ mean(u x̂)) / deviation, and dg = Σ dy x̂.
pub fn backward(
    [x, moments]: [&Matrix; 2],
    rule: NormRule,
    gain: &[f32],
    dy: &Matrix,
    dx: &mut Matrix,
    d_gain: &mut [f32],
) {
    let cols = gain.len();
    let share = 1.0 / cols as f32;
    let inputs = x.data().chunks_exact(cols).zip(dy.data().chunks_exact(cols)).zip(moments.data().as_chunks::<2>().0);
    let rows = inputs.zip(dx.data_mut().chunks_exact_mut(cols));
    vectorized!(|simd| for (((x, dy), &[mean, inverse]), dx) in rows {
        let mut plain = splat(simd, 0.0);
        let mut along = splat(simd, 0.0);
        for_lanes!(simd, cols, |at| {
            let normal = (at.load(x) - mean) * inverse;
            let dy = at.load(dy);
            let u = dy * at.load(gain);
            plain = plain + u;
            along = u.mul_add(normal, along);
            at.add_to(d_gain, dy * normal);
        });
        let plain = if rule.centres { plain.sum() * share } else { 0.0 };
        let along = along.sum() * share * inverse;
        for_lanes!(simd, cols, |at| {
            at.store(dx, (at.load(dy) * at.load(gain) - plain - (at.load(x) - mean) * along) * inverse);
        });
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormRule {
    /// Subtracts the mean.
    pub centres: bool,
    pub epsilon: f32,
}
