//! Generating: the model picks a token, reads it, and goes on.

mod beam;
mod decoding;
mod masked;
mod sampling;
#[cfg(test)]
mod tests;

pub use beam::{Candidate, Fate};
pub use decoding::Decoding;
pub use sampling::{likeliest, probabilities};

use crate::limits;
use crate::nn::{Batch, IncrementalDecoder, Memory, Model, Pass};
use crate::tensor::random::{Generator, Purpose, stream};
use crate::tensor::{Matrix, Var};
use crate::tokens::{Id, Markers};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generated {
    /// Without the closing `<eos>`.
    pub tokens: Vec<Id>,
    /// It ran out of room before it generated `<eos>`.
    pub cut: bool,
    /// The `<eos>` that it ended with.
    pub closing: Option<Id>,
    /// The model's own, of the tokens and any `<eos>`: no temperature or penalty is in it.
    pub log_probability: f64,
    /// If it is to be shown: the logits at each position, and each round of a beam.
    pub logits: Vec<Vec<f32>>,
    pub rounds: Vec<Vec<Candidate>>,
}

impl Generated {
    /// With the closing marker, if it generated one.
    pub fn ids(&self) -> Vec<Id> {
        self.tokens.iter().copied().chain(self.closing).collect()
    }
}

/// One answer that is wanted.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// Its input's place in the batch.
    pub example: usize,
    /// (input, sample) names its random numbers, so they do not depend on what else is in the batch.
    pub place: [usize; 2],
    /// Its first tokens, where someone has picked them.
    pub picked: &'a [Id],
}

/// A model, and what it needs to know besides in order to generate.
#[derive(Clone, Copy)]
pub struct Generation<'a> {
    pub model: &'a Model,
    pub markers: &'a Markers,
    pub decoding: Decoding,
    /// The most tokens in one answer, its `<eos>` included.
    pub max_tokens: usize,
    /// For running text: the model reads only so many of the latest tokens.
    pub block: Option<usize>,
    /// Keeps each answer's logits and rounds.
    pub is_shown: bool,
}

impl Generation<'_> {
    pub fn answers(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        wanted: &[Wanted],
    ) -> Vec<Generated> {
        if batch.masked_positions.is_some() {
            self.predict_masked(pass, memory, batch, wanted)
        } else if self.decoding.beam() > 1 {
            self.beam_search(pass, memory, batch, wanted)
        } else {
            self.token_by_token(pass, memory, batch, wanted)
        }
    }

    /// Greedy or sampled: one token is chosen at each position, and never taken back.
    fn token_by_token(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        wanted: &[Wanted],
    ) -> Vec<Generated> {
        let mut answers = vec![Generated { cut: true, ..Generated::default() }; wanted.len()];
        let mut generators: Vec<Generator> = wanted.iter().map(|one| self.random_numbers(batch, one)).collect();
        // For each row of the decoder: its sequence so far, and the answer that it belongs to.
        let mut sequences: Vec<Vec<usize>> = wanted.iter().map(|one| batch.prompt(one.example).to_vec()).collect();
        let mut open: Vec<usize> = (0..wanted.len()).collect();
        let mut decoder = self.decoder(pass, memory, batch, wanted, 1);

        while !open.is_empty() {
            let features = decoder.step(pass, memory, &sequences);
            let next = self.next_tokens(pass, features);
            let mut going_on = Vec::new();
            for (row, &index) in open.iter().enumerate() {
                let answer = &mut answers[index];
                let token = self.choose(&next, row, &wanted[index], &mut generators[index], answer);
                if self.markers.is_end(token) {
                    answer.cut = false;
                    answer.closing = Some(token);
                    continue;
                }
                answer.tokens.push(token);
                sequences[row].push(token as usize);
                if answer.tokens.len() < self.room(batch.prompt(wanted[index].example).len()) {
                    going_on.push(row);
                }
            }
            decoder.select(pass, &going_on);
            sequences = going_on.iter().map(|&row| std::mem::take(&mut sequences[row])).collect();
            open = going_on.iter().map(|&row| open[row]).collect();
        }
        answers
    }

    /// The answer's next token, from this row. The answer takes note of how likely that was.
    fn choose(
        &self,
        next: &NextTokens,
        row: usize,
        wanted: &Wanted,
        generator: &mut Generator,
        answer: &mut Generated,
    ) -> Id {
        let chances = self.decoding.chances(next.logits.row(row), self.markers);
        let drawn = sampling::draw(&chances, generator);
        let token = wanted.picked.get(answer.tokens.len()).copied().unwrap_or(drawn);
        answer.log_probability += next.log_probability(row, token);
        answer.logits.extend(self.is_shown.then(|| next.logits.row(row).to_vec()));
        token
    }

    /// Each prompt has its own, or the samples for several probes would all turn the same way at the same place.
    fn random_numbers(&self, batch: &Batch, wanted: &Wanted) -> Generator {
        let place =
            [&wanted.place[..], if batch.masked_positions.is_some() { &[] } else { batch.prompt(wanted.example) }]
                .concat();
        stream(self.decoding.seed.unwrap_or(0), Purpose::Sampling, &place)
    }

    /// The most tokens that can follow a prompt of this length. The last one is never read, so it needs no position.
    pub fn room(&self, prompt: usize) -> usize {
        let positions = self.model.config.position_limit().unwrap_or(limits::POSITIONS);
        let left = if self.block.is_some() { usize::MAX } else { (positions + 1).saturating_sub(prompt) };
        self.max_tokens.min(left).max(1)
    }

    /// The most tokens that the decoder holds at once, after a prompt of this length.
    pub fn positions(&self, prompt: usize) -> usize {
        (prompt + self.room(prompt) - 1).min(self.block.unwrap_or(usize::MAX))
    }

    /// With one row for each answer, and room for `width` rows for each.
    fn decoder(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        wanted: &[Wanted],
        width: usize,
    ) -> Box<dyn IncrementalDecoder + '_> {
        let examples: Vec<usize> = wanted.iter().flat_map(|one| std::iter::repeat_n(one.example, width)).collect();
        let room = wanted.iter().map(|one| self.positions(batch.prompt(one.example).len())).max().unwrap_or(0);
        let mut decoder = self.model.incremental_decoder(pass, memory, &examples, room);
        if let Some(block) = self.block {
            decoder = self.model.sliding(pass, decoder, &examples, block);
        }
        if width > 1 {
            decoder.select(pass, &(0..examples.len()).step_by(width).collect::<Vec<_>>());
        }
        decoder
    }

    fn next_tokens<'p>(&self, pass: &'p mut Pass, features: Var) -> NextTokens<'p> {
        let logits = self.model.logits(pass, features);
        let log_totals = pass.tape.log_sum_exp(logits);
        NextTokens { logits: pass.tape.value(logits), log_totals }
    }
}

/// What the model makes of the next token, for each row of the decoder.
struct NextTokens<'a> {
    logits: &'a Matrix,
    /// ln Σ exp(logit)
    log_totals: Vec<f64>,
}

impl NextTokens<'_> {
    fn log_probability(&self, row: usize, token: Id) -> f64 {
        f64::from(self.logits.row(row)[token as usize]) - self.log_totals[row]
    }
}
