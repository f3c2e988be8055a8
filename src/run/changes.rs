//! Changing a branch from its last step on: by settings as someone typed them, or by an edit made on screen.

use std::collections::HashSet;
use std::sync::Arc;

use super::segments::{Segment, SettingChange};
use super::{Branch, Plan, Setup};
use crate::error::{Result, require};
use crate::scenario::{Intervention, ModelSpec, Optimizer, Scenario, TypedNumber};
use crate::train::{self, Trainer};

#[derive(Clone, Copy)]
pub enum Edit {
    Steps(usize),
    /// Of a worked example.
    Number(TypedNumber, f32),
}

impl Edit {
    /// Returns the setting that does the same, for a saved run. None if there is nothing to change.
    fn apply(self, scenario: &mut Scenario) -> Option<String> {
        match (self, &mut scenario.model) {
            (Self::Steps(steps), _) => {
                scenario.train.steps = steps;
                Some(format!("train.steps={steps}"))
            }
            (Self::Number(at, value), ModelSpec::Worked(config)) => config.set(at, value),
            (Self::Number(..), _) => None,
        }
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
        if self.latest().can.edit_numbers {
            self.state = None;
        } else if self.step() == self.last_step() && interventions != self.latest().scenario.interventions {
            self.find_training_heads(&mut Trainer::default())?;
            self.record_evaluation()?;
        }
        Ok(())
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        require(!matches!(edit, Edit::Number(_, value) if !value.is_finite()), "model", || {
            "a number is too large".into()
        })?;
        let mut scenario = Scenario::clone(&self.latest().scenario);
        let Some(setting) = edit.apply(&mut scenario) else { return Ok(()) };
        let setup = self.first().changed_to(scenario, false)?;
        self.state.take_if(|_| setup.can.edit_numbers);
        self.add_segment(setup, SettingChange { step: self.last_step(), settings: vec![setting] });
        Ok(())
    }

    pub(super) fn add_change(&mut self, plan: &Plan, change: SettingChange) -> Result<()> {
        self.add_segment(plan.changed(self.first(), &self.settings_with(&change))?, change);
        Ok(())
    }

    fn settings_with(&self, change: &SettingChange) -> Vec<String> {
        self.changes.iter().chain([change]).flat_map(|change| change.settings.clone()).collect()
    }

    fn add_segment(&mut self, setup: Arc<Setup>, mut change: SettingChange) {
        let before = &self.segments[self.segments.len() - 1];
        let is_sgd = |setup: &Setup| setup.scenario.train.optimizer == Optimizer::Sgd;
        let optimizer_since =
            if is_sgd(&setup) == is_sgd(&before.setup) { before.optimizer_since } else { change.step };
        let same_heads = setup.scenario.interventions == before.setup.scenario.interventions;
        let roles_at = if same_heads { before.roles_at } else { change.step };
        let training_hooks = before.training_hooks.clone().filter(|_| same_heads);
        // Edits to a worked example come by the hundred, all at step 0. A later one to the same key replaces an earlier.
        if setup.can.edit_numbers {
            let key = |setting: &String| setting.split('=').next().map(String::from);
            let mut kept = self.settings_with(&change);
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
    }
}
