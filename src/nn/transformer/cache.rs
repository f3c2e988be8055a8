//! Writing with kept keys and values. Under a causal mask a new token changes nothing before it, so only it is computed.

use std::rc::Rc;

use super::{Sight, Transformer};
use crate::nn::batch::Sequences;
use crate::nn::writing::Writer;
use crate::nn::{Memory, Pass};
use crate::task::TARGET;
use crate::tensor::{Grid, Layout, Span, Tape, Var};

/// Each layer's keys and values: [answers × room, width].
pub struct Cache(Vec<[Var; 2]>);

impl Cache {
    /// Stores the new tokens' keys and values, and returns all that are known.
    pub fn extend(&self, tape: &mut Tape, layer: usize, fresh: [Var; 2], layout: &Layout) -> [Var; 2] {
        for (store, fresh) in self.0[layer].into_iter().zip(fresh) {
            tape.overwrite_rows(
                store,
                layout.grids.iter().flat_map(|grid| grid.keys.range().skip(grid.first_query)),
                fresh,
            );
        }
        self.0[layer]
    }
}

pub struct CachedWriter<'a> {
    model: &'a Transformer,
    examples: Vec<usize>,
    cache: Cache,
    /// Rows kept for each answer.
    room: usize,
    /// How many tokens of each answer are in the cache.
    known: Vec<usize>,
    mark: Var,
}

impl<'a> CachedWriter<'a> {
    pub fn new(model: &'a Transformer, pass: &mut Pass, examples: &[usize], room: usize) -> Self {
        let (config, rows) = (&model.config, examples.len() * room);
        let stores = |_| [config.d_k(), config.d_v()].map(|width| pass.tape.zeros(rows, config.heads * width));
        let cache = Cache((0..config.decoder_layers).map(stores).collect());
        Self { model, examples: examples.to_vec(), cache, room, known: vec![0; examples.len()], mark: pass.tape.mark() }
    }
}

impl Writer for CachedWriter<'_> {
    fn next(&mut self, pass: &mut Pass, memory: Option<&Memory>, active: &[usize], sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind(self.mark);
        let (mut fresh, mut grids) = (Sequences::default(), Vec::new());
        for (row, &slot) in active.iter().enumerate() {
            let len = sequences[slot].len();
            let first_query = std::mem::replace(&mut self.known[slot], len);
            fresh.push(sequences[slot][first_query..].iter().copied(), 0);
            grids.push(Grid {
                queries: fresh.spans[row],
                keys: Span { start: slot * self.room, len },
                unmasked: len,
                first_query,
            });
        }
        let own = Rc::new(Layout::new(grids, self.model.config.heads, true));
        let examples: Vec<usize> = active.iter().map(|&slot| self.examples[slot]).collect();
        let memory = memory.map(|memory| (memory, self.model.cross_layout(pass, &own, memory, &examples)));
        let x = self.model.embedding.forward(pass, TARGET, &fresh, &own);
        let features =
            self.model.decoder.forward(pass, x, &Sight { spans: &fresh.spans, own, memory, cache: Some(&self.cache) });
        pass.tape.gather(features, fresh.spans.iter().map(|span| span.range().end - 1).collect())
    }
}
