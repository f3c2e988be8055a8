//! The small layers that the models are built from.

use super::tensors::{Init, Tensors};
use super::{Normalization, TransformerConfig};
use crate::tensor::{NormRule, Param, Recurrent, Tape, Var};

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

    pub fn with_bias_if(bias: bool, tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        let make = if bias { Self::new } else { Self::without_bias };
        make(tensors, name, inputs, outputs)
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

/// Or RMS norm, which neither subtracts the mean nor adds a bias.
#[derive(Clone, Copy)]
pub struct LayerNorm {
    pub rule: NormRule,
    pub gain: Param,
    pub bias: Option<Param>,
}

impl LayerNorm {
    pub fn new(config: &TransformerConfig, name: &str, tensors: &mut Tensors) -> Self {
        let centres = config.normalization == Normalization::Layer;
        let mut vector =
            |part: &str, first| tensors.vector(format!("{name}.{part}"), config.d_model, Init::Constant(first));
        Self {
            rule: NormRule { centres, epsilon: config.extras.epsilon },
            gain: vector("weight", 1.0),
            bias: (centres && config.bias).then(|| vector("bias", 0.0)),
        }
    }

    /// An RMS norm on each head's own columns. The heads share its gain.
    pub fn of_each_head(config: &TransformerConfig, name: &str, tensors: &mut Tensors) -> Self {
        let gain = tensors.vector(format!("{name}.weight"), config.d_k(), Init::Constant(1.0));
        Self { rule: NormRule { centres: false, epsilon: config.extras.epsilon }, gain, bias: None }
    }

    pub fn forward(self, tape: &mut Tape, x: Var) -> Var {
        tape.layer_norm(x, self.rule, self.gain, self.bias)
    }
}
