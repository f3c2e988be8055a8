//! The keys of `kind: transformer`.

use super::{only_faults, width};
use crate::error::{Error, Result};
use crate::nn::{Fault, Positions, TransformerConfig};
use crate::scenario::{IdleKey, below_one, idle, within};

impl TransformerConfig {
    pub(super) fn check(&self) -> Result<()> {
        width("d_model", self.d_model, 1)?;
        within("heads", self.heads, 1, 1024)?;
        width("d_ff", self.d_ff, 0)?;
        width("max_positions", self.max_positions, 1)?;
        within("encoder_layers", self.encoder_layers, 0, 256)?;
        within("decoder_layers", self.decoder_layers, 1, 256)?;
        if !self.d_model.is_multiple_of(self.heads) && (self.d_k.is_none() || self.d_v.is_none()) {
            let error = Error::at("heads", format!("{} heads do not divide d_model, {}", self.heads, self.d_model));
            return Err(error.help("choose a number that divides it, or give both d_k and d_v"));
        }
        width("d_k", self.d_k(), 1)?;
        width("d_v", self.d_v(), 1)?;
        below_one("dropout", self.dropout.into())?;
        only_faults(&self.faults, |fault| (fault == Fault::NoTanh).then_some("an rnn with `score: additive`"))
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([
            (self.positions != Positions::Learned, "model.max_positions", "the positions are not learned"),
            (self.d_ff == 0, "model.activation", "there is no feed-forward layer"),
        ])
    }
}
