//! The `train` block.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{IdleKey, below_one, idle, within};
use crate::error::{Result, require};
use crate::limits;

named! { Optimizer { Adam = "adam", Adamw = "adamw", Sgd = "sgd" } }
named! { Schedule { Constant = "constant", Cosine = "cosine", InverseSqrt = "inverse_sqrt" } }

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainSpec {
    pub steps: usize,
    pub batch: usize,
    pub optimizer: Optimizer,
    pub learning_rate: f64,
    pub betas: [f64; 2],
    pub epsilon: f64,
    pub momentum: f64,
    pub weight_decay: f64,
    /// Steps over which the rate rises from 0.
    pub warmup: usize,
    pub schedule: Schedule,
    /// The gradient's largest norm; 0 is off.
    pub clip: f64,
    pub label_smoothing: f32,
    /// False takes a file's examples in order.
    pub shuffle: bool,
    /// Default: about 20 times a run. 0 measures only the first and last step.
    pub eval_every: Option<usize>,
    /// Steps a second on screen; 0 is flat out. Default: a run lasts about 20 s.
    pub pace: Option<f64>,
}

impl Default for TrainSpec {
    fn default() -> Self {
        Self {
            steps: 600,
            batch: 32,
            optimizer: Optimizer::Adam,
            learning_rate: 0.003,
            betas: [0.9, 0.999],
            epsilon: 1e-8,
            momentum: 0.0,
            weight_decay: 0.0,
            warmup: 0,
            schedule: Schedule::Constant,
            clip: 1.0,
            label_smoothing: 0.0,
            shuffle: true,
            eval_every: None,
            pace: None,
        }
    }
}

impl TrainSpec {
    pub fn evaluates_at(&self, step: usize) -> bool {
        step == self.steps || step.is_multiple_of(self.evaluation_interval())
    }

    pub fn evaluation_interval(&self) -> usize {
        self.eval_every.unwrap_or(self.steps.div_ceil(20))
    }

    pub fn pace(&self) -> f64 {
        self.pace.unwrap_or((self.steps as f64 / 20.0).max(1.0))
    }

    pub(super) fn check(&self) -> Result<()> {
        within("steps", self.steps, 0, limits::STEPS)?;
        within("batch", self.batch, 1, usize::MAX)?;
        let amounts = [
            ("learning_rate", self.learning_rate),
            ("weight_decay", self.weight_decay),
            ("momentum", self.momentum),
            ("clip", self.clip),
            ("pace", self.pace()),
        ];
        for (key, value) in amounts {
            require(value >= 0.0, key, || format!("is {value}, and must be 0 or more"))?;
        }
        require(self.epsilon as f32 > 0.0, "epsilon", || format!("is {}, and must be above 0", self.epsilon))?;
        below_one("betas.0", self.betas[0])?;
        below_one("betas.1", self.betas[1])?;
        below_one("label_smoothing", self.label_smoothing.into())
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        let sgd = self.optimizer == Optimizer::Sgd;
        idle([
            (sgd, "train.betas", "sgd does not use it"),
            (sgd, "train.epsilon", "sgd does not use it"),
            (!sgd, "train.momentum", "only sgd uses it"),
        ])
    }
}
