//! y = x Wᵀ + b for a W that stays in its file, on every thread. Numbers are widened to f32 as they are read.
//!
//! How the work is cut up never depends on the threads in a way that changes the order of a sum.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::Range;

use pulp::Simd;

use super::lanes::{Window, splat, width};
use super::product::{FEW_ROWS, Onto, product};
use super::rows;
use super::transpose::transpose;
use super::widen::{Encoding, widen_line};
use crate::tensor::matrix::view;
use crate::tensor::{Matrix, StoredMatrix, workers};

/// A panel of W is this many inputs by so many outputs, and stays in cache while every row of x passes.
const DEPTH: usize = 256;
const WIDTH: usize = 64;
/// The most panels side by side in one thread's share.
const MOST_PANELS: usize = 4;
/// For a few rows and a transposed W, its lines are shared out in this many parts.
const SLABS: usize = 8;
/// Memory is asked for this many bytes before it is needed. The processor alone would stop at each page's end.
const AHEAD: usize = 2048;
const LINES_AHEAD: usize = 4;
const CACHE_LINE: usize = 64;

/// Each thread's own.
struct Scratch {
    panels: Vec<Matrix>,
    /// A panel before it is turned round.
    lines: Matrix,
    sums: Matrix,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        panels: vec![Matrix::zeros(DEPTH, WIDTH); MOST_PANELS],
        lines: Matrix::zeros(WIDTH, DEPTH),
        sums: Matrix::default(),
    });
}

pub fn linear(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, y: &mut Matrix) {
    match (x.rows(), weight.is_transposed) {
        (0, _) => {}
        (..FEW_ROWS, true) => by_inputs(x, weight, bias, y),
        _ => by_outputs(x, weight, bias, y),
    }
}

/// Shares out y's columns.
fn by_outputs(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, y: &mut Matrix) {
    let has_few_rows = x.rows() < FEW_ROWS;
    let panels = weight.outputs.div_ceil(WIDTH).div_ceil(4 * workers::threads());
    let size = WIDTH * panels.min(if has_few_rows { 4 * MOST_PANELS } else { MOST_PANELS });
    let mut parts: Vec<Vec<&mut [f32]>> = (0..weight.outputs.div_ceil(size)).map(|_| Vec::new()).collect();
    for row in y.data_mut().chunks_exact_mut(weight.outputs) {
        for (part, columns) in parts.iter_mut().zip(row.chunks_mut(size)) {
            part.push(columns);
        }
    }
    workers::map(parts.into_iter().zip((0..).step_by(size)), |(rows, first)| {
        let outputs = first..first + rows[0].len();
        SCRATCH.with_borrow_mut(|scratch| {
            let room = std::mem::take(&mut scratch.sums);
            let fits = room.capacity() >= rows.len() * size;
            let mut sums = if fits { room.reshaped(rows.len(), size) } else { Matrix::zeros(rows.len(), size) };
            if has_few_rows {
                dots(x, weight, outputs.clone(), &mut sums);
            } else {
                in_panels(x, weight, outputs.clone(), scratch, &mut sums);
            }
            for (index, row) in rows.into_iter().enumerate() {
                row.copy_from_slice(&sums.row(index)[..outputs.len()]);
                bias.inspect(|bias| rows::add(row, &bias[outputs.clone()]));
            }
            scratch.sums = sums;
        });
    });
}

fn in_panels(x: &Matrix, weight: &StoredMatrix, outputs: Range<usize>, scratch: &mut Scratch, sums: &mut Matrix) {
    let slab = weight.inputs.div_ceil(weight.inputs.div_ceil(DEPTH));
    let stride = sums.cols();
    for input in (0..weight.inputs).step_by(slab) {
        let inputs = input..weight.inputs.min(input + slab);
        fill_panels(weight, inputs.clone(), outputs.clone(), scratch);
        let left = view(&x.data()[input..], x.rows(), inputs.len(), weight.inputs);
        for (panel, first) in scratch.panels.iter().zip((0..outputs.len()).step_by(WIDTH)) {
            let right = view(panel.data(), inputs.len(), WIDTH.min(outputs.len() - first), WIDTH);
            let onto = if input == 0 { Onto::Zero } else { Onto::Output };
            product(left, right, onto, &mut sums.data_mut()[first..], stride);
        }
    }
}

/// Each panel is [inputs, outputs].
fn fill_panels(weight: &StoredMatrix, inputs: Range<usize>, outputs: Range<usize>, scratch: &mut Scratch) {
    let Scratch { panels, lines, .. } = scratch;
    let parts = || outputs.clone().step_by(WIDTH).map(|first| (first, WIDTH.min(outputs.end - first)));
    if weight.is_transposed {
        let (inputs, outputs) = (&inputs, &outputs);
        return with_encoding!(weight.precision, |simd, encoding| for input in inputs.clone() {
            prefetch(weight.line(input, outputs.start, outputs.len()), LINES_AHEAD * weight.line_distance());
            for (panel, (first, count)) in panels.iter_mut().zip(parts()) {
                let to = &mut panel.row_mut(input - inputs.start)[..count];
                widen_line(simd, encoding, weight.line(input, first, count), to);
            }
        });
    }
    for (panel, (first, count)) in panels.iter_mut().zip(parts()) {
        let (to, inputs) = (&mut *lines, &inputs);
        with_encoding!(weight.precision, |simd, encoding| for output in first..first + count {
            let line = weight.line(output, inputs.start, inputs.len());
            prefetch(line, LINES_AHEAD * weight.line_distance());
            widen_line(simd, encoding, line, &mut to.row_mut(output - first)[..inputs.len()]);
        });
        transpose(lines.data(), DEPTH, (count, inputs.len()), panel.data_mut(), WIDTH);
    }
}

/// With a few rows the time goes on reading W, so it is read once, from start to end.
fn dots(x: &Matrix, weight: &StoredMatrix, outputs: Range<usize>, sums: &mut Matrix) {
    with_encoding!(weight.precision, |simd, encoding| for output in outputs.clone() {
        let line = weight.line(output, 0, weight.inputs);
        for row in 0..x.rows() {
            sums.row_mut(row)[output - outputs.start] = dot(simd, encoding, line, x.row(row));
        }
    });
}

#[inline(always)]
fn dot<S: Simd, E: Encoding>(simd: S, encoding: E, line: &[u8], x: &[f32]) -> f32 {
    let lanes = width(simd);
    let mut sums = [splat(simd, 0.0); 2];
    for (weights, x) in line.chunks_exact(2 * lanes * E::BYTES).zip(x.chunks_exact(2 * lanes)) {
        prefetch(weights, AHEAD);
        for (half, sum) in sums.iter_mut().enumerate() {
            *sum = encoding
                .load(simd, weights, half * lanes)
                .mul_add(Window::new(simd, half * lanes, lanes).load(x), *sum);
        }
    }
    let mut total = (sums[0] + sums[1]).sum();
    for (place, own) in x.iter().enumerate().skip(x.len() - x.len() % (2 * lanes)) {
        total += encoding.one(line, place) * own;
    }
    total
}

/// y = b + Σᵢ x[i] × line i, with each slab of lines summed apart.
fn by_inputs(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, y: &mut Matrix) {
    let slab = weight.inputs.div_ceil(SLABS);
    // W_Q, W_K and W_V may each be a part of every line.
    let ahead = if weight.stride == weight.outputs { AHEAD } else { weight.line_distance() };
    let parts = workers::map((0..weight.inputs).step_by(slab), |first| {
        let mut part = Matrix::zeros(x.rows(), weight.outputs);
        let sums = &mut part;
        let end = weight.inputs.min(first + slab);
        with_encoding!(weight.precision, |simd, encoding| for input in first..end {
            let line = weight.line(input, 0, weight.outputs);
            for row in 0..x.rows() {
                add_line(simd, encoding, line, x.row(row)[input], ahead, sums.row_mut(row));
            }
        });
        part
    });
    for row in 0..y.rows() {
        match bias {
            Some(bias) => y.row_mut(row).copy_from_slice(bias),
            None => y.row_mut(row).fill(0.0),
        }
    }
    for part in parts {
        rows::add(y.data_mut(), part.data());
    }
}

#[inline(always)]
fn add_line<S: Simd, E: Encoding>(simd: S, encoding: E, line: &[u8], factor: f32, ahead: usize, sums: &mut [f32]) {
    let lanes = width(simd);
    let at = Window::new(simd, 0, lanes);
    for (weights, sums) in line.chunks_exact(lanes * E::BYTES).zip(sums.chunks_exact_mut(lanes)) {
        prefetch(weights, ahead);
        at.store(sums, encoding.load(simd, weights, 0).mul_add(splat(simd, factor), at.load(sums)));
    }
    let whole = sums.len() - sums.len() % lanes;
    for (place, sum) in sums.iter_mut().enumerate().skip(whole) {
        *sum += encoding.one(line, place) * factor;
    }
}

/// Asks for as many bytes as these, from so far beyond them.
#[inline(always)]
fn prefetch(bytes: &[u8], _ahead: usize) {
    for _line in bytes.chunks(CACHE_LINE) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is only a hint, and may name any address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(_line.as_ptr().wrapping_add(_ahead).cast());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use half::{bf16, f16};
    use nalgebra::DMatrix;

    use super::*;
    use crate::tensor::{MappedFile, Precision};

    #[test]
    fn agrees_with_nalgebra_in_every_precision_order_and_shape() {
        // Eighths of small numbers, so that every precision holds them and every sum is exact.
        let number = |at: usize| (at * 7919 % 31) as f32 / 8.0 - 2.0;
        for precision in [Precision::F32, Precision::F16, Precision::Bf16] {
            for (outputs, inputs, is_transposed) in [(5, 3, false), (131, 301, false), (5, 3, true), (131, 301, true)] {
                let mut file = tempfile::NamedTempFile::new().unwrap();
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
                    file: MappedFile::open(file.path()).unwrap().into(),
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
