//! Where a model comes from. It is decided once, when a setup is made; everything else asks what is possible.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::Result;
use crate::inspect::{Finding, Measure, TraceSource};
use crate::pretrained::Pretrained;
use crate::pretrained::adapter::Adapter;
use crate::recording::{Curves, Recording};
use crate::tensor::Weights;
use crate::train::State;

/// What can be done with a model.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    /// The model itself is here, and not only what it computed.
    pub run: bool,
    /// And so also fork, follow a row of a batch, and export its weights.
    pub train: bool,
    pub find_gradients: bool,
    /// And so also be measured, generate, and say why.
    pub take_input: bool,
    pub intervene: bool,
    pub edit_numbers: bool,
}

impl Abilities {
    /// Nothing that is done here changes its numbers.
    pub fn are_read_only(self) -> bool {
        !self.train && !self.edit_numbers
    }
}

/// A model over time: its steps, its curves, and its weights at a step.
pub trait Timeline: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// To start a refusal with.
    fn limitation(&self) -> &'static str;

    /// By rising step. None where any step can be computed from the one before.
    fn saved_steps(&self) -> Option<&[usize]> {
        None
    }

    /// Each measure that came with its own figures, by step.
    fn curves(&self) -> Option<&BTreeMap<Measure, BTreeMap<usize, f64>>> {
        None
    }

    /// Those that its own training loop logged, in place of any measure.
    fn named_curves(&self) -> Option<&Curves> {
        None
    }

    /// Some where its traces are read, and not computed.
    fn traces(self: Arc<Self>) -> Option<Arc<dyn TraceSource>> {
        None
    }

    /// What looks wrong at any step.
    fn diagnose(&self) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }

    fn has_grown(&self) -> bool {
        false
    }

    /// With the steps that have been added since it was opened, if there are any.
    fn grown(&self) -> Result<Option<Recording>> {
        Ok(None)
    }

    fn weights(&self, state: &State) -> Weights {
        Weights { learned: state.weights.clone(), frozen: None }
    }

    /// What it takes to write its learned weights as PEFT does, if they are an adapter.
    fn adapter(&self) -> Option<&Adapter> {
        None
    }

    /// For one that a saved run only names: that name, and a checksum to tell whether it is still the same.
    fn fingerprint(&self) -> Option<(String, u32)> {
        None
    }

    /// Refuses to go on if its files have changed since it was opened.
    fn check_unchanged(&self) -> Result<()> {
        Ok(())
    }
}

impl dyn Timeline {
    /// The latest saved step at or before this one, or else the first.
    pub fn saved_at(&self, step: usize) -> Option<usize> {
        self.saved_steps().map(|steps| steps[place_of(steps, step)])
    }

    pub fn curve(&self, measure: Measure) -> Option<&BTreeMap<usize, f64>> {
        self.curves()?.get(&measure)
    }
}

fn place_of(steps: &[usize], step: usize) -> usize {
    steps.partition_point(|saved| *saved <= step).saturating_sub(1)
}

/// Its steps are computed here, and its branch records its curves.
pub struct Training;

impl Timeline for Training {
    fn abilities(&self) -> Abilities {
        Abilities {
            run: true,
            train: true,
            find_gradients: true,
            take_input: true,
            intervene: true,
            edit_numbers: false,
        }
    }

    fn limitation(&self) -> &'static str {
        "this model is trained here"
    }
}

pub struct WorkedExample;

impl Timeline for WorkedExample {
    fn abilities(&self) -> Abilities {
        Abilities { run: true, intervene: true, edit_numbers: true, ..Abilities::default() }
    }

    fn limitation(&self) -> &'static str {
        "a worked example does not train"
    }
}

impl Timeline for Pretrained {
    fn abilities(&self) -> Abilities {
        Abilities { run: true, take_input: true, intervene: true, ..Abilities::default() }
    }

    fn limitation(&self) -> &'static str {
        "a pretrained model with no `lora` is only run"
    }

    fn saved_steps(&self) -> Option<&[usize]> {
        Some(&self.steps)
    }

    fn curves(&self) -> Option<&BTreeMap<Measure, BTreeMap<usize, f64>>> {
        Some(&self.curves)
    }

    fn weights(&self, state: &State) -> Weights {
        self.weights[place_of(&self.steps, state.step)].clone()
    }

    fn fingerprint(&self) -> Option<(String, u32)> {
        Some((self.from.clone(), self.checksum()))
    }

    fn check_unchanged(&self) -> Result<()> {
        self.weights.iter().try_for_each(|weights| weights.check_unchanged())
    }
}

/// A pretrained model whose adapter is trained here.
pub struct FineTuning(pub Pretrained);

impl Timeline for FineTuning {
    fn abilities(&self) -> Abilities {
        Training.abilities()
    }

    fn limitation(&self) -> &'static str {
        "only this model's adapter is trained"
    }

    fn weights(&self, state: &State) -> Weights {
        Weights { learned: state.weights.clone(), frozen: self.0.weights[0].frozen.clone() }
    }

    fn adapter(&self) -> Option<&Adapter> {
        self.0.adapter.as_ref()
    }

    fn fingerprint(&self) -> Option<(String, u32)> {
        self.0.fingerprint()
    }

    fn check_unchanged(&self) -> Result<()> {
        self.0.check_unchanged()
    }
}

impl Timeline for Recording {
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn limitation(&self) -> &'static str {
        "a recording holds only what was recorded"
    }

    fn saved_steps(&self) -> Option<&[usize]> {
        Some(&self.steps)
    }

    fn named_curves(&self) -> Option<&Curves> {
        (!self.is_bare()).then(|| self.curves())
    }

    fn traces(self: Arc<Self>) -> Option<Arc<dyn TraceSource>> {
        Some(self)
    }

    fn diagnose(&self) -> Result<Vec<Finding>> {
        self.diagnose()
    }

    fn has_grown(&self) -> bool {
        self.has_grown()
    }

    fn grown(&self) -> Result<Option<Recording>> {
        self.has_grown().then(|| self.grown()).transpose()
    }
}
