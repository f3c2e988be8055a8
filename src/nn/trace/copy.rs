//! Copies what a pass noted off the tape, a head at a time.

use super::{HeadTrace, Projection, ScoreRule, Tapped};
use crate::nn::attention::{Attended, Scoring, Vectors};
use crate::nn::pass::Notes;
use crate::nn::{HeadId, HeadTally, KEY, Pass, Patterns, QUERY, Tap, VALUE};
use crate::scenario::Fault;
use crate::tensor::{Matrix, Param, Tape, Var};
use nalgebra::DMatrix;
use std::collections::HashMap;
use std::sync::Arc;

/// A site's row and column labels, and what is expected of it.
pub struct Labelled<'a> {
    pub queries: &'a [String],
    pub keys: &'a [String],
    pub patterns: Patterns,
    pub first_output: Option<usize>,
}

/// The rows of several values, one under another.
fn stacked(tape: &Tape, vars: impl Iterator<Item = Var>) -> DMatrix<f32> {
    let parts: Vec<&Matrix> = vars.map(|var| tape.value(var)).collect();
    let numbers = parts.iter().flat_map(|part| part.data()).copied();
    DMatrix::from_row_iterator(parts.iter().map(|part| part.rows()).sum(), parts[0].cols(), numbers)
}

pub fn copy_taps(tape: &Tape, notes: &Notes) -> HashMap<Tap, Tapped> {
    let mut by_tap: HashMap<_, Vec<Var>> = HashMap::new();
    for &(tap, var) in &notes.taps {
        by_tap.entry(tap).or_default().push(var);
    }
    let copy = |vars: Vec<Var>| {
        let squares = vars.iter().filter_map(|&var| tape.grad(var)).map(|grad| grad.view().norm_squared());
        Tapped { gradient_norm: squares.reduce(|a, b| a + b).map(f32::sqrt), values: stacked(tape, vars.into_iter()) }
    };
    by_tap.into_iter().map(|(tap, vars)| (tap, copy(vars))).collect()
}

/// One attention, with every head's columns still side by side.
struct Attention<'a> {
    pass: &'a Pass<'a>,
    /// Keys, values and weights are the same in every run.
    first: &'a Attended,
    /// For each row of the grids: its run, and its place among that run's queries.
    rows: Vec<(&'a Attended, usize)>,
    vectors: [DMatrix<f32>; 3],
    inputs: [Arc<DMatrix<f32>>; 3],
    context: DMatrix<f32>,
}

/// `runs` are one attention's: one for a Transformer, one for each token for an RNN.
pub fn copy_attention(pass: &Pass, runs: &[&Attended], gradients: bool, labels: &Labelled) -> Vec<HeadTrace> {
    let gathered = |which: usize, pick: fn(&Vectors) -> Var| {
        let own = if which == QUERY { runs } else { &runs[..1] };
        stacked(&pass.tape, own.iter().map(|run| pick(&run.vectors[which])))
    };
    let attention = Attention {
        pass,
        first: runs[0],
        rows: runs.iter().flat_map(|&run| (0..run.layout.grids[0].queries.len).map(move |at| (run, at))).collect(),
        vectors: [QUERY, KEY, VALUE].map(|which| gathered(which, |vectors| vectors.rows)),
        inputs: [QUERY, KEY, VALUE].map(|which| Arc::new(gathered(which, |vectors| vectors.input))),
        context: stacked(&pass.tape, runs.iter().map(|run| run.context)),
    };
    (0..runs[0].layout.heads).map(|head| attention.head(head, gradients, labels)).collect()
}

impl Attention<'_> {
    fn head(&self, head: usize, gradients: bool, labels: &Labelled) -> HeadTrace {
        let (pass, tape) = (self.pass, &self.pass.tape);
        let id = HeadId { place: self.first.place, head };
        let own_columns = |all: &DMatrix<f32>| {
            let width = all.ncols() / self.first.layout.heads;
            all.columns(head * width, width).into_owned()
        };
        let [queries, keys, values] = self.vectors.each_ref().map(own_columns);
        let mut tally = HeadTally::default();
        for (row, &(run, query)) in self.rows.iter().enumerate() {
            labels.patterns.tally(row, &tape.value(run.weights).data()[run.layout.row(0, head, query)], &mut tally);
        }
        HeadTrace {
            id,
            query_tokens: labels.queries.to_vec(),
            key_tokens: labels.keys.to_vec(),
            queries,
            keys,
            values,
            scores: self.grid(head, |run| Some(tape.value(run.scores))),
            visible: self.rows.iter().map(|&(run, query)| run.layout.row(0, head, query).len()).collect(),
            weights: self.grid(head, |run| Some(tape.value(run.weights))),
            context: own_columns(&self.context),
            score_gradients: gradients.then(|| self.grid(head, |run| tape.grad(run.scores))),
            rule: self.rule(),
            projections: [QUERY, KEY, VALUE].map(|which| self.projection(head, which)),
            changes: pass.edits.iter().filter(|edit| edit.head == id).map(|edit| edit.change).collect(),
            sums_columns: pass.has_fault(Fault::SoftmaxOverQueries),
            scrambled: pass.has_fault(Fault::ScrambledHeads),
            answer_key: labels.patterns.answer_key().collect(),
            tally,
            first_output: labels.first_output,
        }
    }

    /// [queries, keys], with 0 where a key is masked or a run has no such cells.
    fn grid<'m>(&self, head: usize, cells: impl Fn(&Attended) -> Option<&'m Matrix>) -> DMatrix<f32> {
        let mut grid = DMatrix::zeros(self.rows.len(), self.vectors[KEY].nrows());
        for (row, &(run, query)) in self.rows.iter().enumerate() {
            let Some(cells) = cells(run) else { continue };
            for (key, value) in cells.data()[run.layout.row(0, head, query)].iter().enumerate() {
                grid[(row, key)] = *value;
            }
        }
        grid
    }

    fn rule(&self) -> ScoreRule {
        match self.first.scoring {
            Scoring::Dot { scaled, gain } => ScoreRule::Dot { scaled, gain: gain.map(|gain| self.numbers(gain)[0]) },
            Scoring::Additive { v, bias } => ScoreRule::Additive {
                v: self.pass.tape.value(v).data().to_vec(),
                bias: bias.map(|bias| self.numbers(bias)),
                tanh: !self.pass.has_fault(Fault::NoTanh),
            },
        }
    }

    fn projection(&self, head: usize, which: usize) -> Projection {
        let made = self.first.vectors[which];
        let width = self.vectors[which].ncols() / self.first.layout.heads;
        let own = made.projection.map(|layer| layer.outputs(head * width, width));
        Projection {
            input_name: made.input_name,
            input: self.inputs[which].clone(),
            weight: own.map(|own| own.weight.transposed(self.pass.tape.weights).clone_owned()),
            bias: own.and_then(|own| own.bias).map(|bias| self.numbers(bias)),
        }
    }

    fn numbers(&self, param: Param) -> Vec<f32> {
        self.pass.tape.weights[param.range()].to_vec()
    }
}
