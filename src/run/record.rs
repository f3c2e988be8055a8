//! Every figure that training has given. A copy is cheap at any length, so the screen can have its own.

use std::ops::Range;
use std::sync::Arc;

use crate::inspect::Measure;
use crate::train::{Evaluation, StepMetrics};

const CHUNK: usize = 256;
/// For the measures of each head at each input length, which are most of a long record.
const DETAIL_BYTES: usize = 4 << 20;

/// The lowest, highest and mean of some steps' figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub low: f32,
    pub high: f32,
    sum: f64,
    count: usize,
}

impl Summary {
    const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, sum: 0.0, count: 0 };

    fn of(metrics: &[StepMetrics], measure: Measure) -> Self {
        let one = |value: f32| Self { low: value, high: value, sum: value.into(), count: 1 };
        metrics.iter().map(|metrics| one(metrics.get(measure))).fold(Self::EMPTY, Self::and)
    }

    fn and(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            count: self.count + other.count,
        }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count as f64
    }
}

struct Chunk {
    metrics: Vec<StepMetrics>,
    /// For each of [`Measure::OF_STEPS`].
    summaries: [Summary; 3],
}

#[derive(Clone, Default)]
pub struct Record {
    chunks: Vec<Arc<Chunk>>,
    tail: Vec<StepMetrics>,
    /// By rising step.
    pub evaluations: Vec<Arc<Evaluation>>,
    /// What those with heads by length have taken so far.
    detail_bytes: usize,
    /// The time that the steps took, without measuring.
    pub seconds: f64,
}

impl Record {
    pub fn steps(&self) -> usize {
        self.chunks.len() * CHUNK + self.tail.len()
    }

    pub fn push(&mut self, metrics: StepMetrics) {
        self.tail.push(metrics);
        if self.tail.len() == CHUNK {
            let summaries = Measure::OF_STEPS.map(|measure| Summary::of(&self.tail, measure));
            self.chunks.push(Arc::new(Chunk { metrics: std::mem::take(&mut self.tail), summaries }));
        }
    }

    /// Replaces any for the same step. Past [`DETAIL_BYTES`], only the newest keep their heads by length; the screen
    /// measures those again where it needs them.
    pub fn add_evaluation(&mut self, evaluation: Arc<Evaluation>) {
        self.evaluations.pop_if(|last| last.step == evaluation.step);
        self.detail_bytes += evaluation.groups.iter().map(|group| size_of_val(&group.heads[..])).sum::<usize>();
        self.evaluations.push(evaluation);
        // The one before the newest may not have been printed yet.
        if let Some(older) = self.evaluations.iter_mut().nth_back(2).filter(|_| self.detail_bytes > DETAIL_BYTES) {
            for group in &mut Arc::make_mut(older).groups {
                group.heads = Vec::new();
            }
        }
    }

    /// For a pretrained model, whose checkpoints are measured in any order.
    pub fn insert_evaluation(&mut self, evaluation: Arc<Evaluation>) {
        if let Err(place) = self.evaluations.binary_search_by_key(&evaluation.step, |known| known.step) {
            self.evaluations.insert(place, evaluation);
        }
    }

    pub fn evaluation_at(&self, step: usize) -> Option<&Arc<Evaluation>> {
        self.evaluation_by(step).filter(|evaluation| evaluation.step == step)
    }

    fn chunk(&self, index: usize) -> &[StepMetrics] {
        self.chunks.get(index).map_or(&self.tail, |chunk| &chunk.metrics)
    }

    /// Step 0 has none.
    pub fn metrics(&self, step: usize) -> Option<StepMetrics> {
        (1..=self.steps()).contains(&step).then(|| self.chunk((step - 1) / CHUNK)[(step - 1) % CHUNK])
    }

    pub fn all_metrics(&self) -> impl Iterator<Item = StepMetrics> {
        self.chunks.iter().flat_map(|chunk| &chunk.metrics).chain(&self.tail).copied()
    }

    /// Of one of [`Measure::OF_STEPS`], over those of these steps that exist.
    pub fn summary(&self, measure: Measure, steps: Range<usize>) -> Option<Summary> {
        let which = Measure::OF_STEPS.iter().position(|known| *known == measure)?;
        let start = steps.start.saturating_sub(1);
        let end = steps.end.saturating_sub(1).min(self.steps());
        let part = |index: usize| match (start.saturating_sub(index * CHUNK), (end - index * CHUNK).min(CHUNK)) {
            (0, CHUNK) => self.chunks[index].summaries[which],
            (from, to) => Summary::of(&self.chunk(index)[from..to], measure),
        };
        (start < end).then(|| (start / CHUNK..end.div_ceil(CHUNK)).map(part).fold(Summary::EMPTY, Summary::and))
    }

    /// The latest one at or before this step.
    pub fn evaluation_by(&self, step: usize) -> Option<&Arc<Evaluation>> {
        self.evaluations[..self.evaluations.partition_point(|evaluation| evaluation.step <= step)].last()
    }

    /// Forgets everything after this step.
    pub fn truncate(&mut self, step: usize) {
        if step < self.steps() {
            self.seconds *= step as f64 / self.steps() as f64;
            self.tail = self.chunk(step / CHUNK)[..step % CHUNK].to_vec();
            self.chunks.truncate(step / CHUNK);
        }
        self.evaluations.retain(|evaluation| evaluation.step <= step);
    }

    pub fn milliseconds_a_step(&self) -> Option<f64> {
        (self.steps() > 0).then(|| 1e3 * self.seconds / self.steps() as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_keep_every_spike_across_chunks() {
        let loss = |step: usize| (step * 7919 % 1009) as f32;
        let mut record = Record::default();
        for step in 1..=2000 {
            record.push(StepMetrics { loss: loss(step), grad_norm: 0.0, learning_rate: 0.0 });
        }
        record.truncate(1300);
        for (from, to) in [(1, 2), (0, 257), (200, 900), (257, 513), (1290, 5000)] {
            let found = record.summary(Measure::TrainLoss, from..to).unwrap();
            let steps = from.max(1)..to.min(1301);
            assert_eq!(found.high, steps.clone().map(loss).fold(0.0, f32::max));
            assert_eq!(found.mean(), steps.clone().map(|step| f64::from(loss(step))).sum::<f64>() / steps.len() as f64);
        }
        assert_eq!((record.metrics(1300).unwrap().loss, record.metrics(1301)), (loss(1300), None));
    }
}
