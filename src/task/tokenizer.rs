//! Text to token ids and back, for both sides of a task.

use std::sync::Arc;

use super::tokens::Splitter;
use super::{EOS, Example, Id, SOURCE, TARGET, UNK, Vocabulary};

/// How each side's text becomes ids and back.
#[derive(Clone)]
pub struct Tokenizer {
    pub vocabularies: [Arc<Vocabulary>; 2],
    pub(super) splitters: [Splitter; 2],
}

impl Tokenizer {
    /// The ids, and the tokens that read as `<unk>`.
    pub fn read(&self, side: usize, text: &str) -> (Vec<Id>, Vec<String>) {
        let prepared = self.splitters[side].prepare(text);
        let mut unknown = Vec::new();
        let vocabulary = &self.vocabularies[side];
        let id = |token: &str| {
            let id = vocabulary.id(token);
            if vocabulary.as_read(id) == UNK && !unknown.iter().any(|seen| seen == token) {
                unknown.push(token.to_string());
            }
            id
        };
        (self.splitters[side].split(&prepared).into_iter().map(id).collect(), unknown)
    }

    /// The text that the ids spell, up to any `<eos>`.
    pub fn text(&self, side: usize, ids: &[Id]) -> String {
        let tokens = ids.iter().take_while(|&&id| id != EOS).map(|&id| self.vocabularies[side].token(id));
        self.splitters[side].join(tokens)
    }

    pub fn source_text(&self, example: &Example) -> String {
        self.text(SOURCE, &example.source)
    }

    pub fn target_text(&self, example: &Example) -> String {
        self.text(TARGET, &example.target)
    }

    /// `source → target`
    pub fn pair_text(&self, example: &Example) -> String {
        format!("{} → {}", self.source_text(example), self.target_text(example))
    }

    pub fn token(&self, side: usize, id: usize) -> &str {
        self.vocabularies[side].token(id as Id)
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: usize) -> &'static str {
        self.splitters[side].gap()
    }
}
