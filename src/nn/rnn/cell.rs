//! A GRU or LSTM cell.

use crate::nn::layers::Linear;
use crate::nn::tensors::{Init, Tensors};
use crate::scenario::Cell;
use crate::tensor::{Recurrent, Tape, Var};

pub struct CellWeights {
    kind: Cell,
    /// Input → gates.
    input: Linear,
    /// State → gates.
    hidden: Linear,
}

impl CellWeights {
    pub fn new(tensors: &mut Tensors, [owner, suffix]: [&str; 2], kind: Cell, inputs: usize, hidden: usize) -> Self {
        let gates = hidden * if kind == Cell::Gru { 3 } else { 4 };
        let init = Init::fan_in(hidden);
        let [input, state] = [("ih", inputs), ("hh", hidden)]
            .map(|(name, cols)| tensors.matrix(format!("{owner}.weight_{name}{suffix}"), gates, cols, init.clone()));
        let [input_bias, state_bias] =
            ["ih", "hh"].map(|name| Some(tensors.vector(format!("{owner}.bias_{name}{suffix}"), gates, init.clone())));
        Self {
            kind,
            input: Linear { weight: input, bias: input_bias },
            hidden: Linear { weight: state, bias: state_bias },
        }
    }

    /// W [a; b] = W_a a + W_b b: the share of `count` inputs from `start` on. The first share has the bias.
    pub fn input_for(&self, start: usize, count: usize) -> Linear {
        Linear { weight: self.input.weight.column_block(start, count), bias: self.input.bias.filter(|_| start == 0) }
    }

    /// The share of the gates that comes from embeddings: [tokens, gates].
    pub fn project(&self, tape: &mut Tape, embedded: Var) -> Var {
        let given = self.input_for(0, tape.value(embedded).cols()).forward(tape, embedded);
        self.with_state_bias(tape, given)
    }

    /// An LSTM only ever adds its two biases, so the state's is added here, outside the time loop.
    pub fn with_state_bias(&self, tape: &mut Tape, given: Var) -> Var {
        self.hidden.bias.filter(|_| self.kind == Cell::Lstm).map_or(given, |bias| tape.add_bias(given, bias))
    }

    /// Starts from these states, one row an example. An LSTM's cell starts at zero.
    pub fn start(&self, tape: &mut Tape, state: Var) -> RunningCell {
        let (rows, cols) = tape.value(state).shape();
        let recurrent = tape.recurrent(self.hidden.weight, self.hidden.bias.filter(|_| self.kind == Cell::Gru), rows);
        RunningCell { recurrent, state, cell: (self.kind == Cell::Lstm).then(|| tape.zeros(rows, cols)) }
    }
}

pub struct RunningCell {
    recurrent: Recurrent,
    /// [examples, hidden]
    pub state: Var,
    /// An LSTM's second state.
    pub cell: Option<Var>,
}

impl RunningCell {
    /// `given` is the input, already multiplied by its weights: [examples, gates]. It is used up.
    pub fn step(&mut self, tape: &mut Tape, given: Var) -> Var {
        match self.cell {
            None => {
                let carried = tape.recur(self.state, &self.recurrent, None);
                self.state = tape.gru(given, carried, self.state);
            }
            Some(cell) => {
                let sums = tape.recur(self.state, &self.recurrent, Some(given));
                let (state, cell) = tape.lstm(sums, cell);
                (self.state, self.cell) = (state, Some(cell));
                tape.discard(sums);
            }
        }
        tape.discard(given);
        self.state
    }

    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        std::iter::once(&mut self.state).chain(&mut self.cell)
    }
}
