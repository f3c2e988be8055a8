//! One head's numbers in a trace, and how each follows from those before it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use nalgebra::DMatrix;

use crate::inspect::HeadTally;
use crate::nn::{Effect, HeadId, Linear, Qkv, Role, Site};
use crate::tensor::Weights;

/// How a query and a key make the terms that are summed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ScoreRule {
    /// q · k
    #[default]
    Dot,
    /// v · tanh(q + k + bias)
    Additive { v: Vec<f32>, bias: Option<Vec<f32>>, tanh: bool },
    /// φ(q) · φ(k), with a row of each for every token.
    Linear { queries: DMatrix<f32>, keys: DMatrix<f32> },
}

/// One stage on the way from that sum to the score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adjustment {
    /// Divided by the root of this d_k.
    Scale(usize),
    Gain(f32),
    /// The cell's own number in [`HeadTrace::biases`] is added.
    Bias,
    Temperature(f32),
}

/// What a projection reads.
#[derive(Clone, Copy, Default)]
pub enum ProjectionInput {
    DecoderState,
    EncoderState,
    #[default]
    LayerInput,
    EncoderOutput,
    TypedInputs,
    TypedMemory,
}

/// Where a head's queries, keys or values came from.
#[derive(Default)]
pub struct Projection {
    pub reads: ProjectionInput,
    /// [tokens, inputs]
    pub input: Arc<DMatrix<f32>>,
    /// This head's part, which is only copied when it is looked at. None where the input is used as it is.
    pub(super) layer: Option<(Linear, Weights)>,
}

impl Projection {
    /// [inputs, outputs]
    pub fn weight(&self) -> Option<DMatrix<f32>> {
        self.layer.as_ref().map(|(layer, weights)| layer.transposed(weights.view()))
    }

    /// All of the model's weights that training changes.
    pub fn learned_weights(&self) -> &[f32] {
        self.layer.as_ref().map_or(&[], |(_, weights)| weights.learned.data())
    }

    pub fn bias(&self) -> Option<&[f32]> {
        self.layer.as_ref().and_then(|(layer, weights)| Some(weights.view().vector(layer.bias?)))
    }
}

/// Ways to look past what misleads in a large model's grids.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Switches {
    /// Leaves out the first token and the markers, where idle heads rest.
    pub without_markers: bool,
    /// Kobayashi et al. 2020: a weight counts for as much as its value is long, after any output projection.
    pub by_value: bool,
    /// The trace has whole words in place of their pieces.
    pub whole_words: bool,
}

/// W_O, which an attention's heads share. It is only copied when it is looked at.
pub struct OutputProjection {
    pub(super) layer: Linear,
    pub(super) weights: Weights,
    /// [heads × d_v, d_model]
    pub(super) matrix: OnceLock<DMatrix<f32>>,
}

/// What rotary positions did to a head.
pub struct Rotation {
    /// For each pair of dimensions: radians a position.
    pub angles: Arc<[f64]>,
    /// Before they were turned.
    pub queries: DMatrix<f32>,
    pub keys: DMatrix<f32>,
}

/// Plain data. Only the tokens, the weights and `visible` must be there: any other matrix may be empty.
#[derive(Default)]
pub struct HeadTrace {
    pub id: HeadId,
    /// What its recorder called it.
    pub name: String,
    pub query_tokens: Vec<String>,
    pub key_tokens: Vec<String>,
    /// A row for each token: after the projections and any rotation, before any scale, gain or bias of the score.
    pub queries: DMatrix<f32>,
    pub keys: DMatrix<f32>,
    pub values: DMatrix<f32>,
    /// [queries, keys], as they enter the softmax. Only the keys in `visible[query]` count.
    pub scores: DMatrix<f32>,
    pub visible: Vec<Range<usize>>,
    /// Where a mask is more than one range a row: true for each hidden cell.
    pub hidden: Option<DMatrix<bool>>,
    pub weights: DMatrix<f32>,
    pub context: DMatrix<f32>,
    pub score_gradients: Option<DMatrix<f32>>,
    pub rule: ScoreRule,
    pub adjustments: Vec<Adjustment>,
    pub rotation: Option<Rotation>,
    /// Where queries and keys have a norm: as they were before it.
    pub unnormed: Qkv<Option<DMatrix<f32>>>,
    /// [queries, keys], for their distance.
    pub biases: Option<DMatrix<f32>>,
    /// Keys this many positions away or more are masked.
    pub window: Option<usize>,
    /// The heads that have these same keys and values, with this one.
    pub group: Range<usize>,
    pub projections: Qkv<Projection>,
    pub output: Option<Arc<OutputProjection>>,
    pub value_lengths: OnceLock<Vec<f32>>,
    /// Interventions on this head.
    pub interventions: Vec<Effect>,
    /// Faults that change how these numbers follow from each other.
    pub sums_columns: bool,
    pub scrambled: bool,
    pub departs_from_scores: bool,
    /// (query, key) where attention is expected to look.
    pub answer_key: Vec<(usize, usize)>,
    /// Its measures on this one input.
    pub tally: HeadTally,
    /// The query that predicts the first output token, where queries predict at all.
    pub first_output: Option<usize>,
    /// In a model that fills gaps, the queries that predict.
    pub masked_positions: Vec<usize>,
    /// For each key.
    pub is_marker: Vec<bool>,
}

impl HeadTrace {
    /// The queries, the keys or the values, and the token of each row.
    pub fn vectors(&self, role: Role) -> (&DMatrix<f32>, &[String]) {
        match role {
            Role::Query => (&self.queries, &self.query_tokens),
            Role::Key => (&self.keys, &self.key_tokens),
            Role::Value => (&self.values, &self.key_tokens),
        }
    }

    /// The queries and the keys whose dot products the scores are made of. None for an additive score.
    pub fn factors(&self) -> Option<[&DMatrix<f32>; 2]> {
        match &self.rule {
            ScoreRule::Dot => Some([&self.queries, &self.keys]),
            ScoreRule::Linear { queries, keys } => Some([queries, keys]),
            ScoreRule::Additive { .. } => None,
        }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.rule, ScoreRule::Linear { .. })
    }

    /// As its projection made it.
    pub fn projected(&self, role: Role) -> &DMatrix<f32> {
        self.unnormed[role].as_ref().unwrap_or(self.unrotated(role))
    }

    /// ‖v W_O‖ for each key, with this head's rows of W_O; or ‖v‖ where there is none.
    pub fn value_lengths(&self) -> &[f32] {
        let width = self.values.ncols();
        let projected = |output: &OutputProjection| {
            let matrix = output.matrix.get_or_init(|| output.layer.transposed(output.weights.view()));
            &self.values * matrix.rows(self.id.head * width, width)
        };
        let lengths = |values: &DMatrix<f32>| values.row_iter().map(|value| value.norm()).collect();
        self.value_lengths
            .get_or_init(|| lengths(self.output.as_deref().map(projected).as_ref().unwrap_or(&self.values)))
    }

    pub fn unrotated(&self, role: Role) -> &DMatrix<f32> {
        match (role, &self.rotation) {
            (Role::Query, Some(rotation)) => &rotation.queries,
            (Role::Key, Some(rotation)) => &rotation.keys,
            _ => self.vectors(role).0,
        }
    }

    /// The width of the keys or of the values, whichever is more.
    pub fn dimensions(&self) -> usize {
        self.keys.ncols().max(self.values.ncols())
    }

    pub fn masks_anything(&self) -> bool {
        self.hidden.is_some() || self.visible.iter().any(|seen| seen.len() < self.key_tokens.len())
    }

    /// Which output token this query predicts.
    pub fn output_position(&self, query: usize) -> Option<usize> {
        self.masked_positions.iter().position(|gap| *gap == query).or_else(|| query.checked_sub(self.first_output?))
    }

    /// The query that predicts this output token.
    pub fn query_for(&self, position: usize) -> Option<usize> {
        self.masked_positions.get(position).copied().or_else(|| Some(self.first_output? + position))
    }

    /// The weights, with each row adding up to 1 again after the switches. A row that is left with nothing is all 0.
    pub fn reweighted(&self, switches: Switches) -> Cow<'_, DMatrix<f32>> {
        if !switches.without_markers && !switches.by_value {
            return Cow::Borrowed(&self.weights);
        }
        let mut weights = self.weights.clone();
        for (key, mut column) in weights.column_iter_mut().enumerate() {
            column *= if switches.by_value && self.has_values() { self.value_lengths()[key] } else { 1.0 };
            column *= f32::from(!(switches.without_markers && (key == 0 || self.is_marker[key])));
        }
        for mut row in weights.row_iter_mut() {
            row /= row.sum().max(f32::MIN_POSITIVE);
        }
        Cow::Owned(weights)
    }

    pub fn is_masked(&self, query: usize, key: usize) -> bool {
        !self.visible[query].contains(&key) || self.hidden.as_ref().is_some_and(|hidden| hidden[(query, key)])
    }

    pub fn mask(&mut self, hidden: DMatrix<bool>) {
        let span = |query: usize| {
            let mut seen = (0..hidden.ncols()).filter(|&key| !hidden[(query, key)]);
            seen.next().map_or(0..0, |first| first..seen.next_back().unwrap_or(first) + 1)
        };
        self.visible = (0..hidden.nrows()).map(span).collect();
        let has_holes =
            self.visible.iter().enumerate().any(|(query, seen)| seen.clone().any(|key| hidden[(query, key)]));
        self.hidden = has_holes.then_some(hidden);
    }

    pub fn has_scores(&self) -> bool {
        !self.scores.is_empty()
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// The largest size of a score that is not masked.
    pub fn top_score(&self) -> f32 {
        let cells = itertools::iproduct!(0..self.scores.nrows(), 0..self.scores.ncols());
        cells
            .filter(|&(query, key)| !self.is_masked(query, key))
            .map(|cell| self.scores[cell].abs())
            .fold(0.0, f32::max)
    }

    pub fn is_muted(&self) -> bool {
        self.interventions.contains(&Effect::Zero)
    }

    /// Whether a row stands for a token that is about to be written, and not for one that is there to ask.
    pub fn is_writing(&self) -> bool {
        self.id.attention.site == Site::Cross && self.first_output.is_some()
    }
}
