//! One token of the decoder, in Bahdanau's wiring or Luong's. Every matrix here has a row for each example.

use std::rc::Rc;

use super::Rnn;
use super::cell::RunningCell;
use crate::nn::layers::LoopedLinear;
use crate::nn::{Memory, Pass, Point, Stage, Wiring};
use crate::tensor::{Activation, Layout, Mask, Span, Var};

pub struct Decoder<'a> {
    rnn: &'a Rnn,
    cell: RunningCell,
    /// Luong's h̃ from the token before.
    attention_vector: Var,
    /// Which example of the memory each row belongs to.
    examples: Vec<usize>,
    time: usize,
    /// State → query.
    query: Option<LoopedLinear>,
    /// Attention vector → the cell's gates.
    feed: Option<LoopedLinear>,
    attention_layer: Option<AttentionLayer>,
}

/// W [context; state], as its two halves.
struct AttentionLayer {
    for_context: LoopedLinear,
    for_state: LoopedLinear,
}

impl Decoder<'_> {
    /// `projected_token` is W · embedding(previous token), computed beforehand. Returns what the output layer reads.
    pub fn step(&mut self, pass: &mut Pass, memory: &Memory, projected_token: Var) -> Var {
        self.cell.state = pass.hook(Point::PreviousState, self.cell.state);
        let features = match self.rnn.config.query {
            Wiring::Bahdanau => self.bahdanau_step(pass, memory, projected_token),
            Wiring::Luong => self.luong_step(pass, memory, projected_token),
        };
        self.time += 1;
        features
    }

    /// Bahdanau et al. 2015, section 3.1: attend first, with the old state.
    fn bahdanau_step(&mut self, pass: &mut Pass, memory: &Memory, projected_token: Var) -> Var {
        let old_state = self.cell.state;
        let context = self.attend(pass, memory, old_state); // cᵢ = Σⱼ αᵢⱼ hⱼ, where sᵢ₋₁ asks
        let context = self.attention_layer(pass, context, old_state); // unchanged, unless one is configured
        self.advance(pass, projected_token, context) // sᵢ = f(sᵢ₋₁, yᵢ₋₁, cᵢ)
    }

    /// Luong et al. 2015, section 3: run the cell first, and attend with the new state.
    fn luong_step(&mut self, pass: &mut Pass, memory: &Memory, projected_token: Var) -> Var {
        let state = self.advance(pass, projected_token, self.attention_vector); // hₜ = f(hₜ₋₁, yₜ₋₁), and h̃ₜ₋₁ if it is fed
        let context = self.attend(pass, memory, state); // cₜ = Σₛ aₜₛ h̄ₛ, where hₜ asks
        self.attention_vector = self.attention_layer(pass, context, state); // h̃ₜ = tanh(W [cₜ; hₜ])
        self.attention_vector
    }

    /// The context for this state: [examples, memory].
    fn attend(&self, pass: &mut Pass, memory: &Memory, state: Var) -> Var {
        let context = match &self.rnn.attention {
            Some(attention) => {
                let state = pass.hook(attention.point(Stage::QueryInput), state);
                let query = self.query.as_ref().map_or(state, |query| query.forward(&mut pass.tape, state));
                attention.attend(pass, query, memory.keys_and_values[0], &self.layout(memory))
            }
            // The bottleneck: every token gets the encoder's last state.
            None => pass.tape.gather(summary(memory), self.examples.clone()),
        };
        pass.hook(Point::Context, context)
    }

    /// Runs the cell on the token and, if the wiring feeds it in, on the attention vector.
    fn advance(&mut self, pass: &mut Pass, projected_token: Var, attention_vector: Var) -> Var {
        let mut input = projected_token;
        if let Some(feed) = &self.feed {
            input = feed.add_to(&mut pass.tape, projected_token, attention_vector); // + W · attention_vector
            pass.free(projected_token);
        }
        let state = self.cell.step(&mut pass.tape, input);
        self.cell.state = pass.hook(Point::State, state);
        self.cell.state
    }

    /// tanh(W [context; state]), or the context itself where there is no such layer.
    fn attention_layer(&self, pass: &mut Pass, context: Var, state: Var) -> Var {
        let Some(layer) = &self.attention_layer else { return context };
        let from_context = layer.for_context.forward(&mut pass.tape, context);
        let mut vector = layer.for_state.add_to(&mut pass.tape, from_context, state);
        if self.rnn.config.attention_tanh {
            vector = pass.tape.activate(vector, Activation::Tanh);
        }
        pass.hook(Point::AttentionVector, vector)
    }

    /// Each row is one query, which sees its own example's source.
    fn layout(&self, memory: &Memory) -> Rc<Layout> {
        let grid = |(row, &example)| memory.source.seen_by(example, Span { start: row, len: 1 }, self.time);
        Rc::new(Layout::new(self.examples.iter().enumerate().map(grid).collect(), 1, Mask::NONE))
    }
}

impl<'a> Decoder<'a> {
    /// The first state is the encoder's last.
    pub fn new(rnn: &'a Rnn, pass: &mut Pass, memory: &Memory, examples: Vec<usize>) -> Self {
        let config = &rnn.config;
        let rows = examples.len();
        let tape = &mut pass.tape;
        let mut state = tape.gather(summary(memory), examples.clone());
        if let Some(bridge) = rnn.bridge {
            let bridged = bridge.forward(tape, state);
            state = tape.activate(bridged, Activation::Tanh);
        }
        let query = rnn.attention.as_ref().and_then(|attention| attention.projections.query);
        let feed =
            config.feeds_attention().then(|| rnn.decoder.input.inputs(config.embedding, config.attention_width()));
        Self {
            rnn,
            cell: rnn.decoder.start(tape, state),
            attention_vector: tape.zeros(rows, config.attention_width()),
            examples,
            time: 0,
            query: query.map(|query| query.looped(tape, rows)),
            feed: feed.map(|feed| feed.looped(tape, rows)),
            attention_layer: rnn.attention_layer.map(|layer| AttentionLayer {
                for_context: layer.inputs(0, config.memory_width()).looped(tape, rows),
                for_state: layer.inputs(config.memory_width(), config.decoder_hidden).looped(tape, rows),
            }),
        }
    }

    /// Row n goes on from row `parents[n]`.
    pub fn select(&mut self, pass: &mut Pass, parents: &[usize]) {
        if parents.iter().copied().eq(0..self.examples.len()) {
            return;
        }
        self.examples = parents.iter().map(|&parent| self.examples[parent]).collect();
        for state in self.states_mut() {
            *state = pass.tape.gather(*state, parents.to_vec());
        }
    }

    /// All that one step leaves for the next.
    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        self.cell.states_mut().chain([&mut self.attention_vector])
    }
}

fn summary(memory: &Memory) -> Var {
    memory.summary.expect("an RNN's encoder leaves a summary")
}
