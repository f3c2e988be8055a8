//! Text to token ids and back, for both sides of a model.

use std::sync::Arc;

use super::{Example, Id, Markers, Splitter, Template, Tokens, Vocabulary};
use crate::nn::Side;

/// How each side's text becomes ids and back.
#[derive(Clone)]
pub struct Tokenizer {
    pub vocabularies: [Arc<Vocabulary>; 2],
    pub markers: Markers,
    pub template: Template,
    pub splitters: [Splitter; 2],
}

impl Tokenizer {
    /// Each pair is for the source and the target.
    pub fn new(vocabularies: [Arc<Vocabulary>; 2], splitters: [Splitter; 2], template: Template) -> Self {
        let mut markers = Markers::FIRST_FOUR;
        if matches!(template, Template::Running { .. }) {
            markers.unused = markers.end.take();
        }
        Self { vocabularies, markers, template, splitters }
    }

    /// For running text: the most tokens that the model reads at once.
    pub fn block(&self) -> Option<usize> {
        if let Template::Running { block } = self.template { Some(block) } else { None }
    }

    /// Whether an answer runs straight on from its input, so that no answer is the right one.
    pub fn is_text(&self) -> bool {
        matches!(self.template, Template::Text | Template::Running { .. })
    }

    /// For a worked example, whose tokens are the labels of its rows.
    pub fn of_rows(labels: [Vec<String>; 2]) -> Self {
        Self {
            vocabularies: labels.map(|labels| Arc::new(Vocabulary::of_rows(labels))),
            markers: Markers::default(),
            template: Template::EncoderDecoder,
            splitters: [Tokens::Spaces; 2].map(Splitter::new),
        }
    }

    /// How many ids the model has on each side.
    pub fn sizes(&self) -> [usize; 2] {
        self.vocabularies.each_ref().map(|vocabulary| vocabulary.size())
    }

    /// The ids, and the tokens that read as `<unk>`.
    pub fn read(&self, side: Side, text: &str) -> (Vec<Id>, Vec<String>) {
        let prepared = self.splitters[side].prepare(text);
        let mut unknown = Vec::new();
        let vocabulary = &self.vocabularies[side];
        let id = |token: &str| {
            let id = vocabulary.id(token);
            if vocabulary.reads_as_unknown(id) && !unknown.iter().any(|seen| seen == token) {
                unknown.push(token.to_string());
            }
            id
        };
        (self.splitters[side].split(&prepared).into_iter().map(id).collect(), unknown)
    }

    /// The text that the ids spell, up to any `<eos>`.
    pub fn text(&self, side: Side, ids: &[Id]) -> String {
        let tokens =
            ids.iter().take_while(|&&id| Some(id) != self.markers.end).map(|&id| self.vocabularies[side].token(id));
        self.splitters[side].join(tokens)
    }

    pub fn source_text(&self, example: &Example) -> String {
        self.text(Side::Source, &example.source)
    }

    pub fn target_text(&self, example: &Example) -> String {
        self.text(Side::Target, &example.target)
    }

    pub fn token(&self, side: Side, id: usize) -> &str {
        self.vocabularies[side].token(id as Id)
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: Side) -> &'static str {
        self.splitters[side].gap()
    }
}
