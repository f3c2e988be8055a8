//! Text to token ids and back, for both sides of a model.

use std::sync::Arc;

use super::{Example, Id, Markers, PublishedTokenizer, Splitter, Template, Tokens, Vocabulary};
use crate::nn::Side;

/// How each side's text becomes ids and back.
#[derive(Clone)]
pub struct Tokenizer {
    pub vocabularies: [Arc<Vocabulary>; 2],
    pub markers: Markers,
    pub template: Template,
    pub splitters: [Splitter; 2],
    /// A pretrained model's, which then does the work of the vocabularies and the splitters.
    pub published: Option<Arc<PublishedTokenizer>>,
}

impl Tokenizer {
    /// Each pair is for the source and the target.
    pub fn new(vocabularies: [Arc<Vocabulary>; 2], splitters: [Splitter; 2], template: Template) -> Self {
        let mut markers = Markers::FIRST_FOUR;
        if matches!(template, Template::Running { .. }) {
            markers.unused = markers.end.take();
        }
        Self { vocabularies, markers, template, splitters, published: None }
    }

    pub fn of_published(published: PublishedTokenizer, size: usize, markers: Markers, template: Template) -> Self {
        let unnamed = Self::of_rows([(); 2].map(|()| vec![String::new(); size]));
        let splitters = [Tokens::Subwords; 2].map(Splitter::new);
        Self { markers, template, splitters, published: Some(Arc::new(published)), ..unnamed }
    }

    pub fn reads_as_unknown(&self, side: Side, id: Id) -> bool {
        Some(self.vocabularies[side].as_read(id)) == self.markers.unknown
    }

    /// Whether it only frames a text. A gap to fill is part of the text.
    pub fn is_marker(&self, id: Id) -> bool {
        let Some(published) = &self.published else { return !self.markers.is_text(id) };
        published.is_special(id) && !self.is_gap(id) && Some(id) != self.markers.unknown
    }

    /// For running text: the most tokens that the model reads at once.
    pub fn block(&self) -> Option<usize> {
        if let Template::Running { block } = self.template { Some(block) } else { None }
    }

    /// Whether an answer runs straight on from its input, so that no answer is the right one.
    pub fn is_text(&self) -> bool {
        matches!(self.template, Template::Text | Template::Running { .. } | Template::Continuation)
    }

    /// For a worked example, whose tokens are the labels of its rows.
    pub fn of_rows(labels: [Vec<String>; 2]) -> Self {
        Self {
            vocabularies: labels.map(|labels| Arc::new(Vocabulary::of_rows(labels))),
            markers: Markers::default(),
            template: Template::EncoderDecoder,
            splitters: [Tokens::Spaces; 2].map(Splitter::new),
            published: None,
        }
    }

    /// How many ids the model has on each side.
    pub fn sizes(&self) -> [usize; 2] {
        self.vocabularies.each_ref().map(|vocabulary| vocabulary.size())
    }

    /// The ids, and the tokens that read as `<unk>`.
    pub fn read(&self, side: Side, text: &str) -> (Vec<Id>, Vec<String>) {
        if let Some(published) = &self.published {
            let ids = published.ids(text, side == Side::Source);
            return ids.map_or_else(|| (Vec::new(), vec![text.into()]), |ids| (ids, Vec::new()));
        }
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

    /// The text that the ids spell: a source as it would be typed, and a target up to any `<eos>`.
    pub fn text(&self, side: Side, ids: &[Id]) -> String {
        let before_end = &ids[..ids.iter().take_while(|&&id| !self.markers.is_end(id)).count()];
        match (&self.published, side) {
            (None, _) => self.splitters[side].join(before_end.iter().map(|&id| self.vocabularies[side].token(id))),
            (Some(published), Side::Source) => {
                let [before, after] = published.framing;
                published.text(ids.get(before..ids.len().saturating_sub(after)).unwrap_or_default())
            }
            (Some(published), Side::Target) if self.is_text() => published.continuation(before_end),
            (Some(published), Side::Target) => published.text(before_end),
        }
    }

    pub fn source_text(&self, example: &Example) -> String {
        self.text(Side::Source, &example.source)
    }

    pub fn target_text(&self, example: &Example) -> String {
        self.text(Side::Target, &example.target)
    }

    pub fn token(&self, side: Side, id: usize) -> &str {
        let id = id as Id;
        self.published.as_ref().map_or_else(|| self.vocabularies[side].token(id), |published| published.label(id))
    }

    /// What someone means who types a word to follow a prompt: GPT-2 has the space before a word in its token. Text in
    /// quotes is taken as it is.
    pub fn as_next_word(&self, typed: &str) -> String {
        if self.template != Template::Continuation {
            return typed.into();
        }
        if let Some(quoted) =
            typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|rest| !rest.is_empty())
        {
            return quoted.into();
        }
        let is_spaced = self.text(Side::Target, &self.read(Side::Target, typed).0).starts_with(' ');
        if typed.starts_with(char::is_alphanumeric) && !is_spaced { format!(" {typed}") } else { typed.into() }
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: Side) -> &'static str {
        self.splitters[side].gap()
    }
}
