//! A pretrained model's own tokenizer, from its `tokenizer.json`.

use std::sync::OnceLock;

use super::Id;
use crate::error::{Error, Result};
use crate::panics::contain;

pub struct PublishedTokenizer {
    tokenizer: tokenizers::Tokenizer,
    /// How many markers it puts before a text, and after.
    pub framing: [usize; 2],
    /// A plain word. Decoders treat a first token apart, so a token is spelled after this one.
    anchor: Vec<Id>,
    labels: Vec<OnceLock<String>>,
    special: Vec<Id>,
    /// The markers that it puts round a text.
    frame: Vec<Id>,
}

impl PublishedTokenizer {
    /// `size` is how many ids the model has.
    pub fn read(name: &str, bytes: &[u8], size: usize) -> Result<Self> {
        let damaged = |cause| Error::new(format!("{name} is not a whole tokenizer: {cause}"));
        let mut tokenizer = checked(|| tokenizers::Tokenizer::from_bytes(bytes)).map_err(damaged)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        let framed = checked(|| tokenizer.encode_fast("a", true)).map_err(damaged)?;
        let anchor = checked(|| tokenizer.encode_fast("a", false)).map_err(damaged)?.get_ids().to_vec();
        let ids = tokenizer.get_vocab(true).into_values().chain(framed.get_ids().iter().copied());
        if let Some(last) = ids.max().filter(|&last| last as usize >= size) {
            return Err(Error::new(format!("{name} has ids up to {last}, but the model's vocab_size is {size}")));
        }
        let is_added = framed.get_special_tokens_mask();
        let before = is_added.iter().take_while(|&&flag| flag == 1).count();
        let framing = [before, is_added[before..].iter().filter(|&&flag| flag == 1).count()];
        let added = tokenizer.get_added_tokens_decoder().into_iter();
        let special = added.filter(|(_, token)| token.special).map(|(id, _)| id).collect();
        let frame = framed.get_ids().iter().zip(is_added).filter(|(_, flag)| **flag == 1).map(|(id, _)| *id).collect();
        Ok(Self { tokenizer, framing, frame, anchor, labels: vec![OnceLock::new(); size], special })
    }

    /// None for text that it has no tokens for, not even `<unk>`.
    pub fn ids(&self, text: &str, with_markers: bool) -> Option<Vec<Id>> {
        checked(|| self.tokenizer.encode_fast(text, with_markers)).ok().map(|encoding| encoding.get_ids().to_vec())
    }

    pub fn id(&self, token: &str) -> Option<Id> {
        self.tokenizer.token_to_id(token)
    }

    pub fn is_special(&self, id: Id) -> bool {
        self.special.contains(&id)
    }

    pub fn text(&self, ids: &[Id]) -> String {
        checked(|| self.tokenizer.decode(ids, false)).unwrap_or_default()
    }

    /// As it reads after other text, with any space before it.
    pub fn continuation(&self, ids: &[Id]) -> String {
        let whole = self.text(&[&self.anchor, ids].concat());
        whole.strip_prefix(&self.text(&self.anchor)).map_or_else(|| self.text(ids), String::from)
    }

    /// A token as people read it: ` the`, and not `Ġthe`.
    pub fn label(&self, id: Id) -> &str {
        self.labels[id as usize].get_or_init(|| match (self.tokenizer.id_to_token(id), self.continuation(&[id])) {
            (None, _) => format!("<unused {id}>"),
            (Some(raw), spelled) if self.frame.contains(&id) || spelled.is_empty() => raw,
            (Some(raw), spelled) if spelled.contains('\u{FFFD}') => part_of_a_letter(&raw).unwrap_or(raw),
            (_, spelled) => spelled,
        })
    }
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
