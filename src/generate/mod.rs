//! Generating: the model picks a token, reads it, and goes on.

use crate::nn::{Batch, Memory, Model, Pass};
use crate::tensor::Var;
use crate::tokens::{Id, Markers};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generated {
    /// Without the closing `<eos>`.
    pub tokens: Vec<Id>,
    /// It ran out of room before it generated `<eos>`.
    pub cut: bool,
}

/// A model, and what it needs to know besides in order to generate.
pub struct Generation<'a> {
    pub model: &'a Model,
    pub markers: Markers,
    /// The most tokens in one answer.
    pub max_tokens: usize,
}

impl Generation<'_> {
    /// An answer for each of these examples of the batch, always taking the likeliest token.
    /// `watch` sees the logits of each round, a row for each answer still open.
    pub fn greedy(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        examples: &[usize],
        mut watch: impl FnMut(&mut Pass, Var),
    ) -> Vec<Generated> {
        let mut answers = vec![Generated { tokens: Vec::new(), cut: true }; examples.len()];
        // For each row of the decoder: its sequence so far, and the answer that it belongs to.
        let mut sequences: Vec<Vec<usize>> = examples.iter().map(|&example| batch.prompt(example).to_vec()).collect();
        let mut open: Vec<usize> = (0..examples.len()).collect();
        let room = sequences.iter().map(Vec::len).max().unwrap_or(0) + self.max_tokens;
        let mut decoder = self.model.incremental_decoder(pass, memory, examples, room);

        while !open.is_empty() {
            let features = decoder.step(pass, memory, &sequences);
            let logits = self.model.logits(pass, features);
            watch(pass, logits);
            let mut going_on = Vec::new();
            for (row, sequence) in sequences.iter_mut().enumerate() {
                let token = self.likeliest(pass.tape.value(logits).row(row));
                let answer = &mut answers[open[row]];
                if Some(token) == self.markers.end {
                    answer.cut = false;
                    continue;
                }
                answer.tokens.push(token);
                sequence.push(token as usize);
                if self.has_room(answer, sequence) {
                    going_on.push(row);
                }
            }
            decoder.select(pass, &going_on);
            sequences = going_on.iter().map(|&row| std::mem::take(&mut sequences[row])).collect();
            open = going_on.iter().map(|&row| open[row]).collect();
        }
        answers
    }

    fn has_room(&self, answer: &Generated, sequence: &[usize]) -> bool {
        let has_position = self.model.config.position_limit().is_none_or(|limit| sequence.len() <= limit);
        has_position && answer.tokens.len() < self.max_tokens
    }

    /// The first wins a tie.
    fn likeliest(&self, logits: &[f32]) -> Id {
        let mut best = (0..).find(|&id| self.markers.can_be_generated(id)).unwrap_or(0);
        for (&logit, id) in logits.iter().zip(0..) {
            if logit > logits[best as usize] && self.markers.can_be_generated(id) {
                best = id;
            }
        }
        best
    }
}
