//! Text to token ids and back, which ids are markers, and where the markers go.

mod batching;
mod chat;
mod classifying;
mod codec;
mod labels;
mod published;
mod splitter;
mod subwords;
mod template;
mod tokenizer;
mod vocabulary;

pub use chat::Chat;
pub use codec::{Codec, LearnedCodec};
pub use labels::Labels;
pub use published::PublishedTokenizer;
pub use splitter::{Splitter, Tokens};
pub use subwords::Subwords;
pub use template::{Classified, Template};
pub use tokenizer::Tokenizer;
pub use vocabulary::{Markers, Vocabulary, too_many};

pub type Id = u32;

/// Token ids, without markers. Only a pretrained model's source has those that its own tokenizer gave it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    pub source: Vec<Id>,
    pub target: Vec<Id>,
    /// The answer key, as (target position, source position). It is never trained on.
    pub links: Vec<(u16, u16)>,
}
