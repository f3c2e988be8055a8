//! Settings that change part-way through a branch.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Branch, Plan, Setup};
use crate::error::Result;
use crate::nn::Hook;
use crate::scenario::{Intervention, Optimizer};
use crate::train::{self, Recipe, State, StepMetrics, Trainer};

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
    roles_at: usize,
    /// Those interventions, once their heads are found.
    pub training_hooks: Option<Vec<Hook>>,
}

impl Segment {
    pub fn first(setup: Arc<Setup>) -> Self {
        Self { from: 0, setup, optimizer_since: 0, roles_at: 0, training_hooks: None }
    }

    /// None, with the state untouched, if a number is not finite.
    pub fn step(&self, state: &mut State, trainer: &mut Trainer) -> Option<StepMetrics> {
        let recipe = Recipe {
            model: &self.setup.model,
            task: self.setup.task.as_ref().filter(|_| self.setup.trains())?,
            train: &self.setup.scenario.train,
            seed: self.setup.seed,
            hooks: self.training_hooks.as_deref().unwrap_or_default(),
            optimizer_since: self.optimizer_since,
        };
        trainer.step(recipe, state)
    }
}

impl Branch {
    pub(super) fn segment(&self, step: usize) -> usize {
        self.segments.partition_point(|segment| segment.from <= step) - 1
    }

    /// The setup at the cursor.
    pub fn setup(&self) -> &Arc<Setup> {
        &self.segments[self.segment(self.step())].setup
    }

    pub fn first(&self) -> &Arc<Setup> {
        &self.segments[0].setup
    }

    pub fn latest(&self) -> &Arc<Setup> {
        &self.segments[self.segments.len() - 1].setup
    }

    /// Finds the heads of the interventions that apply in training, for the segment at the cursor.
    pub(super) fn find_training_heads(&mut self, trainer: &mut Trainer) -> Result<()> {
        let index = self.segment(self.step());
        let Segment { setup, roles_at, training_hooks: None, .. } = self.segments[index].clone() else { return Ok(()) };
        let in_training: Vec<&Intervention> = setup.scenario.interventions.iter().filter(|one| one.training).collect();
        let mut past = None;
        if roles_at != self.step() && in_training.iter().any(|one| one.selector().role().is_some()) {
            past.insert(self.split_off(roles_at)).seek(roles_at, trainer)?;
        }
        let judge = past.as_mut().unwrap_or(self);
        let hooks = train::resolve(&setup.model.heads(), in_training, judge)?;
        self.segments[index].training_hooks = Some(hooks);
        Ok(())
    }

    /// Changes settings from the last step on.
    pub(super) fn change(&mut self, plan: &Plan, settings: &[String]) -> Result<()> {
        let interventions = self.latest().scenario.interventions.clone();
        self.add_change(plan, SettingChange { step: self.last_step(), settings: settings.to_vec() })?;
        if self.latest().scenario.model.is_worked() {
            self.state = None;
        } else if self.step() == self.last_step() && interventions != self.latest().scenario.interventions {
            self.find_training_heads(&mut Trainer::default())?;
            self.record_evaluation()?;
        }
        Ok(())
    }

    pub(super) fn add_change(&mut self, plan: &Plan, mut change: SettingChange) -> Result<()> {
        let all: Vec<String> =
            self.changes.iter().chain([&change]).flat_map(|change| change.settings.clone()).collect();
        let before = &self.segments[self.segments.len() - 1];
        let setup = plan.changed(self.first(), &all)?;
        let is_sgd = |setup: &Setup| setup.scenario.train.optimizer == Optimizer::Sgd;
        let optimizer_since =
            if is_sgd(&setup) == is_sgd(&before.setup) { before.optimizer_since } else { change.step };
        let same_heads = setup.scenario.interventions == before.setup.scenario.interventions;
        let roles_at = if same_heads { before.roles_at } else { change.step };
        let training_hooks = before.training_hooks.clone().filter(|_| same_heads);
        // Edits to a worked example come by the hundred, all at step 0. A later one to the same key replaces an earlier.
        if setup.model.config.is_worked() {
            let key = |setting: &String| setting.split('=').next().map(String::from);
            let mut kept = all.clone();
            kept.reverse();
            let mut seen = HashSet::new();
            kept.retain(|setting| key(setting).is_some_and(|key| key.matches('.').count() < 2 || seen.insert(key)));
            kept.reverse();
            self.segments.truncate(1);
            self.changes.clear();
            change.settings = kept;
        }
        self.segments.push(Segment { from: change.step, setup, optimizer_since, roles_at, training_hooks });
        self.changes.push(change);
        Ok(())
    }
}
