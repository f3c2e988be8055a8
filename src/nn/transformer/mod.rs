//! The Transformer of Vaswani et al. 2017. With no encoder it is decoder-only, as GPT is.

mod block;
mod cache;
mod embedding;
mod sublayers;

use std::rc::Rc;

use super::layers::LayerNorm;
use super::{
    Attention, IncrementalDecoder, Linear, Memory, Network, Norm, Pass, Point, RelativePositions, Sequences, Side,
    Tensors, TransformerConfig,
};
use crate::tensor::{Grid, Layout, Mask, Span, Var};
use block::Block;
use cache::{Cache, CachedDecoder};
use embedding::{Embedding, PositionEmbedding};

const STACK_NAMES: [&str; 2] = ["encoder", "decoder"];

pub struct Transformer {
    config: TransformerConfig,
    encoder: Option<Stack>,
    decoder: Stack,
    /// Both stacks share it.
    positions: PositionEmbedding,
    output: Linear,
}

/// The encoder or the decoder.
struct Stack {
    embedding: Embedding,
    blocks: Vec<Block>,
    /// With the norm first in each block, the last block's output has not been normalised yet.
    final_norm: Option<LayerNorm>,
}

/// What the tokens that go through a stack may attend to. Every block gets the same.
struct AttentionInputs<'a> {
    /// Each example's rows.
    spans: &'a [Span],
    /// The stack's own tokens, with their mask.
    own: Rc<Layout>,
    /// For a decoder: the encoder's output, and which part of it belongs to each example.
    encoded: Option<(&'a Memory, Rc<Layout>)>,
    /// When generating: the keys and values of earlier tokens.
    cache: Option<&'a Cache>,
}

impl Transformer {
    /// Token ids → [tokens, d_model]
    fn run(&self, stack: &Stack, pass: &mut Pass, tokens: &Sequences, inputs: &AttentionInputs) -> Var {
        let x = stack.embedding.forward(pass, &tokens.ids); // √d_model × table[id]
        let x = self.positions.add_to(pass, x, stack.embedding.side, &inputs.own); // + a row for each position
        let mut x = pass.dropout(x, self.config.dropout, inputs.spans);
        for block in &stack.blocks {
            x = block.forward(pass, x, inputs);
        }
        stack.final_norm.map_or(x, |norm| norm.forward(&mut pass.tape, x))
    }

    /// This stands in for `tril`. A grid is one example's queries × keys, here both its own tokens from position 0 on.
    /// Under a causal mask, query i sees keys 0..=i.
    fn self_layout(&self, tokens: &Sequences, side: Side) -> Rc<Layout> {
        let grids = (0..tokens.len()).map(|example| tokens.seen_by(example, tokens.spans[example], 0));
        self.layout(grids.collect(), self.config.mask(side))
    }

    /// The same queries as `own`, with their examples' sources as keys.
    fn cross_layout(&self, own: &Layout, memory: &Memory, examples: &[usize]) -> Rc<Layout> {
        let pairs = own.grids.iter().zip(examples);
        let grids = pairs.map(|(own, &example)| memory.source.seen_by(example, own.queries, own.first_query));
        self.layout(grids.collect(), Mask::NONE)
    }

    fn layout(&self, grids: Vec<Grid>, mask: Mask) -> Rc<Layout> {
        Rc::new(Layout::new(grids, self.config.heads, mask).with_kv_heads(self.config.kv_heads()))
    }
}

impl Network for Transformer {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        let encoder = self.encoder.as_ref()?;
        let own = self.self_layout(source, Side::Source);
        let inputs = AttentionInputs { spans: &source.spans, own, encoded: None, cache: None };
        let states = self.run(encoder, pass, source, &inputs);
        let states = pass.hook(Point::Memory, states);
        let cross_attentions = self.decoder.blocks.iter().filter_map(Block::cross_attention);
        let keys_and_values = cross_attentions.map(|attention| attention.keys_and_values(pass, states)).collect();
        Some(Memory { source: source.clone(), keys_and_values, summary: None })
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var {
        let own = self.self_layout(prefix, Side::Target);
        let encoded = memory.map(|memory| (memory, self.cross_layout(&own, memory, examples)));
        let inputs = AttentionInputs { spans: &prefix.spans, own, encoded, cache: None };
        self.run(&self.decoder, pass, prefix, &inputs)
    }

    fn output_layer(&self) -> Option<Linear> {
        Some(self.output)
    }

    fn attentions(&self) -> Vec<&Attention> {
        let stacks = self.encoder.iter().chain([&self.decoder]);
        stacks.flat_map(|stack| &stack.blocks).flat_map(Block::attentions).collect()
    }

    fn incremental(
        &self,
        pass: &mut Pass,
        _: Option<&Memory>,
        examples: &[usize],
        room: usize,
    ) -> Option<Box<dyn IncrementalDecoder + '_>> {
        if self.config.can_cache() { Some(Box::new(CachedDecoder::new(self, pass, examples, room))) } else { None }
    }
}

impl Transformer {
    /// The tensors have the names and the order that they have in PyTorch.
    pub fn new(config: &TransformerConfig, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let mut stack = |side| Stack::new(config, side, vocabulary[side], tensors);
        let encoder = (config.encoder_layers > 0).then(|| stack(Side::Source));
        let decoder = stack(Side::Target);
        let positions = PositionEmbedding::new(config, tensors);
        let output = if config.tie_embeddings {
            Linear { weight: decoder.embedding.table, bias: None }
        } else {
            Linear::with_bias_if(config.bias, tensors, "output", config.d_model, vocabulary[Side::Target])
        };
        Self { config: config.clone(), encoder, decoder, positions, output }
    }
}

impl Stack {
    fn new(config: &TransformerConfig, side: Side, vocabulary: usize, tensors: &mut Tensors) -> Self {
        let name = STACK_NAMES[side];
        let depth = [config.encoder_layers, config.decoder_layers][side];
        let embedding = Embedding::new(config, side, vocabulary, tensors);
        let positions = RelativePositions::new(config, side, name, tensors);
        Self {
            embedding,
            blocks: (0..depth).map(|layer| Block::new(config, side, layer, &positions, tensors)).collect(),
            final_norm: (config.norm == Norm::Pre).then(|| LayerNorm::new(config, &format!("{name}.norm"), tensors)),
        }
    }
}
