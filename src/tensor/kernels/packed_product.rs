//! Many rows times a W that stays in its file, blocked for the caches as in Goto and van de Geijn 2008.
//!
//! A block of W is widened once into strips, which stay in the second-level cache. Six rows of x stay in the first
//! while the strips pass, and a tile of y stays in registers. Meanwhile the next block is asked for from memory.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::Range;

use pulp::Simd;

use super::lanes::{WIDEST, Window, prefetch, run_on, splat, tile_vectors, width};
use super::transpose::transpose;
use super::widen::widen_line;
use crate::tensor::{Matrix, StoredMatrix, workers};

/// A block is at most this many inputs by so many outputs.
const DEPTH: usize = 256;
const OUTPUTS: usize = 192;
const ROWS: usize = 6;
const WIDEST_STRIP: usize = 4 * WIDEST;

/// Each thread's own.
struct Scratch {
    /// [strips, inputs, a strip's outputs]
    strips: Matrix,
    /// A strip before it is turned round.
    lines: Matrix,
    rows: Matrix,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        strips: Matrix::zeros(OUTPUTS, DEPTH + 1),
        lines: Matrix::zeros(WIDEST_STRIP, DEPTH),
        rows: Matrix::zeros(ROWS, DEPTH),
    });
}

#[derive(Clone)]
struct Block<'a> {
    weight: &'a StoredMatrix,
    inputs: Range<usize>,
    outputs: Range<usize>,
}

fn strip_width() -> usize {
    vectorized!(|simd| width(simd) * tile_vectors(simd))
}

/// How many outputs a thread takes at once: whole strips, and as many shares for each thread.
pub fn share(outputs: usize) -> usize {
    let shares = outputs.div_ceil(OUTPUTS).next_multiple_of(workers::threads());
    outputs.div_ceil(shares).next_multiple_of(strip_width())
}

/// Fills these columns of y, of which `y` has each row's part.
pub fn columns(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, outputs: Range<usize>, y: &mut [&mut [f32]]) {
    let depth = weight.inputs.div_ceil(weight.inputs.div_ceil(DEPTH));
    let block =
        |first: usize| Block { weight, inputs: first..weight.inputs.min(first + depth), outputs: outputs.clone() };
    SCRATCH.with_borrow_mut(|scratch| {
        for first in (0..weight.inputs).step_by(depth) {
            let (block, next) = (block(first), block(weight.inputs.min(first + depth)));
            block.pack(scratch);
            let mut upcoming = next.lines();
            let lines_per_turn = upcoming.len().div_ceil(x.rows().div_ceil(ROWS));
            for (y, top) in y.chunks_mut(ROWS).zip((0..).step_by(ROWS)) {
                for (row, y) in y.iter_mut().enumerate() {
                    let own = &x.row(top + row)[block.inputs.clone()];
                    scratch.rows.row_mut(row)[..own.len()].copy_from_slice(own);
                    match bias {
                        _ if first > 0 => {}
                        Some(bias) => y.copy_from_slice(&bias[outputs.clone()]),
                        None => y.fill(0.0),
                    }
                }
                let next_rows = (top + ROWS..x.rows().min(top + 2 * ROWS)).map(|row| &x.row(row)[block.inputs.clone()]);
                let mut wanted =
                    next_rows.map(pulp::bytemuck::cast_slice).chain(upcoming.by_ref().take(lines_per_turn));
                add_rows(scratch, block.inputs.len(), y, &mut wanted, ROWS + lines_per_turn);
            }
        }
    });
}

impl<'a> Block<'a> {
    /// Its bytes in the file.
    fn lines(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        let Self { weight, inputs, outputs } = self.clone();
        let (lines, part) = if weight.is_transposed { (inputs, outputs) } else { (outputs, inputs) };
        lines.map(move |line| weight.line(line, part.start, part.len()))
    }

    fn pack(&self, Scratch { strips, lines, .. }: &mut Scratch) {
        let (weight, across) = (self.weight, strip_width());
        let [size, ahead] = [weight.precision.bytes(), 4 * weight.line_distance()];
        let pitch = across * strips.cols();
        let strips = strips.data_mut();
        if weight.is_transposed {
            return with_encoding!(weight.precision, |simd, encoding| for (input, line) in self.lines().enumerate() {
                prefetch(line, ahead);
                for (part, strip) in line.chunks(across * size).zip(strips.chunks_mut(pitch)) {
                    widen_line(simd, encoding, part, &mut strip[input * across..][..part.len() / size]);
                }
            });
        }
        let depth = self.inputs.len();
        for (first, strip) in self.outputs.clone().step_by(across).zip(strips.chunks_mut(pitch)) {
            let own = &Self { outputs: first..self.outputs.end.min(first + across), ..self.clone() };
            let to = &mut *lines;
            with_encoding!(weight.precision, |simd, encoding| for (output, line) in own.lines().enumerate() {
                prefetch(line, ahead);
                widen_line(simd, encoding, line, &mut to.row_mut(output)[..depth]);
            });
            transpose(lines.data(), DEPTH, (own.outputs.len(), depth), strip, across);
        }
    }
}

/// y += the scratch's rows × its strips. Between tiles it asks for the `count` stretches of memory that are `wanted` next.
fn add_rows<'a>(
    scratch: &Scratch,
    depth: usize,
    y: &mut [&mut [f32]],
    wanted: &mut impl Iterator<Item = &'a [u8]>,
    count: usize,
) {
    vectorized!(|simd| {
        let across = width(simd) * tile_vectors(simd);
        let strips = y[0].len().div_ceil(across);
        for (index, strip) in scratch.strips.data().chunks(across * scratch.strips.cols()).take(strips).enumerate() {
            wanted.take(count.div_ceil(strips)).for_each(|bytes| prefetch(bytes, 0));
            let (rows, strip) = (scratch.rows.data(), &strip[..depth * across]);
            match tile_vectors(simd) {
                4 => tile::<_, 4>(simd, rows, strip, y, index * across),
                _ => tile::<_, 2>(simd, rows, strip, y, index * across),
            }
        }
    });
}

/// Rows and columns that y lacks are computed from leftovers, and dropped.
#[inline(always)]
fn tile<S: Simd, const VECTORS: usize>(simd: S, rows: &[f32], strip: &[f32], y: &mut [&mut [f32]], first: usize) {
    let lanes = width(simd);
    let depth = strip.len() / (VECTORS * lanes);
    assert!(rows.len() >= ROWS * DEPTH && depth <= DEPTH);
    let outputs = y[0].len();
    let window = |vector: usize| {
        let start = outputs.min(first + vector * lanes);
        Window::new(simd, start, outputs - start)
    };
    // A function of its own, so that it gets the registers to itself.
    run_on(
        simd,
        #[inline(always)]
        move || {
            let mut sums = [[splat(simd, 0.0); VECTORS]; ROWS];
            for (row, sums) in sums.iter_mut().enumerate() {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = window(vector).load(y[row.min(y.len() - 1)]);
                }
            }
            for (input, weights) in strip.chunks_exact(VECTORS * lanes).enumerate() {
                for (row, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: row < ROWS and input < depth, which the assertion covers.
                    let own = splat(simd, unsafe { *rows.get_unchecked(row * DEPTH + input) });
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = own.mul_add(Window::new(simd, vector * lanes, lanes).load(weights), *sum);
                    }
                }
            }
            for (row, sums) in sums.into_iter().enumerate() {
                for (vector, sum) in sums.into_iter().enumerate() {
                    if let Some(y) = y.get_mut(row) {
                        window(vector).store(y, sum);
                    }
                }
            }
        },
    );
}
