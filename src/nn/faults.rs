//! Mistakes that have been made in public code, as hooks on the sound model.

use super::hooks::At;
use super::{Attention, AttentionId, Effect, Fault, Hook, Pass, Point, Stage};
use crate::tensor::{Span, Squash, Var};

impl Fault {
    /// The values that it gets wrong.
    fn stages(self) -> &'static [Stage] {
        match self {
            Self::NoTanh => &[Stage::Scores],
            Self::SoftmaxOverQueries => &[Stage::Weights],
            Self::ScrambledHeads => &[Stage::Queries, Stage::Keys, Stage::Values, Stage::Concatenated],
            // This one is made before the model runs: see `Padding::unmasked`.
            Self::UnmaskedPadding => &[],
        }
    }

    /// Whether a token's numbers then depend on later tokens, even under a causal mask.
    pub(super) fn leaks_later_tokens(self) -> bool {
        matches!(self, Self::SoftmaxOverQueries | Self::ScrambledHeads)
    }
}

pub fn as_hooks(faults: &[Fault], attentions: &[&Attention]) -> Vec<Hook> {
    let mut hooks = Vec::new();
    // A fault that is listed twice is still made once.
    for fault in std::collections::BTreeSet::from_iter(faults.iter().copied()) {
        for attention in attentions {
            let hook = |&stage| Hook { point: attention.point(stage), head: None, effect: Effect::Miscompute(fault) };
            hooks.extend(fault.stages().iter().map(hook));
        }
    }
    hooks
}

impl Pass<'_> {
    /// What code with this fault would have in place of x.
    pub(super) fn miscompute(&mut self, fault: Fault, at: At, x: Var) -> Var {
        let (Point::Attention(attention, stage), Some(layout)) = (at.point, at.layout) else { return x };
        match fault {
            Fault::NoTanh => {
                let queries = self.latest(attention, Stage::BiasedQueries);
                let keys = self.latest(attention, Stage::Keys);
                let v = self.latest(attention, Stage::ScoreVector);
                self.tape.additive_scores(queries, keys, v, Squash::None, layout)
            }
            Fault::SoftmaxOverQueries => {
                let scores = self.latest(attention, Stage::Scores);
                self.tape.softmax_down_columns(scores, layout)
            }
            Fault::ScrambledHeads => {
                let of_keys = matches!(stage, Stage::Keys | Stage::Values);
                let spans: Vec<Span> =
                    layout.grids.iter().map(|grid| if of_keys { grid.keys } else { grid.queries }).collect();
                self.tape.scramble_heads(x, &spans, layout.heads, stage == Stage::Concatenated)
            }
            Fault::UnmaskedPadding => x,
        }
    }

    fn latest(&self, attention: AttentionId, stage: Stage) -> Var {
        let recorded = self.recorded.iter().rfind(|recorded| recorded.point == Point::Attention(attention, stage));
        recorded.expect("a pass with a fault records its attention").value
    }
}
