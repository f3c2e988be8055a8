//! The record of one forward pass. Views, exports and claims read this, and never ask which model it is.

mod copy;
mod run;

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::{Change, Edit, HeadId, HeadTally, KEY, Padding, QUERY, Rows, Tap};
use crate::scenario::Site;
use crate::task::Example;

pub struct TraceRequest<'a> {
    pub example: &'a Example,
    /// The decoder is given the example's target. Otherwise it writes on its own.
    pub teacher_forced: bool,
    pub padding: Padding,
    pub edits: &'a [Edit],
    /// Runs the backward pass too, if a target is given.
    pub gradients: bool,
}

#[derive(Default)]
pub struct Trace {
    /// What the encoder read; for a decoder-only model, the part of its sequence that is the input.
    pub source: Vec<String>,
    /// What the decoder read.
    pub prefix: Vec<String>,
    /// What it wrote or was given, with the closing `<eos>`.
    pub output: Vec<String>,
    pub source_ids: Vec<usize>,
    pub prefix_ids: Vec<usize>,
    pub output_ids: Vec<usize>,
    pub text: String,
    pub teacher_forced: bool,
    /// Writing ran out of room.
    pub cut: bool,
    /// [output, vocabulary]
    pub probabilities: DMatrix<f32>,
    /// −ln p of each given token.
    pub losses: Vec<f32>,
    pub heads: Vec<HeadTrace>,
    pub taps: HashMap<Tap, Tapped>,
    /// d loss / d weight, laid out as the weights are.
    pub gradients: Option<Vec<f32>>,
    /// The length of each tensor's part of that.
    pub gradient_norms: Vec<f64>,
}

pub struct Tapped {
    pub values: DMatrix<f32>,
    /// The length of d loss / d values.
    pub gradient_norm: Option<f32>,
}

/// How one head's scores come from its queries and keys.
#[derive(Clone, Debug, PartialEq)]
pub enum ScoreRule {
    /// gain × q · k / √d_k
    Dot { scaled: bool, gain: Option<f32> },
    /// v · tanh(q + k + bias)
    Additive { v: Vec<f32>, bias: Option<Vec<f32>>, tanh: bool },
}

/// Where a head's queries, keys or values came from.
pub struct Projection {
    pub input_name: &'static str,
    /// [tokens, inputs]
    pub input: Arc<DMatrix<f32>>,
    /// [inputs, outputs]; None where the input is used as it is.
    pub weight: Option<DMatrix<f32>>,
    pub bias: Option<Vec<f32>>,
}

pub struct HeadTrace {
    pub id: HeadId,
    pub query_tokens: Vec<String>,
    pub key_tokens: Vec<String>,
    /// A row for each token: after the projections, before any scale, gain or bias of the score.
    pub queries: DMatrix<f32>,
    pub keys: DMatrix<f32>,
    pub values: DMatrix<f32>,
    /// [queries, keys], as they enter the softmax. Only the first `visible[query]` of a row count.
    pub scores: DMatrix<f32>,
    pub visible: Vec<usize>,
    pub weights: DMatrix<f32>,
    pub context: DMatrix<f32>,
    pub score_gradients: Option<DMatrix<f32>>,
    pub rule: ScoreRule,
    pub projections: [Projection; 3],
    /// Interventions on this head.
    pub changes: Vec<Change>,
    /// Faults that change how these numbers follow from each other.
    pub sums_columns: bool,
    pub scrambled: bool,
    /// (query, key) where attention is expected to look.
    pub answer_key: Vec<(usize, usize)>,
    /// Its measures on this one input.
    pub tally: HeadTally,
    /// The query that predicts the first output token, where queries predict at all.
    pub first_output: Option<usize>,
}

impl Trace {
    /// The mean loss, where a target was given.
    pub fn loss(&self) -> Option<f32> {
        self.teacher_forced.then(|| self.losses.iter().sum::<f32>() / self.losses.len() as f32)
    }

    pub fn head(&self, id: HeadId) -> Option<&HeadTrace> {
        self.heads.iter().find(|head| head.id == id)
    }

    pub fn labels(&self, rows: Rows) -> &[String] {
        match rows {
            Rows::Source => &self.source,
            Rows::Prefix => &self.prefix,
            Rows::Output => &self.output,
            Rows::Whole => &[],
        }
    }

    /// Whether this token is the one that was given at this output position.
    pub fn is_given(&self, position: usize, id: usize) -> bool {
        self.teacher_forced && self.output_ids[position] == id
    }

    /// The `count` likeliest (token id, probability) for one output position.
    pub fn likeliest(&self, position: usize, count: usize) -> Vec<(usize, f32)> {
        let mut all: Vec<(usize, f32)> = self.probabilities.row(position).iter().copied().enumerate().collect();
        let by_chance = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < all.len() {
            all.select_nth_unstable_by(count, by_chance);
            all.truncate(count);
        }
        all.sort_by(by_chance);
        all
    }
}

impl HeadTrace {
    /// The queries, the keys or the values, and the token of each row.
    pub fn vectors(&self, which: usize) -> (&DMatrix<f32>, &[String]) {
        match which {
            QUERY => (&self.queries, &self.query_tokens),
            KEY => (&self.keys, &self.key_tokens),
            _ => (&self.values, &self.key_tokens),
        }
    }

    /// The width of the keys or of the values, whichever is more.
    pub fn dimensions(&self) -> usize {
        self.keys.ncols().max(self.values.ncols())
    }

    pub fn masks_anything(&self) -> bool {
        self.visible.iter().any(|seen| *seen < self.key_tokens.len())
    }

    /// Which output token this query predicts.
    pub fn output_position(&self, query: usize) -> Option<usize> {
        query.checked_sub(self.first_output?)
    }

    pub fn is_masked(&self, query: usize, key: usize) -> bool {
        key >= self.visible[query]
    }

    pub fn is_muted(&self) -> bool {
        self.changes.contains(&Change::Mute)
    }

    /// What a row's token is doing.
    pub fn row_verb(&self) -> &'static str {
        if self.id.place.site == Site::Cross && self.first_output.is_some() { "writing" } else { "reading" }
    }

    /// What interventions divide the scores by.
    pub fn temperature(&self) -> f32 {
        self.changes.iter().map(|change| if let Change::Temperature(value) = change { *value } else { 1.0 }).product()
    }

    pub fn formula(&self) -> String {
        let score = match &self.rule {
            ScoreRule::Dot { scaled, gain } => {
                let divisor = if *scaled { format!(" / √{}", self.keys.ncols()) } else { String::new() };
                format!("{}q·k{divisor}", if gain.is_some() { "g × " } else { "" })
            }
            ScoreRule::Additive { bias, tanh, .. } => {
                format!("v·{}(q + k{})", if *tanh { "tanh" } else { "" }, if bias.is_some() { " + b" } else { "" })
            }
        };
        if self.temperature() == 1.0 {
            format!("score = {score}")
        } else {
            format!("score = {score} / {}", self.temperature())
        }
    }
}
