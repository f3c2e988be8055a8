//! Measures on the validation examples, kept as sums so that any group of examples can be asked about later.

use serde::{Deserialize, Serialize};

use super::bleu::Bleu;
use crate::inspect::{HeadTally, Measure};
use crate::scenario::{Numbers, Subset};

/// The sums for the examples of one length, with an `<unk>` or without.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub length: usize,
    pub unknown: bool,
    pub examples: u32,
    pub loss: f64,
    pub tokens: u32,
    pub right_tokens: u32,
    /// Distinct sources.
    pub sources: u32,
    pub exact: u32,
    pub bleu: Bleu,
    /// In the model's order of heads.
    pub heads: Vec<HeadTally>,
}

impl Group {
    pub fn add(&mut self, other: &Self) {
        let counts = [&mut self.examples, &mut self.tokens, &mut self.right_tokens, &mut self.sources, &mut self.exact];
        let parts = [other.examples, other.tokens, other.right_tokens, other.sources, other.exact];
        for (total, part) in counts.into_iter().zip(parts) {
            *total = total.saturating_add(part);
        }
        self.loss += other.loss;
        self.bleu.add(&other.bleu);
        self.heads.resize(self.heads.len().max(other.heads.len()), HeadTally::default());
        for (total, part) in self.heads.iter_mut().zip(&other.heads) {
            total.add(part);
        }
    }

    /// For a head's measure: the best of `heads` for a pattern, and their mean otherwise. None is every head.
    pub fn get(&self, measure: Measure, heads: Option<&[usize]>) -> Option<f64> {
        let share = |part: f64, whole: u32| (whole > 0).then(|| part / f64::from(whole));
        let chosen = self.heads.iter().enumerate().filter(|(index, _)| heads.is_none_or(|heads| heads.contains(index)));
        let figures = chosen.filter_map(|(_, head)| head.mean(measure));
        match measure {
            Measure::Loss => share(self.loss, self.tokens),
            Measure::Perplexity => share(self.loss, self.tokens).map(f64::exp),
            Measure::TokenAccuracy => share(self.right_tokens.into(), self.tokens),
            Measure::Exact => share(self.exact.into(), self.sources),
            Measure::Bleu => (self.sources > 0).then(|| self.bleu.score()),
            Measure::Entropy | Measure::TopWeight => {
                let (sum, count) = figures.fold((0.0, 0), |(sum, count), figure| (sum + figure, count + 1));
                share(sum, count)
            }
            _ => figures.reduce(f64::max),
        }
    }
}

/// Which examples count.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub lengths: Option<&'a Numbers>,
    pub subset: Option<Subset>,
}

impl Filter<'_> {
    pub fn admits(&self, length: usize, unknown: bool) -> bool {
        self.lengths.is_none_or(|lengths| lengths.contains(length))
            && self.subset.is_none_or(|subset| unknown == (subset == Subset::Unknown))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub step: usize,
    /// All the groups together.
    pub total: Group,
    /// By rising length.
    pub groups: Vec<Group>,
    /// Without their heads. A run of format 1 has neither of these.
    #[serde(default)]
    pub by_target_length: Vec<Group>,
    /// Of a sample of the training set.
    #[serde(default)]
    pub training: Option<Group>,
}

impl Evaluation {
    pub fn get(&self, measure: Measure) -> Option<f64> {
        if Measure::ON_TRAINING.contains(&measure) {
            return self.training.as_ref()?.get(measure.on_validation(), None);
        }
        self.total.get(measure, None)
    }

    pub fn filtered(&self, filter: Filter) -> Group {
        sum(self.groups.iter().filter(|group| filter.admits(group.length, group.unknown)))
    }

    pub fn by_length(&self) -> impl Iterator<Item = Group> {
        self.groups
            .chunk_by(|a, b| a.length == b.length)
            .map(|same| Group { length: same[0].length, ..sum(same.iter()) })
    }

    pub fn is_finite(&self) -> bool {
        self.total.loss.is_finite() && self.total.heads.iter().all(HeadTally::is_finite)
    }
}

pub(super) fn sum<'a>(groups: impl Iterator<Item = &'a Group>) -> Group {
    let mut total = Group::default();
    for group in groups {
        total.add(group);
    }
    total
}
