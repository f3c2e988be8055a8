//! The Transformer of Vaswani et al. 2017. With no encoder it is decoder-only, as GPT is; BERT has no decoder.

mod block;
mod cache;
mod contributions;
mod embedding;
mod output;
mod sublayers;

use std::rc::Rc;

use super::layers::LayerNorm;
use super::{
    Attention, IncrementalDecoder, Linear, Memory, Network, Pass, Point, RelativePositions, Sequences, Side, Site,
    SublayerId, Tensors, TransformerConfig,
};
use crate::tensor::{Grid, Layout, Mask, Span, Var};
use block::Block;
use cache::{Cache, CachedDecoder};
use embedding::{Embedding, PositionEmbedding};
use output::OutputLayer;

pub use contributions::Part;

const STACK_NAMES: [&str; 2] = ["encoder", "decoder"];

pub struct Transformer {
    config: TransformerConfig,
    encoder: Option<Stack>,
    decoder: Option<Stack>,
    /// Both stacks share it.
    positions: PositionEmbedding,
    output: OutputLayer,
}

/// The encoder or the decoder.
struct Stack {
    embedding: Embedding,
    blocks: Vec<Block>,
    /// Of its first self-attention. Later ones share that layout if they can.
    mask: Mask,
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
    /// From this sublayer on, only these rows are computed.
    wanted: Option<(SublayerId, Vec<usize>)>,
}

impl AttentionInputs<'_> {
    fn wanted_from(&self, sublayer: SublayerId) -> Option<&[usize]> {
        self.wanted.as_ref().filter(|(from, _)| *from == sublayer).map(|(_, rows)| &rows[..])
    }
}

impl Transformer {
    /// Token ids → [tokens, d_model]
    fn run(&self, stack: &Stack, pass: &mut Pass, tokens: &Sequences, inputs: &AttentionInputs) -> Var {
        let side = stack.embedding.side;
        let x = stack.embedding.forward(pass, &tokens.ids, &inputs.own); // √d_model × table[id]
        let x = self.positions.add_to(pass, x, side, tokens, &inputs.own); // + a row for each position
        let x = stack.embedding.normalised(pass, x, &tokens.segments); // only in BERT
        let mut x = pass.dropout(x, self.config.dropout, inputs.spans);
        let start = pass.tape.mark();
        for block in stack.blocks.iter().take(pass.layers[side].end).skip(pass.layers[side].start) {
            x = block.forward(pass, x, inputs);
            x = pass.keep_only(x, start);
        }
        stack.final_norm.map_or(x, |norm| norm.forward(&mut pass.tape, x))
    }

    /// This stands in for `tril`. A grid is one example's queries × keys, here both its own tokens from position 0 on.
    /// Under a causal mask, query i sees keys 0..=i.
    fn self_layout(&self, tokens: &Sequences, stack: &Stack) -> Rc<Layout> {
        let grids = (0..tokens.len()).map(|example| tokens.seen_by(example, tokens.spans[example], 0));
        self.layout(grids.collect(), stack.mask)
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
        let own = self.self_layout(source, encoder);
        let inputs = AttentionInputs { spans: &source.spans, own, encoded: None, cache: None, wanted: None };
        let states = self.run(encoder, pass, source, &inputs);
        let states = pass.hook(Point::Memory, states);
        let cross_attentions = self.attentions().into_iter().filter(|attention| attention.id.site == Site::Cross);
        let keys_and_values = cross_attentions.map(|attention| attention.keys_and_values(pass, states)).collect();
        Some(Memory { source: source.clone(), keys_and_values, summary: None, states })
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var {
        let Some(decoder) = &self.decoder else { return memory.expect("one stack or the other").states };
        let own = self.self_layout(prefix, decoder);
        let encoded = memory.map(|memory| (memory, self.cross_layout(&own, memory, examples)));
        let inputs = AttentionInputs { spans: &prefix.spans, own, encoded, cache: None, wanted: None };
        self.run(decoder, pass, prefix, &inputs)
    }

    fn prepare_output(&self, pass: &mut Pass, features: Var) -> Var {
        self.output.prepare(pass, features)
    }

    fn as_transformer(&self) -> Option<&Self> {
        Some(self)
    }

    fn output_layer(&self) -> Option<Linear> {
        Some(self.output.layer)
    }

    fn attentions(&self) -> Vec<&Attention> {
        let stacks = self.encoder.iter().chain(&self.decoder);
        stacks.flat_map(|stack| &stack.blocks).flat_map(Block::attentions).collect()
    }

    fn incremental(
        &self,
        pass: &mut Pass,
        _: Option<&Memory>,
        examples: &[usize],
        room: usize,
    ) -> Option<Box<dyn IncrementalDecoder + '_>> {
        let decoder = self.decoder.as_ref().filter(|_| self.config.can_cache())?;
        Some(Box::new(CachedDecoder::new(self, decoder, pass, examples, room)))
    }
}

impl Transformer {
    /// The tensors have the names and the order that they have in PyTorch.
    pub fn new(config: &TransformerConfig, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let mut stack = |side, shared: Option<Embedding>| {
            let embedding = shared.unwrap_or_else(|| Embedding::new(config, side, vocabulary[side], tensors));
            Stack::new(config, embedding.on(side), tensors)
        };
        let encoder = (config.encoder_layers > 0).then(|| stack(Side::Source, None));
        let shared = encoder.as_ref().filter(|_| config.extras.shares_embeddings).map(|encoder| encoder.embedding);
        let decoder = (config.decoder_layers > 0).then(|| stack(Side::Target, shared));
        let positions = PositionEmbedding::new(config, tensors);
        let last = decoder.as_ref().or(encoder.as_ref()).expect("one stack or the other");
        let output = OutputLayer::new(config, &last.embedding, tensors);
        Self { config: config.clone(), encoder, decoder, positions, output }
    }
}

impl Stack {
    fn new(config: &TransformerConfig, embedding: Embedding, tensors: &mut Tensors) -> Self {
        let side = embedding.side;
        let name = STACK_NAMES[side];
        let usual = RelativePositions::new(config, side, name, tensors);
        let within_window = config.extras.window_rope.map(|rope| RelativePositions::rotary(config, rope));
        let positions = [usual.clone(), within_window.unwrap_or(usual)];
        Self {
            embedding,
            blocks: (0..config.depth(side)).map(|layer| Block::new(config, side, layer, &positions, tensors)).collect(),
            mask: config.sublayers(side, 0)[0].mask,
            final_norm: config.has_final_norm().then(|| LayerNorm::new(config, &format!("{name}.norm"), tensors)),
        }
    }
}
