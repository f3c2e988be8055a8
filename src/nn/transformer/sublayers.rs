//! What a block is made of: attention, which moves information between tokens, and a network on each token alone.

use super::AttentionInputs;
use crate::nn::layers::LayerNorm;
use crate::nn::tensors::Init;
use crate::nn::{
    Attention, AttentionId, LayerPart, Linear, Pass, Point, Qkv, RelativePositions, Role, Scoring, Site, SublayerId,
    Tensors, TransformerConfig, Weighting,
};
use crate::tensor::{Activation, Mask, Var};

#[expect(clippy::large_enum_variant, reason = "a model has only a few")]
pub enum Sublayer {
    Attention(MultiHeadAttention),
    FeedForward(FeedForward),
}

impl Sublayer {
    /// [tokens, d_model] → [tokens, d_model]
    pub fn forward(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var {
        match self {
            Self::Attention(attention) => attention.forward(pass, x, inputs),
            Self::FeedForward(network) => network.forward(pass, x),
        }
    }
}

pub struct MultiHeadAttention {
    pub attention: Attention,
    mask: Mask,
    /// W_O
    pub output: Linear,
}

impl MultiHeadAttention {
    /// Vaswani et al. 2017, section 3.2.2: Concat(head₁, …, head_h) W_O.
    fn forward(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var {
        let AttentionId { site, layer } = self.attention.id;
        let own;
        let (keys_and_values, layout) = match &inputs.encoded {
            // Cross attention: they come from the encoder's output, and were projected when it ran.
            Some((memory, layout)) if site == Site::Cross => (memory.keys_and_values[layer], layout),
            // Self-attention: they come from x itself.
            _ => {
                own = inputs.own.with_mask(self.mask);
                let mut new = self.attention.keys_and_values(pass, x);
                new.keys = self.attention.place(pass, Role::Key, new.keys, &own);
                new.values = self.attention.place(pass, Role::Value, new.values, &own);
                let all = inputs.cache.map_or(new, |cache| cache.extend(&mut pass.tape, layer, new, &own));
                (all, &own)
            }
        };
        let queries = self.attention.queries(pass, x); // [tokens, heads × d_k]
        let queries = self.attention.place(pass, Role::Query, queries, layout);
        let heads = self.attention.attend(pass, queries, keys_and_values, layout); // [tokens, heads × d_v]
        self.output.forward(&mut pass.tape, heads) // [tokens, d_model]
    }
}

pub struct FeedForward {
    id: SublayerId,
    up: Linear,
    gate: Option<Linear>,
    activation: Activation,
    down: Linear,
}

impl FeedForward {
    /// Equation 2: max(0, x W₁ + b₁) W₂ + b₂, or the same with GELU.
    /// Gated, as in Shazeer 2020: (activation(x W_gate) × x W₁) W₂.
    fn forward(&self, pass: &mut Pass, x: Var) -> Var {
        // [tokens, d_ff]
        let hidden = match self.gate {
            None => self.activated(pass, self.up, x),
            Some(gate) => {
                let gate = self.activated(pass, gate, x);
                let up = self.up.forward(&mut pass.tape, x);
                pass.tape.times(gate, up)
            }
        };
        let hidden = pass.hook(Point::FeedForwardHidden(self.id), hidden);
        self.down.forward(&mut pass.tape, hidden) // [tokens, d_model]
    }

    fn activated(&self, pass: &mut Pass, layer: Linear, x: Var) -> Var {
        let wide = layer.forward(&mut pass.tape, x);
        let activated = pass.tape.activate(wide, self.activation);
        if !self.activation.gradient_needs_input() {
            pass.free(wide);
        }
        activated
    }
}

impl MultiHeadAttention {
    pub fn new(
        config: &TransformerConfig,
        id: AttentionId,
        mask: Mask,
        positions: RelativePositions,
        layer_name: &str,
        tensors: &mut Tensors,
    ) -> Self {
        let name = format!("{layer_name}.{}", if id.site == Site::Cross { "multihead_attn" } else { "self_attn" });
        let query_width = config.heads * config.d_k();
        let key_width = config.kv_heads() * config.d_k();
        let value_width = config.kv_heads() * config.d_v();
        let joined_width = config.heads * config.d_v();
        let mut linear = |[weight, bias]: [&str; 2], has_bias: bool, [outputs, inputs]: [usize; 2], init| {
            let weight = tensors.matrix(format!("{name}.{weight}"), outputs, inputs, init);
            Linear::of(weight, has_bias.then(|| tensors.vector(format!("{name}.{bias}"), outputs, Init::Constant(0.0))))
        };
        // W_Q, W_K and W_V are one tensor, as in PyTorch.
        let rows = query_width + key_width + value_width;
        let xavier = Init::Uniform((6.0 / (rows + config.d_model) as f32).sqrt());
        let all = linear(
            ["in_proj_weight", "in_proj_bias"],
            config.extras.qkv_bias.unwrap_or(config.bias),
            [rows, config.d_model],
            xavier,
        );
        let has_bias = config.extras.joining_bias.unwrap_or(config.bias);
        let output = linear(
            ["out_proj.weight", "out_proj.bias"],
            has_bias,
            [config.d_model, joined_width],
            Init::fan_in(joined_width),
        );
        let projections = split(config, all, [query_width, key_width, value_width], &name, tensors);
        let output = output.adapted(config, format!("{name}.out_proj"), &[LayerPart::Output], tensors);
        let scoring = match config.attention {
            Weighting::Softmax => Scoring::Dot { scaled: config.scale, width: config.extras.score_width, gain: None },
            Weighting::Linear => Scoring::Linear,
        };
        let mut norm =
            |part| config.qk_norm.then(|| LayerNorm::of_each_head(config, &format!("{name}.{part}"), tensors));
        let norms = Qkv { query: norm("q_norm"), key: norm("k_norm"), value: None };
        Self { attention: Attention { id, heads: config.heads, projections, norms, scoring, positions }, mask, output }
    }
}

/// W_Q, W_K and W_V out of the one tensor, with one adapter for all or one for each.
fn split(
    config: &TransformerConfig,
    all: Linear,
    widths: [usize; 3],
    name: &str,
    tensors: &mut Tensors,
) -> Qkv<Option<Linear>> {
    const PARTS: [LayerPart; 3] = [LayerPart::Query, LayerPart::Key, LayerPart::Value];
    let is_joined = config.extras.joins_qkv;
    let all = if is_joined { all.adapted(config, format!("{name}.in_proj"), &PARTS, tensors) } else { all };
    Qkv::from_fn(|role| {
        let index = role as usize;
        let own = all.outputs(widths[..index].iter().sum(), widths[index]);
        Some(if is_joined {
            own
        } else {
            own.adapted(config, format!("{name}.{role}"), &PARTS[index..=index], tensors)
        })
    })
}

impl FeedForward {
    pub fn new(config: &TransformerConfig, id: SublayerId, name: &str, tensors: &mut Tensors) -> Self {
        let bias = config.extras.feed_forward_bias.unwrap_or(config.bias);
        let mut linear = |own: &str, part, inputs, outputs| {
            let name = format!("{name}.{own}");
            Linear::with_bias_if(bias, tensors, &name, inputs, outputs).adapted(config, name, &[part], tensors)
        };
        Self {
            id,
            up: linear("linear1", LayerPart::Up, config.d_model, config.d_ff),
            gate: config.activation.is_gated().then(|| linear("gate", LayerPart::Gate, config.d_model, config.d_ff)),
            activation: config.function(),
            down: linear("linear2", LayerPart::Down, config.d_ff, config.d_model),
        }
    }
}
