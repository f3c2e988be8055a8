//! What a branch remembers of its latest measurements.

use std::sync::Arc;

use crate::inspect::Activations;
use crate::nn::Hook;
use crate::train::{Evaluation, Evaluator, Outcome};

pub struct Measured {
    pub evaluation: Arc<Evaluation>,
    pub outcomes: Vec<Outcome>,
    pub(super) conditions: Conditions,
}

#[derive(PartialEq)]
pub(super) struct Conditions {
    pub step: usize,
    pub hooks: Vec<Hook>,
    pub padded: bool,
}

/// A branch's latest few measurements.
#[derive(Default)]
pub(super) struct Measurements {
    pub done: Vec<Arc<Measured>>,
    pub unfinished: Option<(Conditions, Evaluator)>,
    /// What patches take their contexts from, by step and text. No text is the mean.
    pub sources: Vec<(usize, Option<String>, Arc<Activations>)>,
}

impl Measured {
    /// The wrong answers, the worst first.
    pub fn wrong(&self) -> Vec<&Outcome> {
        let mut wrong: Vec<&Outcome> = self.outcomes.iter().filter(|outcome| !outcome.right).collect();
        wrong.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        wrong
    }
}
