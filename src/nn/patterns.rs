//! What a head measurably does: how much of its weight lands on each simple pattern.

use serde::{Deserialize, Serialize};

use super::Batch;
use crate::scenario::{Measure, Site};
use crate::task::{EOS, Example};

// Places in `Measure::OF_HEADS`.
const ANSWER_KEY: usize = 0;
const PREVIOUS: usize = 1;
const SAME: usize = 2;
const MIRROR: usize = 3;
const FIRST: usize = 4;
const INDUCTION: usize = 5;
const ENTROPY: usize = 6;
const TOP: usize = 7;

/// (sum, rows) for each of [`Measure::OF_HEADS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadTally([(f32, f32); 8]);

impl HeadTally {
    pub fn add(&mut self, other: &Self) {
        for (total, part) in self.0.iter_mut().zip(other.0) {
            *total = (total.0 + part.0, total.1 + part.1);
        }
    }

    /// None where no row has such a key.
    pub fn mean(&self, measure: Measure) -> Option<f64> {
        let (sum, rows) = self.0[Measure::OF_HEADS.iter().position(|known| *known == measure)?];
        (rows > 0.0).then(|| f64::from(sum) / f64::from(rows))
    }

    pub fn is_finite(&self) -> bool {
        self.0.iter().all(|(sum, _)| sum.is_finite())
    }

    /// The pattern that holds the most weight. The earlier one wins a near tie, as the answer key should over its twin.
    pub fn best_pattern(&self) -> Option<(Measure, f64)> {
        let shares = Measure::PATTERNS.into_iter().filter_map(|pattern| Some((pattern, self.mean(pattern)?)));
        shares.reduce(|best, next| if next.1 > best.1 + 0.02 { next } else { best })
    }
}

/// For one example at one site: the keys that each pattern names for each query.
pub struct Patterns {
    /// For each query that is not padding: (pattern, key).
    by_query: Vec<Vec<(usize, usize)>>,
}

impl Patterns {
    pub fn new(site: Site, batch: &Batch, index: usize, example: &Example) -> Self {
        let prefix = &batch.prefix.of(index)[..batch.prefix.real[index]];
        let source = batch.source.real.get(index).map(|&real| &batch.source.of(index)[..real]);
        let (queries, keys) = match (site, source) {
            (Site::Encoder, Some(source)) => (source, source),
            // A row of cross attention belongs to the token being written.
            (Site::Cross, Some(source)) => (&batch.labels[batch.label_spans[index].range()], source),
            _ => (prefix, prefix),
        };
        let mut patterns = Self::of_tokens(queries, keys, site != Site::Cross);
        // A decoder-only model finds its source in its own sequence, after <sos>.
        if site == Site::Cross || source.is_none() {
            let first_query = batch.first_labelled(index);
            let first_key = usize::from(source.is_none());
            for &(target, source) in &example.links {
                patterns.by_query[first_query + usize::from(target)]
                    .push((ANSWER_KEY, first_key + usize::from(source)));
            }
        }
        patterns
    }

    /// With `own`, queries and keys are the same tokens.
    pub(super) fn of_tokens(queries: &[usize], keys: &[usize], own: bool) -> Self {
        let plain = |tokens: &[usize]| (0..tokens.len()).filter(|&at| tokens[at] > EOS as usize).collect::<Vec<_>>();
        let mut by_query: Vec<Vec<(usize, usize)>> = Vec::new();
        for (query, token) in queries.iter().enumerate() {
            let mut named = Vec::with_capacity(8);
            named.extend(query.checked_sub(1).map(|previous| (PREVIOUS, previous)));
            named.extend([(SAME, query), (FIRST, 0)]);
            named.extend(
                (0..query).filter(|&earlier| own && keys[earlier] == *token).map(|earlier| (INDUCTION, earlier + 1)),
            );
            named.retain(|&(_, key)| key < keys.len());
            by_query.push(named);
        }
        for (query, key) in plain(queries).into_iter().zip(plain(keys).into_iter().rev()) {
            by_query[query].push((MIRROR, key));
        }
        Self { by_query }
    }

    /// Every (query, key) of the answer key.
    pub fn answer_key(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.by_query.iter().enumerate();
        rows.flat_map(|(query, named)| {
            named.iter().filter(|(pattern, _)| *pattern == ANSWER_KEY).map(move |(_, key)| (query, *key))
        })
    }

    /// Adds one query's unmasked weights to a head's tally.
    pub fn tally(&self, query: usize, weights: &[f32], tally: &mut HeadTally) {
        let Some(named) = self.by_query.get(query) else { return };
        let mut row = HeadTally::default();
        for &(pattern, key) in named {
            if let Some(weight) = weights.get(key) {
                row.0[pattern] = (row.0[pattern].0 + weight, 1.0);
            }
        }
        let entropy = weights.iter().filter(|weight| **weight != 0.0).map(|weight| -weight * weight.ln()).sum();
        let top = weights.iter().copied().fold(0.0, f32::max);
        (row.0[ENTROPY], row.0[TOP]) = ((entropy, 1.0), (top, 1.0));
        tally.add(&row);
    }
}
