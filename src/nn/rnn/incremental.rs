//! The decoder as generating runs it: each token is embedded only once it has been chosen.

use super::Rnn;
use super::decoder::Decoder;
use crate::nn::layers::LoopedLinear;
use crate::nn::{IncrementalDecoder, Memory, Pass, Point, Side};
use crate::tensor::Var;

pub struct RnnIncremental<'a> {
    rnn: &'a Rnn,
    decoder: Decoder<'a>,
    embedding_to_gates: LoopedLinear,
    /// What follows this on the tape lasts for one step, but for the states.
    start: Var,
}

impl<'a> RnnIncremental<'a> {
    pub fn new(rnn: &'a Rnn, pass: &mut Pass, memory: &Memory, examples: &[usize]) -> Self {
        let decoder = Decoder::new(rnn, pass, memory, examples.to_vec());
        let embedding_to_gates =
            rnn.decoder.input.inputs(0, rnn.config.embedding).looped(&mut pass.tape, examples.len());
        Self { rnn, decoder, embedding_to_gates, start: pass.tape.mark() }
    }
}

impl IncrementalDecoder for RnnIncremental<'_> {
    fn step(&mut self, pass: &mut Pass, memory: Option<&Memory>, sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind_keeping(self.start, self.decoder.states_mut());
        let last_tokens = sequences.iter().filter_map(|sequence| sequence.last().copied()).collect();
        let embedded = pass.tape.look_up(self.rnn.embeddings[Side::Target], last_tokens);
        let embedded = pass.hook(Point::TokenEmbeddings(Side::Target), embedded);
        let token = self.embedding_to_gates.forward(&mut pass.tape, embedded);
        let token = self.rnn.decoder.with_state_bias(&mut pass.tape, token);
        self.decoder.step(pass, memory.expect("an RNN always has an encoder"), token)
    }

    fn select(&mut self, pass: &mut Pass, parents: &[usize]) {
        self.decoder.select(pass, parents);
    }
}
