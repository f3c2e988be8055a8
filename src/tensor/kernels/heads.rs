//! The three products between token rows and grids, head by head. Scores, weighted sums and their gradients are made of them.
//!
//! Token rows are [tokens, heads × width]: head h owns columns h × width onwards. Heads of one group read the
//! same columns of the keys.

use crate::tensor::kernels::lanes::WIDEST;
use crate::tensor::kernels::product::{FEW_ROWS, Onto, product};
use crate::tensor::kernels::rows::padded;
use crate::tensor::kernels::transpose::transpose;
use crate::tensor::matrix::{transposed_view, view};
use crate::tensor::tape::Grads;
use crate::tensor::{Layout, Matrix, Var};

/// The room that [`rows_against_keys`] works in.
pub fn scratch_shape(layout: &Layout, keys: &Matrix) -> (usize, usize) {
    (keys.cols(), layout.grids.iter().map(|grid| grid.stride()).max().unwrap_or(WIDEST))
}

/// grid[i][j] = rows[i] · keys[j]. The padding of each row of the grid is left with leftovers.
pub fn rows_against_keys(layout: &Layout, rows: &Matrix, keys: &Matrix, scratch: &mut Matrix, cells: &mut [f32]) {
    let cols = keys.cols();
    let width = keys.cols() / layout.kv_heads();
    if layout.grids.iter().any(|grid| grid.queries.len >= FEW_ROWS) {
        scratch.data_mut().fill(0.0);
    }
    for (example, grid) in layout.grids.iter().enumerate() {
        let own_keys = &keys.data()[grid.keys.start * cols..];
        let stride = padded(grid.keys.len);
        let many = grid.queries.len >= FEW_ROWS;
        if many {
            transpose(own_keys, cols, (grid.keys.len, cols), scratch.data_mut(), stride);
        }
        for head in 0..layout.heads {
            let own_rows = &rows.data()[grid.queries.start * rows.cols() + head * width..];
            let left = view(own_rows, grid.queries.len, width, rows.cols());
            let first = head / layout.group * width;
            let right = if many {
                view(&scratch.data()[first * stride..], width, stride, stride)
            } else {
                transposed_view(&own_keys[first..], grid.keys.len, width, cols)
            };
            product(left, right, Onto::Zero, &mut cells[layout.block(example, head)], stride);
        }
    }
}

/// out[i] = onto + Σⱼ grid[i][j] keys[j]
pub fn mix_keys(layout: &Layout, cells: &[f32], keys: &Matrix, onto: Onto, out: &mut Matrix) {
    let cols = keys.cols();
    let width = keys.cols() / layout.kv_heads();
    for (example, grid, head) in layout.each_head() {
        let shares = view(&cells[layout.block(example, head)], grid.queries.len, grid.keys.len, grid.stride());
        let first = head / layout.group * width;
        let mixed = view(&keys.data()[grid.keys.start * cols + first..], grid.keys.len, width, cols);
        let stride = out.cols();
        product(shares, mixed, onto, &mut out.data_mut()[grid.queries.start * stride + head * width..], stride);
    }
}

/// The gradient of keys[j] gains Σᵢ grid[i][j] rows[i].
pub(in crate::tensor) fn mix_rows_into(grads: &mut Grads, keys: Var, layout: &Layout, cells: &[f32], rows: &Matrix) {
    let cols = rows.cols();
    let width = rows.cols() / layout.heads;
    let (mut out, onto) = grads.take_for_product(keys);
    if matches!(onto, Onto::Zero) && !layout.keys_cover(out.rows()) {
        out.data_mut().fill(0.0);
    }
    for (example, grid, head) in layout.each_head() {
        let block = &cells[layout.block(example, head)];
        let shares = transposed_view(block, grid.queries.len, grid.keys.len, grid.stride());
        let mixed = view(&rows.data()[grid.queries.start * cols + head * width..], grid.queries.len, width, cols);
        let onto = if head % layout.group == 0 { onto } else { Onto::Output };
        let stride = out.cols();
        let first = head / layout.group * width;
        product(shares, mixed, onto, &mut out.data_mut()[grid.keys.start * stride + first..], stride);
    }
    grads.put(keys, out);
}
