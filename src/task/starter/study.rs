//! Which tokens suit one side of a file.

use std::collections::HashSet;

use crate::tokens::{Splitter, Tokens};

pub struct SideStudy {
    pub tokens: Tokens,
    pub distinct: usize,
    /// 99 in 100 are no longer than this.
    pub long: usize,
    /// It came cut into subwords, or with markers.
    pub is_cut: bool,
}

impl SideStudy {
    pub fn of(texts: &[&str], rows: usize, asked: Option<Tokens>) -> Self {
        let is_cut = is_already_cut(texts);
        let cut = |tokens| {
            let splitter = Splitter::new(tokens);
            let prepared: Vec<String> = texts.iter().map(|text| splitter.prepare(text)).collect();
            let pieces: Vec<Vec<&str>> = prepared.iter().map(|text| splitter.split(text)).collect();
            let mut lengths: Vec<usize> = pieces.iter().map(Vec::len).collect();
            lengths.sort_unstable();
            let distinct = pieces.iter().flatten().collect::<HashSet<_>>().len();
            let long = lengths.get(lengths.len() * 99 / 100).copied().unwrap_or(0);
            (Self { tokens, distinct, long, is_cut }, lengths.iter().sum::<usize>())
        };
        let (spaced, words) = cut(Tokens::Spaces);
        let (letters, letter_count) = cut(Tokens::Characters);
        let hangul = texts.iter().flat_map(|text| text.chars()).filter(|letter| ('가'..='힣').contains(letter)).count();
        let several_words = words >= 2 * texts.len();
        let korean = 2 * hangul > letter_count;
        // A few symbols that come again and again, with spaces between: phonemes, say.
        let few_symbols = spaced.distinct <= 200 && words >= 10 * spaced.distinct && letter_count <= 3 * words;
        let words_pay = rows >= 200 || letters.long > 64 || words >= 3 * spaced.distinct;
        if let Some(tokens) = asked {
            cut(tokens).0
        } else if is_cut || (several_words && few_symbols) {
            spaced
        } else if korean {
            // Korean words take too many endings to be learned whole, so sentences go by syllable and words by jamo.
            if several_words { letters } else { cut(Tokens::Decomposed).0 }
        } else if several_words && words_pay {
            cut(Tokens::Words).0
        } else {
            letters
        }
    }

    pub fn describe(&self) -> &'static str {
        match self.tokens {
            Tokens::Characters => "characters",
            Tokens::Decomposed => "decomposed letters",
            Tokens::Words => "words",
            Tokens::Subwords => "subwords",
            Tokens::Spaces if self.is_cut => "the pieces that it came cut into",
            Tokens::Spaces => "symbols between spaces",
        }
    }
}

/// By a subword tool (`ott@@ er`, `▁ott er`, `ott ##er`), or with markers such as `<start>` at its ends.
fn is_already_cut(texts: &[&str]) -> bool {
    let is_subword = |piece: &str| {
        let rest = piece.strip_suffix("@@").or(piece.strip_prefix("##")).or(piece.strip_prefix(['▁', 'Ġ']));
        rest.is_some_and(|rest| rest.contains(char::is_alphabetic))
    };
    let is_marker = |piece: &str| {
        let within = |open: char, close: char| piece.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        let name = within('<', '>').or(within('[', ']')).unwrap_or_default().trim_start_matches('/');
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_|".contains(letter))
    };
    let has_marker = |text: &str| {
        let ends = text.split_once(' ').zip(text.rsplit_once(' '));
        ends.is_some_and(|((first, _), (_, last))| is_marker(first) || is_marker(last))
    };
    let with_subwords = texts.iter().filter(|text| text.split(' ').any(is_subword)).count();
    let with_markers = texts.iter().filter(|text| has_marker(text)).count();
    10 * with_subwords > texts.len() || 2 * with_markers > texts.len()
}
