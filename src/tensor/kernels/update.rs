//! The loops over all parameters that end a training step.

use super::lanes::splat;
use super::rows::dot;

/// Moments this small are set to 0 before they become denormal numbers, which are slow.
const NEGLIGIBLE: f32 = 1e-30;

pub fn sum_of_squares(values: &[f32]) -> f64 {
    vectorized!(|simd| {
        let mut total = 0.0;
        // Short sums keep f32 accurate, and let the processor overlap them.
        for chunk in values.chunks(512) {
            total += f64::from(dot(simd, chunk, chunk));
        }
        total
    })
}

/// total = the parts added in order, which are left at zero. Returns the sum of its squares.
pub fn drain_parts(total: &mut [f32], parts: &mut [&mut [f32]]) -> f64 {
    let sums = &mut *total;
    let addends = &*parts;
    vectorized!(|simd| for_lanes!(simd, sums.len(), |at| {
        let mut sum = at.load(addends[0]);
        for part in &addends[1..] {
            sum = sum + at.load(part);
        }
        at.store(sums, sum);
    }));
    for part in parts {
        part.fill(0.0);
    }
    sum_of_squares(total)
}

/// Kingma and Ba 2015, algorithm 1, with both kinds of weight decay.
#[derive(Clone, Copy)]
pub struct AdamStep {
    pub clip_factor: f32,
    /// Added to the gradient, as `adam` does.
    pub decay: f32,
    /// Multiplies the weight, as `adamw` does.
    pub shrink: f32,
    pub betas: [f32; 2],
    /// 1 − β, rounded from f64.
    pub complements: [f32; 2],
    pub epsilon: f32,
    /// rate / (1 − β₁ᵗ)
    pub step_size: f32,
    /// 1 / √(1 − β₂ᵗ)
    pub correction: f32,
}

impl AdamStep {
    pub fn apply(self, weights: &mut [f32], gradient: &[f32], means: &mut [f32], squares: &mut [f32]) {
        vectorized!(|simd| for_lanes!(simd, weights.len(), |at| {
            let weight = at.load(weights);
            let grad = weight.mul_add(splat(simd, self.decay), at.load(gradient) * self.clip_factor);
            let mean = at.load(means).mul_add(splat(simd, self.betas[0]), grad * self.complements[0]);
            let square = at.load(squares).mul_add(splat(simd, self.betas[1]), grad * grad * self.complements[1]);
            let spread = square.sqrt().mul_add(splat(simd, self.correction), splat(simd, self.epsilon));
            at.store(weights, weight * self.shrink - mean * self.step_size / spread);
            at.store(means, mean.zero_where_at_most(mean.abs(), NEGLIGIBLE));
            at.store(squares, square.zero_where_at_most(square, NEGLIGIBLE));
        }));
    }
}

/// Gradient descent with momentum.
#[derive(Clone, Copy)]
pub struct SgdStep {
    pub clip_factor: f32,
    pub decay: f32,
    pub momentum: f32,
    pub rate: f32,
}

impl SgdStep {
    pub fn apply(self, weights: &mut [f32], gradient: &[f32], velocities: &mut [f32]) {
        vectorized!(|simd| for_lanes!(simd, weights.len(), |at| {
            let weight = at.load(weights);
            let velocity =
                at.load(velocities) * self.momentum + at.load(gradient) * self.clip_factor + weight * self.decay;
            at.store(weights, weight - velocity * self.rate);
            at.store(velocities, velocity.zero_where_at_most(velocity.abs(), NEGLIGIBLE));
        }));
    }
}
