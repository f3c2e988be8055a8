//! Learning-rate schedules and optimizers, each as PyTorch's.

use std::f64::consts::PI;
use std::sync::Arc;

use super::PIECE;
use crate::scenario::{Optimizer, Schedule, TrainSpec};
use crate::tensor::{AdamStep, Matrix, SgdStep, workers};

/// Everything that the next step depends on, besides the scenario.
#[derive(Clone)]
pub struct State {
    /// The number of updates so far.
    pub step: usize,
    /// Shared with any checkpoint or keyframe of this step, and copied only if one is still there at the next.
    pub weights: Arc<Matrix>,
    /// Adam's running means and squares, or SGD's velocities. None at step 0, and in a keyframe saved without them.
    pub moments: Option<[Matrix; 2]>,
}

impl State {
    /// A weight and its two moments.
    pub const BYTES_PER_PARAMETER: usize = 3 * size_of::<f32>();

    pub fn start(weights: Arc<Matrix>) -> Self {
        Self { step: 0, weights, moments: None }
    }

    /// Whether training from here gives what it gave before at this step. Without the moments it would not.
    pub fn leads_to(&self, step: usize) -> bool {
        self.step == step || (self.step < step && (self.step == 0 || self.moments.is_some()))
    }

    #[cfg(any(test, feature = "workbench"))]
    pub fn bytes(&self) -> usize {
        size_of_val(self.weights.data()) * if self.moments.is_some() { 3 } else { 1 }
    }
}

/// The rate of step `step`, counted from 1.
pub fn learning_rate(train: &TrainSpec, step: usize) -> f64 {
    let t = step as f64;
    let warmup = train.warmup as f64;
    let steps = train.steps as f64;
    let share = match train.schedule {
        _ if step <= train.warmup => t / warmup,
        Schedule::Constant => 1.0,
        Schedule::Cosine => (1.0 + (PI * (t - warmup - 1.0) / (steps - warmup).max(1.0)).cos()) / 2.0,
        Schedule::InverseSqrt => (warmup.max(1.0) / t).sqrt(),
    };
    train.learning_rate * share
}

pub fn clip_factor(train: &TrainSpec, norm: f32) -> f32 {
    if train.clip > 0.0 { (train.clip as f32 / (norm + 1e-6)).min(1.0) } else { 1.0 }
}

/// One update of every weight. `tensor/plain.rs` has Adam's equations.
pub struct OptimizerStep {
    rule: UpdateRule,
    /// The optimizer has only just taken over, so its moments start from zero.
    is_first: bool,
}

#[derive(Clone, Copy)]
enum UpdateRule {
    Adam(AdamStep),
    Sgd(SgdStep),
}

impl OptimizerStep {
    /// For this optimizer's `count`th update.
    pub fn new(train: &TrainSpec, rate: f64, count: usize, clip_factor: f32) -> Self {
        Self { rule: UpdateRule::new(train, rate, count, clip_factor), is_first: count == 1 }
    }

    /// PyTorch's `step` and `zero_grad` in one.
    pub fn apply(self, state: &mut State, gradient: &mut [f32]) {
        state.moments.take_if(|_| self.is_first);
        let zeros = || Matrix::zeros(1, gradient.len());
        let [first, second] = state.moments.get_or_insert_with(|| [zeros(), zeros()]);
        let weights = Arc::make_mut(&mut state.weights).data_mut().chunks_mut(PIECE);
        let moments = first.data_mut().chunks_mut(PIECE).zip(second.data_mut().chunks_mut(PIECE));
        let pieces = weights.zip(gradient.chunks_mut(PIECE)).zip(moments);
        workers::map(pieces, |((weights, gradient), (first, second))| {
            match self.rule {
                UpdateRule::Adam(step) => step.apply(weights, gradient, first, second),
                UpdateRule::Sgd(step) => step.apply(weights, gradient, first),
            }
            gradient.fill(0.0);
        });
    }
}

impl UpdateRule {
    fn new(train: &TrainSpec, rate: f64, count: usize, clip_factor: f32) -> Self {
        let decay = train.weight_decay as f32;
        if train.optimizer == Optimizer::Sgd {
            return Self::Sgd(SgdStep { clip_factor, decay, momentum: train.momentum as f32, rate: rate as f32 });
        }
        let decoupled = train.optimizer == Optimizer::Adamw;
        // The moments start at zero, so early on they are too small by these factors.
        let [first, second] = train.betas.map(|beta| 1.0 - beta.powf(count as f64));
        Self::Adam(AdamStep {
            clip_factor,
            decay: if decoupled { 0.0 } else { decay },
            shrink: if decoupled { (1.0 - rate * train.weight_decay) as f32 } else { 1.0 },
            betas: train.betas.map(|beta| beta as f32),
            complements: train.betas.map(|beta| (1.0 - beta) as f32),
            epsilon: train.epsilon as f32,
            step_size: (rate / first) as f32,
            correction: second.sqrt().recip() as f32,
        })
    }
}
