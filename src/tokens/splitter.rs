//! Cutting text into tokens.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::text;

named! {
    /// How text is cut into tokens.
    Tokens { Characters = "characters", Decomposed = "decomposed", Words = "words", Spaces = "spaces" }
}

#[derive(Clone, Copy, Debug)]
pub struct Splitter {
    pub tokens: Tokens,
    pub lowercase: bool,
}

impl Splitter {
    /// The text that [`Self::split`] takes.
    pub fn prepare(self, text: &str) -> String {
        let tidied = if self.lowercase { text::tidy(&text.to_lowercase()) } else { text::tidy(text) };
        if self.tokens == Tokens::Decomposed { tidied.nfd().collect() } else { tidied }
    }

    pub fn split(self, text: &str) -> Vec<&str> {
        self.split_at_most(text, usize::MAX)
    }

    /// Stops after `most` tokens, so that one endless line costs no memory.
    pub fn split_at_most(self, text: &str, most: usize) -> Vec<&str> {
        match self.tokens {
            Tokens::Characters if !text::is_simple(text) => text.graphemes(true).take(most).collect(),
            Tokens::Characters | Tokens::Decomposed => text.split_inclusive(|_| true).take(most).collect(),
            Tokens::Spaces => text.split_whitespace().take(most).collect(),
            Tokens::Words if text::is_simple(text) => words(text, text.split_inclusive(|_| true), most),
            Tokens::Words => words(text, text.graphemes(true), most),
        }
    }

    pub fn gap(self) -> &'static str {
        if matches!(self.tokens, Tokens::Words | Tokens::Spaces) { " " } else { "" }
    }

    pub fn join<'a>(self, tokens: impl Iterator<Item = &'a str>) -> String {
        text::composed(tokens.collect::<Vec<_>>().join(self.gap()))
    }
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
        let splitter = Splitter { tokens, lowercase: false };
        splitter.split(&splitter.prepare(text)).join("|")
    }

    #[test]
    fn the_short_cut_for_letters_agrees_with_unicode() {
        assert!(('\0'..=char::MAX).all(|letter| is_in_words(letter) == (letter.is_alphanumeric() || letter == '_')));
    }

    #[test]
    fn each_way_of_cutting() {
        assert_eq!(cut(Tokens::Words, " L'œuf, 'well-done' -  oui\u{a0}!"), "L'œuf|,|'|well-done|'|-|oui|!");
        assert_eq!(cut(Tokens::Characters, "e\u{301}한 👍🏽"), "é|한| |👍🏽");
        assert_eq!(cut(Tokens::Decomposed, "한"), "\u{1112}|\u{1161}|\u{11AB}");
        assert_eq!(cut(Tokens::Spaces, "k a̠\tŋ!"), "k|a̠|ŋ!");
    }
}
