//! The keys of `kind: rnn`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fault, Score, only_faults, width};
use crate::error::{Error, Result, require};
use crate::scenario::{IdleKey, below_one, idle};

named! { Cell { Gru = "gru", Lstm = "lstm" } }

named! {
    /// Which decoder state asks: `previous` is Bahdanau's wiring, `current` is Luong's.
    Query { Previous = "previous", Current = "current" }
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
    pub query: Query,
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
            query: Query::Previous,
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
    /// `GRU` or `LSTM`.
    pub fn cell_name(&self) -> String {
        self.cell.to_string().to_uppercase()
    }

    pub fn memory_width(&self) -> usize {
        self.encoder_hidden * if self.bidirectional { 2 } else { 1 }
    }

    pub fn score_units(&self) -> usize {
        self.score_units.unwrap_or(self.decoder_hidden)
    }

    pub fn attention_layer(&self) -> usize {
        self.attention_layer.unwrap_or(if self.query == Query::Previous { 0 } else { self.decoder_hidden })
    }

    pub(super) fn check(&self) -> Result<()> {
        width("embedding", self.embedding, 1)?;
        width("encoder_hidden", self.encoder_hidden, 1)?;
        width("decoder_hidden", self.decoder_hidden, 1)?;
        width("score_units", self.score_units(), 1)?;
        width("attention_layer", self.attention_layer(), 0)?;
        below_one("dropout", self.dropout.into())?;
        let (memory, state) = (self.memory_width(), self.decoder_hidden);
        if matches!(self.score, Score::Dot | Score::ScaledDot) && memory != state {
            let message = format!(
                "`{}` needs equal widths, but the memory is {memory} wide and decoder_hidden is {state}",
                self.score
            );
            return Err(Error::at("score", message).help(format!("set decoder_hidden to {memory}, or use `general`")));
        }
        let blind = self.score == Score::None && self.query == Query::Current && self.attention_layer() == 0;
        require(!blind, "attention_layer", || {
            "0 with `score: none` and `query: current` would give every position the same output; use a width above 0"
                .into()
        })?;
        only_faults(&self.faults, |fault| match fault {
            Fault::NoTanh if self.score != Score::Additive => Some("`score: additive`"),
            Fault::SoftmaxOverQueries | Fault::ScrambledHeads => Some("a transformer"),
            _ => None,
        })
    }

    pub(super) fn summary(&self) -> String {
        let attention = match (self.score, self.query) {
            (Score::None, _) => "no attention".into(),
            (score, Query::Previous) => format!("Bahdanau's wiring, {score} score"),
            (score, Query::Current) => format!("Luong's wiring, {score} score"),
        };
        format!("{} {}, {attention}", self.cell_name(), self.decoder_hidden)
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([
            (self.score != Score::Additive, "model.score_units", "only the additive score has hidden units"),
            (self.score == Score::None, "model.normalize", "there is no score"),
            (self.attention_layer() == 0, "model.attention_tanh", "there is no attention layer"),
            (self.query == Query::Previous, "model.input_feeding", "Bahdanau's wiring always feeds the context in"),
        ])
    }
}
