//! One block: each of its sublayers reads the residual stream, and adds to it.

use super::sublayers::{FeedForward, MultiHeadAttention, Sublayer};
use super::{AttentionInputs, STACK_NAMES};
use crate::nn::hooks::At;
use crate::nn::layers::LayerNorm;
use crate::nn::{
    Attention, Pass, Point, RelativePositions, Side, SublayerId, SublayerPlan, Tensors, TransformerConfig,
};
use crate::tensor::Var;

pub struct Block {
    /// Self-attention, any cross attention, and the feed-forward network: see `TransformerConfig::sublayers`.
    pub residuals: Vec<Residual>,
}

/// A sublayer with its residual connection and its norm.
pub struct Residual {
    pub id: SublayerId,
    pub sublayer: Sublayer,
    /// GPT-2 normalises what a sublayer reads, and the 2017 paper the sum.
    input_norm: Option<LayerNorm>,
    pub sum_norm: Option<LayerNorm>,
    /// Gemma normalises what it gives too.
    pub output_norm: Option<LayerNorm>,
    is_parallel: bool,
    pub keeps_input: bool,
    dropout: f32,
}

impl Block {
    /// Vaswani et al. 2017, section 3.1. x is [tokens, d_model] throughout.
    pub fn forward(&self, pass: &mut Pass, mut x: Var, inputs: &AttentionInputs) -> Var {
        let mut read = x;
        for residual in &self.residuals {
            x = pass.hook(At { point: Point::ResidualBefore(residual.id), layout: Some(&inputs.own) }, x);
            if !residual.is_parallel {
                read = x;
            }
            // A short cut: after the last attention, no token bears on another.
            if let Some(rows) = inputs.wanted_from(residual.id) {
                [x, read] = [x, read].map(|all| pass.tape.gather(all, rows.into()));
            }
            x = residual.add_to(pass, x, read, inputs);
        }
        x
    }
}

impl Residual {
    /// x + Sublayer(Norm(x)), or Norm(x + Sublayer(x)). `read` is x itself, unless the sublayers are parallel.
    fn add_to(&self, pass: &mut Pass, x: Var, read: Var, inputs: &AttentionInputs) -> Var {
        let input = self.input_norm.map_or(read, |norm| norm.forward(&mut pass.tape, read));
        let input = pass.hook(Point::SublayerInput(self.id), input);

        let output = self.sublayer.forward(pass, input, inputs);
        let output = self.output_norm.map_or(output, |norm| norm.forward(&mut pass.tape, output));
        let output = pass.hook(Point::SublayerOutput(self.id), output);
        let output = pass.dropout(output, self.dropout, inputs.spans);
        let sum = if self.keeps_input { pass.tape.add(x, output) } else { output };
        if self.keeps_input {
            pass.free(output);
        }
        let sum = self.sum_norm.map_or(sum, |norm| norm.forward(&mut pass.tape, sum));
        pass.hook(Point::ResidualAfter(self.id), sum)
    }
}

impl Block {
    pub fn new(
        config: &TransformerConfig,
        side: Side,
        layer: usize,
        [positions, within_window]: &[RelativePositions; 2],
        tensors: &mut Tensors,
    ) -> Self {
        let name = format!("{}.layers.{layer}", STACK_NAMES[side]);
        let plans = config.sublayers(side, layer);
        let mut sublayer = |plan: &SublayerPlan| match plan.id {
            SublayerId::Attention(id) => {
                let own = if plan.window().is_some() { within_window } else { positions };
                let positions = plan.positions.map(|_| own.clone()).unwrap_or_default();
                Sublayer::Attention(MultiHeadAttention::new(config, id, plan.mask, positions, &name, tensors))
            }
            id => Sublayer::FeedForward(FeedForward::new(config, id, &name, tensors)),
        };
        // The norms' tensors come after all the others, as in PyTorch.
        let sublayers: Vec<Sublayer> = plans.iter().map(&mut sublayer).collect();
        let residual = |((plan, sublayer), number): ((SublayerPlan, Sublayer), usize)| {
            let mut norm = |kind: &str| LayerNorm::new(config, &format!("{name}.{kind}{number}"), tensors);
            Residual {
                id: plan.id,
                sublayer,
                input_norm: plan.norms_input.then(|| norm("norm")),
                sum_norm: plan.norms_sum.then(|| norm("norm")),
                output_norm: plan.norms_output.then(|| norm("output_norm")),
                is_parallel: plan.is_parallel,
                keeps_input: plan.keeps_input,
                dropout: config.dropout,
            }
        };
        Self { residuals: plans.into_iter().zip(sublayers).zip(1..).map(residual).collect() }
    }

    pub fn attentions(&self) -> impl Iterator<Item = &Attention> {
        self.residuals.iter().filter_map(|residual| match &residual.sublayer {
            Sublayer::Attention(heads) => Some(&heads.attention),
            Sublayer::FeedForward(_) => None,
        })
    }
}
