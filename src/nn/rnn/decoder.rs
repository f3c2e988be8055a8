//! One token of the decoder, in Bahdanau's wiring or Luong's.

use std::rc::Rc;

use super::cell::RunningCell;
use super::{PLACE, Rnn, attention_width, feeds};
use crate::nn::attention::{Scoring, Vectors};
use crate::nn::writing::Writer;
use crate::nn::{Memory, Pass, Tap};
use crate::scenario::Query;
use crate::task::TARGET;
use crate::tensor::{Activation, Layout, Recurrent, Span, Var};

pub struct Decoder<'a> {
    rnn: &'a Rnn,
    cell: RunningCell,
    /// The last attention vector, for input feeding.
    attention: Var,
    /// Which example of the memory each row belongs to.
    examples: Vec<usize>,
    time: usize,
    scoring: Option<Scoring>,
    query: Option<Recurrent>,
    /// Attention vector → gates.
    feed: Option<Recurrent>,
    /// The attention layer's halves: for the context, and for the state.
    mix: Option<[Recurrent; 2]>,
}

impl<'a> Decoder<'a> {
    pub fn new(rnn: &'a Rnn, pass: &mut Pass, memory: &Memory, examples: Vec<usize>) -> Self {
        let (config, rows, tape) = (&rnn.config, examples.len(), &mut pass.tape);
        let mut state = tape.gather(summary(memory), examples.clone());
        if let Some(bridge) = rnn.bridge {
            let bridged = bridge.forward(tape, state);
            state = tape.activate(bridged, Activation::Tanh);
        }
        let halves = [(0, config.memory_width()), (config.memory_width(), config.decoder_hidden)];
        Self {
            rnn,
            cell: rnn.decoder.start(tape, state),
            attention: tape.zeros(rows, attention_width(config)),
            examples,
            time: 0,
            scoring: rnn.score.as_ref().map(|score| score.scoring(tape)),
            query: rnn
                .score
                .as_ref()
                .and_then(|score| score.query)
                .map(|query| tape.recurrent(query.weight, None, rows)),
            feed: feeds(config).then(|| {
                tape.recurrent(rnn.decoder.input_for(config.embedding, attention_width(config)).weight, None, rows)
            }),
            mix: rnn.attention_layer.map(|layer| {
                halves.map(|(start, len)| tape.recurrent(layer.weight.column_block(start, len), None, rows))
            }),
        }
    }

    /// `given` is the last token's embedding, multiplied by its weights. Returns what the output layer reads.
    pub fn step(&mut self, pass: &mut Pass, memory: &Memory, given: Var) -> Var {
        pass.note(Tap::PreviousState, self.cell.state);
        let features = match self.rnn.config.query {
            // Bahdanau et al. 2015, section 3.1: cᵢ from sᵢ₋₁, then sᵢ = f(sᵢ₋₁, yᵢ₋₁, cᵢ).
            Query::Previous => {
                self.attention = self.attend(pass, memory);
                self.advance(pass, given)
            }
            // Luong et al. 2015, section 3: hₜ first, then cₜ from hₜ, and h̃ₜ = tanh(W [cₜ; hₜ]).
            Query::Current => {
                self.advance(pass, given);
                self.attention = self.attend(pass, memory);
                self.attention
            }
        };
        self.time += 1;
        features
    }

    fn advance(&mut self, pass: &mut Pass, given: Var) -> Var {
        let mut input = given;
        if let Some(feed) = &self.feed {
            input = pass.tape.recur(self.attention, feed, Some(given));
            pass.tape.discard(given);
        }
        let state = self.cell.step(&mut pass.tape, input);
        pass.note(Tap::State, state);
        state
    }

    /// The attention vector for the present state.
    fn attend(&self, pass: &mut Pass, memory: &Memory) -> Var {
        let context = self.context(pass, memory); // [examples, memory]
        pass.note(Tap::Context, context);
        let Some([for_context, for_state]) = &self.mix else { return context };
        let half = pass.tape.recur(context, for_context, None);
        let mut mixed = pass.tape.recur(self.cell.state, for_state, Some(half));
        if self.rnn.config.attention_tanh {
            mixed = pass.tape.activate(mixed, Activation::Tanh);
        }
        pass.note(Tap::Mixed(PLACE), mixed);
        mixed
    }

    fn context(&self, pass: &mut Pass, memory: &Memory) -> Var {
        let (Some(score), Some(scoring)) = (&self.rnn.score, self.scoring) else {
            return pass.tape.gather(summary(memory), self.examples.clone());
        };
        let state = self.cell.state;
        let [keys, values] = memory.projected[0];
        let queries = self.query.as_ref().map_or(state, |query| pass.tape.recur(state, query, None));
        let vectors = [
            Vectors { rows: queries, input: state, input_name: "decoder state s", projection: score.query },
            Vectors { rows: keys, input: memory.states, input_name: "encoder state h", projection: score.key },
            Vectors { rows: values, input: memory.states, input_name: "encoder state h", projection: None },
        ];
        let grid = |(row, &example): (usize, &usize)| {
            pass.grid(Span { start: row, len: 1 }, self.time, &memory.source, example)
        };
        let layout = Layout::new(self.examples.iter().enumerate().map(grid).collect(), 1, false);
        pass.attend(PLACE, vectors, scoring, &Rc::new(layout))
    }

    /// Goes on with only these rows, given in rising order.
    pub fn keep_rows(&mut self, pass: &mut Pass, rows: Vec<usize>) {
        if rows.len() < self.examples.len() {
            self.examples = rows.iter().map(|&row| self.examples[row]).collect();
            for state in self.states_mut() {
                *state = pass.tape.gather(*state, rows.clone());
            }
        }
    }

    fn states_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        self.cell.states_mut().chain([&mut self.attention])
    }
}

fn summary(memory: &Memory) -> Var {
    memory.summary.expect("an RNN's encoder leaves a summary")
}

pub struct StepWriter<'a> {
    decoder: Decoder<'a>,
    embedding_to_gates: Recurrent,
    /// The answer that each of the decoder's rows is writing.
    slots: Vec<usize>,
    mark: Var,
}

impl<'a> StepWriter<'a> {
    pub fn new(rnn: &'a Rnn, pass: &mut Pass, memory: &Memory, examples: &[usize]) -> Self {
        let decoder = Decoder::new(rnn, pass, memory, examples.to_vec());
        let input = rnn.decoder.input_for(0, rnn.config.embedding);
        let embedding_to_gates = pass.tape.recurrent(input.weight, input.bias, examples.len());
        Self { decoder, embedding_to_gates, slots: (0..examples.len()).collect(), mark: pass.tape.mark() }
    }
}

impl Writer for StepWriter<'_> {
    fn next(&mut self, pass: &mut Pass, memory: Option<&Memory>, active: &[usize], sequences: &[Vec<usize>]) -> Var {
        pass.tape.rewind_keeping(self.mark, self.decoder.states_mut());
        self.decoder.keep_rows(pass, (0..self.slots.len()).filter(|&row| active.contains(&self.slots[row])).collect());
        self.slots = active.to_vec();
        let last_tokens = active.iter().filter_map(|&slot| sequences[slot].last().copied()).collect();
        let embedded = pass.tape.look_up(self.decoder.rnn.embeddings[TARGET], last_tokens);
        let given = pass.tape.recur(embedded, &self.embedding_to_gates, None);
        let given = self.decoder.rnn.decoder.with_state_bias(&mut pass.tape, given);
        self.decoder.step(pass, memory.expect("an RNN always has an encoder"), given)
    }
}
