//! A diagnosis in words: what was seen, its likely cause, and the lesson on it.

use std::fmt;

use crate::inspect::{Finding, Symptom};
use crate::language::t;
use crate::text::{brief, grouped, percent};

impl Symptom {
    pub fn seen(self) -> String {
        match self {
            Self::NotFinite => t("some weights are NaN or infinite").into(),
            Self::RowSum { sum, columns_add_up } => t!(
                "rows do not add up to 1 (one adds up to {}), {}",
                brief(sum.into()),
                if columns_add_up { t("but the columns do") } else { t("and nor do the columns") }
            ),
            Self::Leak { share, on_later_tokens } => t!(
                "up to {} of a row's weight is on {}, which should be hidden",
                percent(share.into()),
                if on_later_tokens { t("later tokens") } else { t("padding") }
            ),
            Self::NotFromScores { gap } => t!(
                "the weights do not follow from the queries and keys: up to {} of a row lies elsewhere",
                percent(gap.into())
            ),
            Self::Unscaled => t("the weights follow from the queries and keys only with no scale").into(),
            Self::RowsAlike => t("the rows stay all alike as training goes on").into(),
            Self::Saturated => t("the rows stay saturated, each with nearly all its weight on one key").into(),
        }
    }

    /// And the lesson on it.
    pub fn cause(self) -> (&'static str, &'static str) {
        match self {
            Self::NotFinite => {
                (t("a row with every key masked, an exp that overflowed, or too high a learning rate"), "mask")
            }
            Self::RowSum { columns_add_up: true, .. } => {
                (t("the softmax runs over the queries and not the keys, or the grid is transposed"), "find-the-bug")
            }
            Self::RowSum { .. } => (t("these are scores, or a mask or dropout came after the softmax"), "by-hand"),
            Self::Leak { on_later_tokens: true, .. } => {
                (t("the causal mask is missing, inverted, or 0 in place of −∞"), "mask")
            }
            Self::Leak { .. } => (t("the padding mask is missing, inverted, or 0 in place of −∞"), "find-the-bug"),
            Self::NotFromScores { .. } => (
                t(
                    "another scale, a bias or a rotation that was not recorded, scrambled heads, or a score that is no dot product",
                ),
                "scaling",
            ),
            Self::Unscaled => (t("q·k is not divided by √d_k (if that is meant, record scale=1)"), "scaling"),
            Self::RowsAlike => (
                t("the query has no effect on the scores: a missing tanh, or queries that do not train"),
                "find-the-bug",
            ),
            Self::Saturated => {
                (t("the scores are too large: no division by √d_k, or too high a learning rate"), "scaling")
            }
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let step = grouped(self.step);
        let place = self.head.map_or(t!("nearly every head, to step {step}", step), |head| {
            t!("{}, step {step}", head.short_name(), step)
        });
        let (cause, lesson) = self.symptom.cause();
        out.write_str(&t!(
            "{place}: {}. Likely cause: {cause}. Lesson: attnlab {lesson}",
            self.symptom.seen(),
            place,
            cause,
            lesson
        ))
    }
}
