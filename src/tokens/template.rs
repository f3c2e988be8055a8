//! Where the markers go round a source and its target.

use super::Id;

/// What a model reads, and what it predicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Template {
    /// `source <eos>` for the encoder, and `<sos> target` for the decoder. It predicts `target <eos>`, as the next two do.
    EncoderDecoder,
    /// `<sos> source <eos> target`
    DecoderOnly,
    /// `<sos> text`: a prompt runs straight on into what follows it.
    Text,
    /// A stretch of a longer text, with no markers. Its first token is the source, and its last is predicted but not read.
    Running { block: usize },
    /// A pretrained decoder: the source, and the target but for its last token. Nothing is added.
    Continuation,
    /// T5: the source as it is, and `start target` for the decoder. It predicts `target <eos>`.
    Translation { start: Id },
    /// BERT: the source alone. The target has a token for each `mask` in it; a model with none predicts nothing.
    /// The tokens after the first `separator` are the second text of a pair.
    MaskedLm { mask: Option<Id>, separator: Option<Id> },
    /// A classifier: the source alone, with a label for each token that is classified.
    Labels { of: Classified, is_decoder: bool, separator: Option<Id> },
}

/// The tokens whose vectors a classifier reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Classified {
    /// An encoder's `[CLS]`, which stands for the whole text.
    First,
    /// In a decoder only the last token has seen it all. Padding does not count.
    Last {
        pad: Option<Id>,
    },
    Each,
}
