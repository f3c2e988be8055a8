//! The LSTM's gates and their gradients. `ops/lstm.rs` has the equations.

use crate::tensor::Matrix;

pub fn forward(sums: &Matrix, c: &Matrix, [gates, next, squashed, h]: [&mut Matrix; 4]) {
    let hidden = c.cols();
    vectorized!(|simd| {
        for row in 0..c.rows() {
            let sums = sums.row(row);
            let gates = gates.row_mut(row);
            for_lanes!(simd, 2 * hidden, |at| at.store(gates, at.load(sums).sigmoid()));
            for_lanes!(simd, hidden, |at| {
                let at_g = at.shifted(2 * hidden);
                let at_o = at.shifted(3 * hidden);
                at_g.store(gates, at_g.load(sums).tanh());
                at_o.store(gates, at_o.load(sums).sigmoid());
            });
        }
        for row in 0..c.rows() {
            let gates = gates.row(row);
            let c = c.row(row);
            let next = next.row_mut(row);
            let squashed = squashed.row_mut(row);
            let h = h.row_mut(row);
            for_lanes!(simd, hidden, |at| {
                let i = at.load(gates);
                let f = at.shifted(hidden).load(gates);
                let g = at.shifted(2 * hidden).load(gates);
                let o = at.shifted(3 * hidden).load(gates);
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
pub fn backward([gates, c, squashed]: [&Matrix; 3], dh: &Matrix, d_sums: &mut Matrix, dc: &mut Matrix) {
    let hidden = c.cols();
    vectorized!(|simd| for row in 0..c.rows() {
        let gates = gates.row(row);
        let c = c.row(row);
        let squashed = squashed.row(row);
        let dh = dh.row(row);
        let d_sums = d_sums.row_mut(row);
        let dc = dc.row_mut(row);
        for_lanes!(simd, hidden, |at| {
            let at_f = at.shifted(hidden);
            let at_g = at.shifted(2 * hidden);
            let at_o = at.shifted(3 * hidden);
            let i = at.load(gates);
            let f = at_f.load(gates);
            let g = at_g.load(gates);
            let o = at_o.load(gates);
            let tanh = at.load(squashed);
            let dh = at.load(dh);
            let d_next = at.load(dc) + dh * o * (1.0 - tanh * tanh);
            at.store(d_sums, d_next * g * i * (1.0 - i));
            at_f.store(d_sums, d_next * at.load(c) * f * (1.0 - f));
            at_g.store(d_sums, d_next * i * (1.0 - g * g));
            at_o.store(d_sums, dh * tanh * o * (1.0 - o));
            at.store(dc, d_next * f);
        });
    });
}
