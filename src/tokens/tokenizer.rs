//! Text to token ids and back, for both sides of a model.

use std::sync::Arc;

use super::{Example, Id, Markers, PublishedTokenizer, Splitter, Template, Tokens, Vocabulary};
use crate::error::{Error, Result};
use crate::limits::INPUT_BYTES;
use crate::nn::Side;
use crate::text::{bytes, excerpt, is_written_without_spaces};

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
    pub fn read(&self, side: Side, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        check_size(text)?;
        if let Some(published) = &self.published {
            let ids = published.ids(text)?;
            let ids = if side == Side::Source { published.framed(&ids) } else { self.without_added(&ids).into() };
            return Ok((ids, Vec::new()));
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
        Ok((self.splitters[side].split(&prepared).into_iter().map(id).collect(), unknown))
    }

    /// As [`Self::read`], for the target of a prompt whose ids are `source`. A pretrained decoder reads the two as one
    /// text. A token that spans both belongs to the target, so `source` may lose its end.
    pub fn read_target(&self, prompt: &str, source: &mut Vec<Id>, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        check_size(text)?;
        if let Some(published) = self.published.as_ref().filter(|_| self.is_text() && !text.is_empty()) {
            let mut whole = published.opened(&published.ids(&format!("{prompt}{text}"))?);
            let shared = source.iter().zip(&whole).take_while(|(own, joint)| own == joint).count();
            if shared > 0 && !prompt.is_empty() {
                source.truncate(shared);
                return Ok((whole.split_off(shared), Vec::new()));
            }
        }
        self.read(Side::Target, text)
    }

    /// A notice, if a target that lacks its space would run into the prompt's last word.
    pub fn glued(&self, prompt: &str, target: &str) -> Option<String> {
        let ends_a_word = prompt.ends_with(|last: char| is_of_a_word(last) || ".,:;!?".contains(last));
        let is_glued = self.template == Template::Continuation && ends_a_word && target.starts_with(is_of_a_word);
        let last_word = prompt.split_whitespace().next_back().filter(|_| is_glued)?;
        let joined = format!("{last_word}{target}");
        // A word that the prompt has had already is being finished on purpose.
        if prompt.contains(&joined) {
            return None;
        }
        let [joined, target] = [&joined, target].map(excerpt);
        Some(format!(
            "\"{target}\" has no space before it, so the model reads \"{joined}\"; for a new word write \" {target}\""
        ))
    }

    /// The text that the ids spell: a source as it would be typed, and a target up to any `<eos>`.
    pub fn text(&self, side: Side, ids: &[Id]) -> String {
        let before_end = &ids[..ids.iter().take_while(|&&id| !self.markers.is_end(id)).count()];
        match (&self.published, side) {
            (None, _) => self.splitters[side].join(before_end.iter().map(|&id| self.vocabularies[side].token(id))),
            (Some(published), Side::Source) => published.text(published.unframed(ids)),
            (Some(published), Side::Target) if self.is_text() => published.continuation(before_end),
            (Some(published), Side::Target) => published.text(before_end),
        }
    }

    /// An answer to score as text: without a pretrained model's special tokens, such as `<unk>`.
    pub fn plain_text(&self, ids: &[Id]) -> String {
        let is_special =
            |id: Id| self.published.as_ref().is_some_and(|own| own.is_special(id) || Some(id) == self.markers.unknown);
        self.text(Side::Target, &ids.iter().copied().filter(|&id| !is_special(id)).collect::<Vec<_>>())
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
        if typed.starts_with(is_of_a_word) { format!(" {typed}") } else { typed.into() }
    }

    /// The token that stands for a gap to fill, as it is typed.
    pub fn mask_token(&self) -> Option<&str> {
        let Template::Gaps { mask: Some(mask), .. } = self.template else { return None };
        Some(self.token(Side::Source, mask as usize).trim())
    }

    /// Why a model that continues no text has no answer to an input.
    pub fn no_gap(&self) -> Error {
        match self.mask_token() {
            Some(mask) => {
                Error::new("this model continues no text: it fills gaps").help(format!("put {mask} in the input"))
            }
            None => Error::new("this model predicts no tokens, so only its attention can be shown"),
        }
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: Side) -> &'static str {
        self.splitters[side].gap()
    }
}

/// Of one that takes a space before it.
fn is_of_a_word(letter: char) -> bool {
    letter.is_alphanumeric() && !is_written_without_spaces(letter)
}

fn check_size(text: &str) -> Result<()> {
    if text.len() > INPUT_BYTES {
        return Err(Error::new(format!(
            "the text is {} long, and the limit is {}",
            bytes(text.len()),
            bytes(INPUT_BYTES)
        )));
    }
    Ok(())
}
