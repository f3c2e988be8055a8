//! What one forward pass carries along: the tape, dropout's generators, interventions, and notes for whoever is looking.

use super::attention::{Attended, AttentionId, Edit};
use crate::scenario::Fault;
use crate::tensor::random::Generator;
use crate::tensor::{Buffers, Span, Tape, Var};

/// A value that a model offers to be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tap {
    /// For the source's side or the target's.
    Embedded(usize),
    Positions(usize),
    Memory,
    Summary,
    /// An RNN decoder's state before its cell runs, and after.
    PreviousState,
    State,
    Context,
    /// After the attention layer, or the heads joined.
    Mixed(AttentionId),
    /// A sublayer's input and output, round the attention at this place.
    BeforeResidual(AttentionId),
    Residual(AttentionId),
    /// In the layer whose self-attention is at this place.
    FeedHidden(AttentionId),
    Fed(AttentionId),
    Logits,
}

#[derive(Default)]
pub struct Notes {
    /// An RNN notes a tap once for each token that it writes.
    pub taps: Vec<(Tap, Var)>,
    pub attention: Vec<Attended>,
}

pub struct Pass<'a> {
    pub tape: Tape<'a>,
    /// None unless someone is looking.
    pub notes: Option<Notes>,
    pub(super) edits: &'a [Edit],
    pub(super) faults: &'a [Fault],
    /// One for each example in training; none otherwise.
    generators: Vec<Generator>,
}

impl super::Model {
    pub fn pass<'a>(&'a self, weights: &'a [f32], edits: &'a [Edit], buffers: &'a mut Buffers) -> Pass<'a> {
        Pass {
            tape: Tape::new(weights, buffers),
            notes: None,
            edits,
            faults: self.config.faults(),
            generators: Vec::new(),
        }
    }
}

impl Pass<'_> {
    pub fn with_dropout(self, generators: Vec<Generator>) -> Self {
        Self { generators, ..self }
    }

    pub fn with_notes(self) -> Self {
        Self { notes: Some(Notes::default()), ..self }
    }

    pub(super) fn note(&mut self, tap: Tap, var: Var) {
        if let Some(notes) = &mut self.notes {
            notes.taps.push((tap, var));
        }
    }

    /// For a value that the backward pass does not read, but someone who is looking might.
    pub(super) fn discard(&mut self, var: Var) {
        if self.notes.is_none() {
            self.tape.discard(var);
        }
    }

    pub(super) fn drops(&self, chance: f32) -> bool {
        chance > 0.0 && !self.generators.is_empty()
    }

    pub(super) fn dropout(&mut self, x: Var, chance: f32, examples: &[Span]) -> Var {
        if self.drops(chance) { self.tape.dropout(x, chance, examples, &mut self.generators) } else { x }
    }

    pub(super) fn has_fault(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }
}
