//! What a block is made of: attention, which moves information between tokens, and a network on each token alone.

use super::AttentionInputs;
use crate::nn::tensors::Init;
use crate::nn::{
    Attention, AttentionId, FeedActivation, Linear, Pass, Point, Qkv, Scoring, Side, Site, SublayerId, Tensors,
    TransformerConfig,
};
use crate::tensor::{Activation, Var};

pub trait Sublayer {
    /// [tokens, d_model] → [tokens, d_model]
    fn forward(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var;
    fn id(&self) -> SublayerId;
}

pub struct MultiHeadAttention {
    pub attention: Attention,
    /// W_O
    output: Linear,
}

impl Sublayer for MultiHeadAttention {
    /// Vaswani et al. 2017, section 3.2.2: Concat(head₁, …, head_h) W_O.
    fn forward(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var {
        let AttentionId { site, layer } = self.attention.id;
        let (keys_and_values, layout) = match &inputs.encoded {
            // Cross attention: they come from the encoder's output, and were projected when it ran.
            Some((memory, layout)) if site == Site::Cross => (memory.keys_and_values[layer], layout),
            // Self-attention: they come from x itself.
            _ => {
                let new = self.attention.keys_and_values(pass, x);
                let all = inputs.cache.map_or(new, |cache| cache.extend(&mut pass.tape, layer, new, &inputs.own));
                (all, &inputs.own)
            }
        };
        let queries = self.attention.queries(pass, x); // [tokens, heads × d_k]
        let heads = self.attention.attend(pass, queries, keys_and_values, layout); // [tokens, heads × d_v]
        self.output.forward(&mut pass.tape, heads) // [tokens, d_model]
    }

    fn id(&self) -> SublayerId {
        SublayerId::Attention(self.attention.id)
    }
}

pub struct FeedForward {
    id: SublayerId,
    up: Linear,
    activation: Activation,
    down: Linear,
}

impl Sublayer for FeedForward {
    /// Equation 2: max(0, x W₁ + b₁) W₂ + b₂, or the same with GELU.
    fn forward(&self, pass: &mut Pass, x: Var, _: &AttentionInputs) -> Var {
        let wide = self.up.forward(&mut pass.tape, x); // [tokens, d_ff]
        let hidden = pass.tape.activate(wide, self.activation);
        let hidden = pass.hook(Point::FeedForwardHidden(self.id), hidden);
        if !self.activation.gradient_needs_input() {
            pass.free(wide);
        }
        self.down.forward(&mut pass.tape, hidden) // [tokens, d_model]
    }

    fn id(&self) -> SublayerId {
        self.id
    }
}

impl MultiHeadAttention {
    pub fn new(config: &TransformerConfig, id: AttentionId, name: &str, tensors: &mut Tensors) -> Self {
        let key_width = config.heads * config.d_k();
        let value_width = config.heads * config.d_v();
        // W_Q, W_K and W_V are one tensor, as in PyTorch.
        let rows = 2 * key_width + value_width;
        let xavier = Init::Uniform((6.0 / (rows + config.d_model) as f32).sqrt());
        let all = Linear {
            weight: tensors.matrix(format!("{name}.in_proj_weight"), rows, config.d_model, xavier),
            bias: Some(tensors.vector(format!("{name}.in_proj_bias"), rows, Init::Constant(0.0))),
        };
        let projections = Qkv {
            query: Some(all.outputs(0, key_width)),
            key: Some(all.outputs(key_width, key_width)),
            value: Some(all.outputs(2 * key_width, value_width)),
        };
        let init = Init::fan_in(value_width);
        let output = Linear {
            weight: tensors.matrix(format!("{name}.out_proj.weight"), config.d_model, value_width, init),
            bias: Some(tensors.vector(format!("{name}.out_proj.bias"), config.d_model, Init::Constant(0.0))),
        };
        let scoring = Scoring::Dot { scaled: config.scale, gain: None };
        Self { attention: Attention { id, heads: config.heads, projections, scoring }, output }
    }
}

impl FeedForward {
    pub fn new(config: &TransformerConfig, side: Side, layer: usize, name: &str, tensors: &mut Tensors) -> Self {
        Self {
            id: SublayerId::FeedForward { side, layer },
            up: Linear::new(tensors, &format!("{name}.linear1"), config.d_model, config.d_ff),
            activation: match config.activation {
                FeedActivation::Relu => Activation::Relu,
                FeedActivation::Gelu => Activation::Gelu,
            },
            down: Linear::new(tensors, &format!("{name}.linear2"), config.d_ff, config.d_model),
        }
    }
}
