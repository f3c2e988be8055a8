//! A GRU or LSTM cell. Its gates are W x + U h + b, where x is the input and h the state.
//!
//! W x does not depend on the state, so it is worked out for all tokens at once, before the time loop.

use crate::nn::layers::LoopedLinear;
use crate::nn::tensors::Init;
use crate::nn::{Cell, Linear, Tensors};
use crate::tensor::{Tape, Var};

pub struct CellWeights {
    kind: Cell,
    /// W: input → gates.
    pub input: Linear,
    /// U: state → gates.
    hidden: Linear,
}

pub struct RunningCell {
    hidden: LoopedLinear,
    /// [examples, hidden]
    pub state: Var,
    /// An LSTM's second state.
    lstm_cell: Option<Var>,
}

impl RunningCell {
    /// The next state. `from_input` is W x: [examples, gates]. It is used up.
    pub fn step(&mut self, tape: &mut Tape, from_input: Var) -> Var {
        match self.lstm_cell {
            None => {
                let from_state = self.hidden.forward(tape, self.state);
                self.state = tape.gru(from_input, from_state, self.state);
            }
            Some(cell) => {
                let sums = self.hidden.add_to(tape, from_input, self.state);
                let (state, cell) = tape.lstm(sums, cell);
                self.state = state;
                self.lstm_cell = Some(cell);
                tape.discard(sums);
            }
        }
        tape.discard(from_input);
        self.state
    }

    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        std::iter::once(&mut self.state).chain(&mut self.lstm_cell)
    }
}

impl CellWeights {
    /// W x for embeddings, which are the first of the cell's inputs: [tokens, gates].
    pub fn project(&self, tape: &mut Tape, embedded: Var) -> Var {
        let from_input = self.input.inputs(0, tape.value(embedded).cols()).forward(tape, embedded);
        self.with_state_bias(tape, from_input)
    }

    /// An LSTM only ever adds its two biases, so the state's is added here, outside the time loop.
    pub fn with_state_bias(&self, tape: &mut Tape, from_input: Var) -> Var {
        let bias = self.hidden.bias.filter(|_| self.kind == Cell::Lstm);
        bias.map_or(from_input, |bias| tape.add_bias(from_input, bias))
    }

    /// Starts from these states, one row an example. An LSTM's cell starts at zero.
    pub fn start(&self, tape: &mut Tape, state: Var) -> RunningCell {
        let (rows, cols) = tape.value(state).shape();
        let bias = self.hidden.bias.filter(|_| self.kind == Cell::Gru);
        RunningCell {
            hidden: Linear { bias, ..self.hidden }.looped(tape, rows),
            state,
            lstm_cell: (self.kind == Cell::Lstm).then(|| tape.zeros(rows, cols)),
        }
    }

    pub fn new(tensors: &mut Tensors, owner: &str, suffix: &str, kind: Cell, inputs: usize, hidden: usize) -> Self {
        let gates = hidden * if kind == Cell::Gru { 3 } else { 4 };
        let name = |part: &str| format!("{owner}.{part}{suffix}");
        let input_weight = tensors.matrix(name("weight_ih"), gates, inputs, Init::fan_in(hidden));
        let hidden_weight = tensors.matrix(name("weight_hh"), gates, hidden, Init::fan_in(hidden));
        let input_bias = tensors.vector(name("bias_ih"), gates, Init::fan_in(hidden));
        let hidden_bias = tensors.vector(name("bias_hh"), gates, Init::fan_in(hidden));
        Self {
            kind,
            input: Linear::of(input_weight, Some(input_bias)),
            hidden: Linear::of(hidden_weight, Some(hidden_bias)),
        }
    }
}
