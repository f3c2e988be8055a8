//! Runs the validation examples, and a sample of the training set: once with teacher forcing, and once generating.

use std::collections::BTreeMap;

use super::bleu::Bleu;
use super::measures::{Evaluation, Group, sum};
use super::{SHARD, with_buffers};
use crate::generate::{Generated, Wanted};
use crate::inspect::{Checkpoint, HeadTally, Measure, Patterns};
use crate::nn::{Batch, Hook, Lengths, Model, Padding, Pass, Point, Recording, Site, Stage};
use crate::task::{Held, Task};
use crate::tensor::{Buffers, Span, Var, workers};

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
    /// Examples in a shard.
    size: usize,
    shards_done: usize,
    groups: BTreeMap<(usize, bool), Group>,
    by_target_length: BTreeMap<usize, Group>,
    training: Option<Group>,
    outcomes: Vec<Outcome>,
    /// For each validation example, where they have been generated already.
    answers: Option<Vec<Generated>>,
}

/// Some examples, and the place of the first.
#[derive(Clone, Copy)]
struct Shard<'a> {
    held: &'a [Held],
    first: usize,
    is_training: bool,
}

fn shards(task: &Task, size: usize) -> impl Iterator<Item = Shard<'_>> {
    let sets = [(&task.validation, false), (&task.training_sample, true)].into_iter();
    sets.flat_map(move |(set, is_training)| {
        set.chunks(size).zip((0..).step_by(size)).map(move |(held, first)| Shard { held, first, is_training })
    })
}

impl Evaluator {
    /// With `padded`, the examples count as one batch. That matters only to a fault that reads padding.
    pub fn new(model: &Model, task: &Task, padded: bool) -> Self {
        let padding = model.padding(if padded { task.longest_held_out() } else { Lengths::default() });
        let (shards_done, groups, by_target_length, training, outcomes, answers) = Default::default();
        let fitting = (MEASURING_BYTES / model.bytes_per_example(task.longest_held_out())) as usize;
        let size = if model.config.is_pretrained() { fitting.clamp(1, SHARD) } else { SHARD };
        Self { padding, size, shards_done, groups, by_target_length, training, outcomes, answers }
    }

    pub fn with_answers(self, answers: Vec<Generated>) -> Self {
        Self { answers: Some(answers), ..self }
    }

    /// Measures up to `count` more shards. True if none is left.
    pub fn advance(&mut self, checkpoint: &Checkpoint, task: &Task, hooks: &[Hook], count: usize) -> bool {
        let rows = self.size * checkpoint.generation().width();
        let shard_bytes = rows as f64 * checkpoint.model.bytes_per_example(task.longest_held_out());
        let count = count.min((MEASURING_BYTES / shard_bytes) as usize).max(1);
        let results = workers::map(shards(task, self.size).skip(self.shards_done).take(count), |shard| {
            let measure =
                |buffers: &mut Buffers| self.measure(checkpoint, task, checkpoint.pass(hooks, buffers), shard);
            // A large model's memory is given back at once.
            (shard, if checkpoint.stored.is_some() { measure(&mut Buffers::default()) } else { with_buffers(measure) })
        });
        for (shard, (examples, outcomes)) in results {
            for ((held, example), index) in shard.held.iter().zip(examples).zip(shard.first..) {
                self.add(own_part(example, index, task), held.example.target.len(), shard.is_training);
            }
            self.outcomes.extend(outcomes.into_iter().filter(|_| !shard.is_training));
        }
        self.shards_done += count;
        shards(task, self.size).nth(self.shards_done).is_none()
    }

    fn add(&mut self, mut example: Group, target_length: usize, is_training: bool) {
        let Group { length, unknown, .. } = example;
        if !is_training {
            self.groups.entry((length, unknown)).or_insert(Group { length, unknown, ..Group::default() }).add(&example);
        }
        example.heads.clear();
        let total = if is_training {
            self.training.get_or_insert_default()
        } else {
            self.by_target_length.entry(target_length).or_insert(Group { length: target_length, ..Group::default() })
        };
        total.add(&example);
    }

    pub fn examples_done(&self) -> usize {
        self.shards_done * self.size
    }

    pub fn finish(self, step: usize) -> (Evaluation, Vec<Outcome>) {
        let evaluation = Evaluation {
            step,
            total: sum(self.groups.values()),
            groups: self.groups.into_values().collect(),
            by_target_length: self.by_target_length.into_values().collect(),
            training: self.training,
        };
        (evaluation, self.outcomes)
    }

    /// A group of one for each example.
    fn measure(
        &self,
        checkpoint: &Checkpoint,
        task: &Task,
        mut pass: Pass,
        shard: Shard,
    ) -> (Vec<Group>, Vec<Outcome>) {
        let Shard { held, first, .. } = shard;
        let batch = checkpoint.tokenizer.batch(held.iter().map(|held| &held.example), self.padding);
        pass.record(if shard.is_training { Recording::Nothing } else { Recording::Attention });
        let forward = checkpoint.model.forward(&mut pass, &batch);
        let mut groups = teacher_forced(checkpoint, task, &mut pass, forward.logits, &batch, held);

        pass.record(Recording::Nothing);
        let distinct = (0..held.len()).filter(|&index| !held[index].answers.is_empty());
        let wanted: Vec<Wanted> =
            distinct.map(|example| Wanted { example, place: [first + example, 0], picked: &[] }).collect();
        let answers = match &self.answers {
            Some(known) => wanted.iter().map(|one| known[first + one.example].clone()).collect(),
            None if wanted.is_empty() => Vec::new(),
            None => checkpoint.generation().answers(&mut pass, forward.memory.as_ref(), &batch, &wanted),
        };
        let outcomes = wanted.iter().zip(answers).map(|(one, generated)| {
            let group = &mut groups[one.example];
            let references = &held[one.example].answers;
            let right = !generated.cut && references.contains(&generated.tokens);
            group.sources = 1;
            group.exact = right.into();
            group.bleu = Bleu::of(&generated.tokens, references);
            Outcome { index: first + one.example, generated, right, loss: group.loss as f32 / group.tokens as f32 }
        });
        let outcomes = outcomes.collect();
        (groups, outcomes)
    }
}

/// Where there are random tokens, induction is measured on them, and all else on the other examples.
fn own_part(mut example: Group, index: usize, task: &Task) -> Group {
    let is_random = task.random.contains(&index);
    for head in example.heads.iter_mut().filter(|_| !task.random.is_empty()) {
        head.keep(|measure| (measure == Measure::Induction) == is_random);
    }
    if is_random { Group { length: example.length, heads: example.heads, ..Group::default() } } else { example }
}

fn teacher_forced(
    checkpoint: &Checkpoint,
    task: &Task,
    pass: &mut Pass,
    logits: Var,
    batch: &Batch,
    held: &[Held],
) -> Vec<Group> {
    let (losses, probabilities) = pass.tape.cross_entropy(logits, batch.labels.clone(), 0.0);
    let losses = pass.tape.value(losses).data();
    let probabilities = pass.tape.value(probabilities);
    let is_right = |row: &usize| {
        let given = probabilities.row(*row);
        let label = batch.labels[*row];
        given[..label].iter().all(|other| *other < given[label])
            && given[label..].iter().all(|other| *other <= given[label])
    };
    let of_one = |((held, span), heads): ((&Held, &Span), _)| Group {
        length: task.length_of(&held.example),
        unknown: task.has_unknown(&held.example),
        examples: 1,
        loss: losses[span.range()].iter().copied().map(f64::from).sum(),
        tokens: span.len as u32,
        right_tokens: span.range().filter(is_right).count() as u32,
        heads,
        ..Group::default()
    };
    held.iter().zip(&batch.label_spans).zip(tally_heads(checkpoint, pass, batch, held)).map(of_one).collect()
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
