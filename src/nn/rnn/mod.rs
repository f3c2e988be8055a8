//! An encoder-decoder RNN: with no attention, with Bahdanau's, or with Luong's.

mod cell;
mod decoder;
mod diagram;
mod encoder;
mod score;

use super::batch::Sequences;
use super::layers::Linear;
use super::tensors::{Init, Tensors};
use super::writing::Writer;
use super::{AttentionId, Memory, Network, Pass, Stage, Tap};
use crate::scenario::{Query, RnnConfig, Score, Site};
use crate::task::{SOURCE, TARGET};
use crate::tensor::{Param, Var};
use cell::CellWeights;
use decoder::{Decoder, StepWriter};
use score::ScoreWeights;

const PLACE: AttentionId = AttentionId { site: Site::Cross, layer: 0 };

pub struct Rnn {
    config: RnnConfig,
    /// For the source and the target.
    embeddings: [Param; 2],
    /// Left to right, and perhaps right to left.
    encoders: Vec<CellWeights>,
    /// Makes the first state, where the memory is not as wide as the decoder.
    bridge: Option<Linear>,
    score: Option<ScoreWeights>,
    attention_layer: Option<Linear>,
    decoder: CellWeights,
    output: Linear,
}

impl Rnn {
    pub fn new(config: &RnnConfig, vocabulary: [usize; 2], tensors: &mut Tensors) -> Self {
        let memory = config.memory_width();
        let hidden = config.decoder_hidden;
        let layer = config.attention_layer();
        let directions = if config.bidirectional { &["_l0", "_l0_reverse"][..] } else { &["_l0"] };
        let fed = if feeds(config) { attention_width(config) } else { 0 };
        let features = if config.query == Query::Previous { hidden } else { attention_width(config) };
        Self {
            embeddings: [("source", SOURCE), ("target", TARGET)].map(|(name, side)| {
                tensors.matrix(
                    format!("{name}_embedding.weight"),
                    vocabulary[side],
                    config.embedding,
                    Init::Normal(1.0),
                )
            }),
            encoders: (directions.iter())
                .map(|suffix| {
                    CellWeights::new(tensors, ["encoder", suffix], config.cell, config.embedding, config.encoder_hidden)
                })
                .collect(),
            bridge: (memory != hidden).then(|| Linear::new(tensors, "bridge", memory, hidden)),
            score: (config.score != Score::None).then(|| ScoreWeights::new(config, tensors)),
            attention_layer: (layer > 0)
                .then(|| Linear::without_bias(tensors, "attention_layer", memory + hidden, layer)),
            decoder: CellWeights::new(tensors, ["decoder", ""], config.cell, config.embedding + fed, hidden),
            output: Linear::new(tensors, "output", features, vocabulary[TARGET]),
            config: config.clone(),
        }
    }

    /// Embeddings, and which row each token has. Without dropout a token's row is the same wherever it stands,
    /// so each distinct token is embedded and projected only once.
    fn embed(&self, pass: &mut Pass, side: usize, tokens: &Sequences) -> (Var, Vec<usize>) {
        let is_traced = pass.notes.is_some() && tokens.spans.len() == 1;
        if pass.drops(self.config.dropout) || is_traced {
            let embedded = pass.tape.look_up(self.embeddings[side], tokens.ids.clone());
            pass.note(Tap::Embedded(side), embedded);
            return (pass.dropout(embedded, self.config.dropout, &tokens.spans), (0..tokens.ids.len()).collect());
        }
        let mut distinct = tokens.ids.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let rows = tokens.ids.iter().map(|id| distinct.partition_point(|other| other < id)).collect();
        (pass.tape.look_up(self.embeddings[side], distinct), rows)
    }
}

/// Whether the attention vector goes into the decoder's cell.
fn feeds(config: &RnnConfig) -> bool {
    config.query == Query::Previous || config.input_feeding
}

fn attention_width(config: &RnnConfig) -> usize {
    if config.attention_layer() > 0 { config.attention_layer() } else { config.memory_width() }
}

/// Examples from the longest down, so that those still running at any time are the first so many rows.
struct Ranking {
    order: Vec<usize>,
    /// Each example's place in `order`.
    rank: Vec<usize>,
    lengths: Vec<usize>,
}

impl Ranking {
    fn new(lengths: Vec<usize>) -> Self {
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        order.sort_by_key(|&example| std::cmp::Reverse(lengths[example]));
        let mut rank = order.clone();
        for (place, &example) in order.iter().enumerate() {
            rank[example] = place;
        }
        Self { order, rank, lengths }
    }

    /// For each time step, the examples that reach it.
    fn steps(&self) -> impl Iterator<Item = (usize, &[usize])> {
        let running = |time: usize| &self.order[..self.order.partition_point(|&example| self.lengths[example] > time)];
        (0..self.lengths[self.order[0]]).map(move |time| (time, running(time)))
    }
}

impl Network for Rnn {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        Some(self.read(pass, source))
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var {
        let memory = memory.expect("an RNN always has an encoder");
        let (embedded, rows) = self.embed(pass, TARGET, prefix);
        let given = self.decoder.project(&mut pass.tape, embedded);
        let ranking = Ranking::new(prefix.real.clone());
        let mut decoder =
            Decoder::new(self, pass, memory, ranking.order.iter().map(|&index| examples[index]).collect());
        let mut outputs = Vec::new();
        for (time, running) in ranking.steps() {
            decoder.keep_rows(pass, (0..running.len()).collect());
            let given =
                pass.tape.gather(given, running.iter().map(|&index| rows[prefix.spans[index].start + time]).collect());
            outputs.push(decoder.step(pass, memory, given));
        }
        let width = pass.tape.value(outputs[0]).cols();
        let outputs = &outputs;
        let places = ranking
            .rank
            .iter()
            .zip(&prefix.spans)
            .flat_map(|(&rank, span)| (0..span.len).map(move |time| Some((outputs[time], rank))));
        let features = pass.tape.collect(places.collect(), width);
        pass.dropout(features, self.config.dropout, &prefix.spans)
    }

    fn output(&self, pass: &mut Pass, features: Var) -> Var {
        self.output.forward(&mut pass.tape, features)
    }

    fn writer(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        examples: &[usize],
        _: usize,
    ) -> Option<Box<dyn Writer + '_>> {
        Some(Box::new(StepWriter::new(self, pass, memory?, examples)))
    }

    fn places(&self) -> Vec<AttentionId> {
        self.score.iter().map(|_| PLACE).collect()
    }

    fn diagram(&self, _: Option<AttentionId>) -> Vec<Stage> {
        diagram::stages(&self.config)
    }

    fn activations(&self, source: f64, prefix: f64) -> f64 {
        let config = &self.config;
        let pair = if config.score == Score::Additive { config.score_units() + 2 } else { 2 };
        let [reading, writing] = [config.memory_width(), config.decoder_hidden + attention_width(config)]
            .map(|width| 16 * width + config.embedding);
        source * reading as f64 + prefix * writing as f64 + source * prefix * pair as f64
    }

    fn sequential_steps(&self, source: usize, prefix: usize) -> usize {
        source + prefix
    }
}
