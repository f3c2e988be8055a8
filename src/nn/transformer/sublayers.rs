//! What a block is made of: attention, which moves information between tokens, and a network on each token alone.

use super::AttentionInputs;
use crate::nn::tensors::Init;
use crate::nn::{
    Attention, AttentionId, Linear, Pass, Point, Qkv, Role, Scoring, Side, Site, SublayerId, Tensors,
    TransformerConfig, Weighting,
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
    pub output: Linear,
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
                let mut new = self.attention.keys_and_values(pass, x);
                new.keys = self.attention.rotate(pass, Role::Key, new.keys, &inputs.own);
                let all = inputs.cache.map_or(new, |cache| cache.extend(&mut pass.tape, layer, new, &inputs.own));
                (all, &inputs.own)
            }
        };
        let queries = self.attention.queries(pass, x); // [tokens, heads × d_k]
        let queries = self.attention.rotate(pass, Role::Query, queries, layout);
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
    gate: Option<Linear>,
    activation: Activation,
    down: Linear,
}

impl Sublayer for FeedForward {
    /// Equation 2: max(0, x W₁ + b₁) W₂ + b₂, or the same with GELU.
    /// Gated, as in Shazeer 2020: (activation(x W_gate) × x W₁) W₂.
    fn forward(&self, pass: &mut Pass, x: Var, _: &AttentionInputs) -> Var {
        let wide = self.gate.unwrap_or(self.up).forward(&mut pass.tape, x); // [tokens, d_ff]
        let mut hidden = pass.tape.activate(wide, self.activation);
        if self.gate.is_some() {
            let gated = self.up.forward(&mut pass.tape, x);
            hidden = pass.tape.times(hidden, gated);
        }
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
        let query_width = config.heads * config.d_k();
        let key_width = config.kv_heads() * config.d_k();
        let value_width = config.kv_heads() * config.d_v();
        let joined_width = config.heads * config.d_v();
        let mut linear = |[weight, bias]: [&str; 2], outputs, inputs, init| Linear {
            weight: tensors.matrix(format!("{name}.{weight}"), outputs, inputs, init),
            bias: config.bias.then(|| tensors.vector(format!("{name}.{bias}"), outputs, Init::Constant(0.0))),
        };
        // W_Q, W_K and W_V are one tensor, as in PyTorch.
        let rows = query_width + key_width + value_width;
        let xavier = Init::Uniform((6.0 / (rows + config.d_model) as f32).sqrt());
        let all = linear(["in_proj_weight", "in_proj_bias"], rows, config.d_model, xavier);
        let projections = Qkv {
            query: Some(all.outputs(0, query_width)),
            key: Some(all.outputs(query_width, key_width)),
            value: Some(all.outputs(query_width + key_width, value_width)),
        };
        let output =
            linear(["out_proj.weight", "out_proj.bias"], config.d_model, joined_width, Init::fan_in(joined_width));
        let scoring = match config.attention {
            Weighting::Softmax => Scoring::Dot { scaled: config.scale, gain: None },
            Weighting::Linear => Scoring::Linear,
        };
        Self {
            attention: Attention { id, heads: config.heads, projections, scoring, positions: Default::default() },
            output,
        }
    }
}

impl FeedForward {
    pub fn new(config: &TransformerConfig, side: Side, layer: usize, name: &str, tensors: &mut Tensors) -> Self {
        let bias = config.extras.feed_forward_bias.unwrap_or(config.bias);
        let mut linear = |part: &str, inputs, outputs| {
            Linear::with_bias_if(bias, tensors, &format!("{name}.{part}"), inputs, outputs)
        };
        Self {
            id: SublayerId::FeedForward { side, layer },
            up: linear("linear1", config.d_model, config.d_ff),
            gate: config.activation.is_gated().then(|| linear("gate", config.d_model, config.d_ff)),
            activation: config.function(),
            down: linear("linear2", config.d_ff, config.d_model),
        }
    }
}
