//! The sizes and the wiring of an encoder-decoder RNN.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fault, Score};

named! { Cell { Gru = "gru", Lstm = "lstm" } }
named! {
    /// Which decoder state asks: `previous` is Bahdanau's wiring, `current` is Luong's.
    Wiring { Bahdanau = "previous", Luong = "current" }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RnnConfig {
    pub cell: Cell,
    pub embedding: usize,
    pub encoder_hidden: usize,
    pub decoder_hidden: usize,
    pub bidirectional: bool,
    pub score: Score,
    pub query: Wiring,
    /// The additive score's hidden width. Default: `decoder_hidden`.
    pub score_units: Option<usize>,
    /// Additive: g v / ‖v‖ and a bias. Other scores: one learned gain.
    pub normalize: bool,
    /// The width of the layer over context and state. Default: 0 for `previous`, else `decoder_hidden`.
    pub attention_layer: Option<usize>,
    pub attention_tanh: bool,
    pub input_feeding: bool,
    pub dropout: f32,
    pub faults: Vec<Fault>,
}

impl Default for RnnConfig {
    fn default() -> Self {
        Self {
            cell: Cell::Gru,
            embedding: 32,
            encoder_hidden: 32,
            decoder_hidden: 64,
            bidirectional: true,
            score: Score::Additive,
            query: Wiring::Bahdanau,
            score_units: None,
            normalize: false,
            attention_layer: None,
            attention_tanh: true,
            input_feeding: false,
            dropout: 0.0,
            faults: Vec::new(),
        }
    }
}

impl RnnConfig {
    pub fn memory_width(&self) -> usize {
        self.encoder_hidden * if self.bidirectional { 2 } else { 1 }
    }

    pub fn score_units(&self) -> usize {
        self.score_units.unwrap_or(self.decoder_hidden)
    }

    pub fn attention_layer(&self) -> usize {
        self.attention_layer.unwrap_or(if self.query == Wiring::Bahdanau { 0 } else { self.decoder_hidden })
    }

    /// Whether the attention vector goes into the decoder's cell.
    pub fn feeds_attention(&self) -> bool {
        self.query == Wiring::Bahdanau || self.input_feeding
    }

    /// With no attention layer, the attention vector is the context itself.
    pub fn attention_width(&self) -> usize {
        if self.attention_layer() > 0 { self.attention_layer() } else { self.memory_width() }
    }
}
