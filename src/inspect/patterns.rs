//! What a head measurably does: how much of its weight lands on each simple pattern.

use serde::{Deserialize, Serialize};

use super::Measure;
use crate::nn::{Batch, Site};
use crate::tokens::{Example, Id, Markers};

/// A mean in the making. Saved runs hold it as a pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f32, f32)", into = "(f32, f32)")]
struct RunningMean {
    sum: f32,
    rows: f32,
}

impl From<(f32, f32)> for RunningMean {
    fn from((sum, rows): (f32, f32)) -> Self {
        Self { sum, rows }
    }
}

impl From<RunningMean> for (f32, f32) {
    fn from(mean: RunningMean) -> Self {
        (mean.sum, mean.rows)
    }
}

/// A mean over rows for each of [`Measure::OF_HEADS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadTally([RunningMean; Measure::OF_HEADS.len()]);

impl HeadTally {
    fn index_of(measure: Measure) -> Option<usize> {
        Measure::OF_HEADS.iter().position(|known| *known == measure)
    }

    /// For the tally of a single row, where a pattern may name several keys.
    fn add_to_row(&mut self, measure: Measure, amount: f32) {
        if let Some(index) = Self::index_of(measure) {
            self.0[index].sum += amount;
            self.0[index].rows = 1.0;
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (total, part) in self.0.iter_mut().zip(other.0) {
            total.sum += part.sum;
            total.rows += part.rows;
        }
    }

    pub fn keep(&mut self, is_wanted: impl Fn(Measure) -> bool) {
        for (mean, _) in self.0.iter_mut().zip(Measure::OF_HEADS).filter(|(_, measure)| !is_wanted(*measure)) {
            *mean = RunningMean::default();
        }
    }

    /// None where no row has such a key.
    pub fn mean(&self, measure: Measure) -> Option<f64> {
        let RunningMean { sum, rows } = self.0[Self::index_of(measure)?];
        (rows > 0.0).then(|| f64::from(sum) / f64::from(rows))
    }

    pub fn is_finite(&self) -> bool {
        self.0.iter().all(|mean| mean.sum.is_finite())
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
    by_query: Vec<Vec<(Measure, usize)>>,
}

impl Patterns {
    /// For the batch's example at `index`.
    pub fn new(site: Site, batch: &Batch, index: usize, example: &Example, markers: &Markers) -> Self {
        let prefix = &batch.prefix.of(index)[..batch.prefix.real[index]];
        let source = batch.source.real.get(index).map(|&real| &batch.source.of(index)[..real]);
        let (queries, keys) = match (site, source) {
            (Site::Encoder, Some(source)) => (source, source),
            // A row of cross attention belongs to the token being predicted.
            (Site::Cross, Some(source)) => (&batch.labels[batch.label_spans[index].range()], source),
            _ => (prefix, prefix),
        };
        let mut patterns = Self::of_tokens(queries, keys, site, |id| markers.is_text(id));
        // A decoder-only model finds its source in its own sequence, after <sos>.
        if site == Site::Cross || source.is_none() {
            let first_query = batch.first_labelled(index);
            let first_key = usize::from(source.is_none());
            for &(target, source) in &example.links {
                let named = &mut patterns.by_query[first_query + usize::from(target)];
                named.push((Measure::Alignment, first_key + usize::from(source)));
            }
        }
        patterns
    }

    /// For tokens that are known only as text.
    pub fn of_words(queries: &[String], keys: &[String], site: Site) -> Self {
        let mut vocabulary = indexmap::IndexSet::new();
        let [queries, keys] =
            [queries, keys].map(|words| words.iter().map(|word| vocabulary.insert_full(word).0).collect::<Vec<_>>());
        Self::of_tokens(&queries, &keys, if queries == keys { site } else { Site::Cross }, |_| true)
    }

    fn of_tokens(queries: &[usize], keys: &[usize], site: Site, is_text: impl Fn(Id) -> bool) -> Self {
        let mut by_query = Vec::new();
        for (query, token) in queries.iter().enumerate() {
            let mut named = Vec::with_capacity(8);
            named.extend(query.checked_sub(1).map(|previous| (Measure::PreviousToken, previous)));
            named.extend([(Measure::SamePosition, query), (Measure::FirstToken, 0)]);
            if site != Site::Cross {
                let earlier_copies = (0..query).filter(|&earlier| keys[earlier] == *token);
                named.extend(earlier_copies.map(|earlier| (Measure::Induction, earlier + 1)));
            }
            named.retain(|&(_, key)| key < keys.len());
            by_query.push(named);
        }
        let text = |ids: &[usize]| (0..ids.len()).filter(|&at| is_text(ids[at] as Id)).collect::<Vec<_>>();
        for (query, key) in text(queries).into_iter().zip(text(keys).into_iter().rev()) {
            by_query[query].push((Measure::Mirror, key));
        }
        Self { by_query }
    }

    /// Every (query, key) of the answer key.
    pub fn answer_key(&self) -> Vec<(usize, usize)> {
        let mut links = Vec::new();
        for (query, named) in self.by_query.iter().enumerate() {
            links.extend(
                named.iter().filter(|(pattern, _)| *pattern == Measure::Alignment).map(|&(_, key)| (query, key)),
            );
        }
        links
    }

    /// Adds one query's row to a head's tally. The weights are those of its visible keys, from `first_key` on.
    pub fn tally(&self, query: usize, first_key: usize, weights: &[f32], tally: &mut HeadTally) {
        let Some(named) = self.by_query.get(query) else { return };
        let mut row = HeadTally::default();
        for &(pattern, key) in named {
            if let Some(&weight) = key.checked_sub(first_key).and_then(|key| weights.get(key)) {
                row.add_to_row(pattern, weight);
            }
        }
        let entropy = weights.iter().filter(|weight| **weight != 0.0).map(|weight| -weight * weight.ln()).sum();
        row.add_to_row(Measure::Entropy, entropy);
        row.add_to_row(Measure::TopWeight, weights.iter().copied().fold(0.0, f32::max));
        tally.add(&row);
    }
}
