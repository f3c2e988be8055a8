//! A diagnosis in words: what was seen, its likely cause, and the lesson on it.

use std::fmt;

use crate::inspect::{Finding, Symptom};
use crate::text::{brief, grouped, percent};

impl Symptom {
    pub fn seen(self) -> String {
        match self {
            Self::NotFinite => "some weights are NaN or infinite".into(),
            Self::RowSum { sum, columns_add_up } => format!(
                "rows do not add up to 1 (one adds up to {}), {}",
                brief(sum.into()),
                if columns_add_up { "but the columns do" } else { "and nor do the columns" }
            ),
            Self::Leak { share, on_later_tokens } => format!(
                "up to {} of a row's weight is on {}, which should be hidden",
                percent(share.into()),
                if on_later_tokens { "later tokens" } else { "padding" }
            ),
            Self::NotFromScores { gap } => format!(
                "the weights do not follow from the queries and keys: up to {} of a row lies elsewhere",
                percent(gap.into())
            ),
            Self::Unscaled => "the weights follow from the queries and keys only with no scale".into(),
            Self::RowsAlike => "the rows stay all alike as training goes on".into(),
            Self::Saturated => "the rows stay saturated, each with nearly all its weight on one key".into(),
        }
    }

    /// And the lesson on it.
    pub fn cause(self) -> (&'static str, &'static str) {
        match self {
            Self::NotFinite => {
                ("a row with every key masked, an exp that overflowed, or too high a learning rate", "mask")
            }
            Self::RowSum { columns_add_up: true, .. } => {
                ("the softmax runs over the queries and not the keys, or the grid is transposed", "find-the-bug")
            }
            Self::RowSum { .. } => ("these are scores, or a mask or dropout came after the softmax", "by-hand"),
            Self::Leak { on_later_tokens: true, .. } => {
                ("the causal mask is missing, inverted, or 0 in place of −∞", "mask")
            }
            Self::Leak { .. } => ("the padding mask is missing, inverted, or 0 in place of −∞", "find-the-bug"),
            Self::NotFromScores { .. } => (
                "another scale, a bias or a rotation that was not recorded, scrambled heads, or a score that is no dot product",
                "scaling",
            ),
            Self::Unscaled => ("q·k is not divided by √d_k (if that is meant, record scale=1)", "scaling"),
            Self::RowsAlike => {
                ("the query has no effect on the scores: a missing tanh, or queries that do not train", "find-the-bug")
            }
            Self::Saturated => {
                ("the scores are too large: no division by √d_k, or too high a learning rate", "scaling")
            }
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let step = grouped(self.step);
        let place = self
            .head
            .map_or(format!("nearly every head, to step {step}"), |head| format!("{}, step {step}", head.short_name()));
        let (cause, lesson) = self.symptom.cause();
        write!(out, "{place}: {}. Likely cause: {cause}. Lesson: attnlab {lesson}", self.symptom.seen())
    }
}
