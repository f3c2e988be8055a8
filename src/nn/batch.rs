//! Examples as the model reads them: with markers, one after another.

use super::Model;
use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{Fault, ModelConfig};
use crate::task::{EOS, Example, Id, PAD, SOS, SOURCE, TARGET, UNK};
use crate::tensor::Span;

#[derive(Clone, Debug, Default)]
pub struct Sequences {
    pub ids: Vec<usize>,
    pub spans: Vec<Span>,
    /// Each one's length before padding.
    pub real: Vec<usize>,
}

impl Sequences {
    pub fn push(&mut self, ids: impl IntoIterator<Item = usize>, pad_to: usize) {
        let start = self.ids.len();
        self.ids.extend(ids);
        let real = self.ids.len() - start;
        self.ids.resize(start + real.max(pad_to), PAD as usize);
        self.spans.push(Span { start, len: real.max(pad_to) });
        self.real.push(real);
    }

    pub fn of(&self, example: usize) -> &[usize] {
        &self.ids[self.spans[example].range()]
    }
}

/// The lengths to pad to. Padding is masked and so changes nothing, unless a fault reads it: by default there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding {
    pub source: usize,
    pub prefix: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// `source <eos>`; nothing for a decoder-only model.
    pub source: Sequences,
    /// `<sos> target`, or `<sos> source <eos> target`.
    pub prefix: Sequences,
    /// `target <eos>`
    pub labels: Vec<usize>,
    pub label_spans: Vec<Span>,
}

impl Batch {
    /// The position in an example's prefix that predicts its first label.
    pub fn first_labelled(&self, example: usize) -> usize {
        self.prefix.real[example] - self.label_spans[example].len
    }

    pub(super) fn labelled_rows(&self) -> Vec<usize> {
        let rows = |(example, span): (usize, &Span)| {
            span.start + self.first_labelled(example)..span.start + self.prefix.real[example]
        };
        self.prefix.spans.iter().enumerate().flat_map(rows).collect()
    }

    /// What the decoder has before it writes anything.
    pub(super) fn prompt(&self, example: usize) -> &[usize] {
        &self.prefix.of(example)[..=self.first_labelled(example)]
    }
}

impl Model {
    pub fn batch<'a>(&self, examples: impl IntoIterator<Item = &'a Example>, padding: Padding) -> Batch {
        let read = |side: usize, ids: &'a [Id]| {
            ids.iter().map(move |&id| if (id as usize) < self.vocabulary[side] { id } else { UNK } as usize)
        };
        let mut batch = Batch::default();
        let [sos, eos] = [SOS, EOS].map(|marker| [marker as usize]);
        for example in examples {
            let source = read(SOURCE, &example.source);
            let target = read(TARGET, &example.target);
            if self.config.is_decoder_only() {
                let closing = eos.into_iter().filter(|_| !self.is_text);
                batch.prefix.push(sos.into_iter().chain(source).chain(closing).chain(target.clone()), padding.prefix);
            } else {
                batch.source.push(source.chain(eos), padding.source);
                batch.prefix.push(sos.into_iter().chain(target.clone()), padding.prefix);
            }
            batch.label_spans.push(Span { start: batch.labels.len(), len: example.target.len() + 1 });
            batch.labels.extend(target.chain(eos));
        }
        batch
    }

    /// The encoder's and the decoder's lengths, markers included, for so many source and target tokens.
    pub fn lengths(&self, source: usize, target: usize) -> [usize; 2] {
        if self.config.is_decoder_only() {
            [0, 1 + source + usize::from(!self.is_text) + target]
        } else {
            [source + 1, target + 1]
        }
    }

    /// Refuses an example that learned positions or the memory limit have no room for.
    pub fn check_fits(&self, example: &Example, padding: Padding) -> Result<()> {
        let [source, prefix] = self.lengths(example.source.len(), example.target.len());
        let lengths = [source.max(padding.source), prefix.max(padding.prefix)];
        let longest = lengths[0].max(lengths[1]);
        if let Some(limit) = self.position_limit().filter(|limit| longest > *limit) {
            return Err(Error::new(format!(
                "this input takes {longest} positions with its markers, but model.max_positions is {limit}"
            )));
        }
        if self.bytes_per_example(lengths) > limits::MEMORY_BYTES as f64 {
            Err(Error::new(format!("an input of {longest} tokens would take this model past the memory limit")))
        } else {
            Ok(())
        }
    }

    /// The padding that would make these examples one rectangle.
    pub fn full_padding<'a>(&self, examples: impl IntoIterator<Item = &'a Example>) -> Padding {
        let lengths = examples.into_iter().map(|example| self.lengths(example.source.len(), example.target.len()));
        let [source, prefix] = lengths.fold([0, 0], |[a, b], [source, prefix]| [a.max(source), b.max(prefix)]);
        // An RNN's decoder never looks ahead, so padding after its last token could change nothing.
        Padding { source, prefix: if matches!(self.config, ModelConfig::Rnn(_)) { 0 } else { prefix } }
    }

    /// The padding that a whole batch is computed with.
    pub fn padding<'a>(&self, examples: impl IntoIterator<Item = &'a Example>) -> Padding {
        let reads_padding = self.has_fault(Fault::UnmaskedPadding) || self.has_fault(Fault::ScrambledHeads);
        if reads_padding { self.full_padding(examples) } else { Padding::default() }
    }

    /// What `pad_to` asks for: the sequence that holds the input is padded.
    pub fn padding_to(&self, length: usize) -> Padding {
        if self.config.is_decoder_only() {
            Padding { source: 0, prefix: length }
        } else {
            Padding { source: length, prefix: 0 }
        }
    }
}
