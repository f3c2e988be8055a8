//! Running a decoder one token at a time, which is what generating needs.

use super::{Memory, Model, Network, Pass, Sequences};
use crate::tensor::Var;

/// A decoder part-way through several sequences, one in each row.
pub trait IncrementalDecoder {
    /// The features after the last token of each sequence: [rows, width]. Each has grown by one token since the step
    /// before. It may forget all else that was put on the tape since it was made.
    fn step(&mut self, pass: &mut Pass, memory: Option<&Memory>, sequences: &[Vec<usize>]) -> Var;

    /// Row n goes on from row `parents[n]`. Rows may be dropped or repeated, but there are never more than at first.
    fn select(&mut self, pass: &mut Pass, parents: &[usize]);
}

impl Model {
    /// Row n starts on the memory's example `examples[n]`. No sequence will be longer than `room`.
    pub fn incremental_decoder(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        examples: &[usize],
        room: usize,
    ) -> Box<dyn IncrementalDecoder + '_> {
        let cached = self.network.incremental(pass, memory, examples, room);
        cached.unwrap_or_else(|| Box::new(self.uncached(pass, examples)))
    }

    /// `decoder` until a sequence outgrows `block`. From then on only the last `block` tokens are read.
    pub fn sliding<'a>(
        &'a self,
        pass: &mut Pass,
        decoder: Box<dyn IncrementalDecoder + 'a>,
        examples: &[usize],
        block: usize,
    ) -> Box<dyn IncrementalDecoder + 'a> {
        Box::new(Sliding { within_block: Some(decoder), past_block: self.uncached(pass, examples), block })
    }

    fn uncached(&self, pass: &Pass, examples: &[usize]) -> Uncached<'_> {
        Uncached { network: &*self.network, examples: examples.to_vec(), start: pass.tape.mark() }
    }
}

/// Reads each whole sequence again for every token: the only true way where early tokens can see later ones.
struct Uncached<'a> {
    network: &'a dyn Network,
    examples: Vec<usize>,
    start: Var,
}

impl IncrementalDecoder for Uncached<'_> {
    fn step(&mut self, pass: &mut Pass, memory: Option<&Memory>, sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind(self.start);
        let mut prefix = Sequences::default();
        for sequence in sequences {
            prefix.push(sequence.iter().copied());
        }
        let features = self.network.decode(pass, memory, &prefix, &self.examples);
        pass.tape.gather(features, prefix.last_rows())
    }

    fn select(&mut self, _: &mut Pass, parents: &[usize]) {
        self.examples = parents.iter().map(|&parent| self.examples[parent]).collect();
    }
}

/// When the window slides, every token in it gets a new position, so nothing that was cached still holds.
struct Sliding<'a> {
    within_block: Option<Box<dyn IncrementalDecoder + 'a>>,
    past_block: Uncached<'a>,
    block: usize,
}

impl IncrementalDecoder for Sliding<'_> {
    fn step(&mut self, pass: &mut Pass, memory: Option<&Memory>, sequences: &[Vec<usize>]) -> Var {
        self.within_block.take_if(|_| sequences.iter().any(|sequence| sequence.len() > self.block));
        if let Some(decoder) = &mut self.within_block {
            return decoder.step(pass, memory, sequences);
        }
        let latest = |sequence: &Vec<usize>| sequence[sequence.len().saturating_sub(self.block)..].to_vec();
        let windows: Vec<_> = sequences.iter().map(latest).collect();
        self.past_block.step(pass, memory, &windows)
    }

    fn select(&mut self, pass: &mut Pass, parents: &[usize]) {
        if let Some(decoder) = &mut self.within_block {
            decoder.select(pass, parents);
        }
        self.past_block.select(pass, parents);
    }
}
