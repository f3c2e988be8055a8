//! Token ids as a model reads them: the examples of a batch, one after another.

use std::ops::{Index, IndexMut};

use super::{Fault, Model, ModelConfig};
use crate::tensor::{Grid, Span, Tape, Var};

/// What is read, or what is generated. It picks one of a pair, as in `vocabularies[Side::Source]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Source,
    Target,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Source, Self::Target];
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// What the encoder reads; nothing for a decoder-only model.
    pub source: Sequences,
    /// What the decoder reads: the target, shifted right by a start marker.
    pub prefix: Sequences,
    /// What it should predict: the target and an end marker.
    pub labels: Vec<usize>,
    pub label_spans: Vec<Span>,
    /// For a model that fills gaps or classifies: the row of `prefix` that each label belongs to.
    pub masked_positions: Option<Vec<usize>>,
}

impl Batch {
    /// The position in an example's prefix that predicts its first label.
    pub fn first_labelled(&self, example: usize) -> usize {
        self.prefix.real[example] - self.label_spans[example].len
    }

    /// The rows that predict a label: not padding, nor the part of a decoder-only model's sequence that is its input.
    pub(super) fn labelled_rows(&self, tape: &mut Tape, features: Var) -> Var {
        if let Some(masked_positions) = &self.masked_positions {
            return tape.gather(features, masked_positions.clone());
        }
        if self.labels.len() == self.prefix.ids.len() {
            return features;
        }
        let rows = |(example, span): (usize, &Span)| {
            span.start + self.first_labelled(example)..span.start + self.prefix.real[example]
        };
        tape.gather(features, self.prefix.spans.iter().enumerate().flat_map(rows).collect())
    }

    /// What the decoder has before it generates anything.
    pub fn prompt(&self, example: usize) -> &[usize] {
        &self.prefix.of(example)[..=self.first_labelled(example)]
    }
}

/// Several sequences, end to end.
#[derive(Clone, Debug, Default)]
pub struct Sequences {
    pub ids: Vec<usize>,
    /// Where each one lies, with its padding.
    pub spans: Vec<Span>,
    /// Each one's length before padding.
    pub real: Vec<usize>,
    /// The padding is read as if it were text.
    pub padding_unmasked: bool,
    /// For BERT: which text of a pair each token is in, 0 or 1.
    pub segments: Vec<usize>,
}

impl Sequences {
    pub fn push(&mut self, ids: impl IntoIterator<Item = usize>) {
        self.push_padded(ids, 0, 0);
    }

    pub fn push_padded(&mut self, ids: impl IntoIterator<Item = usize>, length: usize, pad_id: usize) {
        let start = self.ids.len();
        self.ids.extend(ids);
        let real = self.ids.len() - start;
        let len = real.max(length);
        self.ids.resize(start + len, pad_id);
        self.spans.push(Span { start, len });
        self.real.push(real);
    }

    /// Gives the sequence that was pushed last its segments. The separator itself still belongs to the first.
    pub fn mark_second_segment(&mut self, separator: Option<usize>) {
        let ids = &self.ids[self.segments.len()..];
        let last_of_first = ids.iter().position(|&id| Some(id) == separator).unwrap_or(ids.len());
        self.segments.extend((0..ids.len()).map(|position| usize::from(position > last_of_first)));
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn of(&self, example: usize) -> &[usize] {
        &self.ids[self.spans[example].range()]
    }

    /// How many of an example's tokens the mask for padding lets through.
    pub(super) fn unmasked(&self, example: usize) -> usize {
        if self.padding_unmasked { self.spans[example].len } else { self.real[example] }
    }

    /// These queries, the first of them at position `first_query`, against one of the sequences as keys.
    pub(super) fn seen_by(&self, example: usize, queries: Span, first_query: usize) -> Grid {
        Grid { queries, keys: self.spans[example], unmasked: self.unmasked(example), first_query }
    }

    /// The row of each sequence's last token.
    pub(super) fn last_rows(&self) -> Vec<usize> {
        self.spans.iter().map(|span| span.range().end - 1).collect()
    }
}

/// The tokens that the encoder and the decoder read, markers included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lengths {
    pub source: usize,
    pub prefix: usize,
}

impl Lengths {
    pub fn max(self, other: Self) -> Self {
        Self { source: self.source.max(other.source), prefix: self.prefix.max(other.prefix) }
    }

    pub fn longer(self) -> usize {
        self.source.max(self.prefix)
    }
}

/// Padding is masked and so changes nothing, unless a fault reads it. By default there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding {
    pub to: Lengths,
    /// The `unmasked_padding` fault.
    pub unmasked: bool,
}

impl Model {
    /// The padding that makes one rectangle of examples up to this long.
    pub fn full_padding(&self, longest: Lengths) -> Padding {
        // An RNN's decoder never looks ahead, so padding after its last token could change nothing.
        let prefix = if matches!(self.config, ModelConfig::Rnn(_)) { 0 } else { longest.prefix };
        Padding { to: Lengths { prefix, ..longest }, unmasked: self.config.has_fault(Fault::UnmaskedPadding) }
    }

    /// The padding that a whole batch is computed with.
    pub fn padding(&self, longest: Lengths) -> Padding {
        let is_read = self.config.has_fault(Fault::UnmaskedPadding) || self.config.has_fault(Fault::ScrambledHeads);
        self.full_padding(if is_read { longest } else { Lengths::default() })
    }

    /// Pads the sequence that holds the input.
    pub fn padding_to(&self, length: usize) -> Padding {
        let (source, prefix) = if self.config.is_decoder_only() {
            (0, length)
        } else {
            (length, if self.config.is_encoder_only() { length } else { 0 })
        };
        self.full_padding(Lengths { source, prefix })
    }
}
