//! Cho et al. 2014, as PyTorch has it. With a = W x + b and c = U h + b′, each in three parts:
//!
//! r = σ(a_r + c_r),  z = σ(a_z + c_z),  n = tanh(a_n + r c_n),  h′ = (1 − z) n + z h

use crate::tensor::{Matrix, Tape, Var};

impl Tape<'_> {
    /// `given` is a and `carried` is c, both [batch, 3 × hidden].
    pub fn gru(&mut self, given: Var, carried: Var, state: Var) -> Var {
        let mut gates = self.blank(self.value(given).shape()); // r, z, n
        let mut next = self.blank(self.value(state).shape());
        forward(self.value(given), self.value(carried), self.value(state), &mut gates, &mut next);
        let gates = self.constant(gates);
        self.record(next, move |back, dy| {
            let (mut da, mut dc, mut dh) = (back.grads.blank(given), back.grads.blank(carried), back.grads.take(state));
            backward([gates, carried, state].map(|var| back.values.of(var)), dy, [&mut da, &mut dc, &mut dh]);
            back.grads.put(given, da);
            back.grads.put(carried, dc);
            back.grads.put(state, dh);
        })
    }
}

fn forward(a: &Matrix, c: &Matrix, h: &Matrix, gates: &mut Matrix, next: &mut Matrix) {
    let hidden = h.cols();
    vectorized!(|simd| {
        // Two short loops, whose rounds overlap in the processor better than one long one's.
        for row in 0..h.rows() {
            let (a, c, gates) = (a.row(row), c.row(row), gates.row_mut(row));
            for_lanes!(simd, 2 * hidden, |at| at.store(gates, (at.load(a) + at.load(c)).sigmoid()));
        }
        for row in 0..h.rows() {
            let (a, c, h, gates, next) = (a.row(row), c.row(row), h.row(row), gates.row_mut(row), next.row_mut(row));
            for_lanes!(simd, hidden, |at| {
                let (at_z, at_n) = (at.shifted(hidden), at.shifted(2 * hidden));
                let n = at.load(gates).mul_add(at_n.load(c), at_n.load(a)).tanh();
                at_n.store(gates, n);
                at.store(next, at_z.load(gates).mul_add(at.load(h) - n, n));
            });
        }
    });
}

fn backward([gates, c, h]: [&Matrix; 3], dy: &Matrix, [da, dc, dh]: [&mut Matrix; 3]) {
    let hidden = h.cols();
    vectorized!(|simd| for row in 0..h.rows() {
        let (gates, c, h, dy) = (gates.row(row), c.row(row), h.row(row), dy.row(row));
        let (da, dc, dh) = (da.row_mut(row), dc.row_mut(row), dh.row_mut(row));
        for_lanes!(simd, hidden, |at| {
            let (at_z, at_n) = (at.shifted(hidden), at.shifted(2 * hidden));
            let (r, z, n, dy) = (at.load(gates), at_z.load(gates), at_n.load(gates), at.load(dy));
            let dn = dy * (1.0 - z) * (1.0 - n * n);
            let dz = dy * (at.load(h) - n) * z * (1.0 - z);
            let dr = dn * at_n.load(c) * r * (1.0 - r);
            at.store(da, dr);
            at.store(dc, dr);
            at_z.store(da, dz);
            at_z.store(dc, dz);
            at_n.store(da, dn);
            at_n.store(dc, dn * r);
            at.add_to(dh, dy * z);
        });
    });
}
