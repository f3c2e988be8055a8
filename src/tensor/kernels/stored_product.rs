//! y = x Wᵀ + b for a W that stays in its file, on every thread. Numbers are widened to f32 as they are read.
//!
//! How the work is cut up never depends on the threads in a way that changes the order of a sum.

use std::ops::Range;

use pulp::Simd;

use super::lanes::{Window, prefetch, splat, width};
use super::product::FEW_ROWS;
use super::widen::Encoding;
use super::{packed_product, rows};
use crate::tensor::{Matrix, StoredMatrix, workers};

/// For a few rows: the outputs in one thread's share, or for a transposed W the number of shares.
const OUTPUTS_AT_ONCE: usize = 128;
const SLABS: usize = 8;
/// Memory is asked for this many bytes before it is needed. The processor alone would stop at each page's end.
const AHEAD: usize = 2048;

pub fn linear(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, y: &mut Matrix) {
    match (x.rows(), weight.is_transposed) {
        (0, _) => {}
        (..FEW_ROWS, true) => by_inputs(x, weight, bias, y),
        (..FEW_ROWS, false) => {
            let size = OUTPUTS_AT_ONCE * (weight.outputs / (8 * OUTPUTS_AT_ONCE)).clamp(1, 8);
            by_outputs(y, size, |outputs, rows| dots(x, weight, bias, outputs, rows));
        }
        _ => by_outputs(y, packed_product::share(weight.outputs), |outputs, rows| {
            packed_product::columns(x, weight, bias, outputs, rows);
        }),
    }
}

/// Shares out y's columns, `size` at a time. `work` gets some of them, and their part of each row.
fn by_outputs(y: &mut Matrix, size: usize, work: impl Fn(Range<usize>, &mut [&mut [f32]]) + Sync) {
    let (rows, outputs) = y.shape();
    let mut parts: Vec<Vec<&mut [f32]>> = (0..outputs.div_ceil(size)).map(|_| Vec::with_capacity(rows)).collect();
    for row in y.data_mut().chunks_exact_mut(outputs) {
        for (part, columns) in parts.iter_mut().zip(row.chunks_mut(size)) {
            part.push(columns);
        }
    }
    workers::map(parts.into_iter().zip((0..).step_by(size)), |(mut rows, first)| {
        work(first..first + rows[0].len(), &mut rows);
    });
}

/// With a few rows the time goes on reading W, so it is read once, from start to end.
fn dots(x: &Matrix, weight: &StoredMatrix, bias: Option<&[f32]>, outputs: Range<usize>, y: &mut [&mut [f32]]) {
    with_encoding!(weight.precision, |simd, encoding| for output in outputs.clone() {
        let line = weight.line(output, 0, weight.inputs);
        for (row, y) in y.iter_mut().enumerate() {
            y[output - outputs.start] = dot(simd, encoding, line, x.row(row)) + bias.map_or(0.0, |bias| bias[output]);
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
            for (outputs, inputs, is_transposed) in
                [(5, 3, false), (131, 301, false), (5, 3, true), (131, 301, true), (700, 40, false)]
            {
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
                    runs: None,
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
                    let dy = Matrix::from_rows(rows, outputs, &(0..rows * outputs).map(number).collect::<Vec<_>>());
                    let mut dx = Matrix::zeros(rows, inputs);
                    linear(&dy, &weight.turned(), None, &mut dx);
                    assert_eq!(dx.to_nalgebra(), dy.to_nalgebra() * wanted.transpose());
                }
            }
        }
    }
}
