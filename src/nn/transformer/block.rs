//! One block: each of its sublayers reads the residual stream, and adds to it.

use super::sublayers::{FeedForward, MultiHeadAttention, Sublayer};
use super::{AttentionInputs, STACK_NAMES};
use crate::nn::hooks::At;
use crate::nn::layers::LayerNorm;
use crate::nn::{Attention, AttentionId, Norm, Pass, Point, RelativePositions, Side, Site, Tensors, TransformerConfig};
use crate::tensor::Var;

pub struct Block {
    pub self_attention: Residual<MultiHeadAttention>,
    /// Only in a decoder that has an encoder.
    pub cross_attention: Option<Residual<MultiHeadAttention>>,
    /// None in an attention-only model.
    pub feed_forward: Option<Residual<FeedForward>>,
}

impl Block {
    /// Vaswani et al. 2017, section 3.1. x is [tokens, d_model] throughout.
    pub fn forward(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var {
        let mut x = self.self_attention.add_to(pass, x, inputs);
        if let Some(cross_attention) = &self.cross_attention {
            x = cross_attention.add_to(pass, x, inputs);
        }
        if let Some(feed_forward) = &self.feed_forward {
            x = feed_forward.add_to(pass, x, inputs);
        }
        x
    }
}

/// A sublayer with its residual connection and its norm.
pub struct Residual<S> {
    pub sublayer: S,
    pub norm: LayerNorm,
    pub placement: Norm,
    dropout: f32,
}

impl<S: Sublayer> Residual<S> {
    fn add_to(&self, pass: &mut Pass, x: Var, inputs: &AttentionInputs) -> Var {
        let x = pass.hook(At { point: Point::ResidualBefore(self.sublayer.id()), layout: Some(&inputs.own) }, x);
        let x = match self.placement {
            // x + Sublayer(LayerNorm(x)), as in GPT-2.
            Norm::Pre => {
                let normed = self.norm.forward(&mut pass.tape, x);
                let output = self.sublayer.forward(pass, normed, inputs);
                self.add(pass, x, output, inputs)
            }
            // LayerNorm(x + Sublayer(x)), as in the paper.
            Norm::Post => {
                let output = self.sublayer.forward(pass, x, inputs);
                let sum = self.add(pass, x, output, inputs);
                self.norm.forward(&mut pass.tape, sum)
            }
        };
        pass.hook(Point::ResidualAfter(self.sublayer.id()), x)
    }

    /// x + Dropout(output)
    fn add(&self, pass: &mut Pass, x: Var, output: Var, inputs: &AttentionInputs) -> Var {
        let output = pass.hook(Point::SublayerOutput(self.sublayer.id()), output);
        let output = pass.dropout(output, self.dropout, inputs.spans);
        let sum = pass.tape.add(x, output);
        pass.free(output);
        sum
    }

    fn new(sublayer: S, norm_name: &str, config: &TransformerConfig, tensors: &mut Tensors) -> Self {
        let norm = LayerNorm::new(config, norm_name, tensors);
        Self { sublayer, norm, placement: config.norm, dropout: config.dropout }
    }
}

impl Block {
    pub fn new(
        config: &TransformerConfig,
        side: Side,
        layer: usize,
        positions: &RelativePositions,
        tensors: &mut Tensors,
    ) -> Self {
        let name = format!("{}.layers.{layer}", STACK_NAMES[side]);
        let mut attention = |site, part: &str| {
            MultiHeadAttention::new(config, AttentionId { site, layer }, &format!("{name}.{part}"), tensors)
        };
        let mut own = attention(if side == Side::Source { Site::Encoder } else { Site::Decoder }, "self_attn");
        own.attention.positions = positions.clone();
        let has_cross = side == Side::Target && config.encoder_layers > 0;
        let cross = has_cross.then(|| attention(Site::Cross, "multihead_attn"));
        let feed_forward = (config.d_ff > 0).then(|| FeedForward::new(config, side, layer, &name, tensors));

        let norm = |number: usize| format!("{name}.norm{number}");
        let last_norm = norm(if has_cross { 3 } else { 2 });
        Self {
            self_attention: Residual::new(own, &norm(1), config, tensors),
            cross_attention: cross.map(|cross| Residual::new(cross, &norm(2), config, tensors)),
            feed_forward: feed_forward.map(|network| Residual::new(network, &last_norm, config, tensors)),
        }
    }

    pub fn cross_attention(&self) -> Option<&Attention> {
        self.cross_attention.as_ref().map(|cross| &cross.sublayer.attention)
    }

    pub fn attentions(&self) -> impl Iterator<Item = &Attention> {
        std::iter::once(&self.self_attention.sublayer.attention).chain(self.cross_attention())
    }
}
