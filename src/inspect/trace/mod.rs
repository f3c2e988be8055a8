//! The record of one forward pass. Views, exports and claims read this, and never ask which model it is.

mod copy;
mod head;
mod run;
mod whole_words;

use std::collections::HashMap;

use nalgebra::DMatrix;

pub use head::{Adjustment, HeadTrace, ProjectionInput, Rotation, ScoreRule, Switches};

use super::{Finding, Rows};
use crate::nn::{AttentionId, HeadId, Point, Side};
use crate::tokens::{Example, Tokenizer};

/// What the decoder reads. Where no right answer is known, it can only generate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TraceMode {
    /// Its own tokens.
    Generating,
    /// The right answer.
    TeacherForcing,
    /// The right answer, and then the backward pass runs too.
    Gradients,
}

impl TraceMode {
    /// A trace's memory, as a multiple of what training on the same input takes: the tape, and the copies from it.
    pub fn memory_factor(self) -> f64 {
        if self == Self::Gradients { 3.0 } else { 2.0 }
    }
}

#[derive(Default)]
pub struct Trace {
    /// What the encoder read; for a decoder-only model, the part of its sequence that is the input.
    pub source: Vec<String>,
    /// What the decoder read.
    pub prefix: Vec<String>,
    /// What it generated or was given, with the closing `<eos>`.
    pub output: Vec<String>,
    pub source_ids: Vec<usize>,
    pub prefix_ids: Vec<usize>,
    pub output_ids: Vec<usize>,
    pub text: String,
    /// What the pass was given.
    pub example: Example,
    /// Where `output` starts in the whole answer: not 0 once running text has slid.
    pub first_position: usize,
    pub teacher_forced: bool,
    /// Generating ran out of room.
    pub cut: bool,
    /// [output, vocabulary]
    pub probabilities: DMatrix<f32>,
    /// −ln p of each given token.
    pub losses: Vec<f32>,
    pub heads: Vec<HeadTrace>,
    /// Every value outside the attentions.
    pub points: HashMap<Point, Captured>,
    /// d loss / d weight, laid out as the weights are.
    pub gradients: Option<Vec<f32>>,
    /// The length of each tensor's part of that.
    pub gradient_norms: Vec<f64>,
    /// An input may have been recorded last at an earlier step than the one that was asked for.
    pub recorded_at: Option<usize>,
    pub findings: Vec<Finding>,
}

pub struct Captured {
    pub values: DMatrix<f32>,
    /// The length of d loss / d values.
    pub gradient_norm: Option<f32>,
}

impl Trace {
    /// The mean loss, where a target was given.
    pub fn loss(&self) -> Option<f32> {
        self.teacher_forced.then(|| self.losses.iter().sum::<f32>() / self.losses.len() as f32)
    }

    fn is_finite(&self) -> bool {
        let of_heads = self.heads.iter().flat_map(|head| [&head.scores, &head.weights, &head.context]);
        of_heads.chain([&self.probabilities]).all(|matrix| matrix.as_slice().iter().all(|number| number.is_finite()))
    }

    /// Puts whole words in place of their pieces, in every grid.
    pub fn join_words(&mut self, tokenizer: &Tokenizer, by_value: bool) {
        let are_pieces = tokenizer.gap(Side::Source).is_empty();
        for head in &mut self.heads {
            *head = head.by_words(are_pieces, by_value);
        }
    }

    pub fn head(&self, id: HeadId) -> Option<&HeadTrace> {
        self.heads.iter().find(|head| head.id == id)
    }

    /// Each with its number of heads.
    pub fn attentions(&self) -> Vec<(AttentionId, usize)> {
        let runs = self.heads.chunk_by(|a, b| a.id.attention == b.id.attention);
        runs.map(|heads| (heads[0].id.attention, heads.len())).collect()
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
