//! Runs the validation examples: once with teacher forcing, and once generating.

use std::collections::BTreeMap;

use super::bleu::Bleu;
use super::measures::{Evaluation, Group, sum};
use super::step::SHARD;
use super::{BUFFERS, State};
use crate::nn::{Batch, Edit, Generated, HeadTally, Model, Padding, Pass, Patterns};
use crate::scenario::{Named, Site};
use crate::task::{Held, Task};
use crate::tensor::workers;

/// How the model did on one distinct source.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its place among the validation examples.
    pub index: usize,
    pub generated: Generated,
    pub right: bool,
    /// A token's mean loss, with teacher forcing.
    pub loss: f32,
}

/// An evaluation under way. Its sums are in the examples' order, however the work is cut up.
pub struct Evaluator {
    padding: Padding,
    shards_done: usize,
    groups: BTreeMap<(usize, bool), Group>,
    outcomes: Vec<Outcome>,
}

impl Evaluator {
    /// With `padded`, the examples count as one batch. That matters only to a fault that reads padding.
    pub fn new(model: &Model, task: &Task, padded: bool) -> Self {
        let padding =
            if padded { model.padding(task.validation.iter().map(|held| &held.example)) } else { Padding::default() };
        Self { padding, shards_done: 0, groups: BTreeMap::new(), outcomes: Vec::new() }
    }

    /// Measures up to `shards` more. True if none is left.
    pub fn advance(&mut self, model: &Model, task: &Task, state: &State, edits: &[Edit], shards: usize) -> bool {
        let round = task.validation.chunks(SHARD).enumerate().skip(self.shards_done).take(shards);
        let results = workers::map(round, |(shard, held)| {
            BUFFERS.with_borrow_mut(|buffers| {
                let pass = model.pass(state.weights.data(), edits, buffers).with_notes();
                measure_shard(model, task, pass, held, shard * SHARD, self.padding)
            })
        });
        for (examples, generated) in results {
            for example in examples {
                let (length, unknown) = (example.length, example.unknown);
                let empty = Group { length, unknown, ..Group::default() };
                self.groups.entry((length, unknown)).or_insert(empty).add(&example);
            }
            self.outcomes.extend(generated);
        }
        self.shards_done += shards;
        self.shards_done * SHARD >= task.validation.len()
    }

    pub fn finish(self, step: usize) -> (Evaluation, Vec<Outcome>) {
        let total = sum(self.groups.values());
        (Evaluation { step, total, groups: self.groups.into_values().collect() }, self.outcomes)
    }
}

/// A group of one for each example.
fn measure_shard(
    model: &Model,
    task: &Task,
    mut pass: Pass,
    held: &[Held],
    first: usize,
    padding: Padding,
) -> (Vec<Group>, Vec<Outcome>) {
    let batch = model.batch(held.iter().map(|held| &held.example), padding);
    let forward = model.forward(&mut pass, &batch, 0.0);
    let losses = pass.tape.value(forward.losses).data();
    let probabilities = pass.tape.value(forward.probabilities);
    let is_right = |row: &usize| {
        let (given, label) = (probabilities.row(*row), batch.labels[*row]);
        given[..label].iter().all(|other| *other < given[label])
            && given[label..].iter().all(|other| *other <= given[label])
    };
    let given_prefix = |((held, span), heads): ((&Held, &crate::tensor::Span), _)| Group {
        length: task.length_of(&held.example),
        unknown: task.has_unknown(&held.example),
        examples: 1,
        loss: losses[span.range()].iter().copied().map(f64::from).sum(),
        tokens: span.len as u32,
        right_tokens: span.range().filter(is_right).count() as u32,
        heads,
        ..Group::default()
    };
    let mut groups: Vec<Group> =
        held.iter().zip(&batch.label_spans).zip(tally_heads(model, &pass, &batch, held)).map(given_prefix).collect();

    pass.notes = None;
    let distinct: Vec<usize> = (0..held.len()).filter(|&index| !held[index].answers.is_empty()).collect();
    if distinct.is_empty() {
        return (groups, Vec::new());
    }
    let answers = model.write(&mut pass, forward.memory.as_ref(), &batch, &distinct, |_, _| {});
    let outcomes = distinct.into_iter().zip(answers).map(|(index, generated)| {
        let (group, references) = (&mut groups[index], &held[index].answers);
        let right = !generated.cut && references.contains(&generated.tokens);
        group.sources = 1;
        group.exact = right.into();
        group.bleu = Bleu::of(&generated.tokens, references);
        Outcome { index: first + index, generated, right, loss: group.loss as f32 / group.tokens as f32 }
    });
    let outcomes = outcomes.collect();
    (groups, outcomes)
}

/// For each example, each head's tally.
fn tally_heads(model: &Model, pass: &Pass, batch: &Batch, held: &[Held]) -> Vec<Vec<HeadTally>> {
    let heads = model.heads();
    let mut tallies = vec![vec![HeadTally::default(); heads.len()]; held.len()];
    for &site in Site::ALL.iter().filter(|site| heads.iter().any(|head| head.place.site == **site)) {
        let patterns: Vec<_> =
            held.iter().enumerate().map(|(index, held)| Patterns::new(site, batch, index, &held.example)).collect();
        for run in pass.notes.iter().flat_map(|notes| &notes.attention).filter(|run| run.place.site == site) {
            let weights = pass.tape.value(run.weights).data();
            let first_head = heads.iter().take_while(|head| head.place != run.place).count();
            // An RNN attends for only some of the examples at a time; their keys tell which.
            let keys = if site == Site::Decoder { &batch.prefix.spans } else { &batch.source.spans };
            for (index, grid, head) in run.layout.each_head() {
                let example = keys.partition_point(|span| span.start < grid.keys.start);
                for query in 0..grid.queries.len {
                    let row = &weights[run.layout.row(index, head, query)];
                    patterns[example].tally(grid.first_query + query, row, &mut tallies[example][first_head + head]);
                }
            }
        }
    }
    tallies
}
