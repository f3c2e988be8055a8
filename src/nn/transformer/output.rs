//! From the last features to the logits.

use super::embedding::Embedding;
use crate::nn::layers::LayerNorm;
use crate::nn::tensors::Init;
use crate::nn::{Linear, Pass, Tensors, TransformerConfig};
use crate::tensor::{Activation, Var};

pub struct OutputLayer {
    pub layer: Linear,
    /// T5's.
    pub scale: Option<f32>,
    /// BERT's.
    pub transform: Option<(Linear, Activation, Option<LayerNorm>)>,
}

impl OutputLayer {
    /// For any other model, x as it is.
    pub fn prepare(&self, pass: &mut Pass, mut x: Var) -> Var {
        if let Some((linear, activation, norm)) = self.transform {
            x = linear.forward(&mut pass.tape, x);
            x = pass.tape.activate(x, activation);
            x = norm.map_or(x, |norm| norm.forward(&mut pass.tape, x));
        }
        self.scale.map_or(x, |scale| pass.tape.scale(x, scale))
    }

    pub fn new(config: &TransformerConfig, embedding: &Embedding, tensors: &mut Tensors) -> Self {
        let TransformerConfig { d_model, ref extras, .. } = *config;
        let vocabulary = extras.labels.unwrap_or(embedding.table.rows);
        let layer = if config.tie_embeddings {
            let bias = (extras.output_bias == Some(true))
                .then(|| tensors.vector("output.bias", vocabulary, Init::Constant(0.0)));
            Linear::of(embedding.table, bias)
        } else {
            Linear::with_bias_if(extras.output_bias.unwrap_or(config.bias), tensors, "output", d_model, vocabulary)
        };
        let transform = extras.transform.map(|transform| {
            let linear =
                Linear::new(tensors, "transform", d_model, d_model).adapted(config, "transform".into(), &[], tensors);
            (linear, transform.function, transform.is_normed.then(|| LayerNorm::new(config, "transform_norm", tensors)))
        });
        Self { layer, scale: extras.scales_output.then(|| (d_model as f32).sqrt().recip()), transform }
    }
}
