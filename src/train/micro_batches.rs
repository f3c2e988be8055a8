//! Gradient accumulation across threads.
//!
//! A batch is cut into micro-batches by its size alone, and their gradients are summed in a fixed order.
//! Threads only decide who computes which, so their number changes no bit.

use super::{PIECE, with_buffers};
use crate::nn::{Model, ModelConfig};
use crate::tensor::{Buffers, Matrix, drain_parts, sum_of_squares, workers};
use crate::tokens::Example;

/// The most examples in one forward pass: enough to fill the products' tiles, few enough to stay in cache.
pub const SHARD: usize = 16;
const MOST_MICRO_BATCHES: usize = 8;

/// How many parts of a batch have a gradient of their own.
pub fn micro_batch_count(model: &ModelConfig, batch: usize) -> usize {
    // The threads share each product of a frozen matrix instead, and so read it once.
    if model.is_frozen() {
        return 1;
    }
    // An RNN's products have a row for each example, a Transformer's for each token, so it can split a smaller batch.
    let splits_from = if matches!(model, ModelConfig::Rnn(_)) { SHARD } else { 4 };
    if batch < splits_from { 1 } else { batch.div_ceil(SHARD).next_multiple_of(2).min(MOST_MICRO_BATCHES) }
}

/// A gradient for each micro-batch, and one for their sum. All are zero between steps: whatever reads one last clears it,
/// piece by piece, while the piece is still in cache.
#[derive(Default)]
pub struct MicroBatches {
    gradients: Vec<Matrix>,
}

/// Over the whole batch.
pub struct Accumulated<'a> {
    pub loss: f64,
    /// To be cleared by its reader.
    pub gradient: &'a mut [f32],
    pub grad_norm: f32,
}

impl MicroBatches {
    /// `run` gets the number of a row of the batch and a shard of examples from there on. It adds to the gradient, and
    /// returns their loss.
    pub fn accumulate(
        &mut self,
        model: &Model,
        examples: &[Example],
        run: impl Fn(usize, &[Example], &mut [f32], &mut Buffers) -> f64 + Sync,
    ) -> Accumulated<'_> {
        let size = examples.len().div_ceil(micro_batch_count(&model.config, examples.len()));
        let count = examples.len().div_ceil(size);
        let mut gradients = self.gradients(count + usize::from(count > 1), model.tensors.len);
        let micro_batches = examples.chunks(size).zip(&mut gradients).enumerate();
        let losses = workers::map(micro_batches, |(index, (examples, gradient))| {
            let shard = examples.len().div_ceil(examples.len().div_ceil(SHARD));
            let first_rows = (index * size..).step_by(shard);
            let shards = examples.chunks(shard).zip(first_rows);
            with_buffers(|buffers| {
                shards.map(|(examples, first_row)| run(first_row, examples, gradient, buffers)).sum::<f64>()
            })
        });
        let gradient = gradients.pop().expect("a batch is never empty");
        let grad_norm = sum_into(gradient, &mut gradients).sqrt() as f32;
        Accumulated { loss: losses.iter().sum(), gradient, grad_norm }
    }

    fn gradients(&mut self, count: usize, len: usize) -> Vec<&mut [f32]> {
        self.gradients.resize_with(self.gradients.len().max(count), Matrix::default);
        let fitted = self.gradients[..count].iter_mut().map(|gradient| {
            if gradient.cols() < len {
                *gradient = Matrix::zeros(1, len);
            }
            &mut gradient.data_mut()[..len]
        });
        fitted.collect()
    }
}

/// Returns the sum of the total's squares. With no parts, the total is already what it should be.
fn sum_into(total: &mut [f32], parts: &mut [&mut [f32]]) -> f64 {
    let mut parts: Vec<_> = parts.iter_mut().map(|part| part.chunks_mut(PIECE)).collect();
    let next_of_each = std::iter::repeat_with(|| parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>());
    let squares = workers::map(total.chunks_mut(PIECE).zip(next_of_each), |(piece, mut parts)| {
        if parts.is_empty() { sum_of_squares(piece) } else { drain_parts(piece, &mut parts) }
    });
    squares.iter().sum()
}
