//! Matrix products: a tile of the result stays in registers while the inner dimension runs.
#![allow(unsafe_code)]

use std::cell::RefCell;

use pulp::{MemMask, Simd};

use super::lanes::{first_lanes, run_on, splat, tile_vectors, width};
use super::transpose::transpose;
use crate::tensor::matrix::{Matrix, MatrixView, extent};
use crate::tensor::workers;

/// What the product is added to.
#[derive(Clone, Copy)]
pub enum Onto<'a> {
    Zero,
    /// What the output holds already.
    Output,
    /// The same row everywhere: a bias.
    Row(&'a [f32]),
    /// Another matrix, laid out as the output is.
    Other(&'a [f32]),
}

/// Below this many rows, plain dot products beat transposing the right-hand side first.
pub const FEW_ROWS: usize = 4;
/// The right-hand side is copied in panels of this size, which stay in cache while every row passes.
const PANEL_DEPTH: usize = 256;
const PANEL_WIDTH: usize = 64;
/// A copy pays for itself only if this many rows use it.
const ROWS_WORTH_A_COPY: usize = 48;
/// Rows of the left-hand side that stay in the second-level cache while the panels pass.
const BAND: usize = 512;
/// Enough independent sums to keep two multiply-add units busy.
const LONE_ROW_VECTORS: usize = 8;

/// From this many multiply-adds on, a product is shared with any idle threads, in parts of at least so many rows.
const WORTH_SHARING: usize = 1 << 21;
const LEAST_SHARE: usize = 48;

thread_local! {
    static PANEL: RefCell<Matrix> = RefCell::new(Matrix::zeros(PANEL_DEPTH, PANEL_WIDTH));
}

/// out = onto + a b, where the rows of `out` are `stride` apart. Either rows or columns of `b` are contiguous.
pub fn product(a: MatrixView, b: MatrixView, onto: Onto, out: &mut [f32], stride: usize) {
    let rows = a.nrows();
    let is_large = rows * a.ncols() * b.ncols() >= WORTH_SHARING;
    let parts = if is_large { (1 + workers::idle()).min(rows / LEAST_SHARE) } else { 1 };
    if parts < 2 {
        return on_this_thread(a, b, onto, out, stride);
    }
    // Each cell is the same chain of multiply-adds wherever the rows are cut.
    let mut rest = out;
    let shares = (0..parts).map(|part| {
        let own = part * rows / parts..(part + 1) * rows / parts;
        let cells = rest.split_off_mut(..rest.len().min(own.len() * stride)).unwrap_or_default();
        (own, cells)
    });
    workers::map(shares, |(own, cells)| {
        let onto = if let Onto::Other(other) = onto { Onto::Other(&other[own.start * stride..]) } else { onto };
        on_this_thread(a.rows_range(own), b, onto, cells, stride);
    });
}

#[inline]
fn on_this_thread(a: MatrixView, b: MatrixView, onto: Onto, out: &mut [f32], stride: usize) {
    let ((rows, depth), cols) = (a.shape(), b.ncols());
    if rows == 0 || cols == 0 {
        return;
    }
    let extent = extent(rows, cols, stride);
    assert!(depth > 0 && depth == b.nrows() && extent <= out.len());
    let to = out.as_mut_ptr();
    let (onto, onto_stride) = match onto {
        Onto::Zero => (std::ptr::null(), 0),
        Onto::Output => (to.cast_const(), stride),
        Onto::Row(row) => (row[..cols].as_ptr(), 0),
        Onto::Other(other) => (other[..extent].as_ptr(), stride),
    };
    let (a_strides, (b_down, b_across)) = (a.strides(), b.strides());
    assert!(b_down == 1 || b_across == 1);
    let a = a.as_ptr();
    let b = b.as_ptr();
    let job = RawProduct { rows, cols, depth, a, a_strides, b, b_stride: b_down, onto, onto_stride, out: to, stride };
    // SAFETY: `view` checked that the views lie within their slices, and the assertions cover the rest.
    unsafe {
        if b_across != 1 && rows < FEW_ROWS && a_strides.1 == 1 {
            dot_products(RawProduct { b_stride: b_across, ..job });
        } else if b_across != 1 || (rows >= ROWS_WORTH_A_COPY && b_down > PANEL_WIDTH) {
            in_panels(job, b_across);
        } else {
            in_tiles(&job);
        }
    }
}

/// A product as raw pointers. Every `unsafe fn` below needs them to be valid for these sizes.
#[derive(Clone, Copy)]
struct RawProduct {
    rows: usize,
    cols: usize,
    depth: usize,
    a: *const f32,
    a_strides: (usize, usize),
    b: *const f32,
    b_stride: usize,
    /// Null for zero.
    onto: *const f32,
    onto_stride: usize,
    out: *mut f32,
    stride: usize,
}

impl RawProduct {
    /// The same product from one cell of the result on. The caller sets the sizes.
    #[inline(always)]
    fn starting_at(&self, row: usize, col: usize) -> Self {
        let onto = if self.onto.is_null() { self.onto } else { self.onto.wrapping_add(row * self.onto_stride + col) };
        let a = self.a.wrapping_add(row * self.a_strides.0);
        let b = self.b.wrapping_add(col);
        Self { a, b, onto, out: self.out.wrapping_add(row * self.stride + col), ..*self }
    }
}

unsafe fn in_panels(job: RawProduct, b_across: usize) {
    let band = job.rows.div_ceil(job.rows.div_ceil(BAND));
    let slab = job.depth.div_ceil(job.depth.div_ceil(PANEL_DEPTH));
    PANEL.with_borrow_mut(|panel| {
        for row in (0..job.rows).step_by(band) {
            for inner in (0..job.depth).step_by(slab) {
                for col in (0..job.cols).step_by(PANEL_WIDTH) {
                    let depth = slab.min(job.depth - inner);
                    let cols = PANEL_WIDTH.min(job.cols - col);
                    // SAFETY: the block from (inner, col), depth × cols, lies within `b`.
                    let block = unsafe {
                        let len = (depth - 1) * job.b_stride + (cols - 1) * b_across + 1;
                        std::slice::from_raw_parts(job.b.add(inner * job.b_stride + col * b_across), len)
                    };
                    if b_across == 1 {
                        copy_rows(block, job.b_stride, (depth, cols), panel.data_mut());
                    } else {
                        transpose(block, b_across, (cols, depth), panel.data_mut(), PANEL_WIDTH);
                    }
                    let mut part =
                        RawProduct { rows: band.min(job.rows - row), cols, depth, ..job.starting_at(row, col) };
                    part.b = panel.data().as_ptr();
                    part.b_stride = PANEL_WIDTH;
                    part.a = part.a.wrapping_add(inner * job.a_strides.1);
                    if inner > 0 {
                        part.onto = part.out;
                        part.onto_stride = part.stride;
                    }
                    // SAFETY: `part` is a block of `job`, with `b` in the panel.
                    unsafe { in_tiles(&part) };
                }
            }
        }
    });
}

fn copy_rows(block: &[f32], stride: usize, (rows, cols): (usize, usize), panel: &mut [f32]) {
    vectorized!(|simd| for row in 0..rows {
        for_lanes!(simd, cols, |at| at.shifted(row * PANEL_WIDTH).store(panel, at.shifted(row * stride).load(block)));
    });
}

unsafe fn in_tiles(job: &RawProduct) {
    vectorized!(|simd| {
        let lanes = width(simd);
        let widest = lanes * tile_vectors(simd);
        let mut col = 0;
        // One row has no others to overlap its sums with, so it takes more columns at once.
        while job.rows == 1 && job.cols - col >= LONE_ROW_VECTORS * lanes {
            // SAFETY: that many whole vectors remain.
            unsafe { tile::<_, 1, LONE_ROW_VECTORS, false>(simd, &job.starting_at(0, col), first_lanes(simd, lanes)) };
            col += LONE_ROW_VECTORS * lanes;
        }
        while col < job.cols {
            let cols = widest.min(job.cols - col);
            let part = RawProduct { cols, ..job.starting_at(0, col) };
            // SAFETY: `part` is a strip of `job`, and the vector count covers exactly its columns.
            unsafe {
                match (cols.div_ceil(lanes), cols.is_multiple_of(lanes)) {
                    (1, true) => strip::<_, 1, false>(simd, &part),
                    (2, true) => strip::<_, 2, false>(simd, &part),
                    (3, true) => strip::<_, 3, false>(simd, &part),
                    (_, true) => strip::<_, 4, false>(simd, &part),
                    (1, false) => strip::<_, 1, true>(simd, &part),
                    (2, false) => strip::<_, 2, true>(simd, &part),
                    (3, false) => strip::<_, 3, true>(simd, &part),
                    (_, false) => strip::<_, 4, true>(simd, &part),
                }
            }
            col += cols;
        }
    });
}

/// A strip of the result, `VECTORS` wide, top to bottom. With `RAGGED` its last vector is partial.
#[inline(always)]
unsafe fn strip<S: Simd, const VECTORS: usize, const RAGGED: bool>(simd: S, job: &RawProduct) {
    // A function of its own for each width, so that each gets the registers to itself.
    run_on(
        simd,
        #[inline(always)]
        move || {
            let edge = first_lanes(simd, job.cols - (VECTORS - 1) * S::F32_LANES);
            let mut row = 0;
            while row < job.rows {
                // The last tiles share their rows evenly: a thin one would wait on its own sums.
                let left = job.rows - row;
                let rows = match left {
                    7 | 8 => 4,
                    9 | 10 => 5,
                    _ => left.min(6),
                };
                let part = job.starting_at(row, 0);
                // SAFETY: `rows` rows remain.
                unsafe {
                    match rows {
                        6 => tile::<S, 6, VECTORS, RAGGED>(simd, &part, edge),
                        5 => tile::<S, 5, VECTORS, RAGGED>(simd, &part, edge),
                        4 => tile::<S, 4, VECTORS, RAGGED>(simd, &part, edge),
                        3 => tile::<S, 3, VECTORS, RAGGED>(simd, &part, edge),
                        2 => tile::<S, 2, VECTORS, RAGGED>(simd, &part, edge),
                        _ => tile::<S, 1, VECTORS, RAGGED>(simd, &part, edge),
                    }
                }
                row += rows;
            }
        },
    );
}

#[inline(always)]
unsafe fn load_row<S: Simd, const VECTORS: usize, const RAGGED: bool>(
    simd: S,
    from: *const f32,
    edge: MemMask<S::m32s>,
) -> [S::f32s; VECTORS] {
    let mut row = [simd.splat_f32s(0.0); VECTORS];
    for (index, vector) in row.iter_mut().enumerate() {
        // SAFETY: the row has `VECTORS` vectors, the last of them cut to `edge` if it is ragged.
        *vector = unsafe {
            let at = from.add(index * S::F32_LANES);
            let partial = RAGGED && index == VECTORS - 1;
            if partial { simd.mask_load_ptr_f32s(edge, at) } else { at.cast::<S::f32s>().read_unaligned() }
        };
    }
    row
}

#[inline(always)]
unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
    simd: S,
    job: &RawProduct,
    edge: MemMask<S::m32s>,
) {
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    // SAFETY: every offset is within `ROWS` rows, the strip's columns and `depth`.
    unsafe {
        if !job.onto.is_null() {
            for (row, sums) in sums.iter_mut().enumerate() {
                *sums = load_row::<S, VECTORS, RAGGED>(simd, job.onto.add(row * job.onto_stride), edge);
            }
        }
        let mut a = job.a;
        let mut b = job.b;
        for _ in 0..job.depth {
            let right = load_row::<S, VECTORS, RAGGED>(simd, b, edge);
            for (row, sums) in sums.iter_mut().enumerate() {
                let left = simd.splat_f32s(*a.add(row * job.a_strides.0));
                for index in 0..VECTORS {
                    sums[index] = simd.mul_add_e_f32s(left, right[index], sums[index]);
                }
            }
            a = a.wrapping_add(job.a_strides.1);
            b = b.wrapping_add(job.b_stride);
        }
        for (row, sums) in sums.iter().enumerate() {
            for (index, &sum) in sums.iter().enumerate() {
                let at = job.out.add(row * job.stride + index * S::F32_LANES);
                if RAGGED && index == VECTORS - 1 {
                    simd.mask_store_ptr_f32s(edge, at, sum);
                } else {
                    at.cast::<S::f32s>().write_unaligned(sum);
                }
            }
        }
    }
}

/// For contiguous rows of `a` and columns of `b`, which are `b_stride` apart.
unsafe fn dot_products(job: RawProduct) {
    vectorized!(|simd| for col in (0..job.cols).step_by(4) {
        for row in 0..job.rows {
            // SAFETY: each slice is one row of `a` or one column of `b`; past the edge the last column repeats.
            let (left, right) = unsafe {
                let line = |start: *const f32| std::slice::from_raw_parts(start, job.depth);
                let column = |next: usize| line(job.b.add((col + next).min(job.cols - 1) * job.b_stride));
                (line(job.a.add(row * job.a_strides.0)), [column(0), column(1), column(2), column(3)])
            };
            let mut sums = [splat(simd, 0.0); 4];
            for_lanes!(simd, job.depth, |at| for next in 0..4 {
                sums[next] = at.load(left).mul_add(at.load(right[next]), sums[next]);
            });
            let sums = [sums[0].sum(), sums[1].sum(), sums[2].sum(), sums[3].sum()];
            for (next, sum) in sums.into_iter().enumerate().take(job.cols - col) {
                let cell = job.starting_at(row, col + next);
                // SAFETY: the cell is within the result.
                unsafe { *cell.out = sum + cell.onto.as_ref().unwrap_or(&0.0) };
            }
        }
    });
}

/// Runs nothing but independent multiply-adds, and returns how many operations that was.
#[cfg(feature = "workbench")]
pub fn multiply_add_limit(rounds: usize) -> usize {
    use std::hint::black_box;
    vectorized!(|simd| {
        let factor = splat(simd, black_box(0.5));
        let mut sums = black_box([splat(simd, 1.0); 12]);
        for _ in 0..rounds {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, factor);
            }
        }
        black_box(sums);
        2 * rounds * 12 * width(simd)
    })
}
