//! Path patching (Wang et al. 2022, appendix B): what one head does to the receivers directly, through no other head.
//!
//! In a first pass the sender's output comes from the other input, and every other head keeps its own; norms and
//! feed-forward networks are computed again. In a second, only the receivers' input is taken from the first.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;

use super::explanation::Explanation;
use super::trials::{PatchPlace, Trials, place_of};
use crate::error::{Error, Result};
use crate::inspect::Checkpoint;
use crate::named::Named;
use crate::nn::{Effect, HeadId, Hook, Model, Patch, Point, Recording, Role, Side, Stage};
use crate::text::excerpt;

/// Where the paths end.
#[derive(Clone, Debug, PartialEq)]
pub enum Receivers {
    /// The last residual stream.
    Output,
    /// The queries, keys or values of each (layer, head).
    Heads(Role, Vec<(usize, usize)>),
}

impl FromStr for Receivers {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim() == "output" {
            return Ok(Self::Output);
        }
        let unclear = || {
            Error::new(format!(
                "`{}` names no receivers: write output, or query:9.9,9.6 (or key: or value:)",
                excerpt(text)
            ))
        };
        let (role, heads) = text.split_once(':').ok_or_else(unclear)?;
        let heads = heads.split(',').map(HeadId::numbers_in).collect::<Option<_>>().ok_or_else(unclear)?;
        Ok(Self::Heads(Role::parse(role.trim())?, heads))
    }
}

impl fmt::Display for Receivers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Output => out.write_str("output"),
            Self::Heads(role, heads) => {
                write!(out, "{role}:{}", heads.iter().map(|(layer, head)| format!("{layer}.{head}")).join(","))
            }
        }
    }
}

impl Receivers {
    /// Refuses those that this model lacks.
    pub fn check(&self, model: &Model) -> Result<()> {
        if model.as_transformer().is_none() {
            return Err(Error::new("an RNN has no residual stream, so it has no paths to patch"));
        }
        let Self::Heads(_, heads) = self else { return Ok(()) };
        if !model.config.is_decoder_only() && !model.config.is_encoder_only() {
            return Err(Error::new("in a model with an encoder and a decoder, paths can only go to `output`"));
        }
        let last = model.heads()[model.heads().len() - 1];
        if let Some((layer, head)) =
            heads.iter().find(|(layer, head)| *layer > last.attention.layer || *head > last.head)
        {
            return Err(Error::new(format!(
                "there is no head {layer}.{head}: they count from 0.0 to {}.{}",
                last.attention.layer, last.head
            )));
        }
        if self.senders(model).is_empty() {
            return Err(Error::new("no head comes before layer 0, so no path leads there"));
        }
        Ok(())
    }

    /// The heads that come before any of them.
    pub fn senders(&self, model: &Model) -> Vec<HeadId> {
        model.heads().into_iter().filter(|head| head.attention.layer < self.last_layer()).collect()
    }

    fn last_layer(&self) -> usize {
        let Self::Heads(_, heads) = self else { return usize::MAX };
        heads.iter().map(|(layer, _)| *layer).max().unwrap_or(0)
    }
}

impl Checkpoint {
    /// The logit difference with each sender's paths patched by themselves, for the next few after the first `done`.
    pub fn patch_next_paths(
        &self,
        explanation: &Explanation,
        receivers: &Receivers,
        done: usize,
        hooks: &[Hook],
    ) -> Vec<f32> {
        let senders = receivers.senders(&self.model);
        let Some(first) = senders.get(done) else { return Vec::new() };
        let together = senders[done..].iter().take_while(|head| head.attention == first.attention);
        let at_once = self.trials_at_once(explanation, *receivers != Receivers::Output);
        self.patch_paths(explanation, &together.take(at_once).map(|&head| vec![head]).collect_vec(), receivers, hooks)
    }

    /// One trial for each list of senders. None comes before the very first. Nothing, if there is no other input.
    pub fn patch_paths(
        &self,
        explanation: &Explanation,
        trials: &[Vec<HeadId>],
        receivers: &Receivers,
        hooks: &[Hook],
    ) -> Vec<f32> {
        let Some(other) = &explanation.other else { return Vec::new() };
        let (side, layer) = place_of(trials[0][0]);
        let kept = self
            .model
            .attentions()
            .into_iter()
            .map(|one| PatchPlace::whole(one.point(Stage::Context)).taken_from(&explanation.own, None));
        let mut frozen = hooks.iter().cloned().chain(kept).collect_vec();
        for (example, senders) in trials.iter().enumerate() {
            frozen.extend(senders.iter().map(|&sender| PatchPlace::of_head(sender).taken_from(other, Some(example))));
        }
        let count = trials.len();
        let layers = layer..receivers.last_layer().saturating_add(1);
        let first = Trials { count, hooks: frozen, side, layers };
        let Receivers::Heads(role, heads) = receivers else { return self.figures_of(explanation, first) };

        // A receiver at or below the sender keeps the input that it had.
        let first_layer = heads.iter().map(|(layer, _)| *layer).filter(|own| *own >= layer).min().unwrap_or(layer);
        let received = self.received(explanation, first, *role, heads);
        self.figures_of(
            explanation,
            Trials { count, hooks: [hooks, &received].concat(), side, layers: first_layer..usize::MAX },
        )
    }

    /// Hooks that give the receivers, in each trial, the input that they have in that trial of the first pass.
    fn received(&self, explanation: &Explanation, first: Trials, role: Role, heads: &[(usize, usize)]) -> Vec<Hook> {
        let (count, layers) = (first.count, first.layers.clone());
        let settled = self.settled_tokens(explanation).filter(|_| first.side == Side::Target).unwrap_or(0);
        let attentions = self.model.attentions();
        self.run_trials(explanation, first, Recording::Attention, |pass, _| {
            let mut hooks = Vec::new();
            for &(layer, head) in heads.iter().filter(|(layer, _)| layers.contains(layer)) {
                let point = Point::Attention(attentions[layer].id, Stage::Projected(role));
                let all = pass.rows_at(point);
                let each = all.nrows() / count;
                for example in 0..count {
                    let rows = Arc::new(all.rows(example * each, each).into_owned().insert_rows(0, settled, 0.0));
                    hooks.push(Hook {
                        point,
                        head: Some(head),
                        effect: Effect::Patch(Patch { example: Some(example), ..Patch::from(&rows) }),
                    });
                }
            }
            hooks
        })
    }
}
