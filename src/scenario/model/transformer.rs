//! The keys of `kind: transformer`.

use super::{only_faults, width};
use crate::error::{Error, Result, require};
use crate::nn::{Fault, Norm, Positions, TransformerConfig, Weighting};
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
        width("window", self.window.unwrap_or(1), 1)?;
        within("kv_heads", self.kv_heads(), 1, usize::MAX)?;
        require(self.heads.is_multiple_of(self.kv_heads()), "kv_heads", || {
            format!("is {}, and must divide `heads`, {}", self.kv_heads(), self.heads)
        })?;
        require(self.rope_base >= 1.0, "rope_base", || format!("is {}, and must be at least 1", self.rope_base))?;
        self.check_pairs()?;
        below_one("dropout", self.dropout.into())?;
        only_faults(&self.faults, |fault| (fault == Fault::NoTanh).then_some("an rnn with `score: additive`"))
    }

    /// Refuses keys that cannot go together.
    fn check_pairs(&self) -> Result<()> {
        let is_linear = self.attention == Weighting::Linear;
        let rotates = self.positions == Positions::Rope;
        require(!rotates || self.d_k().is_multiple_of(2), "positions", || {
            format!(
                "`rope` turns pairs of dimensions, so `d_k` (or d_model / heads) must be even, and it is {}",
                self.d_k()
            )
        })?;
        require(!(is_linear && matches!(self.positions, Positions::Alibi | Positions::Relative)), "positions", || {
            format!("`{}` adds to the scores of a softmax, and `attention: linear` has none", self.positions)
        })?;
        require(!(is_linear && self.faults.contains(&Fault::SoftmaxOverQueries)), "faults", || {
            "`softmax_over_queries` needs a softmax, and `attention: linear` has none".into()
        })?;
        let unscrambled =
            [(rotates, "`positions: rope`"), (self.qk_norm, "`qk_norm`"), (self.kv_heads() < self.heads, "`kv_heads`")];
        let clash = unscrambled.into_iter().find(|(is_set, _)| *is_set && self.faults.contains(&Fault::ScrambledHeads));
        clash.map_or(Ok(()), |(_, key)| Err(Error::at("faults", format!("`scrambled_heads` cannot go with {key}"))))
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([
            (self.positions != Positions::Learned, "model.max_positions", "the positions are not learned"),
            (self.positions != Positions::Rope, "model.rope_base", "the positions are not `rope`"),
            (self.attention == Weighting::Linear, "model.scale", "linear attention divides by the sum of its scores"),
            (self.norm == Norm::None, "model.normalization", "there is no norm"),
            (self.d_ff == 0, "model.activation", "there is no feed-forward layer"),
        ])
    }
}
