//! Picking rows. Each gradient goes back to the row that was picked.

use crate::tensor::kernels::rows::{add_scaled, copy};
use crate::tensor::kernels::widen::widen;
use crate::tensor::{Param, Tape, Var};

impl Tape<'_> {
    /// These rows of a learned table: an embedding.
    pub fn look_up(&mut self, table: Param, rows: Vec<usize>) -> Var {
        let mut y = self.blank((rows.len(), table.cols));
        if let Some(stored) = self.weights.stored(table) {
            for (to, &row) in rows.iter().enumerate() {
                widen(stored.precision, stored.line(row, 0, table.cols), y.row_mut(to));
            }
            return self.constant(y);
        }
        pick(&self.weights.learned[table.range()], table.cols, &rows, y.data_mut());
        self.record(y, move |back, dy| scatter(&mut back.weight_grads[table.range()], table.cols, &rows, dy.data()))
    }

    pub fn gather(&mut self, x: Var, rows: Vec<usize>) -> Var {
        let cols = self.value(x).cols();
        let mut y = self.blank((rows.len(), cols));
        pick(self.value(x).data(), cols, &rows, y.data_mut());
        self.record(y, move |back, dy| {
            let mut dx = back.grads.take(x);
            scatter(dx.data_mut(), cols, &rows, dy.data());
            back.grads.put(x, dx);
        })
    }

    pub fn first_rows(&mut self, x: Var, count: usize) -> Var {
        if count == self.value(x).rows() { x } else { self.gather(x, (0..count).collect()) }
    }

    /// One row from each (matrix, row), or zeros for None.
    pub fn collect(&mut self, places: Vec<Option<(Var, usize)>>, cols: usize) -> Var {
        let mut y = self.blank((places.len(), cols));
        for (to, place) in places.iter().enumerate() {
            match *place {
                Some((x, row)) => y.row_mut(to).copy_from_slice(self.value(x).row(row)),
                None => y.row_mut(to).fill(0.0),
            }
        }
        self.record(y, move |back, dy| {
            for (from, place) in places.into_iter().enumerate() {
                if let Some((x, row)) = place {
                    let mut dx = back.grads.take(x);
                    scatter(dx.data_mut(), cols, &[row], dy.row(from));
                    back.grads.put(x, dx);
                }
            }
        })
    }

    /// [left; right], row by row.
    pub fn beside(&mut self, left: Var, right: Var) -> Var {
        let ((rows, split), right_cols) = (self.value(left).shape(), self.value(right).cols());
        let mut y = self.blank((rows, split + right_cols));
        for row in 0..rows {
            y.row_mut(row)[..split].copy_from_slice(self.value(left).row(row));
            y.row_mut(row)[split..].copy_from_slice(self.value(right).row(row));
        }
        self.record(y, move |back, dy| {
            for (x, columns) in [(left, 0..split), (right, split..dy.cols())] {
                let mut dx = back.grads.blank(x);
                for row in 0..rows {
                    dx.row_mut(row).copy_from_slice(&dy.row(row)[columns.clone()]);
                }
                back.grads.put(x, dx);
            }
        })
    }

    /// Writes the rows of `x` over these rows of `store`. For writing only: no gradient passes.
    pub fn overwrite_rows(&mut self, store: Var, rows: impl Iterator<Item = usize>, x: Var) {
        let mut target = std::mem::take(self.value_mut(store));
        for (from, to) in rows.enumerate() {
            target.row_mut(to).copy_from_slice(self.value(x).row(from));
        }
        *self.value_mut(store) = target;
    }
}

pub(super) fn pick(from: &[f32], cols: usize, rows: &[usize], to: &mut [f32]) {
    vectorized!(|simd| for (to, row) in to.chunks_exact_mut(cols).zip(rows) {
        copy(simd, to, &from[row * cols..][..cols]);
    });
}

pub(super) fn scatter(to: &mut [f32], cols: usize, rows: &[usize], from: &[f32]) {
    vectorized!(|simd| for (from, row) in from.chunks_exact(cols).zip(rows) {
        add_scaled(simd, &mut to[row * cols..][..cols], 1.0, from);
    });
}
