//! The one way to watch or change a forward pass: `x = pass.hook(point, x)`.
//!
//! Traces, measures of heads, interventions and faults all go through it, so the models mention none of them.

use std::rc::Rc;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::{AttentionId, Fault, HeadId, Side, Stage};
use crate::tensor::{Layout, Matrix, RowRule, Tape, Var};

/// A value of the forward pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    TokenEmbeddings(Side),
    PositionEmbeddings(Side),
    Attention(AttentionId, Stage),
    /// The residual stream as a sublayer finds it, what the sublayer reads and adds, and the stream as it leaves it.
    ResidualBefore(SublayerId),
    SublayerInput(SublayerId),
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
    pub(super) fn rows_in(&self, layout: &Layout) -> Vec<(usize, usize)> {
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

impl Recorded {
    /// The rows of several values, one under another.
    pub fn stacked<'a>(records: impl Iterator<Item = &'a Self>, tape: &Tape) -> DMatrix<f32> {
        let parts: Vec<&Matrix> = records.map(|recorded| tape.value(recorded.value)).collect();
        let numbers = parts.iter().flat_map(|part| part.data()).copied();
        DMatrix::from_row_iterator(parts.iter().map(|part| part.rows()).sum(), parts[0].cols(), numbers)
    }
}
