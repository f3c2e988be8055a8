//! The Transformer of Vaswani et al. 2017, with an encoder or decoder-only.

mod cache;
mod diagram;
mod embedding;
mod layer;

use std::rc::Rc;

use super::batch::Sequences;
use super::layers::{LayerNorm, Linear};
use super::tensors::Tensors;
use super::writing::Writer;
use super::{AttentionId, Memory, Network, Pass, Stage, Tap};
use crate::scenario::{Fault, Norm, Site, TransformerConfig};
use crate::task::{SOURCE, TARGET};
use crate::tensor::{Layout, Span, Var};
use cache::{Cache, CachedWriter};
use embedding::Embedding;
use layer::Layer;

pub struct Transformer {
    config: TransformerConfig,
    embedding: Embedding,
    encoder: Option<Stack>,
    decoder: Stack,
    output: Linear,
}

struct Stack {
    layers: Vec<Layer>,
    /// With pre-norm, the last layer's output has not been normalised yet.
    norm: Option<LayerNorm>,
}

/// What the tokens that go through a stack may look at.
struct Sight<'a> {
    /// Each example's rows.
    spans: &'a [Span],
    own: Rc<Layout>,
    memory: Option<(&'a Memory, Rc<Layout>)>,
    cache: Option<&'a Cache>,
}

impl Stack {
    fn new(config: &TransformerConfig, site: Site, depth: usize, tensors: &mut Tensors) -> Self {
        let layers = (0..depth).map(|layer| Layer::new(config, AttentionId { site, layer }, tensors)).collect();
        Self {
            layers,
            norm: (config.norm == Norm::Pre).then(|| LayerNorm::new(tensors, &format!("{site}.norm"), config.d_model)),
        }
    }

    /// [tokens, d_model] → [tokens, d_model]
    fn forward(&self, pass: &mut Pass, x: Var, sight: &Sight) -> Var {
        let x = self.layers.iter().fold(x, |x, layer| layer.forward(pass, x, sight));
        self.norm.map_or(x, |norm| norm.forward(&mut pass.tape, x))
    }
}

impl Transformer {
    pub fn new(config: &TransformerConfig, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let mut embedding = Embedding::new(config);
        let encoder = (config.encoder_layers > 0).then(|| {
            embedding.add_table(SOURCE, vocabulary[SOURCE], tensors);
            Stack::new(config, Site::Encoder, config.encoder_layers, tensors)
        });
        let target_table = embedding.add_table(TARGET, vocabulary[TARGET], tensors);
        let decoder = Stack::new(config, Site::Decoder, config.decoder_layers, tensors);
        embedding.add_positions(tensors);
        let output = if config.tie_embeddings {
            Linear { weight: target_table, bias: None }
        } else {
            Linear::new(tensors, "output", config.d_model, vocabulary[TARGET])
        };
        Self { config: config.clone(), embedding, encoder, decoder, output }
    }

    /// Whole sequences, each looking at itself.
    fn own_layout(&self, pass: &Pass, tokens: &Sequences, causal: bool) -> Rc<Layout> {
        let grids = tokens.spans.iter().enumerate().map(|(example, &span)| pass.grid(span, 0, tokens, example));
        Rc::new(Layout::new(grids.collect(), self.config.heads, causal))
    }

    /// The same queries as `own`, looking at their examples' sources.
    fn cross_layout(&self, pass: &Pass, own: &Layout, memory: &Memory, examples: &[usize]) -> Rc<Layout> {
        let grids = own
            .grids
            .iter()
            .zip(examples)
            .map(|(own, &example)| pass.grid(own.queries, own.first_query, &memory.source, example));
        Rc::new(Layout::new(grids.collect(), self.config.heads, false))
    }
}

impl Network for Transformer {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        let encoder = self.encoder.as_ref()?;
        let own = self.own_layout(pass, source, false);
        let x = self.embedding.forward(pass, SOURCE, source, &own);
        let states = encoder.forward(pass, x, &Sight { spans: &source.spans, own, memory: None, cache: None });
        pass.note(Tap::Memory, states);
        let projected =
            self.decoder.layers.iter().filter_map(|layer| layer.project_memory(&mut pass.tape, states)).collect();
        Some(Memory { states, summary: None, projected, source: source.clone() })
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var {
        let own = self.own_layout(pass, prefix, self.config.causal_mask);
        let memory = memory.map(|memory| (memory, self.cross_layout(pass, &own, memory, examples)));
        let x = self.embedding.forward(pass, TARGET, prefix, &own);
        self.decoder.forward(pass, x, &Sight { spans: &prefix.spans, own, memory, cache: None })
    }

    fn output(&self, pass: &mut Pass, features: Var) -> Var {
        self.output.forward(&mut pass.tape, features)
    }

    fn writer(
        &self,
        pass: &mut Pass,
        _: Option<&Memory>,
        examples: &[usize],
        room: usize,
    ) -> Option<Box<dyn Writer + '_>> {
        let leaks = !self.config.causal_mask
            || pass.has_fault(Fault::SoftmaxOverQueries)
            || pass.has_fault(Fault::ScrambledHeads);
        if leaks { None } else { Some(Box::new(CachedWriter::new(self, pass, examples, room))) }
    }

    fn places(&self) -> Vec<AttentionId> {
        self.encoder.iter().chain([&self.decoder]).flat_map(|stack| &stack.layers).flat_map(Layer::places).collect()
    }

    fn heads(&self) -> usize {
        self.config.heads
    }

    fn diagram(&self, place: Option<AttentionId>) -> Vec<Stage> {
        diagram::stages(&self.config, place.unwrap_or(AttentionId { site: Site::Decoder, layer: 0 }))
    }

    fn activations(&self, source: f64, prefix: f64) -> f64 {
        let config = &self.config;
        let attention = (3 * config.d_model + 2 * config.heads * (config.d_k() + config.d_v())) as f64;
        let feed = (3 * config.d_model + 2 * config.d_ff) as f64;
        let grid = 2.0 * config.heads as f64;
        let layer = |tokens: f64| tokens * (attention + feed + grid * tokens.max(16.0));
        let cross = if source > 0.0 { (source + prefix) * attention + prefix * grid * source.max(16.0) } else { 0.0 };
        config.encoder_layers as f64 * layer(source) + config.decoder_layers as f64 * (layer(prefix) + cross)
    }

    fn sequential_steps(&self, _: usize, _: usize) -> usize {
        self.config.encoder_layers + self.config.decoder_layers
    }
}
