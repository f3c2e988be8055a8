//! Attention with its heads spread over the threads, for a large model and one input. Training gives each thread
//! examples of its own instead. The sums are those of `heads.rs` and `softmax.rs`.

use super::product::{FEW_ROWS, Onto, product};
use super::softmax::one_head;
use super::transpose::transpose;
use crate::tensor::matrix::{transposed_view, view};
use crate::tensor::{Grid, Layout, Matrix, Tape, workers};

/// With fewer cells, handing out the work would take longer than doing it.
const LEAST_CELLS: usize = 2048;

impl Tape<'_> {
    pub(in crate::tensor) fn spreads(&self, layout: &Layout) -> bool {
        self.weights.are_stored() && layout.cells() >= LEAST_CELLS
    }
}

/// `work` gets each (example, grid, head) with its own block of the cells.
fn for_each_block(layout: &Layout, mut cells: &mut [f32], work: impl Fn((usize, &Grid, usize), &mut [f32]) + Sync) {
    let with_block = |(example, grid, head)| {
        let block = cells.split_off_mut(..layout.block(example, head).len()).expect("the blocks fill the cells");
        ((example, grid, head), block)
    };
    workers::map(layout.each_head().map(with_block), |(place, block)| work(place, block));
}

pub fn scores(layout: &Layout, queries: &Matrix, keys: &Matrix, cells: &mut [f32]) {
    let width = keys.cols() / layout.kv_heads();
    for_each_block(layout, cells, |(_, grid, head), block| {
        let own_queries = &queries.data()[grid.queries.start * queries.cols() + head * width..];
        let left = view(own_queries, grid.queries.len, width, queries.cols());
        let own_keys = &keys.data()[grid.keys.start * keys.cols() + head / layout.group * width..];
        let stride = grid.stride();
        if grid.queries.len < FEW_ROWS {
            return product(
                left,
                transposed_view(own_keys, grid.keys.len, width, keys.cols()),
                Onto::Zero,
                block,
                stride,
            );
        }
        let mut turned = Matrix::zeros(width, stride);
        transpose(own_keys, keys.cols(), (grid.keys.len, width), turned.data_mut(), stride);
        product(left, turned.view(), Onto::Zero, block, stride);
    });
}

pub fn softmax(layout: &Layout, scores: &[f32], weights: &mut [f32]) {
    for_each_block(layout, weights, |(example, grid, head), block| {
        block.fill(0.0);
        vectorized!(|simd| one_head(simd, layout, grid, &scores[layout.block(example, head)], block, &mut Vec::new()));
    });
}

pub fn weighted_sums(layout: &Layout, weights: &[f32], values: &Matrix, contexts: &mut Matrix) {
    let width = values.cols() / layout.kv_heads();
    let parts = workers::map(layout.each_head(), |(example, grid, head)| {
        let shares = view(&weights[layout.block(example, head)], grid.queries.len, grid.keys.len, grid.stride());
        let own_values = &values.data()[grid.keys.start * values.cols() + head / layout.group * width..];
        let mut part = Matrix::zeros(grid.queries.len, width);
        product(shares, view(own_values, grid.keys.len, width, values.cols()), Onto::Zero, part.data_mut(), width);
        part
    });
    for ((_, grid, head), part) in layout.each_head().zip(parts) {
        for (query, row) in grid.queries.range().enumerate() {
            contexts.row_mut(row)[head * width..][..width].copy_from_slice(part.row(query));
        }
    }
}
