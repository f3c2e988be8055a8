//! What looks wrong in a trace that came from elsewhere.

use itertools::Itertools;

use crate::nn::HeadId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symptom {
    NotFinite,
    /// Of the row that is furthest from 1.
    RowSum {
        sum: f32,
        columns_add_up: bool,
    },
    /// The most that one row puts on hidden keys: later tokens, or else padding.
    Leak {
        share: f32,
        on_later_tokens: bool,
    },
    /// The most of one row's weight that is not where the scores would put it.
    NotFromScores {
        gap: f32,
    },
    /// The weights are the softmax of q · k itself.
    Unscaled,
    RowsAlike,
    Saturated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub symptom: Symptom,
    pub step: usize,
    /// None for what holds of nearly every head, up to that step.
    pub head: Option<HeadId>,
}

impl Finding {
    pub fn first_of_each(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        all.into_iter().unique_by(|finding| std::mem::discriminant(&finding.symptom)).collect()
    }
}
