//! The small layers that the models are built from.

use super::tensors::{Init, Tensors};
use crate::tensor::{Param, Recurrent, Tape, Var};

/// y = x Wᵀ + b
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub weight: Param,
    pub bias: Option<Param>,
}

impl Linear {
    pub fn new(tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        let weight = Self::without_bias(tensors, name, inputs, outputs).weight;
        Self { weight, bias: Some(tensors.vector(format!("{name}.bias"), outputs, Init::fan_in(inputs))) }
    }

    pub fn without_bias(tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        Self { weight: tensors.matrix(format!("{name}.weight"), outputs, inputs, Init::fan_in(inputs)), bias: None }
    }

    /// The part that makes `count` of the outputs.
    pub fn outputs(self, start: usize, count: usize) -> Self {
        Self {
            weight: self.weight.row_block(start, count),
            bias: self.bias.map(|bias| bias.column_block(start, count)),
        }
    }

    /// W [a; b] = W_a a + W_b b: the part that reads `count` of the inputs. The first part has the bias.
    pub fn inputs(self, start: usize, count: usize) -> Self {
        Self { weight: self.weight.column_block(start, count), bias: self.bias.filter(|_| start == 0) }
    }

    pub fn forward(self, tape: &mut Tape, x: Var) -> Var {
        tape.linear(x, self.weight, self.bias)
    }

    /// Readies it for a time loop over up to `rows` rows.
    pub fn looped(self, tape: &mut Tape, rows: usize) -> LoopedLinear {
        LoopedLinear(tape.recurrent(self.weight, self.bias, rows))
    }
}

/// The same arithmetic as [`Linear`], but faster where it is used again and again on a few rows.
pub struct LoopedLinear(Recurrent);

impl LoopedLinear {
    pub fn forward(&self, tape: &mut Tape, x: Var) -> Var {
        tape.recur(x, &self.0, None)
    }

    /// addend + x Wᵀ, for a layer with no bias.
    pub fn add_to(&self, tape: &mut Tape, addend: Var, x: Var) -> Var {
        tape.recur(x, &self.0, Some(addend))
    }
}

#[derive(Clone, Copy)]
pub struct LayerNorm {
    gain: Param,
    bias: Param,
}

impl LayerNorm {
    pub fn new(tensors: &mut Tensors, name: &str, width: usize) -> Self {
        let gain = tensors.vector(format!("{name}.weight"), width, Init::Constant(1.0));
        Self { gain, bias: tensors.vector(format!("{name}.bias"), width, Init::Constant(0.0)) }
    }

    pub fn forward(self, tape: &mut Tape, x: Var) -> Var {
        tape.layer_norm(x, self.gain, self.bias)
    }
}
