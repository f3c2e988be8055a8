//! Runs the validation examples: once with teacher forcing, and once generating.

use std::collections::BTreeMap;

use super::bleu::Bleu;
use super::measures::{Evaluation, Group, sum};
use super::{SHARD, with_buffers};
use crate::generate::Generated;
use crate::inspect::{Checkpoint, HeadTally, Patterns};
use crate::nn::{Batch, Hook, Lengths, Model, Padding, Pass, Point, Recording, Site, Stage};
use crate::task::{Held, Task};
use crate::tensor::{Span, workers};

/// More threads measure at once only within this. One shard alone is allowed for when a run is planned.
const MEASURING_BYTES: f64 = (512 << 20) as f64;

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
    /// How many shards fit in memory together.
    at_once: usize,
    shards_done: usize,
    groups: BTreeMap<(usize, bool), Group>,
    outcomes: Vec<Outcome>,
}

impl Evaluator {
    /// With `padded`, the examples count as one batch. That matters only to a fault that reads padding.
    pub fn new(model: &Model, task: &Task, padded: bool) -> Self {
        let padding = model.padding(if padded { task.longest_held_out() } else { Lengths::default() });
        let shard_bytes = SHARD as f64 * model.bytes_per_example(task.longest_held_out());
        let at_once = ((MEASURING_BYTES / shard_bytes) as usize).max(1);
        Self { padding, at_once, shards_done: 0, groups: BTreeMap::new(), outcomes: Vec::new() }
    }

    /// Measures up to `shards` more. True if none is left.
    pub fn advance(&mut self, checkpoint: &Checkpoint, task: &Task, hooks: &[Hook], shards: usize) -> bool {
        let shards = shards.min(self.at_once);
        let round = task.validation.chunks(SHARD).enumerate().skip(self.shards_done).take(shards);
        let results = workers::map(round, |(shard, held)| {
            with_buffers(|buffers| {
                measure_shard(checkpoint, task, checkpoint.pass(hooks, buffers), held, shard * SHARD, self.padding)
            })
        });
        for (examples, generated) in results {
            for example in examples {
                let length = example.length;
                let unknown = example.unknown;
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
    checkpoint: &Checkpoint,
    task: &Task,
    mut pass: Pass,
    held: &[Held],
    first: usize,
    padding: Padding,
) -> (Vec<Group>, Vec<Outcome>) {
    let batch = checkpoint.tokenizer.batch(held.iter().map(|held| &held.example), padding);
    pass.record(Recording::Attention);
    let forward = checkpoint.model.forward(&mut pass, &batch);
    let (losses, probabilities) = pass.tape.cross_entropy(forward.logits, batch.labels.clone(), 0.0);
    let losses = pass.tape.value(losses).data();
    let probabilities = pass.tape.value(probabilities);
    let is_right = |row: &usize| {
        let given = probabilities.row(*row);
        let label = batch.labels[*row];
        given[..label].iter().all(|other| *other < given[label])
            && given[label..].iter().all(|other| *other <= given[label])
    };
    let teacher_forced = |((held, span), heads): ((&Held, &Span), _)| Group {
        length: task.length_of(&held.example),
        unknown: task.has_unknown(&held.example),
        examples: 1,
        loss: losses[span.range()].iter().copied().map(f64::from).sum(),
        tokens: span.len as u32,
        right_tokens: span.range().filter(is_right).count() as u32,
        heads,
        ..Group::default()
    };
    let mut groups: Vec<Group> = held
        .iter()
        .zip(&batch.label_spans)
        .zip(tally_heads(checkpoint, &pass, &batch, held))
        .map(teacher_forced)
        .collect();

    pass.record(Recording::Nothing);
    let distinct: Vec<usize> = (0..held.len()).filter(|&index| !held[index].answers.is_empty()).collect();
    if distinct.is_empty() {
        return (groups, Vec::new());
    }
    let answers = checkpoint.generation().greedy(&mut pass, forward.memory.as_ref(), &batch, &distinct, |_, _| {});
    let outcomes = distinct.into_iter().zip(answers).map(|(index, generated)| {
        let group = &mut groups[index];
        let references = &held[index].answers;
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
fn tally_heads(checkpoint: &Checkpoint, pass: &Pass, batch: &Batch, held: &[Held]) -> Vec<Vec<HeadTally>> {
    let heads = checkpoint.model.heads();
    let markers = checkpoint.tokenizer.markers;
    let mut tallies = vec![vec![HeadTally::default(); heads.len()]; held.len()];
    let mut patterns_by_site = BTreeMap::new();
    for recorded in &pass.recorded {
        let (Point::Attention(attention, Stage::Weights), Some(layout)) = (recorded.point, &recorded.layout) else {
            continue;
        };
        let site = attention.site;
        let patterns: &Vec<Patterns> = patterns_by_site.entry(site).or_insert_with(|| {
            let of_example = |(index, held): (usize, &Held)| Patterns::new(site, batch, index, &held.example, markers);
            held.iter().enumerate().map(of_example).collect()
        });
        let weights = pass.tape.value(recorded.value).data();
        let first_head = heads.iter().take_while(|head| head.attention != attention).count();
        // An RNN attends for only some of the examples at a time; their keys tell which.
        let keys = if site == Site::Decoder { &batch.prefix.spans } else { &batch.source.spans };
        for (index, grid, head) in layout.each_head() {
            let example = keys.partition_point(|span| span.start < grid.keys.start);
            let tally = &mut tallies[example][first_head + head];
            for query in 0..grid.queries.len {
                let row = &weights[layout.row(index, head, query)];
                patterns[example].tally(grid.first_query + query, layout.visible(grid, query).start, row, tally);
            }
        }
    }
    tallies
}
