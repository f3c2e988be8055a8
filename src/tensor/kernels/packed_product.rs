//! Many rows times a W that stays in its file, blocked for the caches as in Goto and van de Geijn 2008.
//!
//! A block of W is widened once into strips, which stay in the second-level cache. Six rows of x stay in the first
//! while the strips pass, and a tile of y stays in registers. Meanwhile the next block is asked for from memory.

#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "iterators may not be inlined into code for another instruction set")]

use std::cell::RefCell;
use std::ops::Range;

use pulp::Simd;

use super::lanes::{Lanes, WIDEST, Window, prefetch, prefetch_line, run_on, splat, tile_vectors, width};
use super::product::Onto;
use super::transpose::transpose;
use super::widen::widen_line;
use crate::tensor::{Matrix, StoredMatrix, workers};

/// A block is at most this many inputs by so many outputs.
const DEPTH: usize = 384;
const OUTPUTS: usize = 192;
const ROWS: usize = 6;
/// Inputs between two requests for memory: a cache line of x.
const STRIDE: usize = 16;
const WIDEST_STRIP: usize = 4 * WIDEST;

/// Each thread's own.
struct Scratch {
    /// [strips, inputs, a strip's outputs]
    strips: Matrix,
    /// A strip before it is turned round.
    lines: Matrix,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        strips: Matrix::zeros(OUTPUTS, DEPTH + 1),
        lines: Matrix::zeros(WIDEST_STRIP, DEPTH),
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
            block(first).pack(scratch);
            let pass = Pass {
                x,
                inputs: block(first).inputs,
                strips: &scratch.strips,
                start: if first > 0 {
                    Onto::Output
                } else {
                    bias.map_or(Onto::Zero, |bias| Onto::Row(&bias[outputs.clone()]))
                },
            };
            let (y, next) = (&mut *y, block(weight.inputs.min(first + depth)));
            vectorized!(|simd| match tile_vectors(simd) {
                4 => pass.add_to::<_, 4>(simd, y, next),
                _ => pass.add_to::<_, 2>(simd, y, next),
            });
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

    fn pack(&self, Scratch { strips, lines }: &mut Scratch) {
        let (weight, across) = (self.weight, strip_width());
        let [size, ahead] = [weight.precision.bytes(), 4 * weight.line_distance()];
        let pitch = across * strips.cols();
        let strips = strips.data_mut();
        if weight.is_transposed {
            let (first, outputs) = (self.inputs.start, &self.outputs);
            return with_encoding!(weight.precision, |simd, encoding| for input in 0..self.inputs.len() {
                let line = weight.line(first + input, outputs.start, outputs.len());
                // Known here, it unrolls the loops.
                let across = width(simd) * tile_vectors(simd);
                prefetch(line, ahead);
                for strip in 0..outputs.len().div_ceil(across) {
                    let to =
                        &mut strips[strip * pitch + input * across..][..across.min(outputs.len() - strip * across)];
                    widen_line(simd, encoding, &line[strip * across * size..], to);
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

/// Every row of x against one packed block.
struct Pass<'a> {
    x: &'a Matrix,
    inputs: Range<usize>,
    strips: &'a Matrix,
    start: Onto<'a>,
}

impl Pass<'_> {
    #[inline(always)]
    fn add_to<S: Simd, const VECTORS: usize>(&self, simd: S, y: &mut [&mut [f32]], next: Block) {
        let across = VECTORS * width(simd);
        let (x, last, depth) = (&self.x.data()[self.inputs.start..], self.x.rows() - 1, self.inputs.len());
        let part = |row: usize| &x[row.min(last) * self.x.cols()..][..depth];
        let mut upcoming = next.lines();
        for (y, top) in y.chunks_mut(ROWS).zip((0..).step_by(ROWS)) {
            // Rows and columns that y lacks are computed from leftovers, and dropped.
            let rows = [part(top), part(top + 1), part(top + 2), part(top + 3), part(top + 4), part(top + 5)];
            for index in 0..y[0].len().div_ceil(across) {
                let strip = &self.strips.data()[index * across * self.strips.cols()..][..self.inputs.len() * across];
                for row in 0..y.len() {
                    for line in 0..across.div_ceil(STRIDE) {
                        prefetch_line(y[row].as_ptr().wrapping_add(index * across + line * STRIDE));
                    }
                }
                let wanted = [part(top + ROWS + index % ROWS), part(top + ROWS + (index + ROWS / 2) % ROWS)];
                let sums = tile::<S, VECTORS>(simd, rows, strip, wanted, upcoming.next().unwrap_or_default());
                self.store(simd, &sums, y, index * across);
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        sums: &[[Lanes<S>; VECTORS]; ROWS],
        y: &mut [&mut [f32]],
        first: usize,
    ) {
        for row in 0..y.len().min(ROWS) {
            let (y, lanes) = (&mut *y[row], width(simd));
            for vector in 0..VECTORS.min((y.len() - first).div_ceil(lanes)) {
                let start = first + vector * lanes;
                let (at, sum) = (Window::new(simd, start, y.len() - start), sums[row][vector]);
                match self.start {
                    Onto::Output => at.add_to(y, sum),
                    Onto::Row(bias) => at.store(y, at.load(bias) + sum),
                    _ => at.store(y, sum),
                }
            }
        }
    }
}

/// rows × strip. On the way it asks for two of the next rows of x, and for one line of the next block.
#[inline(always)]
fn tile<S: Simd, const VECTORS: usize>(
    simd: S,
    rows: [&[f32]; ROWS],
    strip: &[f32],
    next_rows: [&[f32]; 2],
    next_line: &[u8],
) -> [[Lanes<S>; VECTORS]; ROWS] {
    let lanes = width(simd);
    let depth = strip.len() / (VECTORS * lanes);
    for row in 0..ROWS {
        assert_eq!(rows[row].len(), depth);
    }
    // A function of its own, so that it gets the registers to itself.
    run_on(
        simd,
        #[inline(always)]
        move || {
            let mut sums = [[splat(simd, 0.0); VECTORS]; ROWS];
            let whole = depth - depth % STRIDE;
            for stretch in 0..whole / STRIDE {
                let first = stretch * STRIDE;
                prefetch_line(next_rows[0].as_ptr().wrapping_add(first));
                prefetch_line(next_rows[1].as_ptr().wrapping_add(first));
                prefetch_line(next_line.as_ptr().wrapping_add(next_line.len().min(first * size_of::<f32>())));
                for input in 0..STRIDE {
                    // SAFETY: first + input < depth.
                    unsafe { add_input(simd, &mut sums, rows, strip, first + input) };
                }
            }
            for input in whole..depth {
                // SAFETY: as above.
                unsafe { add_input(simd, &mut sums, rows, strip, input) };
            }
            sums
        },
    )
}

/// # Safety
/// Each row has this input, and the strip has `VECTORS` vectors for it.
#[inline(always)]
unsafe fn add_input<S: Simd, const VECTORS: usize>(
    simd: S,
    sums: &mut [[Lanes<S>; VECTORS]; ROWS],
    rows: [&[f32]; ROWS],
    strip: &[f32],
    input: usize,
) {
    let lanes = width(simd);
    // SAFETY: the caller's promise.
    let weights = unsafe { strip.get_unchecked(input * VECTORS * lanes..(input + 1) * VECTORS * lanes) };
    for row in 0..ROWS {
        // SAFETY: as above.
        let own = splat(simd, unsafe { *rows[row].get_unchecked(input) });
        for vector in 0..VECTORS {
            sums[row][vector] = own.mul_add(Window::new(simd, vector * lanes, lanes).load(weights), sums[row][vector]);
        }
    }
}
