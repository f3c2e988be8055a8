//! A model's own picture of one training step, for the Flow view.

use super::{AttentionId, Model, Tap};
use crate::scenario::Phase;

/// Which tokens a tensor has a row for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    Source,
    /// What the decoder reads.
    Prefix,
    /// What it writes.
    Output,
    /// One row for the whole input.
    Whole,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shows {
    /// Whatever the phase is about: the selected head's numbers, the loss, and so on.
    Phase,
    /// These tensors, each with a name. The last is the stage's result.
    Taps(Vec<(&'static str, Tap, Rows)>),
}

/// A line drawn beside the boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    /// These boxes run once for each token, and the last feeds the first.
    EachToken,
    /// The first box's input skips ahead to the last.
    Skip,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub phase: Phase,
    pub title: String,
    pub formula: String,
    pub says: String,
    pub shows: Shows,
    pub within: Option<Loop>,
}

impl Stage {
    pub(super) fn new(
        phase: Phase,
        title: impl Into<String>,
        formula: impl Into<String>,
        says: impl Into<String>,
    ) -> Self {
        Self {
            phase,
            title: title.into(),
            formula: formula.into(),
            says: says.into(),
            shows: Shows::Phase,
            within: None,
        }
    }

    pub(super) fn showing(self, taps: impl IntoIterator<Item = (&'static str, Tap, Rows)>) -> Self {
        Self { shows: Shows::Taps(taps.into_iter().collect()), ..self }
    }

    pub(super) fn within(self, kind: Loop) -> Self {
        Self { within: Some(kind), ..self }
    }
}

/// Query to context. The score's formula is left to the head, which knows its own.
pub(super) fn attention_stages(query_formula: &str, query_says: &str, causal: bool) -> Vec<Stage> {
    let (masked, why) = if causal {
        (
            "padding and later tokens",
            "A token may not look ahead: when the model writes, later tokens do not exist yet.",
        )
    } else {
        ("padding", "Padding only fills the batch out to one length, so nothing may look at it.")
    };
    vec![
        Stage::new(Phase::Query, "query", query_formula, query_says),
        Stage::new(Phase::Scores, "scores", "", "Each query is compared with each key: one number for every pair."),
        Stage::new(Phase::Mask, "mask", format!("score = −∞ for {masked}"), why),
        Stage::new(
            Phase::Softmax,
            "softmax",
            "weight = exp(score) / Σ exp(score)",
            "Each row of scores becomes weights that sum to 1.",
        ),
        Stage::new(
            Phase::Context,
            "context",
            "context = Σ weight × value",
            "Each row mixes the values by its own weights.",
        ),
    ]
}

impl Model {
    /// One training step, with the attention at `place` opened up.
    pub fn diagram(&self, place: Option<AttentionId>) -> Vec<Stage> {
        let own = self.network.diagram(place);
        if self.config.is_worked() {
            return own;
        }
        let tokens = Stage::new(
            Phase::Tokens,
            "tokens",
            "text → ids",
            "Text is cut into tokens, and each is replaced by its number in the vocabulary.",
        );
        let rest = [
            Stage::new(
                Phase::Output,
                "output",
                "p = softmax(W x + b)",
                "Each position gives every token of the vocabulary a probability.",
            ),
            Stage::new(
                Phase::Loss,
                "loss",
                "loss = mean of −ln p(right token)",
                "The less probability the right token got, the higher the loss.",
            ),
            Stage::new(
                Phase::Backward,
                "backward",
                "d loss / d score, by the chain rule",
                "The gradient flows back. Where it is negative, this example wants a higher score.",
            ),
            Stage::new(
                Phase::Clip,
                "clip",
                "gradient × min(1, clip / norm)",
                "The whole batch's gradient is scaled down if it is too long.",
            ),
            Stage::new(
                Phase::Update,
                "update",
                "weights ← weights − rate × direction",
                "The whole batch moves the weights, so a cell need not move as this one example asked.",
            ),
        ];
        [vec![tokens], own, rest.to_vec()].concat()
    }
}
