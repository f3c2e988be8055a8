//! What the Why view needs many passes for. Each call does a few, so the picture fills in and keys stay quick.

use std::sync::Arc;

use super::Controller;
use crate::error::Result;
use crate::inspect::{Guess, Pushes, Subject, Why};
use crate::nn::Part;

/// Points in a contribution's history.
const HISTORY: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    Lens,
    Heads,
    Stream,
    /// Every contribution, at steps over the run.
    History,
    Pushes(Part),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WhyNeeds {
    pub why: Why,
    pub sweep: Option<Sweep>,
}

/// As far as each has got, for the inspection's explanation.
#[derive(Clone, Default)]
pub struct Sweeps {
    /// For each layer, each position.
    pub lens: Vec<Arc<[Guess]>>,
    /// The logit difference with each head patched, in the model's order.
    pub heads: Vec<f32>,
    /// The same for the stream, layer after layer.
    pub stream: Vec<f32>,
    /// (step, each contribution)
    pub history: Vec<(usize, Arc<[f32]>)>,
    pub pushes: Option<(Part, Pushes)>,
}

impl Controller {
    /// Does a little of the sweep that is wanted. False if none was left.
    pub(super) fn sweep(&mut self) -> bool {
        let (Some(needs), Some(explanation)) = (&self.request.needs.why, self.shown.explanation()) else {
            return false;
        };
        let checkpoint = self.run.branches[self.request.branch].checkpoint();
        let hooks = &self.shown.hooks;
        let done = &mut self.details.sweeps;
        let extend = |all: &mut Vec<f32>, more: Vec<f32>| {
            all.extend(&more);
            !more.is_empty()
        };
        needs.sweep.is_some_and(|sweep| match sweep {
            Sweep::Lens if done.lens.len() < checkpoint.lens_depth() => {
                done.lens.push(checkpoint.lens(explanation, done.lens.len(), 0..explanation.positions).into());
                true
            }
            Sweep::Heads => {
                let more = checkpoint.patch_next_heads(explanation, done.heads.len(), hooks);
                extend(&mut done.heads, more)
            }
            Sweep::Stream => {
                let more = checkpoint.patch_next_positions(explanation, done.stream.len(), hooks);
                extend(&mut done.stream, more)
            }
            Sweep::Pushes(part) if done.pushes.as_ref().is_none_or(|(known, _)| *known != part) => {
                done.pushes = explanation.contribution(part).and_then(|own| Some((part, checkpoint.pushes(own)?)));
                done.pushes.is_some()
            }
            Sweep::Lens | Sweep::History | Sweep::Pushes(_) => false,
        })
    }

    /// Adds one step to the contributions' history. False if none was missing.
    pub(super) fn follow_over_training(&mut self) -> Result<bool> {
        let is_wanted = self.request.needs.why.as_ref().is_some_and(|needs| needs.sweep == Some(Sweep::History));
        let Some(explanation) = self.shown.explanation().filter(|_| is_wanted) else { return Ok(false) };
        let history = &mut self.details.sweeps.history;
        let landmarks = self.run.branches[self.request.branch].landmarks(HISTORY);
        let is_new = |step: usize| history.last().is_none_or(|(last, _)| step > *last);
        let Some(state) = landmarks.iter().find(|state| is_new(state.step)) else { return Ok(false) };
        let subject = Subject { other: None, ..explanation.subject.clone() };
        let then = self.shown.setup.checkpoint(state).explain(subject, &self.shown.hooks)?;
        history.push((state.step, then.contributions.iter().map(|contribution| contribution.value).collect()));
        Ok(true)
    }
}
