//! Copies what a pass recorded off the tape, a head at a time.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use nalgebra::DMatrix;

use super::head::{OutputProjection, Projection, ProjectionInput};
use super::{Adjustment, Captured, HeadTrace, Rotation, ScoreRule};
use crate::inspect::{Checkpoint, HeadTally, Patterns};
use crate::nn::{
    Attention, Effect, Fault, HeadId, Hook, ModelConfig, Pass, Point, Qkv, Recorded, RelativePositions, Role, Scoring,
    Site, Stage,
};
use crate::tensor::{Layout, Matrix, Tape, Var};

/// A site's row and column labels, and what is expected of it.
pub struct SiteLabels<'a> {
    pub queries: &'a [String],
    pub keys: &'a [String],
    pub patterns: Patterns,
    pub first_output: Option<usize>,
    pub masked_positions: Vec<usize>,
    pub is_marker: Vec<bool>,
}

/// A pass that has run on one example, with its records sorted by point.
pub struct FinishedPass<'a> {
    checkpoint: &'a Checkpoint,
    hooks: &'a [Hook],
    tape: &'a Tape<'a>,
    has_gradients: bool,
    /// A Transformer passes each point once; an RNN's decoder, once for each token.
    by_point: HashMap<Point, Vec<&'a Recorded>>,
}

impl<'a> FinishedPass<'a> {
    pub fn new(checkpoint: &'a Checkpoint, hooks: &'a [Hook], pass: &'a Pass, has_gradients: bool) -> Self {
        let mut by_point: HashMap<Point, Vec<&Recorded>> = HashMap::new();
        for recorded in &pass.recorded {
            by_point.entry(recorded.point).or_default().push(recorded);
        }
        Self { checkpoint, hooks, tape: &pass.tape, has_gradients, by_point }
    }

    pub fn points_outside_attention(&self) -> HashMap<Point, Captured> {
        let capture = |records: &[&Recorded]| {
            let gradients = records.iter().filter_map(|recorded| self.tape.grad(recorded.value));
            let squares = gradients.map(|gradient| gradient.view().norm_squared()).reduce(|a, b| a + b);
            Captured { values: self.stacked(records), gradient_norm: squares.map(f32::sqrt) }
        };
        let outside = self.by_point.iter().filter(|(point, _)| !matches!(point, Point::Attention(..)));
        outside.map(|(point, records)| (*point, capture(records))).collect()
    }

    pub fn heads(&self, attention: &Attention, labels: &SiteLabels) -> Vec<HeadTrace> {
        let every = |stage| &self.by_point[&attention.point(stage)][..];
        // Keys and values are the same each time round.
        let once = |stage| self.stacked(&every(stage)[..1]);
        let attended = Arc::new(once(Stage::KeyValueInput));
        let output = self.checkpoint.model.as_transformer().and_then(|model| model.output_projection(attention.id));
        let weights = self.checkpoint.weights.clone();
        let all_heads = AllHeads {
            output: output.map(|layer| Arc::new(OutputProjection { layer, weights, matrix: OnceLock::new() })),
            pass: self,
            attention,
            labels,
            inputs: Qkv {
                query: Arc::new(self.stacked(every(Stage::QueryInput))),
                key: attended.clone(),
                value: attended,
            },
            vectors: Qkv {
                query: self.stacked(every(Stage::Queries)),
                key: once(Stage::Keys),
                value: once(Stage::Values),
            },
            scores: grid_rows(every(Stage::Scores)),
            weights: grid_rows(every(Stage::Weights)),
            context: self.stacked(every(Stage::Context)),
        };
        attention.head_ids().map(|id| all_heads.head(id)).collect()
    }

    fn stacked(&self, records: &[&Recorded]) -> DMatrix<f32> {
        Recorded::stacked(records.iter().copied(), self.tape)
    }
}

/// Where one query's row lies on the tape.
struct GridRow<'a> {
    grids: Var,
    layout: &'a Layout,
    query: usize,
}

impl GridRow<'_> {
    fn visible(&self) -> std::ops::Range<usize> {
        self.layout.visible(&self.layout.grids[0], self.query)
    }

    fn cells<'m>(&self, grids: &'m Matrix, head: usize) -> &'m [f32] {
        &grids.data()[self.layout.row(0, head, self.query)]
    }
}

fn grid_rows<'a>(records: &[&'a Recorded]) -> Vec<GridRow<'a>> {
    let mut rows = Vec::new();
    for recorded in records {
        let layout = recorded.layout.as_deref().expect("grids are recorded with their layout");
        rows.extend((0..layout.grids[0].queries.len).map(|query| GridRow { grids: recorded.value, layout, query }));
    }
    rows
}

/// One attention, with every head's columns still side by side.
struct AllHeads<'a> {
    pass: &'a FinishedPass<'a>,
    attention: &'a Attention,
    labels: &'a SiteLabels<'a>,
    inputs: Qkv<Arc<DMatrix<f32>>>,
    vectors: Qkv<DMatrix<f32>>,
    scores: Vec<GridRow<'a>>,
    weights: Vec<GridRow<'a>>,
    context: DMatrix<f32>,
    output: Option<Arc<OutputProjection>>,
}

impl AllHeads<'_> {
    fn head(&self, id: HeadId) -> HeadTrace {
        let tape = self.pass.tape;
        let config = &self.pass.checkpoint.model.config;
        let layout = self.weights[0].layout;
        let first_of_group = id.head / layout.group * layout.group;
        let own = |role| self.own_columns(&self.vectors[role], role, id.head);
        let mut tally = HeadTally::default();
        for (query, row) in self.weights.iter().enumerate() {
            let weights = row.cells(tape.value(row.grids), id.head);
            self.labels.patterns.tally(query, row.visible().start, weights, &mut tally);
        }
        let own_hooks = self.pass.hooks.iter().filter(|hook| hook.reaches(id));
        let interventions: Vec<Effect> = own_hooks.map(|hook| hook.effect.clone()).collect();
        HeadTrace {
            id,
            query_tokens: self.labels.queries.to_vec(),
            key_tokens: self.labels.keys.to_vec(),
            queries: own(Role::Query),
            keys: own(Role::Key),
            values: own(Role::Value),
            scores: self.grid(&self.scores, id.head, |var| Some(tape.value(var))),
            visible: self.weights.iter().map(GridRow::visible).collect(),
            weights: self.grid(&self.weights, id.head, |var| Some(tape.value(var))),
            context: self.own_columns(&self.context, Role::Query, id.head),
            score_gradients: self.pass.has_gradients.then(|| self.grid(&self.scores, id.head, |var| tape.grad(var))),
            rule: self.rule(id.head),
            rotation: self.rotation(id.head),
            unnormed: Qkv::from_fn(|role| {
                self.attention.norms[role].map(|_| self.own_part(Stage::Unnormed(role), role, id.head))
            }),
            output: self.output.clone(),
            biases: self.biases(id.head),
            window: layout.mask.before.map(|reach| reach + 1),
            group: first_of_group..first_of_group + layout.group,
            adjustments: self.adjustments(&interventions),
            projections: Qkv::from_fn(|role| self.projection(id.head, role)),
            interventions,
            sums_columns: config.has_fault(Fault::SoftmaxOverQueries),
            scrambled: config.has_fault(Fault::ScrambledHeads),
            answer_key: self.labels.patterns.answer_key(),
            tally,
            first_output: self.labels.first_output,
            masked_positions: self.labels.masked_positions.clone(),
            is_marker: self.labels.is_marker.clone(),
            ..HeadTrace::default()
        }
    }

    /// Of so many columns for all heads: where this head's start, and how many they are.
    fn share(&self, columns: usize, role: Role, head: usize) -> (usize, usize) {
        let group = if role == Role::Query { 1 } else { self.weights[0].layout.group };
        let width = columns * group / self.attention.heads;
        (head / group * width, width)
    }

    fn own_columns(&self, all: &DMatrix<f32>, role: Role, head: usize) -> DMatrix<f32> {
        let (start, width) = self.share(all.ncols(), role, head);
        all.columns(start, width).into_owned()
    }

    /// For a stage that a pass goes through once, if at all.
    fn recorded(&self, stage: Stage) -> Option<&Matrix> {
        Some(self.pass.tape.value(self.pass.by_point.get(&self.attention.point(stage))?[0].value))
    }

    fn own_part(&self, stage: Stage, role: Role, head: usize) -> DMatrix<f32> {
        let Some(all) = self.recorded(stage) else { return DMatrix::default() };
        let (start, width) = self.share(all.cols(), role, head);
        all.view().columns(start, width).into_owned()
    }

    fn rotation(&self, head: usize) -> Option<Rotation> {
        let RelativePositions::Rotary(turns) = &self.attention.positions else { return None };
        let [queries, keys] = [Role::Query, Role::Key].map(|role| self.own_part(Stage::Projected(role), role, head));
        Some(Rotation { angles: turns.angles.clone(), queries, keys })
    }

    fn biases(&self, head: usize) -> Option<DMatrix<f32>> {
        let by_offset = self.recorded(Stage::DistanceBias)?;
        let farthest = by_offset.rows() / 2;
        Some(DMatrix::from_fn(farthest + 1, farthest + 1, |query, key| by_offset.row(farthest + key - query)[head]))
    }

    /// [queries, keys], with 0 where a key is masked or `read` finds nothing.
    fn grid<'m>(&self, rows: &[GridRow], head: usize, read: impl Fn(Var) -> Option<&'m Matrix>) -> DMatrix<f32> {
        let mut grid = DMatrix::zeros(rows.len(), self.vectors.key.nrows());
        for (query, row) in rows.iter().enumerate() {
            let Some(grids) = read(row.grids) else { continue };
            for (key, value) in row.visible().zip(row.cells(grids, head)) {
                grid[(query, key)] = *value;
            }
        }
        grid
    }

    fn rule(&self, head: usize) -> ScoreRule {
        if let Scoring::Linear = self.attention.scoring {
            let queries = self.own_part(Stage::QueryFeatures, Role::Query, head);
            return ScoreRule::Linear { queries, keys: self.own_part(Stage::KeyFeatures, Role::Key, head) };
        }
        let Scoring::Additive { bias, .. } = self.attention.scoring else { return ScoreRule::Dot };
        let tape = self.pass.tape;
        let v = self.pass.by_point[&self.attention.point(Stage::ScoreVector)][0].value;
        ScoreRule::Additive {
            v: tape.value(v).data().to_vec(),
            bias: bias.map(|bias| tape.weights.learned[bias.range()].to_vec()),
            tanh: !self.pass.checkpoint.model.config.has_fault(Fault::NoTanh),
        }
    }

    fn adjustments(&self, interventions: &[Effect]) -> Vec<Adjustment> {
        let mut adjustments = Vec::new();
        if let Scoring::Dot { gain, .. } = self.attention.scoring {
            let d_k = self.vectors.query.ncols() / self.attention.heads;
            adjustments.extend(self.attention.scoring.scaling_width(d_k).map(Adjustment::Scale));
            adjustments.extend(gain.map(|gain| Adjustment::Gain(self.pass.tape.weights.learned[gain.offset])));
        }
        adjustments.extend(self.recorded(Stage::DistanceBias).map(|_| Adjustment::Bias));
        let divisor = |effect: &Effect| if let Effect::Divide(divisor) = effect { *divisor } else { 1.0 };
        let temperature: f32 = interventions.iter().map(divisor).product();
        adjustments.extend((temperature != 1.0).then_some(Adjustment::Temperature(temperature)));
        adjustments
    }

    fn projection(&self, head: usize, role: Role) -> Projection {
        let checkpoint = self.pass.checkpoint;
        let (start, width) = self.share(self.vectors[role].ncols(), role, head);
        let from_memory = role != Role::Query && self.attention.id.site == Site::Cross;
        let [own, memory] = match checkpoint.model.config {
            ModelConfig::Rnn(_) => [ProjectionInput::DecoderState, ProjectionInput::EncoderState],
            ModelConfig::Transformer(_) => [ProjectionInput::LayerInput, ProjectionInput::EncoderOutput],
            ModelConfig::Worked(_) | ModelConfig::Recorded(_) => {
                [ProjectionInput::TypedInputs, ProjectionInput::TypedMemory]
            }
        };
        Projection {
            reads: if from_memory { memory } else { own },
            input: self.inputs[role].clone(),
            layer: self.attention.projections[role]
                .map(|layer| (layer.outputs(start, width), checkpoint.weights.clone())),
        }
    }
}
