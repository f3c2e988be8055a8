//! Text to token ids and back, by our own rules or by a pretrained model's.

use std::sync::Arc;

use itertools::Itertools;

use super::{Id, Splitter, Vocabulary};
use crate::error::Result;
use crate::nn::Side;

pub trait Codec: std::any::Any + Send + Sync {
    /// How many ids the model has.
    fn size(&self, side: Side) -> usize;

    /// The ids, and the tokens that read as `<unk>`. A source has any markers that the codec itself puts round it.
    fn encode(&self, side: Side, text: &str) -> Result<(Vec<Id>, Vec<String>)>;

    /// A prompt and what follows it, where they must be cut into tokens as one text.
    fn encode_joined(&self, _text: &str) -> Option<Result<Vec<Id>>> {
        None
    }

    /// The text that the ids spell. One that `follows` other text keeps any space before it.
    fn decode(&self, side: Side, ids: &[Id], follows: bool) -> String;

    fn token(&self, side: Side, id: Id) -> &str;

    /// A rare token has an id of its own, and the model reads `<unk>` in its place.
    fn as_read(&self, _: Side, id: Id) -> Id {
        id
    }

    /// Whether the codec marks it as no text, whatever the model's markers are.
    fn is_special(&self, _: Id) -> bool {
        false
    }

    /// What goes between two tokens in text.
    fn gap(&self, _: Side) -> &'static str {
        ""
    }
}

/// Made from the training data. Each pair is for the source and the target.
pub struct LearnedCodec {
    pub vocabularies: [Arc<Vocabulary>; 2],
    pub splitters: [Splitter; 2],
}

impl Codec for LearnedCodec {
    fn size(&self, side: Side) -> usize {
        self.vocabularies[side].size()
    }

    fn encode(&self, side: Side, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        let prepared = self.splitters[side].prepare(text);
        let tokens = self.splitters[side].split(&prepared);
        let vocabulary = &self.vocabularies[side];
        let unknown = tokens.iter().filter(|token| vocabulary.reads_as_unknown(vocabulary.id(token))).unique();
        Ok((tokens.iter().map(|token| vocabulary.id(token)).collect(), unknown.map(ToString::to_string).collect()))
    }

    fn decode(&self, side: Side, ids: &[Id], _: bool) -> String {
        self.splitters[side].join(ids.iter().map(|&id| self.token(side, id)))
    }

    fn token(&self, side: Side, id: Id) -> &str {
        self.vocabularies[side].token(id)
    }

    fn as_read(&self, side: Side, id: Id) -> Id {
        self.vocabularies[side].as_read(id)
    }

    fn gap(&self, side: Side) -> &'static str {
        self.splitters[side].gap()
    }
}
