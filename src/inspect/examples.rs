//! What does this head do? Its strongest cell in each of many inputs, and where its weight goes over them all.

use std::cell::RefCell;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Checkpoint, Input, check_memory};
use crate::error::Result;
use crate::nn::{AttentionId, HeadId, Hook, Side, Site};
use crate::tensor::{Buffers, Layout, Matrix};
use crate::tokens::Id;

/// One head's grid on one input.
pub struct Sighting {
    query_tokens: Vec<String>,
    key_tokens: Vec<String>,
    /// (query, key, weight), but for the keys that are passed over.
    cells: Vec<(usize, usize, f32)>,
    is_cross: bool,
}

#[derive(Clone)]
pub struct StrongCell {
    /// Which of the inputs.
    pub input: usize,
    pub query: usize,
    pub key: usize,
    pub weight: f32,
    pub query_tokens: Vec<String>,
    pub key_tokens: Vec<String>,
}

#[derive(Clone, Default)]
pub struct HeadExamples {
    /// One from each input, the strongest first.
    pub strongest: Vec<StrongCell>,
    pub inputs: usize,
    /// The weight that was counted: in all, by the query's token, by the key's, and by query − key.
    total: f64,
    from: BTreeMap<String, f64>,
    at: BTreeMap<String, f64>,
    distances: BTreeMap<isize, f64>,
}

impl Checkpoint {
    /// The first token and the markers are no keys, unless `with_markers`. No weight is changed for that.
    pub fn sighting(&self, input: &Input, head: HeadId, with_markers: bool, hooks: &[Hook]) -> Result<Sighting> {
        let site = head.attention.site;
        let mut example = input.example.clone();
        let only_reads = self.tokenizer.is_text() || self.tokenizer.answers_at_once() || site == Site::Encoder;
        if input.answers.is_empty() && !only_reads {
            let answer = self.answer(input, hooks, false)?;
            example.target = answer.tokens;
            example.target.pop_if(|_| answer.cut);
        }
        check_memory(&self.model, self.tokenizer.longest([&example]), 1.0)?;
        let batch = self.tokenizer.batch([&example], input.padding);
        let rows = RefCell::new(Vec::new());
        let observe = |attention: AttentionId, weights: &Matrix, layout: &Layout| {
            let grid = &layout.grids[0];
            for query in (0..grid.queries.len).filter(|_| attention == head.attention) {
                rows.borrow_mut()
                    .push((layout.visible(grid, query), weights.data()[layout.row(0, head.head, query)].to_vec()));
            }
        };
        let mut buffers = Buffers::default();
        let mut pass = self.pass(hooks, &mut buffers);
        pass.observer = Some(&observe);
        pass.layers[if site == Site::Encoder { Side::Source } else { Side::Target }].end = head.attention.layer + 1;
        let memory = self.model.encode(&mut pass, &batch);
        if site != Site::Encoder {
            self.model.labelled_features(&mut pass, memory.as_ref(), &batch);
        }
        self.weights.check_unchanged()?;

        let source = (Side::Source, &batch.source.ids);
        let prefix = (self.tokenizer.prefix_side(), &batch.prefix.ids);
        let [queries, keys] = match site {
            Site::Encoder => [source, source],
            Site::Decoder => [prefix, prefix],
            // As in its grid, a row is named after the token that it predicts.
            Site::Cross => [(Side::Target, &batch.labels), source],
        };
        let is_marker = self.tokenizer.markers_in(&keys.1.iter().map(|&id| id as Id).collect_vec());
        let [query_tokens, key_tokens] = [queries, keys]
            .map(|(side, ids)| ids.iter().map(|&id| self.tokenizer.token(side, id).into()).collect_vec());
        let cells = rows.take().into_iter().take(query_tokens.len()).enumerate();
        let cells =
            cells.flat_map(|(query, (keys, weights))| keys.zip(weights).map(move |(key, weight)| (query, key, weight)));
        let cells = cells.filter(|&(_, key, _)| with_markers || (key > 0 && !is_marker[key])).collect();
        Ok(Sighting { query_tokens, key_tokens, cells, is_cross: site == Site::Cross })
    }
}

impl HeadExamples {
    /// It keeps the `most` strongest.
    pub fn add(&mut self, input: usize, Sighting { query_tokens, key_tokens, cells, is_cross }: Sighting, most: usize) {
        self.inputs += 1;
        let mut by_query = vec![0.0; query_tokens.len()];
        let mut by_key = vec![0.0; key_tokens.len()];
        for &(query, key, weight) in &cells {
            let weight = f64::from(weight);
            self.total += weight;
            by_query[query] += weight;
            by_key[key] += weight;
            if !is_cross {
                *self.distances.entry(query as isize - key as isize).or_default() += weight;
            }
        }
        for (sums, tokens, weights) in [(&mut self.from, &query_tokens, by_query), (&mut self.at, &key_tokens, by_key)]
        {
            for (token, weight) in tokens.iter().zip(weights) {
                *sums.entry(token.clone()).or_default() += weight;
            }
        }
        let Some((query, key, weight)) =
            cells.into_iter().reduce(|best, next| if next.2 > best.2 { next } else { best })
        else {
            return;
        };
        let place = self.strongest.partition_point(|known| known.weight >= weight);
        self.strongest.insert(place, StrongCell { input, query, key, weight, query_tokens, key_tokens });
        self.strongest.truncate(most);
    }

    /// Each of these three has the `count` largest shares of the counted weight.
    pub fn looks_from(&self, count: usize) -> Vec<(&String, f64)> {
        self.shares(&self.from, count)
    }

    pub fn looks_at(&self, count: usize) -> Vec<(&String, f64)> {
        self.shares(&self.at, count)
    }

    /// 1 is the token before, and −1 the one after. Cross attention has none.
    pub fn distances(&self, count: usize) -> Vec<(&isize, f64)> {
        self.shares(&self.distances, count)
    }

    /// In tokens, either way.
    pub fn mean_distance(&self) -> Option<f64> {
        let sum =
            self.distances.iter().map(|(distance, weight)| distance.abs() as f64 * weight).reduce(|a, b| a + b)?;
        (self.total > 0.0).then(|| sum / self.total)
    }

    fn shares<'a, Key>(&self, sums: &'a BTreeMap<Key, f64>, count: usize) -> Vec<(&'a Key, f64)> {
        let largest = sums.iter().filter(|(_, sum)| **sum > 0.0).sorted_by(|a, b| b.1.total_cmp(a.1)).take(count);
        largest.map(|(key, sum)| (key, sum / self.total)).collect()
    }
}
