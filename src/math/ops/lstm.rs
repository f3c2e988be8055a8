//! Hochreiter and Schmidhuber 1997, as PyTorch has it. W x + U h + b comes in four parts:
//!
//! i, f, o = σ(…),  g = tanh(…),  c′ = f c + i g,  h′ = o tanh(c′)

use crate::math::{Matrix, Tape, Var};

impl Tape<'_> {
    /// `given` is W x + b and `carried` is U h + b′: [batch, 4 × hidden], in the order i, f, g, o. Returns h′ and c′.
    pub fn lstm(&mut self, given: Var, carried: Var, cell: Var) -> (Var, Var) {
        let shape = self.value(cell).shape();
        let mut gates = self.blank(self.value(given).shape());
        let (mut next_cell, mut squashed, mut state) = (self.blank(shape), self.blank(shape), self.blank(shape));
        forward(
            [given, carried, cell].map(|var| self.value(var)),
            [&mut gates, &mut next_cell, &mut squashed, &mut state],
        );
        let (gates, squashed) = (self.constant(gates), self.constant(squashed));
        // The slope of the sums is gathered on `gates`, which passes it to both halves of the sum.
        let next_cell = self.record(next_cell, move |back, d_next| {
            let (mut d_sums, mut dc) = (back.slopes.take(gates), back.slopes.blank(cell));
            through_cell(back.values.of(gates), back.values.of(cell), d_next, &mut d_sums, &mut dc);
            back.slopes.add(given, &d_sums);
            back.slopes.put(carried, d_sums);
            back.slopes.put(cell, dc);
        });
        let state = self.record(state, move |back, dh| {
            let (mut d_sums, mut d_next) = (back.slopes.take(gates), back.slopes.take(next_cell));
            through_state(back.values.of(gates), back.values.of(squashed), dh, &mut d_sums, &mut d_next);
            back.slopes.put(gates, d_sums);
            back.slopes.put(next_cell, d_next);
        });
        (state, next_cell)
    }
}

fn forward([given, carried, c]: [&Matrix; 3], [gates, next, squashed, h]: [&mut Matrix; 4]) {
    let hidden = c.cols();
    vectorized!(|simd| {
        for row in 0..c.rows() {
            let (a, b, gates) = (given.row(row), carried.row(row), gates.row_mut(row));
            for_lanes!(simd, 2 * hidden, |at| at.store(gates, (at.load(a) + at.load(b)).sigmoid()));
            for_lanes!(simd, hidden, |at| {
                let (at_g, at_o) = (at.shifted(2 * hidden), at.shifted(3 * hidden));
                at_g.store(gates, (at_g.load(a) + at_g.load(b)).tanh());
                at_o.store(gates, (at_o.load(a) + at_o.load(b)).sigmoid());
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

/// h′ = o tanh(c′)
fn through_state(gates: &Matrix, squashed: &Matrix, dh: &Matrix, d_sums: &mut Matrix, d_next: &mut Matrix) {
    let hidden = dh.cols();
    vectorized!(|simd| for row in 0..dh.rows() {
        let (gates, squashed, dh) = (gates.row(row), squashed.row(row), dh.row(row));
        let (d_sums, d_next) = (d_sums.row_mut(row), d_next.row_mut(row));
        for_lanes!(simd, hidden, |at| {
            let at_o = at.shifted(3 * hidden);
            let (o, tanh, dh) = (at_o.load(gates), at.load(squashed), at.load(dh));
            at_o.add_to(d_sums, dh * tanh * o * (1.0 - o));
            at.add_to(d_next, dh * o * (1.0 - tanh * tanh));
        });
    });
}

/// c′ = f c + i g
fn through_cell(gates: &Matrix, c: &Matrix, d_next: &Matrix, d_sums: &mut Matrix, dc: &mut Matrix) {
    let hidden = c.cols();
    vectorized!(|simd| for row in 0..c.rows() {
        let (gates, c, d_next) = (gates.row(row), c.row(row), d_next.row(row));
        let (d_sums, dc) = (d_sums.row_mut(row), dc.row_mut(row));
        for_lanes!(simd, hidden, |at| {
            let (at_f, at_g) = (at.shifted(hidden), at.shifted(2 * hidden));
            let (i, f, g, d_next) = (at.load(gates), at_f.load(gates), at_g.load(gates), at.load(d_next));
            at.add_to(d_sums, d_next * g * i * (1.0 - i));
            at_f.add_to(d_sums, d_next * at.load(c) * f * (1.0 - f));
            at_g.add_to(d_sums, d_next * i * (1.0 - g * g));
            at.store(dc, d_next * f);
        });
    });
}
