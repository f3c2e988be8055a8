//! The keys of `kind: rnn`.

use super::{only_faults, width};
use crate::error::{Error, Result, require};
use crate::nn::{Fault, RnnConfig, Score, Wiring};
use crate::scenario::{IdleKey, below_one, idle};

impl RnnConfig {
    pub(super) fn check(&self) -> Result<()> {
        width("embedding", self.embedding, 1)?;
        width("encoder_hidden", self.encoder_hidden, 1)?;
        width("decoder_hidden", self.decoder_hidden, 1)?;
        width("score_units", self.score_units(), 1)?;
        width("attention_layer", self.attention_layer(), 0)?;
        below_one("dropout", self.dropout.into())?;
        let memory = self.memory_width();
        let state = self.decoder_hidden;
        if matches!(self.score, Score::Dot | Score::ScaledDot) && memory != state {
            let message = format!(
                "`{}` needs equal widths, but the memory is {memory} wide and decoder_hidden is {state}",
                self.score
            );
            return Err(Error::at("score", message).help(format!("set decoder_hidden to {memory}, or use `general`")));
        }
        let blind = self.score == Score::None && self.query == Wiring::Luong && self.attention_layer() == 0;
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

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([
            (self.score != Score::Additive, "model.score_units", "only the additive score has hidden units"),
            (self.score == Score::None, "model.normalize", "there is no score"),
            (self.attention_layer() == 0, "model.attention_tanh", "there is no attention layer"),
            (self.query == Wiring::Bahdanau, "model.input_feeding", "Bahdanau's wiring always feeds the context in"),
        ])
    }
}
