//! Hochreiter and Schmidhuber 1997, as PyTorch has it. W x + U h + b comes in four parts:
//!
//! i, f, o = σ(…),  g = tanh(…),  c′ = f c + i g,  h′ = o tanh(c′)

use crate::tensor::{Matrix, Tape, Var};

impl Tape<'_> {
    /// `sums` is [batch, 4 × hidden], in the order i, f, g, o. Returns h′ and c′.
    pub fn lstm(&mut self, sums: Var, cell: Var) -> (Var, Var) {
        let (mut gates, shape) = (self.blank(self.value(sums).shape()), self.value(cell).shape());
        let (mut next_cell, mut squashed, mut state) = (self.blank(shape), self.blank(shape), self.blank(shape));
        forward(self.value(sums), self.value(cell), [&mut gates, &mut next_cell, &mut squashed, &mut state]);
        let (gates, squashed) = (self.constant(gates), self.constant(squashed));
        let state = self.record(state, move |back, dh| {
            let (mut d_sums, mut dc) = (back.grads.blank(sums), back.grads.take(squashed));
            backward([gates, cell, squashed].map(|var| back.values.of(var)), dh, &mut d_sums, &mut dc);
            back.grads.put(sums, d_sums);
            back.grads.put(cell, dc);
        });
        // One pass serves both results: c′ leaves its gradient with `squashed`, for the rule of h′ to pick up.
        let next_cell = self.record(next_cell, move |back, _| {
            back.passes_to = Some(squashed);
            let dh = back.grads.take(state);
            back.grads.put(state, dh);
        });
        (state, next_cell)
    }
}

fn forward(sums: &Matrix, c: &Matrix, [gates, next, squashed, h]: [&mut Matrix; 4]) {
    let hidden = c.cols();
    vectorized!(|simd| {
        for row in 0..c.rows() {
            let (sums, gates) = (sums.row(row), gates.row_mut(row));
            for_lanes!(simd, 2 * hidden, |at| at.store(gates, at.load(sums).sigmoid()));
            for_lanes!(simd, hidden, |at| {
                let (at_g, at_o) = (at.shifted(2 * hidden), at.shifted(3 * hidden));
                at_g.store(gates, at_g.load(sums).tanh());
                at_o.store(gates, at_o.load(sums).sigmoid());
            });
        }
        for row in 0..c.rows() {
            let (gates, c) = (gates.row(row), c.row(row));
            let (next, squashed, h) = (next.row_mut(row), squashed.row_mut(row), h.row_mut(row));
            for_lanes!(simd, hidden, |at| {
                let (i, f) = (at.load(gates), at.shifted(hidden).load(gates));
                let (g, o) = (at.shifted(2 * hidden).load(gates), at.shifted(3 * hidden).load(gates));
                let cell = f.mul_add(at.load(c), i * g);
                let tanh = cell.tanh();
                at.store(next, cell);
                at.store(squashed, tanh);
                at.store(h, o * tanh);
            });
        }
    });
}

/// `dc` comes in as the gradient of c′, and goes out as that of c.
fn backward([gates, c, squashed]: [&Matrix; 3], dh: &Matrix, d_sums: &mut Matrix, dc: &mut Matrix) {
    let hidden = c.cols();
    vectorized!(|simd| for row in 0..c.rows() {
        let (gates, c, squashed, dh) = (gates.row(row), c.row(row), squashed.row(row), dh.row(row));
        let (d_sums, dc) = (d_sums.row_mut(row), dc.row_mut(row));
        for_lanes!(simd, hidden, |at| {
            let (at_f, at_g, at_o) = (at.shifted(hidden), at.shifted(2 * hidden), at.shifted(3 * hidden));
            let (i, f, g, o) = (at.load(gates), at_f.load(gates), at_g.load(gates), at_o.load(gates));
            let (tanh, dh) = (at.load(squashed), at.load(dh));
            let d_next = at.load(dc) + dh * o * (1.0 - tanh * tanh);
            at.store(d_sums, d_next * g * i * (1.0 - i));
            at_f.store(d_sums, d_next * at.load(c) * f * (1.0 - f));
            at_g.store(d_sums, d_next * i * (1.0 - g * g));
            at_o.store(d_sums, dh * tanh * o * (1.0 - o));
            at.store(dc, d_next * f);
        });
    });
}
