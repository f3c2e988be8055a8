//! y = x Wᵀ + b for a W that stays in its file, on every thread. Numbers are widened to f32 as they are read.
//!
//! How the work is cut up never depends on the threads in a way that changes the order of a sum.

use std::cell::RefCell;
use std::ops::Range;

use super::product::{FEW_ROWS, Onto, product};
use super::rows;
use super::transpose::transpose;
use crate::tensor::matrix::view;
use crate::tensor::{Matrix, Precision, StoredMatrix, workers};

/// A panel of W is this many inputs by so many outputs, and stays in cache while every row of x passes.
const DEPTH: usize = 256;
const WIDTH: usize = 64;
/// Sums that run side by side. The compiler turns loops over them into vector instructions.
const LANES: usize = 32;
/// For a few rows and a transposed W, its lines are shared out in this many parts.
const SLABS: usize = 8;

thread_local! {
    /// A panel, and room to turn one round.
    static PANELS: RefCell<[Matrix; 2]> = RefCell::new([Matrix::zeros(DEPTH, WIDTH), Matrix::zeros(WIDTH, DEPTH)]);
}

/// Compiles the body for each precision and instruction set, with `read` turning one number's bytes into an f32.
macro_rules! with_reader {
    ($precision:expr, |$read:ident| $body:expr) => {
        match $precision {
            Precision::F32 => with_reader!(@with f32::from_le_bytes, $read, $body),
            Precision::F16 => with_reader!(@with from_f16, $read, $body),
            Precision::Bf16 => with_reader!(@with from_bf16, $read, $body),
        }
    };
    (@with $reader:expr, $read:ident, $body:expr) => {{
        let $read = $reader;
        vectorized!(|_simd| $body)
    }};
}

/// The top half of an f32.
#[inline(always)]
fn from_bf16(bytes: [u8; 2]) -> f32 {
    f32::from_bits(u32::from(u16::from_le_bytes(bytes)) << 16)
}

/// The exponent and the fraction move into place, and 2¹¹² makes up the difference in the exponents' biases.
#[inline(always)]
fn from_f16(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    let size = f32::from_bits((bits & 0x7FFF) << 13) * f32::from_bits((127 + 112) << 23);
    let not_finite = if bits & 0x7C00 == 0x7C00 { 0x7F80_0000 } else { 0 };
    f32::from_bits(size.to_bits() | (bits & 0x8000) << 16 | not_finite)
}

#[inline(always)]
fn widen_with<const N: usize>(read: impl Fn([u8; N]) -> f32, from: &[u8], to: &mut [f32]) {
    for (to, from) in to.iter_mut().zip(from.as_chunks::<N>().0) {
        *to = read(*from);
    }
}

pub fn widen(precision: Precision, from: &[u8], to: &mut [f32]) {
    with_reader!(precision, |read| widen_with(read, from, to));
}

pub fn linear(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, y: &mut Matrix) {
    for row in 0..y.rows() {
        match bias {
            Some(bias) => y.row_mut(row).copy_from_slice(bias),
            None => y.row_mut(row).fill(0.0),
        }
    }
    match (x.rows(), weight.is_transposed) {
        (0, _) => {}
        (..FEW_ROWS, true) => by_inputs(x, weight, y),
        (..FEW_ROWS, false) => by_outputs(weight, y, |outputs, sums| dots(x, weight, outputs, sums)),
        _ => by_outputs(weight, y, |outputs, sums| in_panels(x, weight, outputs, sums)),
    }
}

/// Shares out y's columns. `work` adds to a copy of some of them: [rows, outputs].
fn by_outputs(weight: &StoredMatrix, y: &mut Matrix, work: impl Fn(Range<usize>, &mut [f32]) + Sync) {
    let size = weight.outputs.div_ceil(WIDTH).div_ceil(6 * workers::threads()).min(16) * WIDTH;
    let mut parts: Vec<Vec<&mut [f32]>> = (0..weight.outputs.div_ceil(size)).map(|_| Vec::new()).collect();
    for row in y.data_mut().chunks_exact_mut(weight.outputs) {
        for (part, columns) in parts.iter_mut().zip(row.chunks_mut(size)) {
            part.push(columns);
        }
    }
    workers::map(parts.into_iter().zip((0..).step_by(size)), |(mut rows, first)| {
        let outputs = first..first + rows[0].len();
        if let [only] = &mut rows[..] {
            return work(outputs, only);
        }
        let mut sums = rows.concat();
        work(outputs.clone(), &mut sums);
        for (row, sums) in rows.into_iter().zip(sums.chunks_exact(outputs.len())) {
            row.copy_from_slice(sums);
        }
    });
}

fn in_panels(x: &Matrix, weight: &StoredMatrix, outputs: Range<usize>, sums: &mut [f32]) {
    let slab = weight.inputs.div_ceil(weight.inputs.div_ceil(DEPTH));
    PANELS.with_borrow_mut(|[panel, spare]| {
        for input in (0..weight.inputs).step_by(slab) {
            let depth = slab.min(weight.inputs - input);
            let left = view(&x.data()[input..], x.rows(), depth, weight.inputs);
            for output in outputs.clone().step_by(WIDTH) {
                let width = WIDTH.min(outputs.end - output);
                if weight.is_transposed {
                    widen_block(weight, [input, output], [depth, width], panel);
                } else {
                    widen_block(weight, [output, input], [width, depth], spare);
                    transpose(spare.data(), DEPTH, (width, depth), panel.data_mut(), WIDTH);
                }
                let right = view(panel.data(), depth, width, WIDTH);
                product(left, right, Onto::Output, &mut sums[output - outputs.start..], outputs.len());
            }
        }
    });
}

fn widen_block(weight: &StoredMatrix, [line, first]: [usize; 2], [lines, count]: [usize; 2], to: &mut Matrix) {
    with_reader!(weight.precision, |read| for row in 0..lines {
        widen_with(read, weight.line(line + row, first, count), to.row_mut(row));
    });
}

/// With a few rows the time goes on reading W, so it is read once, from start to end.
fn dots(x: &Matrix, weight: &StoredMatrix, outputs: Range<usize>, sums: &mut [f32]) {
    let [first, count] = [outputs.start, outputs.len()];
    with_reader!(weight.precision, |read| for output in 0..count {
        let line = weight.line(first + output, 0, weight.inputs);
        for row in 0..x.rows() {
            sums[row * count + output] += dot(read, line, x.row(row));
        }
    });
}

#[inline(always)]
fn dot<const N: usize>(read: impl Fn([u8; N]) -> f32, weights: &[u8], x: &[f32]) -> f32 {
    let (weights, last_weights) = weights.as_chunks::<N>().0.as_chunks::<LANES>();
    let (x, last_x) = x.as_chunks::<LANES>();
    let mut sums = [0.0_f32; LANES];
    for (weights, x) in weights.iter().zip(x) {
        for lane in 0..LANES {
            sums[lane] = read(weights[lane]).mul_add(x[lane], sums[lane]);
        }
    }
    let eight: [f32; 8] =
        std::array::from_fn(|lane| (sums[lane] + sums[lane + 16]) + (sums[lane + 8] + sums[lane + 24]));
    let mut total = ((eight[0] + eight[4]) + (eight[2] + eight[6])) + ((eight[1] + eight[5]) + (eight[3] + eight[7]));
    for (weight, x) in last_weights.iter().zip(last_x) {
        total += read(*weight) * x;
    }
    total
}

/// y += Σᵢ x[i] × line i, with each slab of lines summed apart.
fn by_inputs(x: &Matrix, weight: &StoredMatrix, y: &mut Matrix) {
    let slab = weight.inputs.div_ceil(SLABS).next_multiple_of(4);
    let parts = workers::map((0..weight.inputs).step_by(slab), |first| {
        let mut part = vec![0.0; x.rows() * weight.outputs];
        let sums = &mut part[..];
        let end = weight.inputs.min(first + slab);
        with_reader!(weight.precision, |read| for input in (first..end).step_by(4) {
            // Four lines at a time. Past the end, the last is read again and counts for nothing.
            let lines = [0, 1, 2, 3].map(|next| weight.line((input + next).min(end - 1), 0, weight.outputs));
            for (row, sums) in sums.chunks_exact_mut(weight.outputs).enumerate() {
                let factors = [0, 1, 2, 3].map(|next| if input + next < end { x.row(row)[input + next] } else { 0.0 });
                add_lines(read, lines, factors, sums);
            }
        });
        part
    });
    for part in parts {
        rows::add(y.data_mut(), &part);
    }
}

#[inline(always)]
fn add_lines<const N: usize>(read: impl Fn([u8; N]) -> f32, lines: [&[u8]; 4], factors: [f32; 4], sums: &mut [f32]) {
    let [a, b, c, d] = lines.map(|line| &line.as_chunks::<N>().0[..sums.len()]);
    for at in 0..sums.len() {
        let two = read(b[at]).mul_add(factors[1], read(a[at]).mul_add(factors[0], sums[at]));
        sums[at] = read(d[at]).mul_add(factors[3], read(c[at]).mul_add(factors[2], two));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use half::{bf16, f16};
    use nalgebra::DMatrix;

    use super::*;
    use crate::tensor::map_file;

    #[test]
    fn every_f16_is_read_as_itself() {
        for bits in 0..=u16::MAX {
            let [found, wanted] = [from_f16(bits.to_le_bytes()), f16::from_bits(bits).to_f32()];
            assert!(found == wanted || (found.is_nan() && wanted.is_nan()), "{bits:x}");
        }
    }

    #[test]
    fn agrees_with_nalgebra_in_every_precision_order_and_shape() {
        // Eighths of small numbers, so that every precision holds them and every sum is exact.
        let number = |at: usize| (at * 7919 % 31) as f32 / 8.0 - 2.0;
        for precision in [Precision::F32, Precision::F16, Precision::Bf16] {
            for (outputs, inputs, is_transposed) in [(5, 3, false), (131, 301, false), (5, 3, true), (131, 301, true)] {
                let mut file = tempfile::tempfile().unwrap();
                let bytes = |number: f32| match precision {
                    Precision::F32 => number.to_le_bytes().to_vec(),
                    Precision::F16 => f16::from_f32(number).to_le_bytes().to_vec(),
                    Precision::Bf16 => bf16::from_f32(number).to_le_bytes().to_vec(),
                };
                file.write_all(
                    &[0].into_iter().chain((0..outputs * inputs).map(number).flat_map(bytes)).collect::<Vec<_>>(),
                )
                .unwrap();
                let stride = if is_transposed { outputs } else { inputs };
                let weight = StoredMatrix {
                    file: map_file(&file).unwrap(),
                    start: 1,
                    precision,
                    outputs,
                    inputs,
                    is_transposed,
                    stride,
                };
                let wanted = DMatrix::from_fn(inputs, outputs, |i, o| {
                    number(if is_transposed { i * outputs + o } else { o * inputs + i })
                });
                assert_eq!(weight.transposed(), wanted);
                for rows in [1, 3, 4, 13] {
                    let x = Matrix::from_rows(rows, inputs, &(5..5 + rows * inputs).map(number).collect::<Vec<_>>());
                    let mut y = Matrix::zeros(rows, outputs);
                    linear(&x, &weight, Some(&vec![0.5; outputs]), &mut y);
                    assert_eq!(y.to_nalgebra(), (x.to_nalgebra() * &wanted).add_scalar(0.5));
                }
            }
        }
    }
}
