//! Srivastava et al. 2014: zero each number with some chance, and scale the rest to keep the mean.

use crate::tensor::random::{Generator, unit};
use crate::tensor::{Span, Tape, Var};

impl Tape<'_> {
    /// Each example draws from its own generator, so its mask does not depend on how the batch is shared out.
    pub fn dropout(&mut self, x: Var, chance: f32, examples: &[Span], generators: &mut [Generator]) -> Var {
        let mut mask = self.blank(self.value(x).shape());
        let mut y = self.blank(self.value(x).shape());
        let cols = mask.cols();
        let kept = 1.0 / (1.0 - chance);
        for (rows, generator) in examples.iter().zip(generators) {
            for factor in &mut mask.data_mut()[rows.start * cols..][..rows.len * cols] {
                *factor = f32::from(unit(generator) >= chance) * kept;
            }
        }
        masked(self.value(x).data(), mask.data(), y.data_mut());
        let mask = self.constant(mask);
        self.record(y, move |back, dy| {
            let mut dx = back.grads.blank(x);
            masked(dy.data(), back.values.of(mask).data(), dx.data_mut());
            back.grads.put(x, dx);
        })
    }
}

fn masked(from: &[f32], mask: &[f32], to: &mut [f32]) {
    vectorized!(|simd| for_lanes!(simd, to.len(), |at| at.store(to, at.load(from) * at.load(mask))));
}
