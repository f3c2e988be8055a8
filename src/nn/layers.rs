//! The small layers that the models are built from.

use nalgebra::DMatrix;

use super::tensors::{Adaptable, Init, Tensors};
use super::{LayerPart, Normalization, TransformerConfig};
use crate::tensor::{NormRule, Param, Recurrent, Tape, Var, WeightsView};

/// y = x Wᵀ + b. With an adapter, W is W + scale B A.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub weight: Param,
    pub bias: Option<Param>,
    pub adapter: Option<LowRank>,
}

#[derive(Clone, Copy, Debug)]
pub struct LowRank {
    /// [rank, inputs]
    pub a: Param,
    /// [outputs, rank]
    pub b: Param,
    pub scale: f32,
}

impl Linear {
    pub fn of(weight: Param, bias: Option<Param>) -> Self {
        Self { weight, bias, adapter: None }
    }

    /// With the config's adapter, if that is on the layer of this name. B starts at zero, so at first nothing changes.
    pub fn adapted(self, config: &TransformerConfig, name: String, parts: &[LayerPart], tensors: &mut Tensors) -> Self {
        let Param { rows, cols, .. } = self.weight;
        let adapter = config.extras.lora.as_ref().filter(|lora| lora.layers.contains(&name)).map(|lora| {
            let was_freezing = std::mem::replace(&mut tensors.is_freezing, false);
            let a = tensors.matrix(format!("{name}.lora_A.weight"), lora.rank, cols, Init::fan_in(cols));
            let b = tensors.matrix(format!("{name}.lora_B.weight"), rows, lora.rank, Init::Constant(0.0));
            tensors.is_freezing = was_freezing;
            LowRank { a, b, scale: lora.scale }
        });
        tensors.adaptable.push(Adaptable { name, weight: self.weight, parts: parts.into() });
        Self { adapter: adapter.or(self.adapter), ..self }
    }

    /// [inputs, outputs], with the adapter added in.
    pub fn transposed(self, weights: WeightsView) -> DMatrix<f32> {
        let own = weights.transposed(self.weight);
        let Some(LowRank { a, b, scale }) = self.adapter else { return own };
        own + weights.transposed(a) * weights.transposed(b) * scale
    }

    pub fn new(tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        let weight = Self::without_bias(tensors, name, inputs, outputs).weight;
        Self::of(weight, Some(tensors.vector(format!("{name}.bias"), outputs, Init::fan_in(inputs))))
    }

    pub fn with_bias_if(bias: bool, tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        let make = if bias { Self::new } else { Self::without_bias };
        make(tensors, name, inputs, outputs)
    }

    pub fn without_bias(tensors: &mut Tensors, name: &str, inputs: usize, outputs: usize) -> Self {
        Self::of(tensors.matrix(format!("{name}.weight"), outputs, inputs, Init::fan_in(inputs)), None)
    }

    /// The part that makes `count` of the outputs.
    pub fn outputs(self, start: usize, count: usize) -> Self {
        Self {
            weight: self.weight.row_block(start, count),
            bias: self.bias.map(|bias| bias.column_block(start, count)),
            adapter: self.adapter.map(|adapter| LowRank { b: adapter.b.row_block(start, count), ..adapter }),
        }
    }

    /// W [a; b] = W_a a + W_b b: the part that reads `count` of the inputs. The first part has the bias.
    pub fn inputs(self, start: usize, count: usize) -> Self {
        Self::of(self.weight.column_block(start, count), self.bias.filter(|_| start == 0))
    }

    pub fn forward(self, tape: &mut Tape, x: Var) -> Var {
        let y = tape.linear(x, self.weight, self.bias);
        let Some(LowRank { a, b, scale }) = self.adapter else { return y };
        let narrow = tape.linear(x, a, None); // [tokens, rank]
        let narrow = tape.scale(narrow, scale);
        let change = tape.linear(narrow, b, None);
        let sum = tape.add(y, change);
        tape.discard(y);
        tape.discard(change);
        sum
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
