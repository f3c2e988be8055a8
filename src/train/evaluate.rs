//! Runs the validation examples, and a sample of the training set: once with teacher forcing, and once generating.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::bleu::Bleu;
use super::measures::{Evaluation, Group, sum};
use super::tallies::Tallies;
use super::{SHARD, with_buffers};
use crate::generate::{Generated, Wanted};
use crate::inspect::{Checkpoint, HeadTally, Measure};
use crate::nn::{Hook, Lengths, Model, Padding, Pass};
use crate::task::{Task, ValidationExample};
use crate::tensor::{Buffers, Layout, Matrix, Span, Var, workers};
use crate::tokens::Id;

/// Held at once. A long text's would take gigabytes.
const MOST_LOGITS: usize = 1 << 24;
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
    held: &'a [ValidationExample],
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
        let size = if model.config.is_frozen() { fitting.clamp(1, SHARD) } else { SHARD };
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
            let measure = |buffers: &mut Buffers| self.measure(checkpoint, task, hooks, buffers, shard);
            // A large model's memory is given back at once.
            (
                shard,
                if checkpoint.weights.view().are_stored() {
                    measure(&mut Buffers::default())
                } else {
                    with_buffers(measure)
                },
            )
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
        hooks: &[Hook],
        buffers: &mut Buffers,
        Shard { held, first, is_training }: Shard,
    ) -> (Vec<Group>, Vec<Outcome>) {
        let batch = checkpoint.tokenizer.batch(held.iter().map(|held| &held.example), self.padding);
        let tallies = RefCell::new(Tallies::new(checkpoint, &batch, held));
        let tally = |attention, weights: &Matrix, layout: &Layout| tallies.borrow_mut().add(attention, weights, layout);
        let mut pass = checkpoint.pass(hooks, buffers);
        pass.observer = if is_training { None } else { Some(&tally) };
        let memory = checkpoint.model.encode(&mut pass, &batch);
        let features = checkpoint.model.labelled_features(&mut pass, memory.as_ref(), &batch);
        pass.observer = None;
        let scored = score_labels(&checkpoint.model, &mut pass, features, &batch.labels);
        let heads = std::mem::take(&mut tallies.borrow_mut().by_example);
        let of_one = |((held, span), heads): ((&ValidationExample, &Span), _)| {
            // A classifier labels a text whether or not its right label is known.
            let is_unlabelled = held.example.target.is_empty() && task.tokenizer.classified().is_some();
            let span = if is_unlabelled { &Span { len: 0, ..*span } } else { span };
            teacher_forced(task, held, &scored[span.range()], heads)
        };
        let mut groups: Vec<Group> = held.iter().zip(&batch.label_spans).zip(heads).map(of_one).collect();

        let distinct = (0..held.len()).filter(|&index| !held[index].answers.is_empty());
        let wanted: Vec<Wanted> =
            distinct.map(|example| Wanted { example, place: [first + example, 0], picked: &[] }).collect();
        let mut generation = checkpoint.generation();
        if task.is_text {
            generation.max_tokens = held.iter().flat_map(|held| &held.answers).map(Vec::len).max().unwrap_or(1);
        }
        let answers = match &self.answers {
            Some(known) => wanted.iter().map(|one| known[first + one.example].clone()).collect(),
            None if wanted.is_empty() => Vec::new(),
            None => generation.answers(&mut pass, memory.as_ref(), &batch, &wanted),
        };
        let outcomes = wanted.iter().zip(answers).map(|(one, generated)| {
            let group = &mut groups[one.example];
            let generated = judge(task, generated, &held[one.example].answers, group);
            let loss = group.loss as f32 / group.tokens as f32;
            Outcome { index: first + one.example, generated, right: group.exact == 1, loss }
        });
        let outcomes = outcomes.collect();
        (groups, outcomes)
    }
}

/// Puts an answer's marks in its group. A text goes on past its target, so only as much of it counts, and is returned.
fn judge(task: &Task, mut generated: Generated, references: &[Vec<Id>], group: &mut Group) -> Generated {
    if task.is_text {
        let mut tokens = generated.ids();
        tokens.truncate(references.iter().find(|right| tokens.starts_with(right)).unwrap_or(&references[0]).len());
        generated = Generated { tokens, cut: false, closing: None, ..generated };
    }
    // `<unk>` stands for no text in particular, so it matches nothing.
    let known = |&id: &Id| if Some(id) == task.tokenizer.markers.unknown { Id::MAX } else { id };
    let written: Vec<Id> = generated.tokens.iter().map(known).collect();
    group.sources = 1;
    group.exact = (!generated.cut && references.contains(&written)).into();
    group.bleu = Bleu::of(&written, references);
    generated
}

/// Where there are random tokens, induction is measured on them, and all else on the other examples.
fn own_part(mut example: Group, index: usize, task: &Task) -> Group {
    let is_random = task.random.contains(&index);
    for head in example.heads.iter_mut().filter(|_| !task.random.is_empty()) {
        head.keep(|measure| (measure == Measure::Induction) == is_random);
    }
    if is_random { Group { length: example.length, heads: example.heads, ..Group::default() } } else { example }
}

/// For each label: its loss, and whether it was the likeliest token.
fn score_labels(model: &Model, pass: &mut Pass, features: Var, labels: &[usize]) -> Vec<(f32, bool)> {
    let at_once = (MOST_LOGITS / model.output_size()).max(1);
    let mut scored = Vec::new();
    for labels in labels.chunks(at_once) {
        let start = pass.tape.mark();
        let rows = pass.tape.gather(features, (scored.len()..scored.len() + labels.len()).collect());
        let logits = model.logits(pass, rows);
        let (losses, probabilities) = pass.tape.cross_entropy(logits, labels.to_vec(), 0.0);
        for (row, &label) in labels.iter().enumerate() {
            let given = pass.tape.value(probabilities).row(row);
            let is_first_best = given[..label].iter().all(|other| *other < given[label])
                && given[label..].iter().all(|other| *other <= given[label]);
            scored.push((pass.tape.value(losses).data()[row], is_first_best));
        }
        pass.tape.rewind(start);
    }
    scored
}

fn teacher_forced(task: &Task, held: &ValidationExample, scored: &[(f32, bool)], heads: Vec<HeadTally>) -> Group {
    Group {
        length: task.length_of(&held.example),
        unknown: task.has_unknown(&held.example),
        examples: 1,
        loss: scored.iter().map(|(loss, _)| f64::from(*loss)).sum(),
        tokens: scored.len() as u32,
        right_tokens: scored.iter().filter(|(_, is_right)| *is_right).count() as u32,
        heads,
        ..Group::default()
    }
}
