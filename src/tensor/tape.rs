//! Reverse-mode gradients. Each operation computes its value, and leaves behind a closure
//! that turns the gradient of the loss at its output into gradients at its inputs.

use std::ops::Range;

use nalgebra::DMatrix;

use super::kernels::product::Onto;
use super::kernels::rows;
use super::{Matrix, Param, WeightsView, cancel, workers};

/// A matrix on the tape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Var(usize);

/// Up to so many numbers, a matrix has room for a power of two. A larger one could waste too much.
const ROUNDED_UP: usize = 1 << 22;

/// A large model's numbers go to the threads in pieces of about this many.
pub(super) const PIECE: usize = 1 << 14;

/// Spare matrices by size. The one given back last is taken first, while it is still in cache.
#[derive(Default)]
pub struct Buffers {
    by_size: Vec<Vec<Matrix>>,
}

impl Buffers {
    pub fn bytes(&self) -> usize {
        self.by_size.iter().enumerate().map(|(size, spares)| (spares.len() * size_of::<f32>()) << size).sum()
    }

    /// A matrix that holds leftovers.
    pub(super) fn take(&mut self, rows: usize, cols: usize) -> Matrix {
        let count = rows * cols;
        if count > ROUNDED_UP {
            let spares = self.by_size.iter_mut().skip(count.ilog2() as usize).take(2);
            // One that is too small is dropped, or a growing input would leave a spare of every size.
            let spare = spares.filter_map(Vec::pop).find(|spare| spare.capacity() >= count);
            return spare.unwrap_or_else(|| Matrix::zeros(1, count)).reshaped(rows, cols);
        }
        let capacity = count.next_power_of_two();
        let spare = self.by_size.get_mut(capacity.ilog2() as usize).and_then(Vec::pop);
        spare.unwrap_or_else(|| Matrix::zeros(1, capacity)).reshaped(rows, cols)
    }

    pub(super) fn give(&mut self, matrix: Matrix) {
        if let Some(size) = matrix.capacity().checked_ilog2().map(|size| size as usize) {
            self.by_size.resize_with(self.by_size.len().max(size + 1), Vec::new);
            self.by_size[size].push(matrix);
        }
    }
}

type BackwardFn = Box<dyn FnOnce(&mut Backward, &Matrix)>;

pub struct Tape<'a> {
    pub weights: WeightsView<'a>,
    values: Vec<Matrix>,
    backward_fns: Vec<Option<BackwardFn>>,
    grads: Vec<Option<Matrix>>,
    buffers: &'a mut Buffers,
}

impl<'a> Tape<'a> {
    pub fn new(weights: impl Into<WeightsView<'a>>, buffers: &'a mut Buffers) -> Self {
        Self { weights: weights.into(), values: Vec::new(), backward_fns: Vec::new(), grads: Vec::new(), buffers }
    }

    pub fn value(&self, var: Var) -> &Matrix {
        &self.values[var.0]
    }

    /// A bias or a gain.
    pub fn vector(&self, param: Param) -> &'a [f32] {
        self.weights.vector(param)
    }

    /// d loss / d value, after [`Self::backward_keeping`]. None where the loss does not depend on it.
    pub fn grad(&self, var: Var) -> Option<&Matrix> {
        self.grads.get(var.0)?.as_ref()
    }

    /// Numbers that no gradient flows out of.
    pub fn constant_rows<'r>(&mut self, rows: impl ExactSizeIterator<Item = &'r [f32]>, cols: usize) -> Var {
        let mut value = self.blank((rows.len(), cols));
        for (index, row) in rows.enumerate() {
            value.row_mut(index).copy_from_slice(row);
        }
        self.constant(value)
    }

    pub fn constant_matrix(&mut self, matrix: &DMatrix<f32>) -> Var {
        let transposed = matrix.transpose();
        self.constant_rows(transposed.as_slice().chunks_exact(matrix.ncols()), matrix.ncols())
    }

    pub fn zeros(&mut self, rows: usize, cols: usize) -> Var {
        let mut zeros = self.blank((rows, cols));
        zeros.data_mut().fill(0.0);
        self.constant(zeros)
    }

    /// Rows to be written before they are read. Memory that is never written is never taken.
    pub fn unwritten(&mut self, rows: usize, cols: usize) -> Var {
        let leftovers = self.blank((rows, cols));
        self.constant(leftovers)
    }

    /// A place for [`Self::rewind`] to return to.
    pub fn mark(&self) -> Var {
        Var(self.values.len())
    }

    /// Forgets everything since the mark.
    pub fn rewind(&mut self, mark: Var) {
        self.backward_fns.truncate(mark.0);
        for value in self.values.drain(mark.0..).rev() {
            self.buffers.give(value);
        }
    }

    /// As [`Self::rewind`], but these distinct values stay, as constants under new names.
    pub fn rewind_keeping<'v>(&mut self, mark: Var, kept: impl Iterator<Item = &'v mut Var>) {
        let newer = kept.filter(|var| var.0 >= mark.0);
        let kept: Vec<_> = newer.map(|var| (std::mem::take(&mut self.values[var.0]), var)).collect();
        self.rewind(mark);
        for (value, var) in kept {
            *var = self.constant(value);
        }
    }

    /// Frees a value that nothing will read again, forward or backward, so that its memory is reused while still in cache.
    pub fn discard(&mut self, var: Var) {
        self.buffers.give(self.values[var.0].hollow_out());
    }

    /// Adds to `gradient` that of `factor` × the sum of `loss`. Values are used up on the way.
    pub fn backward(mut self, loss: Var, factor: f32, gradient: &mut [f32]) {
        self.run_backward(loss, factor, gradient, false);
    }

    /// As [`Self::backward`], but every value and gradient stays to be looked at.
    pub fn backward_keeping(&mut self, loss: Var, factor: f32, gradient: &mut [f32]) {
        self.run_backward(loss, factor, gradient, true);
    }

    fn run_backward(&mut self, loss: Var, factor: f32, gradient: &mut [f32], keep: bool) {
        self.grads.resize_with(self.values.len(), || None);
        let mut seed = self.blank(self.value(loss).shape());
        seed.data_mut().fill(factor);
        self.grads[loss.0] = Some(seed);
        for index in (0..=loss.0).rev() {
            cancel::check();
            let mut grad = self.grads[index].take();
            if let (Some(backward_fn), Some(dy)) = (self.backward_fns[index].take(), &grad) {
                let weights = self.weights;
                let values = Values(&self.values);
                let grads = Grads { values, grads: &mut self.grads, buffers: self.buffers };
                let mut back =
                    Backward { weights, weight_grads: gradient, values, output: Var(index), passes_to: None, grads };
                backward_fn(&mut back, dy);
                match back.passes_to {
                    Some(input) if keep => back.grads.add(input, dy),
                    Some(input) => back.grads.put(input, grad.take().unwrap_or_default()),
                    None => {}
                }
            }
            if keep {
                self.grads[index] = grad;
            } else {
                self.buffers.give(std::mem::take(&mut self.values[index]));
                self.buffers.give(grad.unwrap_or_default());
            }
        }
    }

    /// A matrix for an operation to fill.
    pub(super) fn blank(&mut self, (rows, cols): (usize, usize)) -> Matrix {
        self.buffers.take(rows, cols)
    }

    /// Has `fill` write the output, from some place in it on. A large model's is cut into whole `unit`s, for every thread.
    pub(super) fn in_pieces(&self, output: &mut Matrix, unit: usize, fill: impl Fn(Range<usize>, &mut [f32]) + Sync) {
        let len = output.data().len();
        if !self.weights.are_stored() {
            return fill(0..len, output.data_mut());
        }
        let size = PIECE.next_multiple_of(unit);
        workers::map(output.data_mut().chunks_mut(size).zip((0..).step_by(size)), |(piece, start)| {
            fill(start..start + piece.len(), piece);
        });
    }

    pub(super) fn constant(&mut self, value: Matrix) -> Var {
        self.values.push(value);
        self.backward_fns.push(None);
        Var(self.values.len() - 1)
    }

    pub(super) fn copy_of(&mut self, var: Var) -> Matrix {
        let mut copy = self.blank(self.value(var).shape());
        copy.data_mut().copy_from_slice(self.value(var).data());
        copy
    }

    pub(super) fn release(&mut self, scratch: Matrix) {
        self.buffers.give(scratch);
    }

    pub(super) fn value_mut(&mut self, var: Var) -> &mut Matrix {
        &mut self.values[var.0]
    }

    pub(super) fn record(&mut self, value: Matrix, backward_fn: impl FnOnce(&mut Backward, &Matrix) + 'static) -> Var {
        cancel::check();
        self.values.push(value);
        self.backward_fns.push(Some(Box::new(backward_fn)));
        Var(self.values.len() - 1)
    }
}

impl Drop for Tape<'_> {
    fn drop(&mut self) {
        self.rewind(Var(0));
        for grad in self.grads.drain(..).flatten() {
            self.buffers.give(grad);
        }
    }
}

/// What an operation's backward rule works with.
pub(super) struct Backward<'a> {
    pub weights: WeightsView<'a>,
    pub weight_grads: &'a mut [f32],
    pub values: Values<'a>,
    /// The operation's own result.
    pub output: Var,
    /// Set by a rule whose input has the very same gradient, which then needs no copy.
    pub passes_to: Option<Var>,
    pub grads: Grads<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Values<'a>(&'a [Matrix]);

impl<'a> Values<'a> {
    pub fn of(self, var: Var) -> &'a Matrix {
        &self.0[var.0]
    }
}

/// d loss / d value for each value. A value that is used twice gets the sum of two gradients.
pub(super) struct Grads<'a> {
    values: Values<'a>,
    grads: &'a mut [Option<Matrix>],
    pub buffers: &'a mut Buffers,
}

impl Grads<'_> {
    /// A matrix shaped like the value, to fill and then [`Self::put`].
    pub fn blank(&mut self, var: Var) -> Matrix {
        let (rows, cols) = self.values.of(var).shape();
        self.buffers.take(rows, cols)
    }

    /// The gradient so far, to add to and then [`Self::put`] back.
    pub fn take(&mut self, var: Var) -> Matrix {
        self.grads[var.0].take().unwrap_or_else(|| {
            let mut zeros = self.blank(var);
            zeros.data_mut().fill(0.0);
            zeros
        })
    }

    /// As [`Self::take`], for products that cover the whole gradient and so need no zeros to start from.
    pub fn take_for_product(&mut self, var: Var) -> (Matrix, Onto<'static>) {
        match self.grads[var.0].take() {
            Some(grad) => (grad, Onto::Output),
            None => (self.blank(var), Onto::Zero),
        }
    }

    pub fn put(&mut self, var: Var, grad: Matrix) {
        match &mut self.grads[var.0] {
            Some(total) => {
                rows::add(total.data_mut(), grad.data());
                self.buffers.give(grad);
            }
            empty => *empty = Some(grad),
        }
    }

    pub fn add(&mut self, var: Var, grad: &Matrix) {
        match &mut self.grads[var.0] {
            Some(total) => rows::add(total.data_mut(), grad.data()),
            None => self.grads[var.0] = Some(self.copy(grad)),
        }
    }

    pub fn copy(&mut self, matrix: &Matrix) -> Matrix {
        let mut copy = self.buffers.take(matrix.rows(), matrix.cols());
        copy.data_mut().copy_from_slice(matrix.data());
        copy
    }

    /// Has the value's rule run, though nothing is handed to it here.
    pub fn wake(&mut self, var: Var) {
        self.grads[var.0].get_or_insert_default();
    }
}
