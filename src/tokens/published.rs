//! A pretrained model's own tokenizer, from its `tokenizer.json`.

use std::sync::OnceLock;

use itertools::Itertools;

use super::{Chat, Codec, Id, Labels};
use crate::error::{Error, Result};
use crate::nn::Side;
use crate::panics::contain;
use crate::text::excerpt;

/// A long text is cut into pieces of about this many bytes: `tokenizers` takes a hundred times a text's size.
const PIECE: usize = 1 << 16;
/// A plain word. Tokenizers treat the start of a text apart, so what is to follow other text is put after this.
const ANCHOR: &str = "a";

pub struct PublishedTokenizer {
    tokenizer: tokenizers::Tokenizer,
    /// The markers that it puts before a text, and after.
    opening: Vec<Id>,
    closing: Vec<Id>,
    anchor: Vec<Id>,
    /// One for each id that the model has.
    labels: Vec<OnceLock<String>>,
    special: Vec<Id>,
    /// What it puts between the texts of a pair.
    between: Vec<Id>,
    /// With the ids of what the template itself writes.
    chat: Option<(Chat, Vec<Vec<Id>>)>,
    /// A classifier's, which are its targets.
    pub classes: Option<Labels>,
}

impl PublishedTokenizer {
    /// `size` is how many ids the model has.
    pub fn read(name: &str, bytes: &[u8], size: usize) -> Result<Self> {
        let damaged = |cause| Error::new(format!("{name} is not a whole tokenizer: {cause}"));
        let mut tokenizer = checked(|| tokenizers::Tokenizer::from_bytes(bytes)).map_err(damaged)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        let framed = checked(|| tokenizer.encode_fast(ANCHOR, true)).map_err(damaged)?;
        let anchor = checked(|| tokenizer.encode_fast(ANCHOR, false)).map_err(damaged)?.get_ids().to_vec();
        // An added token, such as one for padding, may have no embedding. It does no harm until it is typed.
        let ids = tokenizer.get_vocab(false).into_values().chain(framed.get_ids().iter().copied());
        if let Some(last) = ids.max().filter(|&last| last as usize >= size) {
            return Err(Error::new(format!("{name} has ids up to {last}, but the model's vocab_size is {size}")));
        }
        let flagged =
            || framed.get_ids().iter().zip(framed.get_special_tokens_mask()).map(|(id, flag)| (*id, *flag == 1));
        let opening: Vec<Id> = flagged().map_while(|(id, is_added)| is_added.then_some(id)).collect();
        let closing: Vec<Id> =
            flagged().skip(opening.len()).filter_map(|(id, is_added)| is_added.then_some(id)).collect();
        let added = tokenizer.get_added_tokens_decoder().into_iter();
        let special = added.filter(|(_, token)| token.special || token.content == "<unk>").map(|(id, _)| id).collect();
        let pair = checked(|| tokenizer.encode_fast((ANCHOR, ANCHOR), true))
            .map(|pair| pair.get_ids().to_vec())
            .unwrap_or_default();
        let inner = opening.len() + anchor.len()..pair.len().saturating_sub(anchor.len() + closing.len());
        let between = pair.get(inner).unwrap_or_default().iter().copied().filter(|&id| (id as usize) < size).collect();
        let labels = vec![OnceLock::new(); size];
        Ok(Self { tokenizer, opening, closing, anchor, labels, special, between, chat: None, classes: None })
    }

    /// From here on, a source is the last turn of a conversation.
    pub fn start_chat(&mut self, chat: Chat) -> Result<()> {
        let pieces = chat.own_pieces()?.iter().map(|piece| self.ids(piece)).collect::<Result<_>>()?;
        self.chat = Some((chat, pieces));
        Ok(())
    }

    pub fn chat(&self) -> Option<&Chat> {
        self.chat.as_ref().map(|(chat, _)| chat)
    }

    /// For each of a sequence's tokens, whether the chat's template wrote it.
    pub(super) fn written_by_template(&self, ids: &[Id]) -> Vec<bool> {
        let mut written = vec![false; ids.len()];
        let mut from = 0;
        for piece in self.chat.iter().flat_map(|(_, pieces)| pieces) {
            // A piece's last token may have merged with the message's first.
            let tries =
                [&piece[..], &piece[..piece.len().saturating_sub(1)]].into_iter().filter(|part| !part.is_empty());
            let found = tries
                .filter_map(|part| Some((ids[from..].windows(part.len()).position(|own| own == part)?, part.len())));
            if let Some((skipped, len)) = found.min_by_key(|(skipped, _)| *skipped) {
                written[from + skipped..][..len].fill(true);
                from += skipped + len;
            }
        }
        written
    }

    /// As it is typed between the texts of a pair. None if nothing is.
    pub fn between_a_pair(&self) -> Option<String> {
        Some(self.between.iter().map(|&id| self.token(Side::Source, id).trim()).collect::<String>())
            .filter(|text| !text.is_empty())
    }

    /// The position of each word's first token, in a source with its markers.
    pub(super) fn word_starts(&self, text: &str) -> Vec<usize> {
        let Ok(encoded) = checked(|| self.tokenizer.encode(text, false)) else { return Vec::new() };
        let added = if encoded.get_ids().starts_with(&self.opening) { 0 } else { self.opening.len() };
        let first_token = |word: &str| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            Some(added + encoded.get_offsets().iter().position(|(_, end)| *end > start)?)
        };
        text.split_whitespace().filter_map(first_token).collect()
    }

    /// The labels, if this side has them in place of tokens.
    fn classes_on(&self, side: Side) -> Option<&Labels> {
        self.classes.as_ref().filter(|_| side == Side::Target)
    }

    /// With no markers but those in the text.
    pub fn ids(&self, text: &str) -> Result<Vec<Id>> {
        let no_tokens = |_| Error::new(format!("the model's tokenizer has no tokens for \"{}\"", excerpt(text)));
        let ids = checked(|| self.tokenizer.encode_fast(text, false)).map_err(no_tokens)?.get_ids().to_vec();
        match ids.iter().find(|&&id| id as usize >= self.labels.len()) {
            Some(&id) => {
                let token = self.tokenizer.id_to_token(id).unwrap_or_default();
                Err(Error::new(format!("`{token}` was added to the tokenizer, but the model has no embedding for it")))
            }
            None => Ok(ids),
        }
    }

    /// The same, for a text of any length. Each piece starts at the space before a word, which no token crosses.
    pub fn ids_of_long(&self, mut text: &str) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        while !text.is_empty() {
            let (piece, rest) = text.split_at(piece_end(text));
            let anchored = (!ids.is_empty()).then(|| self.ids(&format!("{ANCHOR}{piece}"))).transpose()?;
            match anchored.as_ref().and_then(|anchored| anchored.strip_prefix(&self.anchor[..])) {
                Some(following) => ids.extend(following),
                None => ids.extend(self.ids(piece)?),
            }
            text = rest;
        }
        Ok(ids)
    }

    /// With the markers that go round a text, unless they were typed.
    pub fn framed(&self, ids: &[Id]) -> Vec<Id> {
        [&self.opening, self.unframed(ids), &self.closing].concat()
    }

    fn unframed<'a>(&self, ids: &'a [Id]) -> &'a [Id] {
        let ids = ids.strip_prefix(&self.opening[..]).unwrap_or(ids);
        ids.strip_suffix(&self.closing[..]).unwrap_or(ids)
    }

    /// The marker that ends a text, and so also the first text of a pair.
    pub fn separator(&self) -> Option<Id> {
        self.closing.last().copied().or_else(|| self.id("[SEP]"))
    }

    pub fn id(&self, token: &str) -> Option<Id> {
        self.tokenizer.token_to_id(token).filter(|&id| (id as usize) < self.labels.len())
    }

    fn text(&self, ids: &[Id]) -> String {
        checked(|| self.tokenizer.decode(ids, false)).unwrap_or_default()
    }

    /// As it reads after other text, with any space before it.
    fn continuation(&self, ids: &[Id]) -> String {
        let whole = self.text(&[&self.anchor, ids].concat());
        whole.strip_prefix(&self.text(&self.anchor)).map_or_else(|| self.text(ids), String::from)
    }
}

impl Codec for PublishedTokenizer {
    fn size(&self, side: Side) -> usize {
        self.classes_on(side).map_or(self.labels.len(), |classes| classes.names.len())
    }

    fn encode(&self, side: Side, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
        let ids = match (side, self.chat(), &self.classes) {
            (Side::Source, Some(chat), _) => self.ids(&chat.render(text)?)?,
            (Side::Source, None, _) => self.framed(&self.ids(text)?),
            (Side::Target, _, Some(classes)) => classes.read(text)?,
            (Side::Target, _, None) => self.ids(text)?,
        };
        Ok((ids, Vec::new()))
    }

    fn encode_joined(&self, text: &str) -> Option<Result<Vec<Id>>> {
        let opened = |ids: Vec<Id>| [&self.opening, ids.strip_prefix(&self.opening[..]).unwrap_or(&ids)].concat();
        self.chat.is_none().then(|| self.ids(text).map(opened))
    }

    fn decode(&self, side: Side, ids: &[Id], follows: bool) -> String {
        match (side, self.chat(), &self.classes) {
            (Side::Source, Some(chat), _) => chat.input_of(&self.text(ids)).into(),
            (Side::Source, None, _) => self.text(self.unframed(ids)),
            (Side::Target, _, Some(classes)) => {
                ids.iter().filter(|&&id| id != classes.unscored()).map(|&id| classes.name(id)).join(" ")
            }
            (Side::Target, None, None) if follows => self.continuation(ids),
            (Side::Target, ..) => self.text(ids),
        }
    }

    fn gap(&self, side: Side) -> &'static str {
        if self.classes_on(side).is_some() { " " } else { "" }
    }

    fn is_special(&self, id: Id) -> bool {
        self.special.contains(&id)
    }

    /// As people read it: ` the`, and not `Ġthe`.
    fn token(&self, side: Side, id: Id) -> &str {
        if let Some(classes) = self.classes_on(side) {
            return classes.name(id);
        }
        self.labels[id as usize].get_or_init(|| match (self.tokenizer.id_to_token(id), self.continuation(&[id])) {
            (None, _) => format!("<unused {id}>"),
            (Some(raw), spelled) if self.opening.contains(&id) || self.closing.contains(&id) || spelled.is_empty() => {
                raw
            }
            (Some(raw), spelled) if spelled.contains('\u{FFFD}') => part_of_a_letter(&raw).unwrap_or(raw),
            (_, spelled) => spelled,
        })
    }
}

/// Text with no spaces is cut between any two letters.
fn piece_end(text: &str) -> usize {
    if text.len() <= 2 * PIECE {
        return text.len();
    }
    let is_between_words = |three: &[u8]| matches!(three, [before, b' ', after] if *before > b' ' && *after > b' ');
    let found = text.as_bytes()[PIECE..2 * PIECE].windows(3).position(is_between_words);
    found.map_or(text.floor_char_boundary(PIECE), |at| PIECE + at + 1)
}

/// `tokenizers` trusts its file, and panics on some that are damaged.
fn checked<T>(call: impl FnOnce() -> tokenizers::Result<T>) -> tokenizers::Result<T> {
    contain(call)?
}

/// The bytes of a token that is no whole letter, such as `<EC 84>`. GPT-2 spells a printable byte as itself, and the
/// nth of the others as U+0100 + n. None for a tokenizer that writes its bytes out already.
fn part_of_a_letter(raw: &str) -> Option<String> {
    let unprintable = || (0..=u8::MAX).filter(|byte| !matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..));
    let byte = |sign: char| u8::try_from(sign).ok().or_else(|| unprintable().nth(sign as usize - 0x100));
    let bytes: Vec<u8> = raw.chars().map(byte).collect::<Option<_>>().filter(|_| !raw.is_ascii())?;
    let (space, rest) = bytes.strip_prefix(b" ").map_or(("", &bytes[..]), |rest| (" ", rest));
    Some(format!("{space}<{}>", rest.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")))
}
