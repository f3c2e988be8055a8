//! Runs the model on one example, and copies what it noted off the tape.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::{HeadTrace, Projection, Rule, Tapped, Trace, TraceRequest};
use crate::error::Result;
use crate::math::{Buffers, Matrix, Param, Tape, Var, sum_of_squares};
use crate::model::attention::{Attended, Scoring, Vectors};
use crate::model::pass::Notes;
use crate::model::{Batch, Edit, HeadId, HeadTally, Model, Pass, Patterns, Place, Tap};
use crate::scenario::{Fault, Site, WorkedSpec};
use crate::task::{EOS, Example, Id, Language, SOURCE, TARGET, UNK};

/// A site's row and column labels, and what is expected of it.
struct Labelled<'a> {
    queries: &'a [String],
    keys: &'a [String],
    patterns: Patterns,
    first_output: Option<usize>,
}

impl Model {
    pub fn trace(&self, weights: &Matrix, language: &Language, request: &TraceRequest) -> Result<Trace> {
        let mut example = request.example.clone();
        let input_alone = Example { source: example.source.clone(), ..Example::default() };
        self.check_fits(if request.given { &example } else { &input_alone }, request.padding)?;
        let (mut buffers, mut trace) = (Buffers::default(), Trace { given: request.given, ..Trace::default() });
        let mut last_label = EOS;
        if !request.given {
            let pass = self.pass(weights.data(), request.edits, &mut buffers);
            last_label = self.write_for_trace(pass, &mut example, request, &mut trace);
        }
        let mut batch = self.batch([&example], request.padding);
        batch.labels[example.target.len()] = last_label as usize;

        let mut pass = self.pass(weights.data(), request.edits, &mut buffers).with_notes();
        let forward = self.forward(&mut pass, &batch, 0.0);
        if request.given {
            trace.probabilities = pass.tape.value(forward.probabilities).to_nalgebra();
            trace.losses = pass.tape.value(forward.losses).data().to_vec();
        }
        if request.given && request.gradients {
            let gradients = trace.gradients.insert(vec![0.0; self.tensors.len]);
            pass.tape.backward_keeping(forward.losses, 1.0 / batch.labels.len() as f32, gradients);
            trace.gradient_norms = self
                .tensors
                .list
                .iter()
                .map(|tensor| sum_of_squares(&gradients[tensor.param.range()]).sqrt())
                .collect();
        }

        let spelled = |side: usize, ids: &[usize]| {
            ids.iter().map(|&id| language.vocabularies[side].token(id as Id).to_string()).collect()
        };
        let source_ids = if batch.source.ids.is_empty() { &batch.prompt(0)[1..] } else { &batch.source.ids };
        (trace.source, trace.source_ids) = (spelled(SOURCE, source_ids), source_ids.to_vec());
        (trace.prefix, trace.prefix_ids) = (spelled(TARGET, &batch.prefix.ids), batch.prefix.ids.clone());
        (trace.output, trace.output_ids) = (spelled(TARGET, &batch.labels), batch.labels.clone());
        trace.text = language.text(TARGET, &batch.labels.iter().map(|&id| id as Id).collect::<Vec<_>>());

        let mut written = trace.output.clone();
        written.resize(trace.prefix.len(), trace.prefix.last().cloned().unwrap_or_default());
        let label = |site: Site| {
            let (queries, keys) = match site {
                Site::Encoder => (&trace.source, &trace.source),
                Site::Decoder => (&trace.prefix, &trace.prefix),
                Site::Cross => (&written, &trace.source),
            };
            let first_output = (site != Site::Encoder).then(|| batch.first_labelled(0));
            Labelled { queries, keys, patterns: Patterns::new(site, &batch, 0, &example), first_output }
        };
        let notes = pass.notes.take().unwrap_or_default();
        let heads = self.copy_heads(&pass, &notes, trace.gradients.is_some(), label);
        Ok(Trace { heads, taps: copy_taps(&pass.tape, &notes), ..trace })
    }

    /// Puts what the model writes in place of the example's target, and returns the last token.
    /// The probabilities are those that it chose by, which a later pass would not repeat if the decoder can see ahead.
    fn write_for_trace(&self, mut pass: Pass, example: &mut Example, request: &TraceRequest, trace: &mut Trace) -> Id {
        let right = std::mem::take(&mut example.target);
        let (batch, mut rows) = (self.batch([&*example], request.padding), Vec::new());
        let memory = self.encode(&mut pass, &batch);
        let mut answers = self.write(&mut pass, memory.as_ref(), &batch, &[0], |pass, logits| {
            let (_, probabilities) = pass.tape.cross_entropy(logits, vec![0], 0.0);
            rows.extend_from_slice(pass.tape.value(probabilities).data());
        });
        let written = answers.pop().unwrap_or_default();
        trace.probabilities =
            DMatrix::from_row_slice(rows.len() / self.vocabulary[TARGET], self.vocabulary[TARGET], &rows);
        (example.target, trace.cut) = (written.tokens, written.cut);
        let last = if trace.cut { example.target.pop().unwrap_or(EOS) } else { EOS };
        // The answer key holds for as long as the model is right.
        let agreed = right.iter().zip(&example.target).take_while(|(right, written)| right == written).count();
        example.links.retain(|(target, _)| usize::from(*target) <= agreed);
        last
    }

    pub fn trace_worked(&self, spec: &WorkedSpec, edits: &[Edit]) -> Trace {
        let numbered = |letter: char, count: usize| (0..count).map(|row| format!("{letter}{row}")).collect::<Vec<_>>();
        let prefix = spec.tokens.clone().unwrap_or_else(|| numbered('x', spec.inputs.len()));
        let unnamed = || spec.memory.as_ref().map_or_else(|| prefix.clone(), |memory| numbered('m', memory.len()));
        let source = spec.memory_tokens.clone().unwrap_or_else(unnamed);
        let (weights, mut buffers, mut batch) = (self.tensors.draw(0), Buffers::default(), Batch::default());
        batch.source.push(0..source.len(), 0);
        batch.prefix.push(0..prefix.len(), 0);

        let mut pass = self.pass(weights.data(), edits, &mut buffers).with_notes();
        let memory = self.encode(&mut pass, &batch);
        self.network.decode(&mut pass, memory.as_ref(), &batch.prefix, &[0]);
        let [queries, keys] = [&prefix, &source].map(|tokens| (UNK as usize..).take(tokens.len()).collect::<Vec<_>>());
        let label = |_| Labelled {
            queries: &prefix,
            keys: &source,
            patterns: Patterns::of_tokens(&queries, &keys, false),
            first_output: None,
        };
        let notes = pass.notes.take().unwrap_or_default();
        Trace { heads: self.copy_heads(&pass, &notes, false, label), source, prefix, ..Trace::default() }
    }

    fn copy_heads<'a>(
        &self,
        pass: &Pass,
        notes: &Notes,
        gradients: bool,
        label: impl Fn(Site) -> Labelled<'a>,
    ) -> Vec<HeadTrace> {
        let copy = |place: Place| {
            let runs: Vec<&Attended> = notes.attention.iter().filter(|run| run.place == place).collect();
            copy_attention(pass, &runs, gradients, &label(place.site))
        };
        self.network.places().into_iter().flat_map(copy).collect()
    }
}

/// The rows of several values, one under another.
fn stacked(tape: &Tape, vars: impl Iterator<Item = Var>) -> DMatrix<f32> {
    let parts: Vec<&Matrix> = vars.map(|var| tape.value(var)).collect();
    let numbers = parts.iter().flat_map(|part| part.data()).copied();
    DMatrix::from_row_iterator(parts.iter().map(|part| part.rows()).sum(), parts[0].cols(), numbers)
}

fn copy_taps(tape: &Tape, notes: &Notes) -> HashMap<Tap, Tapped> {
    let mut by_tap: HashMap<_, Vec<Var>> = HashMap::new();
    notes.taps.iter().for_each(|&(tap, var)| by_tap.entry(tap).or_default().push(var));
    let copy = |vars: Vec<Var>| {
        let squares = vars.iter().filter_map(|&var| tape.slope(var)).map(|slope| slope.view().norm_squared());
        Tapped { gradient_norm: squares.reduce(|a, b| a + b).map(f32::sqrt), values: stacked(tape, vars.into_iter()) }
    };
    by_tap.into_iter().map(|(tap, vars)| (tap, copy(vars))).collect()
}

/// `runs` are one attention's: one for a Transformer, one for each token for an RNN.
fn copy_attention(pass: &Pass, runs: &[&Attended], gradients: bool, labels: &Labelled) -> Vec<HeadTrace> {
    let (tape, first) = (&pass.tape, runs[0]);
    // Queries come from every run; keys and values are the same in all.
    let gathered = |which: usize, pick: fn(&Vectors) -> Var| {
        stacked(tape, runs[..if which == 0 { runs.len() } else { 1 }].iter().map(|run| pick(&run.vectors[which])))
    };
    let vectors = [0, 1, 2].map(|which| gathered(which, |vectors| vectors.rows));
    let inputs = [0, 1, 2].map(|which| Arc::new(gathered(which, |vectors| vectors.input)));
    let context = stacked(tape, runs.iter().map(|run| run.context));
    let rows: Vec<(&Attended, usize)> =
        runs.iter().flat_map(|&run| (0..run.layout.grids[0].queries.len).map(move |query| (run, query))).collect();
    let heads = first.layout.heads;
    let numbers = |param: Param| tape.weights[param.range()].to_vec();
    let rule = match first.scoring {
        Scoring::Dot { scaled, gain } => Rule::Dot { scaled, gain: gain.map(|gain| tape.weights[gain.offset]) },
        Scoring::Additive { v, bias } => Rule::Additive {
            v: tape.value(v).data().to_vec(),
            bias: bias.map(numbers),
            tanh: !pass.has_fault(Fault::NoTanh),
        },
    };
    let copy_head = |head: usize| {
        let own_columns =
            |all: &DMatrix<f32>| all.columns(head * all.ncols() / heads, all.ncols() / heads).into_owned();
        let grid = |cells: fn(&Attended) -> Var, slope: bool| {
            let mut grid = DMatrix::zeros(rows.len(), labels.keys.len());
            for (row, &(run, query)) in rows.iter().enumerate() {
                let matrix = if slope { tape.slope(cells(run)) } else { Some(tape.value(cells(run))) };
                let values = matrix.map_or(&[][..], |matrix| &matrix.data()[run.layout.row(0, head, query)]);
                values.iter().enumerate().for_each(|(key, value)| grid[(row, key)] = *value);
            }
            grid
        };
        let mut tally = HeadTally::default();
        for (row, &(run, query)) in rows.iter().enumerate() {
            labels.patterns.tally(row, &tape.value(run.weights).data()[run.layout.row(0, head, query)], &mut tally);
        }
        let projections = [0, 1, 2].map(|which| {
            let (made, width) = (first.vectors[which], vectors[which].ncols() / heads);
            let own = made.projection.map(|layer| layer.outputs(head * width, width));
            let weight = own.map(|own| own.weight.transposed(tape.weights).clone_owned());
            Projection {
                input_name: made.input_name,
                input: inputs[which].clone(),
                weight,
                bias: own.and_then(|own| own.bias).map(numbers),
            }
        });
        let (id, [queries, keys, values]) = (HeadId { place: first.place, head }, vectors.each_ref().map(own_columns));
        HeadTrace {
            id,
            query_tokens: labels.queries.to_vec(),
            key_tokens: labels.keys.to_vec(),
            queries,
            keys,
            values,
            scores: grid(|run| run.scores, false),
            visible: rows.iter().map(|&(run, query)| run.layout.row(0, head, query).len()).collect(),
            weights: grid(|run| run.weights, false),
            context: own_columns(&context),
            score_gradients: gradients.then(|| grid(|run| run.scores, true)),
            rule: rule.clone(),
            projections,
            changes: pass.edits.iter().filter(|edit| edit.head == id).map(|edit| edit.change).collect(),
            sums_columns: pass.has_fault(Fault::SoftmaxOverQueries),
            scrambled: pass.has_fault(Fault::ScrambledHeads),
            answer_key: labels.patterns.answer_key().collect(),
            tally,
            first_output: labels.first_output,
        }
    };
    (0..heads).map(copy_head).collect()
}
