//! The measures of each head, added up as its weights pass.

use std::collections::BTreeMap;

use crate::inspect::{Checkpoint, HeadTally, Patterns};
use crate::nn::{AttentionId, Batch, HeadId, Site};
use crate::task::ValidationExample;
use crate::tensor::{Layout, Matrix};
use crate::tokens::Markers;

pub struct Tallies<'a> {
    /// For each example, each head's.
    pub by_example: Vec<Vec<HeadTally>>,
    heads: Vec<HeadId>,
    markers: &'a Markers,
    batch: &'a Batch,
    held: &'a [ValidationExample],
    /// For each example.
    patterns: BTreeMap<Site, Vec<Patterns>>,
}

impl<'a> Tallies<'a> {
    pub fn new(checkpoint: &'a Checkpoint, batch: &'a Batch, held: &'a [ValidationExample]) -> Self {
        let heads = checkpoint.model.heads();
        let by_example = vec![vec![HeadTally::default(); heads.len()]; held.len()];
        Self { by_example, heads, markers: &checkpoint.tokenizer.markers, batch, held, patterns: BTreeMap::new() }
    }

    pub fn add(&mut self, attention: AttentionId, weights: &Matrix, layout: &Layout) {
        let Self { batch, markers, .. } = *self;
        let site = attention.site;
        let of_example =
            |(index, held): (usize, &ValidationExample)| Patterns::new(site, batch, index, &held.example, markers);
        let patterns =
            self.patterns.entry(site).or_insert_with(|| self.held.iter().enumerate().map(of_example).collect());
        let first_head = self.heads.iter().take_while(|head| head.attention != attention).count();
        // An RNN attends for only some of the examples at a time; their keys tell which.
        let keys = if site == Site::Decoder { &batch.prefix.spans } else { &batch.source.spans };
        for (index, grid, head) in layout.each_head() {
            let example = keys.partition_point(|span| span.start < grid.keys.start);
            let tally = &mut self.by_example[example][first_head + head];
            for query in 0..grid.queries.len {
                let row = &weights.data()[layout.row(index, head, query)];
                patterns[example].tally(grid.first_query + query, layout.visible(grid, query).start, row, tally);
            }
        }
    }
}
