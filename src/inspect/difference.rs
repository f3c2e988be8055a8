//! One trace's grids minus another's, on the same input.

use nalgebra::DMatrix;

use super::{Checkpoint, Input, Trace, TraceMode};
use crate::error::{Error, Result};
use crate::nn::{HeadId, Hook};

/// For each head that both have, in the model's order.
#[derive(Default)]
pub struct Difference(pub Vec<HeadChange>);

pub struct HeadChange {
    pub id: HeadId,
    /// [queries, keys]
    pub weights: DMatrix<f32>,
    /// The share of a row's weight that went to other keys, on average: ½ Σ |change| for each row. From 0 to 1.
    pub distance: f32,
}

impl Difference {
    pub fn between(own: &Trace, other: &Trace) -> Result<Self> {
        let mut changes = Vec::new();
        for (own, other) in own.heads.iter().filter_map(|own| Some((own, other.head(own.id)?))) {
            if own.key_tokens != other.key_tokens || own.weights.shape() != other.weights.shape() {
                return Err(other_tokens());
            }
            let weights = &own.weights - &other.weights;
            changes.push(HeadChange {
                id: own.id,
                distance: weights.lp_norm(1) / (2 * weights.nrows()) as f32,
                weights,
            });
        }
        if changes.is_empty() { Err(Error::new("the two have no head in common")) } else { Ok(Self(changes)) }
    }

    pub fn of(&self, id: HeadId) -> Option<&HeadChange> {
        self.0.iter().find(|change| change.id == id)
    }

    /// The one that moved farthest first.
    pub fn ranked(&self) -> Vec<&HeadChange> {
        let mut ranked: Vec<&HeadChange> = self.0.iter().collect();
        ranked.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        ranked
    }
}

fn other_tokens() -> Error {
    Error::new("the two read this input as other tokens, so their grids cannot be subtracted")
}

impl Checkpoint {
    /// The same input under these weights. The trace's rows are its target, so that the grids keep their shape.
    pub fn trace_like(&self, trace: &Trace, input: &Input, hooks: &[Hook]) -> Result<Trace> {
        let mut input = input.clone();
        if !trace.teacher_forced {
            input.example = trace.example.clone();
            input.example.links.clear();
            input.answers = vec![input.example.target.clone()];
        }
        self.trace(&input, hooks, TraceMode::TeacherForcing)
    }

    /// The same, where the trace is of `own`, which may be another model.
    pub fn trace_like_that_of(&self, own: &Self, trace: &Trace, input: &Input, hooks: &[Hook]) -> Result<Trace> {
        let is_alike =
            self.tokenizer.sizes() == own.tokenizer.sizes() && self.tokenizer.template == own.tokenizer.template;
        if is_alike { self.trace_like(trace, input, hooks) } else { Err(other_tokens()) }
    }
}
