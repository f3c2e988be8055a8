//! The key and value cache. Under a causal mask a new token changes nothing before it, so only it is computed.

use nalgebra::DMatrix;

use super::{AttentionInputs, Stack, Transformer};
use crate::nn::{IncrementalDecoder, KeysAndValues, Memory, Network, Pass, Point, Sequences, Side, Stage, SublayerId};
use crate::tensor::{Grid, Layout, Span, Tape, Var};

/// Each layer's keys and values. Every sequence has a slot of `room` rows in them.
pub struct Cache(Vec<KeysAndValues>);

impl Cache {
    /// Stores the new tokens' keys and values, and returns all that are known.
    pub fn extend(&self, tape: &mut Tape, layer: usize, new: KeysAndValues, layout: &Layout) -> KeysAndValues {
        let stored = self.0[layer];
        let new_rows = || layout.grids.iter().flat_map(|grid| grid.keys.range().skip(grid.first_query));
        tape.overwrite_rows(stored.keys, new_rows(), new.keys);
        tape.overwrite_rows(stored.values, new_rows(), new.values);
        stored
    }

    fn copy(&self, tape: &mut Tape, from: Span, to: Span) {
        for stored in self.0.iter().flat_map(|layer| [layer.keys, layer.values]) {
            let rows = tape.gather(stored, from.range().collect());
            tape.overwrite_rows(stored, to.range(), rows);
            tape.rewind(rows);
        }
    }
}

/// One sequence that is being generated.
#[derive(Clone, Copy)]
struct CachedRow {
    example: usize,
    slot: usize,
    /// How many of its tokens are in the cache.
    cached: usize,
}

pub struct CachedDecoder<'a> {
    model: &'a Transformer,
    stack: &'a Stack,
    cache: Cache,
    rows: Vec<CachedRow>,
    slots: usize,
    room: usize,
    /// What follows this on the tape lasts for one step.
    start: Var,
}

impl<'a> CachedDecoder<'a> {
    pub(super) fn new(
        model: &'a Transformer,
        stack: &'a Stack,
        pass: &mut Pass,
        examples: &[usize],
        room: usize,
    ) -> Self {
        let config = &model.config;
        let slots = examples.len();
        let empty = |_| KeysAndValues {
            keys: pass.tape.unwritten(slots * room, config.kv_heads() * config.d_k()),
            values: pass.tape.unwritten(slots * room, config.kv_heads() * config.d_v()),
            score_vector: None,
        };
        let cache = Cache((0..config.decoder_layers).map(empty).collect());
        let rows = examples.iter().zip(0..).map(|(&example, slot)| CachedRow { example, slot, cached: 0 }).collect();
        Self { model, stack, cache, rows, slots, room, start: pass.tape.mark() }
    }

    fn cached_rows(&self, row: CachedRow) -> Span {
        Span { start: row.slot * self.room, len: row.cached }
    }
}

impl Transformer {
    /// Whether it is a decoder alone, whose tokens are not changed by later ones.
    pub fn can_resume(&self) -> bool {
        self.encoder.is_none() && self.config.can_cache()
    }

    /// The last token's features, for each of so many copies of a sequence. Its first `known` tokens are not read
    /// again: `earlier` gives their keys and values, from another pass.
    pub fn resume<'m>(
        &self,
        pass: &mut Pass,
        (sequence, copies): (&[usize], usize),
        known: usize,
        earlier: impl Fn(Point) -> &'m DMatrix<f32>,
    ) -> Var {
        let stack = self.decoder.as_ref().expect("it can resume");
        let mut decoder = CachedDecoder::new(self, stack, pass, &vec![0; copies], sequence.len());
        let layers = pass.layers[Side::Target].clone();
        let each = self.attentions().into_iter().zip(&decoder.cache.0).take(layers.end).skip(layers.start);
        for (attention, stored) in each.filter(|_| known > 0) {
            for (stage, store) in [(Stage::Keys, stored.keys), (Stage::Values, stored.values)] {
                let rows = pass.tape.constant_matrix(&earlier(attention.point(stage)).rows(0, known).into_owned());
                for slot in 0..copies {
                    pass.tape.overwrite_rows(store, (slot * sequence.len()..).take(known), rows);
                }
            }
        }
        for row in &mut decoder.rows {
            row.cached = known;
        }
        decoder.step(pass, None, &vec![sequence.to_vec(); copies])
    }
}

impl IncrementalDecoder for CachedDecoder<'_> {
    fn step(&mut self, pass: &mut Pass, memory: Option<&Memory>, sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind(self.start);
        let mut new = Sequences::default();
        let mut grids = Vec::new();
        for (index, sequence) in sequences.iter().enumerate() {
            let first_query = std::mem::replace(&mut self.rows[index].cached, sequence.len());
            new.push(sequence[first_query..].iter().copied());
            let keys = self.cached_rows(self.rows[index]);
            grids.push(Grid { queries: new.spans[index], keys, unmasked: keys.len, first_query });
        }
        let own = self.model.layout(grids, self.stack.mask);
        let examples: Vec<usize> = self.rows.iter().map(|row| row.example).collect();
        let encoded = memory.map(|memory| (memory, self.model.cross_layout(&own, memory, &examples)));
        let last = SublayerId::FeedForward { side: Side::Target, layer: self.stack.blocks.len() - 1 };
        let wanted = pass.may_forget().then(|| (last, new.last_rows()));
        let inputs = AttentionInputs { spans: &new.spans, own, encoded, cache: Some(&self.cache), wanted };
        let features = self.model.run(self.stack, pass, &new, &inputs);
        if pass.tape.value(features).rows() == new.len() {
            features
        } else {
            pass.tape.gather(features, new.last_rows())
        }
    }

    fn select(&mut self, pass: &mut Pass, parents: &[usize]) {
        let mut rows: Vec<CachedRow> = parents.iter().map(|&parent| self.rows[parent]).collect();
        // A parent's first child keeps its slot, and each further one gets a copy.
        let mut taken = vec![false; self.slots];
        let is_further = |index: &usize| std::mem::replace(&mut taken[rows[*index].slot], true);
        let further: Vec<usize> = (0..rows.len()).filter(is_further).collect();
        for (index, slot) in further.into_iter().zip((0..self.slots).filter(|&slot| !taken[slot])) {
            let from = self.cached_rows(rows[index]);
            rows[index].slot = slot;
            self.cache.copy(&mut pass.tape, from, self.cached_rows(rows[index]));
        }
        self.rows = rows;
    }
}
