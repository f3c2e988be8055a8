//! Loops over one row, shared by several operations.

use pulp::Simd;

use super::lanes::{WIDEST, splat};
use crate::tensor::Matrix;

/// to += factor × from
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, to: &mut [f32], factor: f32, from: &[f32]) {
    for_lanes!(simd, to.len(), |at| at.store(to, at.load(from).mul_add(splat(simd, factor), at.load(to))));
}

#[inline(always)]
pub fn copy<S: Simd>(simd: S, to: &mut [f32], from: &[f32]) {
    for_lanes!(simd, to.len(), |at| at.store(to, at.load(from)));
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut total = splat(simd, 0.0);
    for_lanes!(simd, left.len(), |at| total = at.load(left).mul_add(at.load(right), total));
    total.sum()
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let mut total = splat(simd, 0.0);
    for_lanes!(simd, row.len(), |at| total = total + at.load(row));
    total.sum()
}

#[inline(always)]
pub fn largest<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let mut top = splat(simd, f32::NEG_INFINITY);
    for_lanes!(simd, row.len(), |at| top = top.max(at.keep(at.load(row), f32::NEG_INFINITY)));
    top.largest()
}

/// to += from
pub fn add(to: &mut [f32], from: &[f32]) {
    vectorized!(|simd| add_scaled(simd, to, 1.0, from));
}

/// totals += every row of the matrix
pub fn add_column_sums(totals: &mut [f32], matrix: &Matrix) {
    let data = matrix.data();
    let cols = matrix.cols();
    vectorized!(|simd| {
        let mut blocks = data.chunks_exact(4 * cols);
        for block in &mut blocks {
            for_lanes!(simd, cols, |at| {
                let first = at.load(block) + at.shifted(cols).load(block);
                at.add_to(totals, first + (at.shifted(2 * cols).load(block) + at.shifted(3 * cols).load(block)));
            });
        }
        for row in blocks.remainder().chunks_exact(cols) {
            add_scaled(simd, totals, 1.0, row);
        }
    });
}

/// The next length that whole vectors cover on every processor.
pub fn padded(len: usize) -> usize {
    len.next_multiple_of(WIDEST)
}

/// An odd number of cache lines: rows a power of two apart would push each other out of the cache.
pub fn uneven_stride(len: usize) -> usize {
    (len.div_ceil(WIDEST) | 1) * WIDEST
}
