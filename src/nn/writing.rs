//! Greedy writing: the model picks its likeliest token, reads it, and goes on.

use super::batch::Sequences;
use super::{Batch, Edit, Memory, Model, Network, Padding, Pass};
use crate::task::{EOS, Example, Id};
use crate::tensor::{Buffers, Matrix, Var};

/// A decoder part-way through several answers.
pub trait Writer {
    /// The features after the last token of each `active` sequence. It may forget all else on the tape since it was made.
    fn next(&mut self, pass: &mut Pass, memory: Option<&Memory>, active: &[usize], sequences: &[Vec<usize>]) -> Var;
}

/// Reads each whole sequence again for every token: the only true way where early tokens can see later ones.
pub struct Rereader<'a> {
    pub network: &'a dyn Network,
    pub examples: Vec<usize>,
    pub mark: Var,
}

impl Writer for Rereader<'_> {
    fn next(&mut self, pass: &mut Pass, memory: Option<&Memory>, active: &[usize], sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind(self.mark);
        let mut prefix = Sequences::default();
        for &slot in active {
            prefix.push(sequences[slot].iter().copied(), 0);
        }
        let examples: Vec<usize> = active.iter().map(|&slot| self.examples[slot]).collect();
        let features = self.network.decode(pass, memory, &prefix, &examples);
        pass.tape.gather(features, prefix.spans.iter().map(|span| span.range().end - 1).collect())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generated {
    /// Without the closing `<eos>`.
    pub tokens: Vec<Id>,
    /// It ran out of room before it wrote `<eos>`.
    pub cut: bool,
}

impl Model {
    /// Writes an answer for these examples of the batch.
    /// `watch` sees the logits of each round, a row for each answer still open.
    pub fn write(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        examples: &[usize],
        mut watch: impl FnMut(&mut Pass, Var),
    ) -> Vec<Generated> {
        let mut sequences: Vec<Vec<usize>> = examples.iter().map(|&example| batch.prompt(example).to_vec()).collect();
        let room = sequences.iter().map(Vec::len).max().unwrap_or(0) + self.max_tokens;
        let mut generated = vec![Generated { tokens: Vec::new(), cut: true }; examples.len()];
        let mut active: Vec<usize> = (0..examples.len()).collect();
        let mut writer = self.writer(pass, memory, examples, room);
        while !active.is_empty() {
            let features = writer.next(pass, memory, &active, &sequences);
            let logits = self.network.output(pass, features);
            watch(pass, logits);
            for (row, &slot) in active.iter().enumerate() {
                let token = likeliest(pass.tape.value(logits).row(row));
                let answer = &mut generated[slot];
                sequences[slot].push(token as usize);
                if token == EOS {
                    answer.cut = false;
                } else {
                    answer.tokens.push(token);
                }
            }
            let has_position = |slot: usize| self.position_limit().is_none_or(|limit| sequences[slot].len() <= limit);
            active.retain(|&slot| {
                generated[slot].cut && generated[slot].tokens.len() < self.max_tokens && has_position(slot)
            });
        }
        generated
    }

    /// The answer to one input, with nothing recorded.
    pub fn answer(&self, weights: &Matrix, source: &[Id], padding: Padding, edits: &[Edit]) -> Generated {
        let batch = self.batch([&Example { source: source.into(), ..Example::default() }], padding);
        let mut buffers = Buffers::default();
        let mut pass = self.pass(weights.data(), edits, &mut buffers);
        let memory = self.encode(&mut pass, &batch);
        self.write(&mut pass, memory.as_ref(), &batch, &[0], |_, _| {}).pop().unwrap_or_default()
    }

    pub(super) fn encode(&self, pass: &mut Pass, batch: &Batch) -> Option<Memory> {
        self.network.encode(pass, &batch.source)
    }
}

/// Never `<pad>` or `<sos>`, which come before `<eos>`. The first wins a tie.
fn likeliest(logits: &[f32]) -> Id {
    let (mut best, mut top) = (EOS, logits[EOS as usize]);
    for (&logit, id) in logits.iter().zip(0..).skip(EOS as usize) {
        if logit > top {
            (best, top) = (id, logit);
        }
    }
    best
}
