//! The two small layers that the models are built from.

use super::tensors::{Init, Tensors};
use crate::tensor::{Param, Tape, Var};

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

    pub fn forward(self, tape: &mut Tape, x: Var) -> Var {
        tape.linear(x, self.weight, self.bias)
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
