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
use super::{Memory, Network, Pass, Place, Stage, Tap};
use crate::math::{Layout, Span, Var};
use crate::scenario::{Fault, Norm, Site, TransformerSpec};
use crate::task::{SOURCE, TARGET};
use cache::{Cache, CachedWriter};
use embedding::Embedding;
use layer::Layer;

pub struct Transformer {
    spec: TransformerSpec,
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
    fn new(spec: &TransformerSpec, site: Site, depth: usize, tensors: &mut Tensors) -> Self {
        let layers = (0..depth).map(|layer| Layer::new(spec, Place { site, layer }, tensors)).collect();
        Self {
            layers,
            norm: (spec.norm == Norm::Pre).then(|| LayerNorm::new(tensors, &format!("{site}.norm"), spec.d_model)),
        }
    }

    /// [tokens, d_model] → [tokens, d_model]
    fn forward(&self, pass: &mut Pass, x: Var, sight: &Sight) -> Var {
        let x = self.layers.iter().fold(x, |x, layer| layer.forward(pass, x, sight));
        self.norm.map_or(x, |norm| norm.forward(&mut pass.tape, x))
    }
}

impl Transformer {
    pub fn new(spec: &TransformerSpec, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let mut embedding = Embedding::new(spec);
        let encoder = (spec.encoder_layers > 0).then(|| {
            embedding.add_table(SOURCE, vocabulary[SOURCE], tensors);
            Stack::new(spec, Site::Encoder, spec.encoder_layers, tensors)
        });
        let target_table = embedding.add_table(TARGET, vocabulary[TARGET], tensors);
        let decoder = Stack::new(spec, Site::Decoder, spec.decoder_layers, tensors);
        embedding.add_positions(tensors);
        let output = if spec.tie_embeddings {
            Linear { weight: target_table, bias: None }
        } else {
            Linear::new(tensors, "output", spec.d_model, vocabulary[TARGET])
        };
        Self { spec: spec.clone(), embedding, encoder, decoder, output }
    }

    /// Whole sequences, each looking at itself.
    fn own_layout(&self, pass: &Pass, tokens: &Sequences, causal: bool) -> Rc<Layout> {
        let grids = tokens.spans.iter().enumerate().map(|(example, &span)| pass.grid(span, 0, tokens, example));
        Rc::new(Layout::new(grids.collect(), self.spec.heads, causal))
    }

    /// The same queries as `own`, looking at their examples' sources.
    fn cross_layout(&self, pass: &Pass, own: &Layout, memory: &Memory, examples: &[usize]) -> Rc<Layout> {
        let grids = own
            .grids
            .iter()
            .zip(examples)
            .map(|(own, &example)| pass.grid(own.queries, own.first_query, &memory.source, example));
        Rc::new(Layout::new(grids.collect(), self.spec.heads, false))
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
        let own = self.own_layout(pass, prefix, self.spec.causal_mask);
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
        let leaks = !self.spec.causal_mask
            || pass.has_fault(Fault::SoftmaxOverQueries)
            || pass.has_fault(Fault::ScrambledHeads);
        if leaks { None } else { Some(Box::new(CachedWriter::new(self, pass, examples, room))) }
    }

    fn places(&self) -> Vec<Place> {
        self.encoder.iter().chain([&self.decoder]).flat_map(|stack| &stack.layers).flat_map(Layer::places).collect()
    }

    fn heads(&self) -> usize {
        self.spec.heads
    }

    fn diagram(&self, place: Option<Place>) -> Vec<Stage> {
        diagram::stages(&self.spec, place.unwrap_or(Place { site: Site::Decoder, layer: 0 }))
    }

    fn activations(&self, source: f64, prefix: f64) -> f64 {
        let spec = &self.spec;
        let attention = (3 * spec.d_model + 2 * spec.heads * (spec.d_k() + spec.d_v())) as f64;
        let feed = (3 * spec.d_model + 2 * spec.d_ff) as f64;
        let grid = 2.0 * spec.heads as f64;
        let layer = |tokens: f64| tokens * (attention + feed + grid * tokens.max(16.0));
        let cross = if source > 0.0 { (source + prefix) * attention + prefix * grid * source.max(16.0) } else { 0.0 };
        spec.encoder_layers as f64 * layer(source) + spec.decoder_layers as f64 * (layer(prefix) + cross)
    }

    fn sequential_steps(&self, _: usize, _: usize) -> usize {
        self.spec.encoder_layers + self.spec.decoder_layers
    }
}
