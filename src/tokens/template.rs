//! Where the markers go round a source and its target.

use super::{Example, Id, Tokenizer};
use crate::nn::{Batch, Lengths, Padding, Side};
use crate::tensor::Span;

/// What a model reads. It learns to predict the target, and then any `<eos>`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Template {
    /// `source <eos>` for the encoder, and `<sos> target` for the decoder.
    EncoderDecoder,
    /// `<sos> source <eos> target`
    DecoderOnly,
    /// `<sos> text`: a prompt runs straight on into what follows it.
    Text,
    /// A stretch of a longer text, with no markers. Its first token is the source, and its last is predicted but not read.
    Running { block: usize },
}

impl Tokenizer {
    pub fn batch<'a>(&self, examples: impl IntoIterator<Item = &'a Example>, padding: Padding) -> Batch {
        let read = |side: Side, ids: &'a [Id]| ids.iter().map(move |&id| self.vocabularies[side].as_read(id) as usize);
        let start = self.markers.start.filter(|_| self.block().is_none()).map(|id| id as usize);
        let end = self.markers.end.map(|id| id as usize);
        let pad = self.markers.pad.unwrap_or(0) as usize;
        let after_source = end.filter(|_| self.template != Template::Text);

        let mut batch = Batch::default();
        batch.source.padding_unmasked = padding.unmasked;
        batch.prefix.padding_unmasked = padding.unmasked;
        for example in examples {
            let source = read(Side::Source, &example.source).chain(after_source);
            let target = read(Side::Target, &example.target);
            let labels = self.label_count(example);
            let shifted = target.clone().take(labels.saturating_sub(1));
            if self.template == Template::EncoderDecoder {
                batch.source.push_padded(source, padding.to.source, pad);
                batch.prefix.push_padded(start.into_iter().chain(target.clone()), padding.to.prefix, pad);
            } else {
                batch.prefix.push_padded(start.into_iter().chain(source).chain(shifted), padding.to.prefix, pad);
            }
            batch.label_spans.push(Span { start: batch.labels.len(), len: labels });
            batch.labels.extend(target.chain(end).chain([pad]).take(labels));
        }
        batch
    }

    /// How many tokens of an example are predicted. After a bare prompt that is one, whose label is `<pad>`.
    pub fn label_count(&self, example: &Example) -> usize {
        (example.target.len() + usize::from(self.markers.end.is_some())).max(1)
    }

    /// What so many source and target tokens come to with their markers.
    pub fn lengths(&self, source: usize, target: usize) -> Lengths {
        let source = source + usize::from(self.markers.end.is_some() && self.template != Template::Text);
        let started = target + usize::from(self.markers.start.is_some());
        match self.template {
            Template::EncoderDecoder => Lengths { source, prefix: started },
            Template::DecoderOnly | Template::Text => Lengths { source: 0, prefix: source + started },
            Template::Running { block } => Lengths { source: 0, prefix: source.min(block) + target.saturating_sub(1) },
        }
    }

    pub fn longest<'a>(&self, examples: impl IntoIterator<Item = &'a Example>) -> Lengths {
        let lengths = examples.into_iter().map(|example| self.lengths(example.source.len(), example.target.len()));
        lengths.fold(Lengths::default(), Lengths::max)
    }
}
