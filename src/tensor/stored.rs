//! Weights that stay in their files, mapped into memory, in the precision and the order that they were published in.
//!
//! A [`Param`] still names a place in one flat list. That list is never made: each stretch of it points into a file.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::kernels::widen::{Precision, widen};
use super::{MappedFile, Param};
use crate::error::{Error, Result};

/// A matrix of [outputs, inputs] in a file.
#[derive(Clone)]
pub struct StoredMatrix {
    pub file: Arc<MappedFile>,
    /// Of its first byte, which need not be aligned.
    pub start: usize,
    pub precision: Precision,
    pub outputs: usize,
    pub inputs: usize,
    /// The file has a line for each input, as GPT-2's does, and not one for each output.
    pub is_transposed: bool,
    /// How many numbers lie between the starts of two lines.
    pub stride: usize,
    /// Some where other matrices' lines lie between this one's.
    pub runs: Option<Runs>,
}

/// GPT-NeoX keeps a head's rows of W_Q, W_K and W_V together, and then the next head's.
#[derive(Clone, Copy)]
pub struct Runs {
    /// Lines in each run, and from the start of one to the start of the next.
    pub len: usize,
    pub pitch: usize,
    /// Lines of the runs that come before this matrix's first.
    pub skipped: usize,
}

impl StoredMatrix {
    /// `count` numbers of one line of the file.
    #[inline(always)]
    pub(super) fn line(&self, line: usize, first: usize, count: usize) -> &[u8] {
        let size = self.precision.bytes();
        let line = self
            .runs
            .map_or(line, |Runs { len, pitch, skipped }| (line + skipped) / len * pitch + (line + skipped) % len);
        &self.file[self.start + (line * self.stride + first) * size..][..count * size]
    }

    /// In bytes.
    #[inline(always)]
    pub(super) fn line_distance(&self) -> usize {
        self.stride * self.precision.bytes()
    }

    fn with_outputs(&self, first: usize, outputs: usize) -> Self {
        if let Some(runs) = self.runs {
            return Self { runs: Some(Runs { skipped: runs.skipped + first, ..runs }), outputs, ..self.clone() };
        }
        let skipped = if self.is_transposed { first } else { first * self.stride };
        Self { start: self.start + skipped * self.precision.bytes(), outputs, ..self.clone() }
    }

    /// The same numbers, as a matrix from its outputs to its inputs.
    pub(super) fn turned(&self) -> Self {
        Self { outputs: self.inputs, inputs: self.outputs, is_transposed: !self.is_transposed, ..self.clone() }
    }

    /// Numbers that are in no file: [outputs, inputs].
    pub fn of_numbers(numbers: &[f32], inputs: usize) -> std::io::Result<Self> {
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let (file, outputs) = (Arc::new(MappedFile::of_bytes(&bytes)?), numbers.len() / inputs);
        Ok(Self {
            file,
            start: 0,
            precision: Precision::F32,
            outputs,
            inputs,
            is_transposed: false,
            stride: inputs,
            runs: None,
        })
    }

    /// Line after line, as the file has them.
    pub fn numbers(&self) -> Vec<f32> {
        let [lines, length] =
            if self.is_transposed { [self.inputs, self.outputs] } else { [self.outputs, self.inputs] };
        let mut numbers = vec![0.0; lines * length];
        for (line, to) in numbers.chunks_exact_mut(length).enumerate() {
            widen(self.precision, self.line(line, 0, length), to);
        }
        numbers
    }

    /// [inputs, outputs]
    pub fn transposed(&self) -> DMatrix<f32> {
        let make = if self.is_transposed { DMatrix::from_row_slice } else { DMatrix::from_column_slice };
        make(self.inputs, self.outputs, &self.numbers())
    }
}

/// Each list is by rising place in the flat list.
#[derive(Default)]
pub struct StoredWeights {
    pub matrices: Vec<(usize, StoredMatrix)>,
    /// Biases and gains are few, and are copied.
    pub vectors: Vec<(usize, Vec<f32>)>,
    pub files: Vec<Arc<MappedFile>>,
}

impl StoredWeights {
    pub fn bytes(&self) -> usize {
        self.matrices.iter().map(|(_, matrix)| matrix.outputs * matrix.inputs * matrix.precision.bytes()).sum()
    }

    pub fn check_unchanged(&self) -> Result<()> {
        let Some(file) = self.files.iter().find(|file| file.has_changed()) else { return Ok(()) };
        let error = Error::failure(format!("{} was changed or cut short while it was open", file.path.display()));
        Err(error.help("open the model again once it has been written"))
    }

    pub fn matrix(&self, param: Param) -> StoredMatrix {
        let (skipped, whole) = holder(&self.matrices, param);
        whole.with_outputs(skipped / param.stride, param.rows)
    }

    pub fn vector(&self, param: Param) -> &[f32] {
        let (skipped, whole) = holder(&self.vectors, param);
        &whole[skipped..][..param.cols]
    }
}

/// The part that a param lies in, and how far into it.
fn holder<T>(parts: &[(usize, T)], param: Param) -> (usize, &T) {
    let (start, part) = &parts[parts.partition_point(|(start, _)| *start <= param.offset) - 1];
    (param.offset - start, part)
}
