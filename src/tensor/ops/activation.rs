//! Functions of one number at a time.

use crate::tensor::{Tape, Var};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Tanh,
    Relu,
    /// ½ x (1 + tanh(√(2/π) (x + 0.044715 x³)))
    Gelu,
    /// x Φ(x), which that approximates. Φ is the share of a bell curve below x.
    ExactGelu,
    /// x sigmoid(x)
    Silu,
    /// x + 1 above 0, and eˣ below: always positive.
    EluPlusOne,
}

impl Activation {
    /// The others' gradients follow from their output.
    pub fn gradient_needs_input(self) -> bool {
        matches!(self, Self::Gelu | Self::ExactGelu | Self::Silu)
    }
}

const GELU_SCALE: f32 = 0.797_884_6;
const GELU_CUBE: f32 = 0.044_715;

impl Tape<'_> {
    pub fn activate(&mut self, input: Var, activation: Activation) -> Var {
        let mut output = self.blank(self.value(input).shape());
        let x = self.value(input).data();
        self.in_pieces(&mut output, 1, |part, y| forward(activation, &x[part], y));
        self.record(output, move |back, dy| {
            let kept = back.values.of(if activation.gradient_needs_input() { input } else { back.output });
            let mut dx = back.grads.blank(input);
            backward(activation, kept.data(), dy.data(), dx.data_mut());
            back.grads.put(input, dx);
        })
    }
}

fn forward(activation: Activation, x: &[f32], y: &mut [f32]) {
    vectorized!(|simd| for_lanes!(simd, x.len(), |at| {
        let x = at.load(x);
        let value = match activation {
            Activation::Tanh => x.tanh(),
            Activation::Relu => x.zero_where_at_most(x, 0.0),
            Activation::Gelu => 0.5 * x * (1.0 + (GELU_SCALE * (x + GELU_CUBE * x * x * x)).tanh()),
            Activation::ExactGelu => x * x.normal_cdf(),
            Activation::Silu => x * x.sigmoid(),
            Activation::EluPlusOne => {
                let above = x.zero_where_at_most(x, 0.0);
                above + (x - above).exp()
            }
        };
        at.store(y, value);
    }));
}

fn backward(activation: Activation, kept: &[f32], dy: &[f32], dx: &mut [f32]) {
    vectorized!(|simd| for_lanes!(simd, dy.len(), |at| {
        let kept = at.load(kept);
        let dy = at.load(dy);
        let grad = match activation {
            Activation::Tanh => dy * (1.0 - kept * kept),
            Activation::Relu => dy.zero_where_at_most(kept, 0.0),
            Activation::ExactGelu => dy * (kept.normal_cdf() + kept * (0.5 * GELU_SCALE) * (-0.5 * kept * kept).exp()),
            Activation::Silu => {
                let sigmoid = kept.sigmoid();
                dy * sigmoid * (1.0 + kept * (1.0 - sigmoid))
            }
            Activation::EluPlusOne => dy * (kept - (kept - 1.0).zero_where_at_most(kept, 1.0)),
            Activation::Gelu => {
                let x = kept;
                let tanh = (GELU_SCALE * (x + GELU_CUBE * x * x * x)).tanh();
                let inner_grad = GELU_SCALE * (1.0 + 3.0 * GELU_CUBE * x * x);
                dy * 0.5 * (1.0 + tanh + x * (1.0 - tanh * tanh) * inner_grad)
            }
        };
        at.store(dx, grad);
    }));
}
