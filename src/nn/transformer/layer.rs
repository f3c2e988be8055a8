//! One layer: self-attention, attention to the encoder, and a feed-forward network, each inside a residual.

use std::rc::Rc;

use super::Sight;
use crate::nn::attention::{Scoring, Vectors};
use crate::nn::layers::{LayerNorm, Linear};
use crate::nn::tensors::{Init, Tensors};
use crate::nn::{AttentionId, KEY, Pass, QUERY, Tap, VALUE};
use crate::scenario::{FeedActivation, Norm, Site, TransformerConfig};
use crate::tensor::{Activation, Layout, Tape, Var};

/// Section 3.2.2: Concat(head₁, …, head_h) Wᴼ, where headᵢ = Attention(x W_iᑫ, m W_iᴷ, m W_iⱽ).
struct MultiHead {
    place: AttentionId,
    /// For queries, keys and values: every head's at once.
    projections: [Linear; 3],
    join: Linear,
    scaled: bool,
}

impl MultiHead {
    fn new(config: &TransformerConfig, place: AttentionId, name: &str, tensors: &mut Tensors) -> Self {
        let (keys, values) = (config.heads * config.d_k(), config.heads * config.d_v());
        let rows = 2 * keys + values;
        let xavier = Init::Uniform((6.0 / (rows + config.d_model) as f32).sqrt());
        let all = Linear {
            weight: tensors.matrix(format!("{name}.in_proj_weight"), rows, config.d_model, xavier),
            bias: Some(tensors.vector(format!("{name}.in_proj_bias"), rows, Init::Constant(0.0))),
        };
        let join = Linear {
            weight: tensors.matrix(format!("{name}.out_proj.weight"), config.d_model, values, Init::fan_in(values)),
            bias: Some(tensors.vector(format!("{name}.out_proj.bias"), config.d_model, Init::Constant(0.0))),
        };
        Self {
            place,
            projections: [all.outputs(0, keys), all.outputs(keys, keys), all.outputs(2 * keys, values)],
            join,
            scaled: config.scale,
        }
    }

    fn keys_and_values(&self, tape: &mut Tape, looked_at: Var) -> [Var; 2] {
        [KEY, VALUE].map(|which| self.projections[which].forward(tape, looked_at))
    }

    fn forward(&self, pass: &mut Pass, x: Var, looked_at: Var, [keys, values]: [Var; 2], layout: &Rc<Layout>) -> Var {
        let queries = self.projections[QUERY].forward(&mut pass.tape, x); // [tokens, heads × d_k]
        let name = if self.place.site == Site::Cross { "encoder output" } else { "layer input x" };
        let [to_query, to_key, to_value] = self.projections.map(Some);
        let vectors = [
            Vectors { rows: queries, input: x, input_name: "layer input x", projection: to_query },
            Vectors { rows: keys, input: looked_at, input_name: name, projection: to_key },
            Vectors { rows: values, input: looked_at, input_name: name, projection: to_value },
        ];
        let context = pass.attend(self.place, vectors, Scoring::Dot { scaled: self.scaled, gain: None }, layout);
        let joined = self.join.forward(&mut pass.tape, context); // [tokens, d_model]
        pass.note(Tap::Mixed(self.place), joined);
        joined
    }
}

pub struct Layer {
    own: MultiHead,
    cross: Option<MultiHead>,
    feed_forward: Option<[Linear; 2]>,
    /// One for each sublayer, in order.
    norms: Vec<LayerNorm>,
    activation: Activation,
    norm_first: bool,
    dropout: f32,
}

impl Layer {
    pub fn new(config: &TransformerConfig, place: AttentionId, tensors: &mut Tensors) -> Self {
        let name = |part: &str| format!("{}.layers.{}.{part}", place.site, place.layer);
        let own = MultiHead::new(config, place, &name("self_attn"), tensors);
        let crosses = place.site == Site::Decoder && config.encoder_layers > 0;
        let cross = crosses.then(|| {
            MultiHead::new(config, AttentionId { site: Site::Cross, ..place }, &name("multihead_attn"), tensors)
        });
        let feed_forward = (config.d_ff > 0).then(|| {
            [
                Linear::new(tensors, &name("linear1"), config.d_model, config.d_ff),
                Linear::new(tensors, &name("linear2"), config.d_ff, config.d_model),
            ]
        });
        let sublayers = 1 + usize::from(crosses) + usize::from(config.d_ff > 0);
        let norms = (1..=sublayers)
            .map(|number| LayerNorm::new(tensors, &name(&format!("norm{number}")), config.d_model))
            .collect();
        let activation = if config.activation == FeedActivation::Relu { Activation::Relu } else { Activation::Gelu };
        Self {
            own,
            cross,
            feed_forward,
            norms,
            activation,
            norm_first: config.norm == Norm::Pre,
            dropout: config.dropout,
        }
    }

    pub fn places(&self) -> impl Iterator<Item = AttentionId> {
        std::iter::once(&self.own).chain(&self.cross).map(|attention| attention.place)
    }

    /// The encoder's output as this layer's keys and values. They are the same for every token written.
    pub fn project_memory(&self, tape: &mut Tape, states: Var) -> Option<[Var; 2]> {
        self.cross.as_ref().map(|cross| cross.keys_and_values(tape, states))
    }

    pub fn forward(&self, pass: &mut Pass, x: Var, sight: &Sight) -> Var {
        let place = self.own.place;
        pass.note(Tap::BeforeResidual(place), x);
        let mut x = self.residual(pass, x, 0, sight, |pass, x| {
            let fresh = self.own.keys_and_values(&mut pass.tape, x);
            let known = sight.cache.map_or(fresh, |cache| cache.extend(&mut pass.tape, place.layer, fresh, &sight.own));
            self.own.forward(pass, x, x, known, &sight.own)
        });
        pass.note(Tap::Residual(place), x);

        if let (Some(cross), Some((memory, layout))) = (&self.cross, &sight.memory) {
            pass.note(Tap::BeforeResidual(cross.place), x);
            x = self.residual(pass, x, 1, sight, |pass, x| {
                cross.forward(pass, x, memory.states, memory.projected[place.layer], layout)
            });
            pass.note(Tap::Residual(cross.place), x);
        }

        // Equation 2: max(0, x W₁ + b₁) W₂ + b₂
        if let Some([widen, narrow]) = self.feed_forward {
            x = self.residual(pass, x, self.norms.len() - 1, sight, |pass, x| {
                let wide = widen.forward(&mut pass.tape, x); // [tokens, d_ff]
                let hidden = pass.tape.activate(wide, self.activation);
                if self.activation == Activation::Relu {
                    pass.discard(wide);
                }
                pass.note(Tap::FeedHidden(place), hidden);
                narrow.forward(&mut pass.tape, hidden)
            });
            pass.note(Tap::Fed(place), x);
        }
        x
    }

    /// Section 3.1: LayerNorm(x + Sublayer(x)). With pre-norm: x + Sublayer(LayerNorm(x)).
    fn residual(
        &self,
        pass: &mut Pass,
        x: Var,
        index: usize,
        sight: &Sight,
        sublayer: impl FnOnce(&mut Pass, Var) -> Var,
    ) -> Var {
        let norm = self.norms[index];
        let input = if self.norm_first { norm.forward(&mut pass.tape, x) } else { x };
        let output = sublayer(pass, input);
        let output = pass.dropout(output, self.dropout, sight.spans);
        let sum = pass.tape.add(x, output);
        pass.discard(output);
        if self.norm_first { sum } else { norm.forward(&mut pass.tape, sum) }
    }
}
