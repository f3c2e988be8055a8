//! A branch as stretches of steps, each with its own settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Setup;
use crate::nn::Hook;
use crate::train::{Recipe, State, StepMetrics, Trainer};

/// Settings that hold from a step on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingChange {
    pub step: usize,
    pub settings: Vec<String>,
}

/// A stretch of steps with one setup.
#[derive(Clone)]
pub(super) struct Segment {
    pub from: usize,
    pub setup: Arc<Setup>,
    pub optimizer_since: usize,
    /// The step whose heads decide the roles of the interventions that apply in training.
    pub roles_at: usize,
    /// Those interventions, once their heads are found.
    pub training_hooks: Option<Vec<Hook>>,
}

impl Segment {
    pub fn first(setup: Arc<Setup>) -> Self {
        Self { from: 0, setup, optimizer_since: 0, roles_at: 0, training_hooks: None }
    }

    /// None, with the state untouched, if a number is not finite.
    pub fn step(&self, state: &mut State, trainer: &mut Trainer) -> Option<StepMetrics> {
        let frozen = self.setup.timeline.weights(state).frozen;
        let recipe = Recipe {
            model: &self.setup.model,
            frozen: frozen.as_deref(),
            task: self.setup.task.as_ref().filter(|_| self.setup.can.train)?,
            train: &self.setup.scenario.train,
            seed: self.setup.seed,
            hooks: self.training_hooks.as_deref().unwrap_or_default(),
            optimizer_since: self.optimizer_since,
        };
        trainer.step(recipe, state)
    }
}
