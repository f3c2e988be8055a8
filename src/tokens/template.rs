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
}
