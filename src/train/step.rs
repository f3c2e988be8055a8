//! One training step: a pure function of the state, the seed and the step's number.
//!
//! The batch is cut into lanes by its size alone, and their gradients are summed in a fixed order.
//! Threads only decide who computes which lane, so their number changes no bit.

use super::BUFFERS;
use super::optimizer::{OptimizerStep, State, clip_factor, learning_rate};
use crate::nn::{Edit, Model, Padding};
use crate::scenario::{Measure, ModelConfig, TrainSpec};
use crate::task::{Example, Task};
use crate::tensor::random::{Purpose, stream};
use crate::tensor::{Matrix, sum_of_squares, sum_parts, workers};

/// The most examples in one forward pass: enough to fill the products' tiles, few enough to stay in cache.
pub const SHARD: usize = 16;
const MOST_LANES: usize = 8;
/// Parameters in one piece of the update.
const PIECE: usize = 16_384;

/// Everything besides the state that a step depends on.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub model: &'a Model,
    pub task: &'a Task,
    pub train: &'a TrainSpec,
    pub seed: u64,
    /// Interventions that apply in training.
    pub edits: &'a [Edit],
    /// The step at which this optimizer took over, with moments of zero.
    pub optimizer_since: usize,
}

/// What a step reports. The loss is the batch's, before the update; the norm is before clipping.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepMetrics {
    pub loss: f32,
    pub grad_norm: f32,
    pub learning_rate: f32,
}

impl StepMetrics {
    /// For one of [`Measure::OF_STEPS`].
    pub fn get(self, measure: Measure) -> f32 {
        match measure {
            Measure::LearningRate => self.learning_rate,
            Measure::GradNorm => self.grad_norm,
            _ => self.loss,
        }
    }
}

/// How many parts of a batch have a gradient of their own.
pub fn micro_batch_count(model: &ModelConfig, batch: usize) -> usize {
    // An RNN's products have a row for each example, a Transformer's for each token, so it can split a smaller batch.
    let splits_from = if matches!(model, ModelConfig::Rnn(_)) { SHARD } else { 4 };
    if batch < splits_from { 1 } else { batch.div_ceil(SHARD).next_multiple_of(2).min(MOST_LANES) }
}

/// The working memory of training. One serves any number of models, in turn.
#[derive(Default)]
pub struct Trainer {
    /// One for each lane, and one for their sum. Each is written by one core at a time, which keeps it in that core's cache.
    gradients: Vec<Matrix>,
}

impl Trainer {
    /// None, with the state untouched, if the loss or the gradient is not finite.
    pub fn step(&mut self, recipe: Recipe, state: &mut State) -> Option<StepMetrics> {
        let Recipe { model, task, train, .. } = recipe;
        let step = state.step + 1;
        let len = recipe.model.tensors.len;
        let examples = task.batch(step, train.batch, train.shuffle);
        let labels: usize = examples.iter().map(|example| example.target.len() + 1).sum();
        let whole = WholeBatch {
            recipe,
            step,
            weights: &state.weights,
            padding: model.padding(&examples),
            share: 1.0 / labels as f32,
        };

        let per_lane = train.batch.div_ceil(micro_batch_count(&model.config, train.batch));
        let lanes = train.batch.div_ceil(per_lane);
        let mut gradients = self.gradients(lanes + usize::from(lanes > 1), len);
        let parts = examples.chunks(per_lane).zip(&mut gradients).enumerate();
        let losses =
            workers::map(parts, |(lane, (examples, gradient))| whole.run_lane(lane * per_lane, examples, gradient));
        let loss = (losses.iter().sum::<f64>() / labels as f64) as f32;

        let grad_norm = sum_lanes(&mut gradients).sqrt() as f32;
        if !(loss.is_finite() && grad_norm.is_finite()) {
            return None;
        }
        let rate = learning_rate(train, step);
        let update = OptimizerStep::new(train, rate, step - recipe.optimizer_since, clip_factor(train, grad_norm));
        state.moments.take_if(|_| state.step == recipe.optimizer_since);
        let [first, second] = state.moments.get_or_insert_with(|| [model.tensors.zeros(), model.tensors.zeros()]);
        let moments = first.data_mut().chunks_mut(PIECE).zip(second.data_mut().chunks_mut(PIECE));
        let pieces =
            state.weights.data_mut().chunks_mut(PIECE).zip(gradients[gradients.len() - 1].chunks(PIECE)).zip(moments);
        workers::map(pieces, |((weights, gradient), moments)| update.apply(weights, gradient, moments.into()));
        state.step = step;
        Some(StepMetrics { loss, grad_norm, learning_rate: rate as f32 })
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

/// What every lane takes from the batch as a whole.
struct WholeBatch<'a> {
    recipe: Recipe<'a>,
    step: usize,
    weights: &'a Matrix,
    padding: Padding,
    /// Each label's share of the loss.
    share: f32,
}

impl WholeBatch<'_> {
    /// Fills `gradient` and returns the summed loss, for the examples from row `first` of the batch on.
    fn run_lane(&self, first: usize, examples: &[Example], gradient: &mut [f32]) -> f64 {
        let Recipe { model, train, seed, edits, .. } = self.recipe;
        gradient.fill(0.0);
        let size = examples.len().div_ceil(examples.len().div_ceil(SHARD));
        let shard = |(index, examples): (usize, &[Example])| {
            let rows = (first + index * size..).take(examples.len());
            let generators = rows.map(|row| stream(seed, Purpose::Dropout, &[self.step, row])).collect();
            BUFFERS.with_borrow_mut(|buffers| {
                let mut pass = model.pass(self.weights.data(), edits, buffers).with_dropout(generators);
                let losses =
                    model.forward(&mut pass, &model.batch(examples, self.padding), train.label_smoothing).losses;
                let total: f64 = pass.tape.value(losses).data().iter().copied().map(f64::from).sum();
                pass.tape.backward(losses, self.share, gradient);
                total
            })
        };
        examples.chunks(size).enumerate().map(shard).sum()
    }
}

/// Leaves the lanes' sum in the last gradient, and returns the sum of its squares.
fn sum_lanes(gradients: &mut [&mut [f32]]) -> f64 {
    let Some((total, lanes)) = gradients.split_last_mut() else { return 0.0 };
    let squares = workers::map(total.chunks_mut(PIECE).enumerate(), |(index, piece)| {
        let parts: Vec<&[f32]> = lanes.iter().map(|lane| &lane[index * PIECE..][..piece.len()]).collect();
        if parts.is_empty() { sum_of_squares(piece) } else { sum_parts(piece, &parts) }
    });
    squares.iter().sum()
}
