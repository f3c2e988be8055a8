//! The one attention: score, mask, softmax, weighted sum. Every model calls it.
//!
//! Faults and interventions enter here, at named points, and nowhere in the models.

use std::fmt;
use std::rc::Rc;

use super::batch::Sequences;
use super::layers::Linear;
use super::pass::Pass;
use crate::scenario::{Fault, Site};
use crate::tensor::{Grid, Layout, Param, RowRule, Span, Var};

/// One attention in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttentionId {
    pub site: Site,
    pub layer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeadId {
    pub place: AttentionId,
    pub head: usize,
}

impl HeadId {
    /// Of several heads, the one to show: the first of the last attention.
    pub fn foremost(heads: impl IntoIterator<Item = Self>) -> Option<Self> {
        heads.into_iter().reduce(|best, next| if next.place == best.place { best } else { next })
    }

    pub fn short_name(self) -> String {
        format!("{} L{} H{}", self.place.site, self.place.layer, self.head)
    }
}

impl fmt::Display for HeadId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} · layer {} · head {}", self.place.site, self.place.layer, self.head)
    }
}

/// Places in any three things that go with queries, keys and values.
pub const QUERY: usize = 0;
pub const KEY: usize = 1;
pub const VALUE: usize = 2;

/// An intervention on one head.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edit {
    pub head: HeadId,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Scores are divided by it.
    Temperature(f32),
    Weights(RowRule),
    Mute,
}

#[derive(Clone, Copy)]
pub enum Scoring {
    /// Luong et al. 2015, section 3.1: q · k. Vaswani et al. 2017, equation 1, scale it by 1 / √d_k.
    Dot { scaled: bool, gain: Option<Param> },
    /// Bahdanau et al. 2015, appendix A.1.2: vᵀ tanh(W s + U h).
    Additive { v: Var, bias: Option<Param> },
}

/// Queries, keys or values, and what they were made from.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// [tokens, heads × width]
    pub rows: Var,
    pub input: Var,
    pub input_name: &'static str,
    /// None where the input is used as it is.
    pub projection: Option<Linear>,
}

/// One run of attention, for whoever is looking.
pub struct Attended {
    pub place: AttentionId,
    pub layout: Rc<Layout>,
    pub scoring: Scoring,
    /// Queries, keys, values.
    pub vectors: [Vectors; 3],
    pub scores: Var,
    pub weights: Var,
    pub context: Var,
}

impl Pass<'_> {
    /// Returns the context: [queries, heads × value width].
    pub(super) fn attend(
        &mut self,
        place: AttentionId,
        vectors: [Vectors; 3],
        scoring: Scoring,
        layout: &Rc<Layout>,
    ) -> Var {
        let vectors = self.split_heads(vectors, layout);
        let [queries, keys, values] = vectors.map(|vectors| vectors.rows);

        let scores = self.score(queries, keys, scoring, layout);
        let scores = self.edit_scores(place, scores, layout);

        let weights = if !self.has_fault(Fault::SoftmaxOverQueries) {
            self.tape.softmax(scores, layout)
        } else {
            self.tape.softmax_down_columns(scores, layout)
        };
        let weights = self.edit_weights(place, weights, layout);

        let context = self.tape.weighted_sum(weights, values, layout);
        let context = self.edit_context(place, context, layout);

        if let Some(notes) = &mut self.notes {
            notes.attention.push(Attended {
                place,
                layout: layout.clone(),
                scoring,
                vectors,
                scores,
                weights,
                context,
            });
        }
        self.merge_heads(context, layout)
    }

    /// The mask for padding: how many of an example's tokens count.
    pub(super) fn unmasked(&self, sequences: &Sequences, example: usize) -> usize {
        if self.has_fault(Fault::UnmaskedPadding) { sequences.spans[example].len } else { sequences.real[example] }
    }

    /// These queries against one example of `keys`.
    pub(super) fn grid(&self, queries: Span, first_query: usize, keys: &Sequences, example: usize) -> Grid {
        Grid { queries, keys: keys.spans[example], unmasked: self.unmasked(keys, example), first_query }
    }

    /// Each head simply reads its own columns, so a sound split has nothing to compute.
    fn split_heads(&mut self, mut vectors: [Vectors; 3], layout: &Layout) -> [Vectors; 3] {
        if self.has_fault(Fault::ScrambledHeads) {
            let (queries, keys): (Vec<_>, Vec<_>) = layout.grids.iter().map(|grid| (grid.queries, grid.keys)).unzip();
            for (vectors, spans) in vectors.iter_mut().zip([&queries, &keys, &keys]) {
                vectors.rows = self.tape.scramble_heads(vectors.rows, spans, layout.heads, false);
            }
        }
        vectors
    }

    fn merge_heads(&mut self, context: Var, layout: &Layout) -> Var {
        if !self.has_fault(Fault::ScrambledHeads) {
            return context;
        }
        let queries: Vec<Span> = layout.grids.iter().map(|grid| grid.queries).collect();
        self.tape.scramble_heads(context, &queries, layout.heads, true)
    }

    fn score(&mut self, queries: Var, keys: Var, scoring: Scoring, layout: &Rc<Layout>) -> Var {
        match scoring {
            Scoring::Dot { scaled, gain } => {
                let d_k = self.tape.value(queries).cols() / layout.heads;
                let scale = if scaled { (d_k as f32).sqrt().recip() } else { 1.0 };
                let scores = self.tape.dot_scores(queries, keys, scale, layout);
                gain.map_or(scores, |gain| self.tape.gain(scores, gain, layout))
            }
            Scoring::Additive { v, bias } => {
                let queries = bias.map_or(queries, |bias| self.tape.add_bias(queries, bias));
                self.tape.additive_scores(queries, keys, v, !self.has_fault(Fault::NoTanh), layout)
            }
        }
    }

    fn changes(&self, place: AttentionId) -> impl Iterator<Item = (usize, Change)> {
        self.edits.iter().filter(move |edit| edit.head.place == place).map(|edit| (edit.head.head, edit.change))
    }

    fn edit_scores(&mut self, place: AttentionId, scores: Var, layout: &Rc<Layout>) -> Var {
        let mut factors = Vec::new();
        for (head, change) in self.changes(place) {
            if let Change::Temperature(temperature) = change {
                factors.resize(layout.heads, 1.0);
                factors[head] /= temperature;
            }
        }
        if factors.is_empty() { scores } else { self.tape.scale_scores(scores, factors, layout) }
    }

    fn edit_weights(&mut self, place: AttentionId, weights: Var, layout: &Layout) -> Var {
        let rule = |(head, change)| if let Change::Weights(rule) = change { Some((head, rule)) } else { None };
        let rules: Vec<_> = self.changes(place).filter_map(rule).collect();
        if rules.is_empty() { weights } else { self.tape.replace_weights(weights, &rules, layout) }
    }

    fn edit_context(&mut self, place: AttentionId, context: Var, layout: &Layout) -> Var {
        let mut muted = Vec::new();
        for (head, _) in self.changes(place).filter(|(_, change)| *change == Change::Mute) {
            muted.resize(layout.heads, false);
            muted[head] = true;
        }
        if muted.is_empty() { context } else { self.tape.mute_heads(context, muted) }
    }
}
