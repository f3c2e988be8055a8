//! What one forward pass carries along: the tape, its hooks, and dropout's random numbers.

use std::ops::Range;

use nalgebra::DMatrix;

use super::hooks::At;
use super::{AttentionId, Effect, Hook, Model, Point, Recorded, Recording, Role, Stage};
use crate::tensor::random::Generator;
use crate::tensor::{Buffers, Layout, Matrix, Span, Tape, Var, WeightsView};

type Observer<'a> = &'a dyn Fn(AttentionId, &Matrix, &Layout);

pub struct Pass<'a> {
    /// Holds the weights, and every value computed so far.
    pub tape: Tape<'a>,
    /// In the order they were computed.
    pub recorded: Vec<Recorded>,
    /// Those of each stack that run. A hook must patch in what any before them would have made.
    pub layers: [Range<usize>; 2],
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
    pub fn pass<'a>(
        &'a self,
        weights: impl Into<WeightsView<'a>>,
        hooks: &'a [Hook],
        buffers: &'a mut Buffers,
    ) -> Pass<'a> {
        let mut pass = Pass {
            tape: Tape::new(weights, buffers),
            recorded: Vec::new(),
            layers: [0..usize::MAX, 0..usize::MAX],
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
        Recorded::stacked(self.recorded.iter().filter(|recorded| recorded.point == point), &self.tape)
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

    /// Whether it is a large model's, from which no gradient and no record is wanted.
    pub(super) fn may_forget(&self) -> bool {
        self.tape.weights.are_stored() && self.recording == Recording::Nothing && self.dropout_generators.is_empty()
    }

    /// If it may, frees all that came after the mark, but for x.
    pub(super) fn keep_only(&mut self, mut x: Var, mark: Var) -> Var {
        if self.may_forget() {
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

impl Pass<'_> {
    /// Returns x as the hooks at this point leave it, and records that if asked to.
    pub(super) fn hook<'l>(&mut self, at: impl Into<At<'l>>, mut x: Var) -> Var {
        let at = at.into();
        if self.hooks_at(at.point).next().is_some() {
            x = self.apply_hooks(at, x);
        }
        if let (Some(observe), Point::Attention(attention, Stage::Weights), Some(layout)) =
            (self.observer, at.point, at.layout)
        {
            observe(attention, self.tape.value(x), layout);
        }
        let needed =
            if matches!(at.point, Point::Attention(..)) { Recording::Attention } else { Recording::Everything };
        if self.recording >= needed {
            self.recorded.push(Recorded { point: at.point, value: x, layout: at.layout.cloned() });
        }
        x
    }

    /// Whether anyone would notice a short cut past this point.
    pub(super) fn is_watched(&self, point: Point) -> bool {
        self.recording == Recording::Everything || self.hooks_at(point).next().is_some()
    }

    fn hooks_at(&self, point: Point) -> impl Iterator<Item = &Hook> {
        self.faults.iter().chain(self.hooks).filter(move |hook| hook.point == point)
    }

    /// All heads' changes of one kind are made together, on one copy of the value.
    fn apply_hooks(&mut self, At { point, layout }: At, mut x: Var) -> Var {
        let heads = layout.map_or(1, |layout| layout.heads);
        let mut factors = vec![1.0; heads];
        let mut row_rules = Vec::new();
        let mut patched = Vec::new();
        let (faults, hooks) = (self.faults, self.hooks);
        for hook in faults.iter().chain(hooks).filter(|hook| hook.point == point) {
            let chosen = hook.head.map_or(0..heads, |head| head..head + 1);
            match hook.effect {
                Effect::Divide(divisor) => chosen.for_each(|head| factors[head] /= divisor),
                Effect::Zero => factors[chosen].fill(0.0),
                Effect::ReplaceRows(rule) => row_rules.extend(chosen.map(|head| (head, rule))),
                Effect::Miscompute(fault) => x = self.miscompute(fault, At { point, layout }, x),
                Effect::Patch(ref patch) => {
                    let layout = layout.expect("a patched point has its layout");
                    let width = patch.rows.ncols();
                    // Heads of one group have the same columns of the keys and the values.
                    let is_shared = matches!(point, Point::Attention(_, Stage::Projected(Role::Key | Role::Value)));
                    let group = if is_shared { layout.group } else { 1 };
                    let columns = chosen.start / group * group * width / heads
                        ..chosen.end.next_multiple_of(group) * width / heads;
                    for (row, from) in patch.rows_in(layout) {
                        patched
                            .extend(columns.clone().map(|column| (row * width + column, patch.rows[(from, column)])));
                    }
                }
            }
        }
        if !patched.is_empty() {
            x = self.tape.replace_numbers(x, patched);
        }
        let grids = layout.filter(|_| matches!(point, Point::Attention(_, Stage::Scores | Stage::Weights)));
        if let Some(layout) = grids.filter(|_| !row_rules.is_empty()) {
            x = self.tape.replace_weights(x, &row_rules, layout);
        }
        match grids {
            _ if factors.iter().all(|&factor| factor == 1.0) => x,
            Some(layout) => self.tape.scale_grids(x, factors, layout),
            None => self.tape.scale_columns(x, factors),
        }
    }
}
