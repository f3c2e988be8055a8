//! Text to token ids and back, for both sides of a model.

use std::sync::Arc;

use super::{Codec, Example, Id, LearnedCodec, Markers, PublishedTokenizer, Splitter, Template, Tokens, Vocabulary};
use crate::error::{Error, Result};
use crate::limits::INPUT_BYTES;
use crate::nn::Side;
use crate::text::{bytes, excerpt, is_written_without_spaces};

/// A codec, and what the model makes of its markers.
#[derive(Clone)]
pub struct Tokenizer {
    pub codec: Arc<dyn Codec>,
    pub markers: Markers,
    pub template: Template,
}

impl Tokenizer {
    /// Each pair is for the source and the target.
    pub fn new(vocabularies: [Arc<Vocabulary>; 2], splitters: [Splitter; 2], template: Template) -> Self {
        let mut markers = Markers::FIRST_FOUR;
        if matches!(template, Template::Running { .. }) {
            markers.unused = markers.end.take();
        }
        Self { codec: Arc::new(LearnedCodec { vocabularies, splitters }), markers, template }
    }

    /// For the tasks that made it, which know its kind.
    pub fn codec_as<Kind: Codec>(&self) -> Option<&Kind> {
        (&*self.codec as &dyn std::any::Any).downcast_ref()
    }

    pub fn learned(&self) -> &LearnedCodec {
        self.codec_as().expect("a model that trains here has learned its tokens")
    }

    pub fn reads_as_unknown(&self, side: Side, id: Id) -> bool {
        Some(self.codec.as_read(side, id)) == self.markers.unknown
    }

    /// Whether it only frames a text. A gap to fill is part of the text.
    pub fn is_marker(&self, id: Id) -> bool {
        let is_marked = self.codec.is_special(id) || !self.markers.is_text(id);
        is_marked && !self.is_mask_token(id) && Some(id) != self.markers.unknown
    }

    /// The same for each token of a sequence, with all that a chat's template wrote.
    pub fn markers_in(&self, ids: &[Id]) -> Vec<bool> {
        let written =
            self.codec_as::<PublishedTokenizer>().map(|codec| codec.written_by_template(ids)).unwrap_or_default();
        ids.iter()
            .enumerate()
            .map(|(position, &id)| self.is_marker(id) || written.get(position) == Some(&true))
            .collect()
    }

    pub fn is_chat(&self) -> bool {
        self.codec_as::<PublishedTokenizer>().is_some_and(|codec| codec.chat().is_some())
    }

    /// Whether an answer's first token follows the input's last word directly.
    fn continues_words(&self) -> bool {
        self.template == Template::Continuation && !self.is_chat()
    }

    /// For running text: the most tokens that the model reads at once.
    pub fn block(&self) -> Option<usize> {
        if let Template::Running { block } = self.template { Some(block) } else { None }
    }

    /// Whether an answer runs straight on from its input, so that no answer is the right one.
    pub fn is_text(&self) -> bool {
        matches!(self.template, Template::Text | Template::Running { .. } | Template::Continuation)
    }

    /// Whether a text is looked at by itself, unless an answer to it is asked for.
    pub fn only_reads_input(&self) -> bool {
        self.template == Template::Continuation
    }

    /// For a worked example, whose tokens are the labels of its rows.
    pub fn of_rows(labels: [Vec<String>; 2]) -> Self {
        let vocabularies = labels.map(|labels| Arc::new(Vocabulary::of_rows(labels)));
        let spaced = Self::new(vocabularies, [Tokens::Spaces; 2].map(Splitter::new), Template::EncoderDecoder);
        Self { markers: Markers::default(), ..spaced }
    }

    /// How many ids the model has on each side.
    pub fn sizes(&self) -> [usize; 2] {
        Side::BOTH.map(|side| self.codec.size(side))
    }

    /// The ids, and the tokens that read as `<unk>`.
    pub fn read(&self, side: Side, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        check_size(text)?;
        let (ids, unknown) = self.codec.encode(side, text)?;
        Ok((if side == Side::Target { self.without_added(&ids).into() } else { ids }, unknown))
    }

    /// As [`Self::read`], for the target of a prompt whose ids are `source`. A pretrained decoder reads the two as one
    /// text. A token that spans both belongs to the target, so `source` may lose its end.
    pub fn read_target(&self, prompt: &str, source: &mut Vec<Id>, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        check_size(text)?;
        let joined = (self.is_text() && !text.is_empty()).then(|| self.codec.encode_joined(&format!("{prompt}{text}")));
        if let Some(mut whole) = joined.flatten().transpose()? {
            let shared = source.iter().zip(&whole).take_while(|(own, joint)| own == joint).count();
            if shared > 0 && !prompt.is_empty() {
                source.truncate(shared);
                return Ok((whole.split_off(shared), Vec::new()));
            }
        }
        let (target, unknown) = self.read(Side::Target, text)?;
        Ok((self.place_labels(prompt, source, target)?, unknown))
    }

    /// A notice, if a target that lacks its space would run into the prompt's last word.
    pub fn glued(&self, prompt: &str, target: &str) -> Option<String> {
        let ends_a_word = prompt.ends_with(|last: char| is_of_a_word(last) || ".,:;!?".contains(last));
        let is_glued = self.continues_words() && ends_a_word && target.starts_with(is_of_a_word);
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
        self.codec.decode(side, if side == Side::Source { ids } else { before_end }, self.is_text())
    }

    /// An answer to score as text: without a pretrained model's special tokens, such as `<unk>`.
    pub fn plain_text(&self, ids: &[Id]) -> String {
        let is_special = |id: Id| self.codec.is_special(id) && self.labels().is_none();
        self.text(Side::Target, &ids.iter().copied().filter(|&id| !is_special(id)).collect::<Vec<_>>())
    }

    pub fn source_text(&self, example: &Example) -> String {
        self.text(Side::Source, &example.source)
    }

    pub fn target_text(&self, example: &Example) -> String {
        self.text(Side::Target, &example.target)
    }

    pub fn token(&self, side: Side, id: usize) -> &str {
        self.codec.token(side, id as Id)
    }

    /// What someone means who types a word to follow a prompt: GPT-2 has the space before a word in its token. Text in
    /// quotes is taken as it is.
    pub fn as_next_word(&self, typed: &str) -> String {
        if !self.continues_words() {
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
        let Template::MaskedLm { mask: Some(mask), .. } = self.template else { return None };
        Some(self.token(Side::Source, mask as usize).trim())
    }

    /// Why a model that continues no text has no answer to an input.
    pub fn nothing_masked(&self) -> Error {
        match self.mask_token() {
            Some(mask) => {
                Error::new("this model continues no text: it fills gaps").help(format!("put {mask} in the input"))
            }
            None => Error::new("this model predicts no tokens, so only its attention can be shown"),
        }
    }

    /// What goes between two tokens in text.
    pub fn gap(&self, side: Side) -> &'static str {
        self.codec.gap(side)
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
