//! Examples as a model reads them, with the markers of its template.

use super::{Example, Id, Template, Tokenizer};
use crate::nn::{Batch, Lengths, Padding, Side};
use crate::tensor::Span;

/// The markers that a template adds.
#[derive(Default)]
struct Added {
    after_source: Option<Id>,
    before_prefix: Option<Id>,
    after_target: Option<Id>,
}

impl Tokenizer {
    fn added(&self) -> Added {
        let [start, end] = [self.markers.start, self.markers.end];
        match self.template {
            Template::EncoderDecoder | Template::DecoderOnly => {
                Added { after_source: end, before_prefix: start, after_target: end }
            }
            Template::Text => Added { after_source: None, before_prefix: start, after_target: end },
            Template::Translation { start } => {
                Added { after_source: None, before_prefix: Some(start), after_target: end }
            }
            Template::Running { .. } | Template::Continuation | Template::MaskedLm { .. } | Template::Labels { .. } => {
                Added::default()
            }
        }
    }

    /// A target without the markers that the template adds anyway, in case they were typed.
    pub(super) fn without_added<'a>(&self, target: &'a [Id]) -> &'a [Id] {
        let Added { before_prefix, after_target, .. } = self.added();
        let target = target.strip_prefix(before_prefix.as_slice()).unwrap_or(target);
        target.strip_suffix(after_target.as_slice()).unwrap_or(target)
    }

    /// Whether an `<eos>` is predicted after every target.
    pub fn closes_targets(&self) -> bool {
        self.added().after_target.is_some()
    }

    pub fn opens_prefixes(&self) -> bool {
        self.added().before_prefix.is_some()
    }

    pub fn predicts_masked(&self) -> bool {
        matches!(self.template, Template::MaskedLm { .. })
    }

    /// Whether its whole answer comes from one pass over the input: its gaps filled, or its labels.
    pub fn answers_at_once(&self) -> bool {
        matches!(self.template, Template::MaskedLm { .. } | Template::Labels { .. })
    }

    /// The side whose tokens a decoder reads. A classifier's targets are no tokens.
    pub fn prefix_side(&self) -> Side {
        if self.classified().is_some() { Side::Source } else { Side::Target }
    }

    pub fn is_mask_token(&self, id: Id) -> bool {
        matches!(self.template, Template::MaskedLm { mask, .. } if mask == Some(id))
    }

    pub fn batch<'a>(&self, examples: impl IntoIterator<Item = &'a Example>, padding: Padding) -> Batch {
        let read = |side: Side, ids: &'a [Id]| ids.iter().map(move |&id| self.codec.as_read(side, id) as usize);
        let added = self.added();
        let [after_source, start, end] =
            [added.after_source, added.before_prefix, added.after_target].map(|id| id.map(|id| id as usize));
        let pad = self.markers.pad.unwrap_or(0) as usize;

        let mut batch = Batch::default();
        batch.source.padding_unmasked = padding.unmasked;
        batch.prefix.padding_unmasked = padding.unmasked;
        for example in examples {
            let source = read(Side::Source, &example.source).chain(after_source);
            let target = read(Side::Target, &example.target).filter(|&id| self.is_scored(id as Id));
            let labels = self.label_count(example);
            match self.template {
                Template::EncoderDecoder | Template::Translation { .. } => {
                    batch.source.push_padded(source, padding.to.source, pad);
                    batch.prefix.push_padded(start.into_iter().chain(target.clone()), padding.to.prefix, pad);
                }
                Template::MaskedLm { separator, .. } | Template::Labels { separator, .. } => {
                    let rows =
                        self.predicted_positions(example).into_iter().map(|position| batch.prefix.ids.len() + position);
                    batch.masked_positions.get_or_insert_default().extend(rows);
                    if !matches!(self.template, Template::Labels { is_decoder: true, .. }) {
                        batch.source.push_padded(source.clone(), padding.to.source, pad);
                        batch.source.mark_second_segment(separator.map(|id| id as usize));
                    }
                    batch.prefix.push_padded(source, padding.to.source, pad);
                }
                Template::DecoderOnly | Template::Text | Template::Running { .. } | Template::Continuation => {
                    let shifted = target.clone().take(labels - 1);
                    batch.prefix.push_padded(start.into_iter().chain(source).chain(shifted), padding.to.prefix, pad);
                }
            }
            batch.label_spans.push(Span { start: batch.labels.len(), len: labels });
            batch.labels.extend(target.chain(end).chain(std::iter::repeat(pad)).take(labels));
        }
        batch
    }

    /// How many tokens of an example are predicted. Where the target lacks one, its label is `<pad>`.
    pub fn label_count(&self, example: &Example) -> usize {
        if self.answers_at_once() {
            return self.predicted_positions(example).len();
        }
        (example.target.len() + usize::from(self.closes_targets())).max(1)
    }

    /// What so many source and target tokens come to with their markers.
    pub fn lengths(&self, source: usize, target: usize) -> Lengths {
        let source = source + usize::from(self.added().after_source.is_some());
        let read = if self.opens_prefixes() { target + 1 } else { target.saturating_sub(1) };
        match self.template {
            Template::EncoderDecoder if !self.opens_prefixes() => Lengths { source, prefix: target },
            Template::EncoderDecoder | Template::Translation { .. } => Lengths { source, prefix: read },
            Template::DecoderOnly | Template::Text | Template::Continuation => {
                Lengths { source: 0, prefix: source + read }
            }
            Template::Running { block } => Lengths { source: 0, prefix: source.min(block) + read },
            Template::Labels { is_decoder: true, .. } => Lengths { source: 0, prefix: source },
            Template::MaskedLm { .. } | Template::Labels { .. } => Lengths { source, prefix: source },
        }
    }

    pub fn longest<'a>(&self, examples: impl IntoIterator<Item = &'a Example>) -> Lengths {
        let lengths = examples.into_iter().map(|example| self.lengths(example.source.len(), example.target.len()));
        lengths.fold(Lengths::default(), Lengths::max)
    }
}
