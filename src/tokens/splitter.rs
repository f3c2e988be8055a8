//! Cutting text into tokens.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::Subwords;
use crate::text;

/// A word is cut after so many letters before its subwords are found, so that text without spaces stays quick.
const LONGEST_WORD: usize = 32;

named! {
    /// How text is cut into tokens.
    Tokens {
        Characters = "characters", Decomposed = "decomposed", Words = "words", Spaces = "spaces", Subwords = "subwords",
    }
}

#[derive(Clone, Debug)]
pub struct Splitter {
    pub tokens: Tokens,
    pub lowercase: bool,
    /// For running text: line ends are tokens, and white space is not tidied.
    pub keeps_lines: bool,
    /// None until they have been learned, and meanwhile a word is one token.
    pub subwords: Option<Arc<Subwords>>,
}

impl Splitter {
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, lowercase: false, keeps_lines: false, subwords: None }
    }

    /// The text that [`Self::split`] takes.
    pub fn prepare(&self, text: &str) -> String {
        let cased = if self.lowercase { &text.to_lowercase() } else { text };
        let tidied = if self.keeps_lines { text::composed(cased.replace('\u{FEFF}', "")) } else { text::tidy(cased) };
        match self.tokens {
            Tokens::Decomposed => tidied.nfd().collect(),
            // A subword carries the space before it, and the first word should look like any other.
            Tokens::Subwords if !self.keeps_lines && !tidied.is_empty() => format!(" {tidied}"),
            _ => tidied,
        }
    }

    pub fn split<'a>(&self, text: &'a str) -> Vec<&'a str> {
        self.split_at_most(text, usize::MAX)
    }

    /// Stops after `most` tokens, so that one endless line costs no memory.
    pub fn split_at_most<'a>(&self, text: &'a str, most: usize) -> Vec<&'a str> {
        match self.tokens {
            Tokens::Characters if !text::is_simple(text) => text.graphemes(true).take(most).collect(),
            Tokens::Characters | Tokens::Decomposed => text.split_inclusive(|_| true).take(most).collect(),
            Tokens::Spaces => text.split_inclusive('\n').flat_map(spaced_words).take(most).collect(),
            Tokens::Words if text::is_simple(text) => words(text, text.split_inclusive(|_| true), most),
            Tokens::Words => words(text, text.graphemes(true), most),
            Tokens::Subwords => {
                let cut = |word| self.subwords.as_ref().map_or_else(|| vec![word], |subwords| subwords.split(word));
                words_with_spaces(text).flat_map(cut).take(most).collect()
            }
        }
    }

    pub fn gap(&self) -> &'static str {
        if matches!(self.tokens, Tokens::Words | Tokens::Spaces) { " " } else { "" }
    }

    pub fn join<'a>(&self, tokens: impl Iterator<Item = &'a str>) -> String {
        let joined = text::composed(tokens.collect::<Vec<_>>().join(self.gap()));
        match (self.tokens, self.keeps_lines) {
            (Tokens::Subwords, false) => joined.trim_start().into(),
            (Tokens::Words | Tokens::Spaces, true) => joined.replace(" \n", "\n").replace("\n ", "\n"),
            _ => joined,
        }
    }
}

/// The words of a line, and then its end.
fn spaced_words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().chain(line.ends_with('\n').then_some("\n"))
}

/// Runs of letters, and single other signs, each with any one space before it. Together they spell the text.
fn words_with_spaces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let space = usize::from(text.starts_with(' ') && text[1..].starts_with(|next: char| !next.is_whitespace()));
        let mut letters = text[space..].graphemes(true);
        let first = letters.next()?;
        let is_letter = |letter: &&str| letter.starts_with(is_in_words);
        let more = letters.take_while(is_letter).take(if is_letter(&first) { LONGEST_WORD - 1 } else { 0 });
        let whole = space + first.len() + more.map(str::len).sum::<usize>();
        let word;
        (word, text) = text.split_at(text.floor_char_boundary(whole.min(8 * LONGEST_WORD)));
        Some(word)
    })
}

/// The commonest letters outside ASCII are named first, to spare them a search of Unicode's tables.
fn is_in_words(letter: char) -> bool {
    matches!(letter, '_' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ˁ' | 'Ѐ'..='ҁ' | '一'..='鿿' | '가'..='힣')
        || letter.is_alphanumeric()
}

/// Punctuation stands apart, but an apostrophe or a hyphen between two letters stays in its word.
fn words<'a>(text: &'a str, letters: impl Iterator<Item = &'a str>, most: usize) -> Vec<&'a str> {
    let is_letter = |text: &str| text.starts_with(is_in_words);
    let mut tokens = Vec::new();
    let mut word_start = None;
    let mut offset = 0;
    for letter in letters {
        let end = offset + letter.len();
        let joins = word_start.is_some() && matches!(letter, "'" | "’" | "-" | "‐" | "‑") && is_letter(&text[end..]);
        if is_letter(letter) || joins {
            word_start.get_or_insert(offset);
        } else {
            tokens.extend(word_start.take().map(|start| &text[start..offset]));
            if letter != " " {
                tokens.push(letter);
            }
        }
        offset = end;
        if tokens.len() >= most {
            return tokens;
        }
    }
    tokens.extend(word_start.map(|start| &text[start..]));
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(tokens: Tokens, text: &str) -> String {
        let splitter = Splitter::new(tokens);
        splitter.split(&splitter.prepare(text)).join("|")
    }

    #[test]
    fn the_short_cut_for_letters_agrees_with_unicode() {
        assert!(('\0'..=char::MAX).all(|letter| is_in_words(letter) == (letter.is_alphanumeric() || letter == '_')));
    }

    #[test]
    fn running_text_is_spelled_back_with_its_lines() {
        for tokens in [Tokens::Characters, Tokens::Decomposed, Tokens::Words, Tokens::Spaces, Tokens::Subwords] {
            let splitter = Splitter { keeps_lines: true, ..Splitter::new(tokens) };
            let text = if splitter.gap().is_empty() { "to be,\n\n  or 한 " } else { "to be\n\nor 한\n" };
            assert_eq!(splitter.join(splitter.split(&splitter.prepare(text)).into_iter()), text);
        }
    }

    #[test]
    fn each_way_of_cutting() {
        assert_eq!(cut(Tokens::Words, " L'œuf, 'well-done' -  oui\u{a0}!"), "L'œuf|,|'|well-done|'|-|oui|!");
        assert_eq!(cut(Tokens::Characters, "e\u{301}한 👍🏽"), "é|한| |👍🏽");
        assert_eq!(cut(Tokens::Decomposed, "한"), "\u{1112}|\u{1161}|\u{11AB}");
        assert_eq!(cut(Tokens::Spaces, "k a̠\tŋ!"), "k|a̠|ŋ!");
        assert_eq!(cut(Tokens::Subwords, "L'œuf,  \"oui\""), " L|'|œuf|,| \"|oui|\"");
    }
}
