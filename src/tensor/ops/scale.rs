//! Sums and multiples of whole matrices.

use std::rc::Rc;

use crate::tensor::kernels::rows::{self, add_column_sums};
use crate::tensor::{Layout, Param, Tape, Var};

impl Tape<'_> {
    /// a + b
    pub fn add(&mut self, a: Var, b: Var) -> Var {
        let mut sum = self.blank(self.value(a).shape());
        let left = self.value(a).data();
        let right = self.value(b).data();
        self.in_pieces(&mut sum, 1, |part, out| {
            let (left, right) = (&left[part.clone()], &right[part]);
            vectorized!(|simd| for_lanes!(simd, out.len(), |at| at.store(out, at.load(left) + at.load(right))));
        });
        self.record(sum, move |back, dy| {
            back.grads.add(a, dy);
            back.passes_to = Some(b);
        })
    }

    /// a × b, number by number.
    pub fn times(&mut self, a: Var, b: Var) -> Var {
        let mut product = self.blank(self.value(a).shape());
        let [left, right] = [a, b].map(|var| self.value(var).data());
        self.in_pieces(&mut product, 1, |part, out| times(&left[part.clone()], &right[part], out));
        self.record(product, move |back, dy| {
            for (own, other) in [(a, b), (b, a)] {
                let mut grad = back.grads.blank(own);
                times(dy.data(), back.values.of(other).data(), grad.data_mut());
                back.grads.put(own, grad);
            }
        })
    }

    /// x + b in every row.
    pub fn add_bias(&mut self, x: Var, bias: Param) -> Var {
        let mut y = self.copy_of(x);
        for row in 0..y.rows() {
            rows::add(y.row_mut(row), self.vector(bias));
        }
        self.record(y, move |back, dy| {
            back.passes_to = Some(x);
            add_column_sums(&mut back.weight_grads[bias.range()], dy);
        })
    }

    /// factor × x
    pub fn scale(&mut self, x: Var, factor: f32) -> Var {
        let mut y = self.blank(self.value(x).shape());
        multiply(self.value(x).data(), factor, y.data_mut());
        self.record(y, move |back, dy| {
            let mut dx = back.grads.blank(x);
            multiply(dy.data(), factor, dx.data_mut());
            back.grads.put(x, dx);
        })
    }

    /// g × scores, for one learned number g.
    pub fn gain(&mut self, x: Var, gain: Param, layout: &Rc<Layout>) -> Var {
        let mut y = self.blank(self.value(x).shape());
        let layout = layout.clone();
        multiply(self.value(x).data(), self.weights.learned[gain.offset], y.data_mut());
        self.record(y, move |back, dy| {
            let mut dx = back.grads.blank(x);
            multiply(dy.data(), back.weights.vector(gain)[0], dx.data_mut());
            back.grads.put(x, dx);
            // Only the unmasked cells hold scores; the rest are leftovers.
            let cells = layout.each_row().flat_map(|(example, head, query)| layout.row(example, head, query));
            back.weight_grads[gain.offset] +=
                cells.map(|cell| back.values.of(x).data()[cell] * dy.data()[cell]).sum::<f32>();
        })
    }

    /// g x / ‖x‖, for one learned number g.
    pub fn with_length(&mut self, x: Var, length: Param) -> Var {
        let norm = self.value(x).view().norm();
        let gain = self.weights.learned[length.offset];
        let mut y = self.blank(self.value(x).shape());
        multiply(self.value(x).data(), gain / norm, y.data_mut());
        self.record(y, move |back, dy| {
            // With u = x / ‖x‖:  dg = u · dy, and dx = g (dy − u dg) / ‖x‖, since a push along x changes nothing.
            let value = back.values.of(x);
            let mut dx = back.grads.blank(x);
            let d_gain = value.view().dot(&dy.view()) / norm;
            for ((dx, dy), x) in dx.data_mut().iter_mut().zip(dy.data()).zip(value.data()) {
                *dx = gain * (dy - x / norm * d_gain) / norm;
            }
            back.weight_grads[length.offset] += d_gain;
            back.grads.put(x, dx);
        })
    }
}

pub(super) fn multiply(from: &[f32], factor: f32, to: &mut [f32]) {
    vectorized!(|simd| for_lanes!(simd, to.len(), |at| at.store(to, at.load(from) * factor)));
}

fn times(left: &[f32], right: &[f32], to: &mut [f32]) {
    vectorized!(|simd| for_lanes!(simd, to.len(), |at| at.store(to, at.load(left) * at.load(right))));
}
