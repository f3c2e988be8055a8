//! What one forward pass carries along: the tape, its hooks, and dropout's random numbers.

use nalgebra::DMatrix;

use super::{AttentionId, Hook, Model, Point, Recorded, Recording};
use crate::tensor::random::Generator;
use crate::tensor::{Buffers, Layout, Matrix, Span, Tape, Var};

type Observer<'a> = &'a dyn Fn(AttentionId, &Matrix, &Layout);

pub struct Pass<'a> {
    /// Holds the weights, and every value computed so far.
    pub tape: Tape<'a>,
    /// In the order they were computed.
    pub recorded: Vec<Recorded>,
    /// For each stack. The layers before it are skipped, so a hook must patch in what they would have made.
    pub first_layers: [usize; 2],
    /// Sees each attention's weights as they pass, so that none need be kept.
    pub observer: Option<Observer<'a>>,
    pub(super) recording: Recording,
    pub(super) hooks: &'a [Hook],
    pub(super) faults: &'a [Hook],
    /// One for each example in training; none otherwise.
    dropout_generators: Vec<Generator>,
}

impl Model {
    /// `buffers` is spare memory, which the tape borrows and gives back.
    pub fn pass<'a>(&'a self, weights: &'a [f32], hooks: &'a [Hook], buffers: &'a mut Buffers) -> Pass<'a> {
        let mut pass = Pass {
            tape: Tape::new(weights, buffers),
            recorded: Vec::new(),
            first_layers: [0, 0],
            observer: None,
            recording: Recording::Nothing,
            hooks,
            faults: &self.faults,
            dropout_generators: Vec::new(),
        };
        pass.record(Recording::Nothing);
        pass
    }
}

impl Pass<'_> {
    pub fn record(&mut self, recording: Recording) {
        // A fault recomputes a stage from those before it.
        let least = if self.faults.is_empty() { Recording::Nothing } else { Recording::Attention };
        self.recording = if recording > least { recording } else { least };
    }

    /// What was recorded at a point, with the rows of each time that it was passed one under another.
    pub fn rows_at(&self, point: Point) -> DMatrix<f32> {
        let records = self.recorded.iter().filter(|recorded| recorded.point == point);
        let parts: Vec<&Matrix> = records.map(|recorded| self.tape.value(recorded.value)).collect();
        let numbers = parts.iter().flat_map(|part| part.data()).copied();
        DMatrix::from_row_iterator(parts.iter().map(|part| part.rows()).sum(), parts[0].cols(), numbers)
    }

    /// Turns dropout on.
    pub fn train(&mut self, dropout_generators: Vec<Generator>) {
        self.dropout_generators = dropout_generators;
    }

    pub(super) fn drops(&self, chance: f32) -> bool {
        chance > 0.0 && !self.dropout_generators.is_empty()
    }

    pub(super) fn dropout(&mut self, x: Var, chance: f32, examples: &[Span]) -> Var {
        if self.drops(chance) { self.tape.dropout(x, chance, examples, &mut self.dropout_generators) } else { x }
    }

    /// Where no gradient can be asked for and nothing is recorded, frees all that came after the mark, but for x.
    pub(super) fn keep_only(&mut self, mut x: Var, mark: Var) -> Var {
        if self.tape.stored.is_some() && self.recording == Recording::Nothing {
            self.tape.rewind_keeping(mark, std::iter::once(&mut x));
        }
        x
    }

    /// Frees a value that the backward pass does not read, unless it is being recorded. This only saves time.
    pub(super) fn free(&mut self, var: Var) {
        if self.recording != Recording::Everything {
            self.tape.discard(var);
        }
    }
}
