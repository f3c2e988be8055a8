//! The GRU's gates and their gradients. `ops/gru.rs` has the equations.

use crate::tensor::Matrix;

pub fn forward(a: &Matrix, c: &Matrix, h: &Matrix, gates: &mut Matrix, next: &mut Matrix) {
    let hidden = h.cols();
    vectorized!(|simd| {
        // Two short loops, whose rounds overlap in the processor better than one long one's.
        for row in 0..h.rows() {
            let a = a.row(row);
            let c = c.row(row);
            let gates = gates.row_mut(row);
            for_lanes!(simd, 2 * hidden, |at| at.store(gates, (at.load(a) + at.load(c)).sigmoid()));
        }
        for row in 0..h.rows() {
            let a = a.row(row);
            let c = c.row(row);
            let h = h.row(row);
            let gates = gates.row_mut(row);
            let next = next.row_mut(row);
            for_lanes!(simd, hidden, |at| {
                let at_z = at.shifted(hidden);
                let at_n = at.shifted(2 * hidden);
                let n = at.load(gates).mul_add(at_n.load(c), at_n.load(a)).tanh();
                at_n.store(gates, n);
                at.store(next, at_z.load(gates).mul_add(at.load(h) - n, n));
            });
        }
    });
}

pub fn backward([gates, c, h]: [&Matrix; 3], dy: &Matrix, [da, dc, dh]: [&mut Matrix; 3]) {
    let hidden = h.cols();
    vectorized!(|simd| for row in 0..h.rows() {
        let gates = gates.row(row);
        let c = c.row(row);
        let h = h.row(row);
        let dy = dy.row(row);
        let da = da.row_mut(row);
        let dc = dc.row_mut(row);
        let dh = dh.row_mut(row);
        for_lanes!(simd, hidden, |at| {
            let at_z = at.shifted(hidden);
            let at_n = at.shifted(2 * hidden);
            let r = at.load(gates);
            let z = at_z.load(gates);
            let n = at_n.load(gates);
            let dy = at.load(dy);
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
