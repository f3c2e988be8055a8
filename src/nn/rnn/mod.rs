//! An encoder-decoder RNN: with no attention, with Bahdanau's, or with Luong's.
//!
//! `encoder.rs` and `decoder.rs` have the equations. The rest runs them on a batch, or a token at a time.

mod cell;
mod decoder;
mod encoder;
mod incremental;
mod ranking;

use super::tensors::Init;
use super::{
    Attention, AttentionId, IncrementalDecoder, Linear, Memory, Network, Pass, Point, Qkv, RnnConfig, Score, Scoring,
    Sequences, Side, Site, Tensors, Wiring,
};
use crate::tensor::{Param, Var};
use cell::CellWeights;
use decoder::Decoder;
use incremental::RnnIncremental;
use ranking::Ranking;

pub struct Rnn {
    config: RnnConfig,
    /// For each side: [vocabulary, embedding].
    embeddings: [Param; 2],
    forward_encoder: CellWeights,
    backward_encoder: Option<CellWeights>,
    /// Makes the decoder's first state, where the memory is not as wide as it.
    bridge: Option<Linear>,
    attention: Option<Attention>,
    attention_layer: Option<Linear>,
    decoder: CellWeights,
    output: Linear,
}

impl Network for Rnn {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        Some(self.read(pass, source))
    }

    /// Teacher forcing: at each time the decoder reads the right token, whatever it predicted.
    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var {
        let memory = memory.expect("an RNN always has an encoder");
        let embedded = self.embed(pass, Side::Target, prefix);
        let all_tokens = self.decoder.project(&mut pass.tape, embedded.vectors);
        let ranking = Ranking::new(prefix.real.clone());
        let longest_first = ranking.order.iter().map(|&index| examples[index]).collect();
        let mut decoder = Decoder::new(self, pass, memory, longest_first);

        let mut outputs = Vec::new();
        for (time, running) in ranking.steps() {
            decoder.select(pass, &Vec::from_iter(0..running.len()));
            let rows = running.iter().map(|&index| embedded.rows[prefix.spans[index].start + time]);
            let token = pass.tape.gather(all_tokens, rows.collect());
            outputs.push(decoder.step(pass, memory, token));
        }

        // From a matrix for each time back to a row for each token.
        let mut rows = Vec::new();
        for (span, &rank) in prefix.spans.iter().zip(&ranking.rank) {
            rows.extend(outputs[..span.len].iter().map(|&output| Some((output, rank))));
        }
        let width = pass.tape.value(outputs[0]).cols();
        let features = pass.tape.collect(rows, width);
        pass.dropout(features, self.config.dropout, &prefix.spans)
    }

    fn output_layer(&self) -> Option<Linear> {
        Some(self.output)
    }

    fn attentions(&self) -> Vec<&Attention> {
        self.attention.iter().collect()
    }

    fn incremental(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        examples: &[usize],
        _: usize,
    ) -> Option<Box<dyn IncrementalDecoder + '_>> {
        Some(Box::new(RnnIncremental::new(self, pass, memory?, examples)))
    }
}

struct Embedded {
    vectors: Var,
    /// Each token's row in `vectors`.
    rows: Vec<usize>,
}

impl Rnn {
    fn embed(&self, pass: &mut Pass, side: Side, tokens: &Sequences) -> Embedded {
        let point = Point::TokenEmbeddings(side);
        if pass.drops(self.config.dropout) || pass.is_watched(point) {
            let vectors = pass.tape.look_up(self.embeddings[side], tokens.ids.clone());
            let vectors = pass.hook(point, vectors);
            let vectors = pass.dropout(vectors, self.config.dropout, &tokens.spans);
            return Embedded { vectors, rows: (0..tokens.ids.len()).collect() };
        }
        // A token's vector is then the same wherever it stands, so each distinct one is projected only once.
        let mut distinct = tokens.ids.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let rows = tokens.ids.iter().map(|id| distinct.partition_point(|other| other < id)).collect();
        Embedded { vectors: pass.tape.look_up(self.embeddings[side], distinct), rows }
    }

    /// The tensors have the names that they have in PyTorch.
    pub fn new(config: &RnnConfig, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let memory = config.memory_width();
        let hidden = config.decoder_hidden;
        let layer = config.attention_layer();
        let fed = if config.feeds_attention() { config.attention_width() } else { 0 };
        let features = if config.query == Wiring::Bahdanau { hidden } else { config.attention_width() };
        let embedding = |side: Side| {
            let name = ["source_embedding.weight", "target_embedding.weight"][side];
            tensors.matrix(name, vocabulary[side], config.embedding, Init::Normal(1.0))
        };
        let embeddings = Side::BOTH.map(embedding);
        let mut encoder =
            |suffix| CellWeights::new(tensors, "encoder", suffix, config.cell, config.embedding, config.encoder_hidden);
        Self {
            embeddings,
            forward_encoder: encoder("_l0"),
            backward_encoder: config.bidirectional.then(|| encoder("_l0_reverse")),
            bridge: (memory != hidden).then(|| Linear::new(tensors, "bridge", memory, hidden)),
            attention: (config.score != Score::None).then(|| new_attention(config, tensors)),
            attention_layer: (layer > 0)
                .then(|| Linear::without_bias(tensors, "attention_layer", memory + hidden, layer)),
            decoder: CellWeights::new(tensors, "decoder", "", config.cell, config.embedding + fed, hidden),
            output: Linear::new(tensors, "output", features, vocabulary[Side::Target]),
            config: config.clone(),
        }
    }
}

/// With s the decoder's state and h an encoder's, the value is always h, and:
///
/// | score | query | key | score |
/// |---|---|---|---|
/// | dot, scaled_dot | s | h | q · k |
/// | general | s | W h | q · k |
/// | additive | W s | U h | v · tanh(q + k) |
fn new_attention(config: &RnnConfig, tensors: &mut Tensors) -> Attention {
    let additive = config.score == Score::Additive;
    let units = config.score_units();
    let first_gain = if additive { (units as f32).sqrt().recip() } else { 1.0 };
    let gain = config.normalize.then(|| tensors.vector("score.gain", 1, Init::Constant(first_gain)));
    let bias = (config.normalize && additive).then(|| tensors.vector("score.bias", units, Init::Constant(0.0)));

    let key_width = if additive { units } else { config.decoder_hidden };
    let projections = Qkv {
        query: additive.then(|| Linear::without_bias(tensors, "score.query", config.decoder_hidden, units)),
        key: (additive || config.score == Score::General)
            .then(|| Linear::without_bias(tensors, "score.key", config.memory_width(), key_width)),
        value: None,
    };
    let scoring = if additive {
        Scoring::Additive { v: Linear::without_bias(tensors, "score.v", units, 1).weight, length: gain, bias }
    } else {
        Scoring::dot(config.score == Score::ScaledDot, gain)
    };
    Attention {
        id: AttentionId { site: Site::Cross, layer: 0 },
        heads: 1,
        projections,
        norms: Qkv::default(),
        scoring,
        positions: Default::default(),
    }
}
