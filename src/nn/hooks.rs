//! The one way to watch or change a forward pass: `x = pass.hook(point, x)`.
//!
//! Traces, measures of heads, interventions and faults all go through it, so the models mention none of them.

use std::rc::Rc;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::{AttentionId, Fault, HeadId, Pass, Side, Stage};
use crate::tensor::{Layout, RowRule, Var};

/// A value of the forward pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    TokenEmbeddings(Side),
    PositionEmbeddings(Side),
    Attention(AttentionId, Stage),
    /// The residual stream as a sublayer finds it, what the sublayer adds, and the stream as it leaves it.
    ResidualBefore(SublayerId),
    SublayerOutput(SublayerId),
    ResidualAfter(SublayerId),
    /// After a feed-forward network's activation.
    FeedForwardHidden(SublayerId),
    /// The encoder's output, and an RNN encoder's last state.
    Memory,
    Summary,
    /// An RNN decoder's state before its cell runs, and after.
    PreviousState,
    State,
    /// What an RNN decoder takes from the source, with attention or without, and that after the attention layer.
    Context,
    AttentionVector,
    Logits,
}

/// A part of a Transformer's block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SublayerId {
    Attention(AttentionId),
    FeedForward { side: Side, layer: usize },
}

/// A change to the value at a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub point: Point,
    /// Within an attention, one head. None is the whole value.
    pub head: Option<usize>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Scales it. On scores, this is a temperature.
    Divide(f32),
    /// Replaces it with zeros. On a head's context, this mutes the head.
    Zero,
    /// Replaces rows of attention weights.
    ReplaceRows(RowRule),
    /// Replaces it with what code with this fault would compute.
    Miscompute(Fault),
    /// Replaces it with numbers from other passes.
    Patch(Patch),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// [positions, width], for every head. Later positions are left alone.
    pub rows: Arc<DMatrix<f32>>,
    /// The one row is a mean, and stands for every position.
    pub is_mean: bool,
    /// Only this example of the batch, and only this position.
    pub example: Option<usize>,
    pub position: Option<usize>,
}

impl Patch {
    pub fn from(rows: &Arc<DMatrix<f32>>) -> Self {
        Self { rows: rows.clone(), is_mean: false, example: None, position: None }
    }

    /// Each (row of the value, row of the patch).
    fn rows_in(&self, layout: &Layout) -> Vec<(usize, usize)> {
        let grids =
            layout.grids.iter().enumerate().filter(|(example, _)| self.example.is_none_or(|own| own == *example));
        let tokens = grids.flat_map(|(_, grid)| grid.queries.range().zip(grid.first_query..));
        let chosen = tokens.filter(|(_, position)| self.position.is_none_or(|own| own == *position));
        let pairs = chosen.map(|(row, position)| (row, if self.is_mean { 0 } else { position }));
        pairs.filter(|(_, from)| *from < self.rows.nrows()).collect()
    }
}

impl Hook {
    pub fn on_head(head: HeadId, stage: Stage, effect: Effect) -> Self {
        Self { point: Point::Attention(head.attention, stage), head: Some(head.head), effect }
    }

    pub fn mute(head: HeadId) -> Self {
        Self::on_head(head, Stage::Context, Effect::Zero)
    }

    pub fn reaches(&self, head: HeadId) -> bool {
        matches!(self.point, Point::Attention(attention, _) if attention == head.attention)
            && self.head.is_none_or(|own| own == head.head)
    }
}

/// Which points a pass records.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Recording {
    Nothing,
    Attention,
    Everything,
}

/// A value as it left a hook. An RNN passes the same point once for each token.
pub struct Recorded {
    pub point: Point,
    pub value: Var,
    pub layout: Option<Rc<Layout>>,
}

/// A point, with the layout that says where each head's numbers lie if it has heads.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub point: Point,
    pub layout: Option<&'a Rc<Layout>>,
}

impl From<Point> for At<'_> {
    fn from(point: Point) -> Self {
        Self { point, layout: None }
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
                    let width = patch.rows.ncols();
                    let columns = chosen.start * width / heads..chosen.end * width / heads;
                    for (row, from) in patch.rows_in(layout.expect("a patched point has its layout")) {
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
