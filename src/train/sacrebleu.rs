//! BLEU on plain text, as sacreBLEU gives it by default (Post 2018): `case:mixed`, `smooth:exp`, `eff:no`.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::bleu::Bleu;
use crate::text::{is_chinese, is_written_without_spaces};
use crate::tokens::Id;

named! {
    /// How text is cut into words, under sacreBLEU's names.
    BleuTokenizer { Wmt = "13a", Chinese = "zh", Characters = "char" }
}

/// The rules of WMT's `mteval-v13a`, in order.
static SPACING: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    let rules = [
        // ASCII's signs stand apart, but for the apostrophe and these three:
        (r"([!-&(-+/:-@\[-`{-~])", " $1 "),
        // a full stop or a comma, unless it has a digit on both sides,
        (r"([^0-9])([.,])", "$1 $2 "),
        (r"([.,])([^0-9])", " $1 $2"),
        // and a hyphen, after a digit.
        (r"([0-9])(-)", "$1 $2 "),
    ];
    rules.map(|(pattern, spaced)| (Regex::new(pattern).expect("a fixed pattern"), spaced))
});
const SPELLINGS: [(&str, &str); 7] =
    [("<skipped>", ""), ("-\n", ""), ("\n", " "), ("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")];

impl BleuTokenizer {
    /// sacreBLEU takes `zh` for Chinese. For Japanese it needs a dictionary, so that and other scripts with no spaces
    /// go by character.
    pub fn suiting<'a>(references: impl Iterator<Item = &'a str>) -> Self {
        let [mut letters, mut unspaced, mut chinese] = [0_usize; 3];
        for letter in references.flat_map(str::chars).filter(|letter| letter.is_alphabetic()) {
            letters += 1;
            unspaced += usize::from(is_written_without_spaces(letter));
            chinese += usize::from(is_chinese(letter));
        }
        // One Chinese character says as much as several Latin letters.
        if 4 * unspaced <= letters {
            Self::Wmt
        } else if 10 * chinese > 9 * unspaced {
            Self::Chinese
        } else {
            Self::Characters
        }
    }

    pub fn words(self, text: &str) -> Vec<String> {
        let apart = |text: &str, stands_alone: fn(char) -> bool| {
            text.chars()
                .map(|letter| if stands_alone(letter) { format!(" {letter} ") } else { letter.into() })
                .collect()
        };
        let spaced: String = match self {
            Self::Wmt => {
                let plain =
                    SPELLINGS.iter().fold(text.trim_end().to_string(), |text, (from, to)| text.replace(from, to));
                with_signs_apart(format!(" {plain} "))
            }
            Self::Chinese => with_signs_apart(apart(text.trim(), is_apart_in_chinese)),
            Self::Characters => apart(text, |_| true),
        };
        spaced.split_whitespace().map(String::from).collect()
    }
}

fn with_signs_apart(text: String) -> String {
    SPACING.iter().fold(text, |text, (pattern, spaced)| pattern.replace_all(&text, *spaced).into())
}

/// The ranges as sacreBLEU applies them, which takes in general punctuation and leaves out the rarest characters.
fn is_apart_in_chinese(letter: char) -> bool {
    matches!(u32::from(letter),
        0x2001..=0x2A6D | 0x2E80..=0x2FDF | 0x2FF0..=0x303F | 0x3100..=0x312F | 0x31A0..=0x31EF | 0x3200..=0x4DB5
        | 0x4E00..=0x9FBB | 0xF900..=0xFA2D | 0xFA30..=0xFA6A | 0xFA70..=0xFAD9 | 0xFE10..=0xFE1F | 0xFE30..=0xFE4F
        | 0xFF00..=0xFFEF)
}

/// For each answer and its references.
pub fn sacrebleu(segments: impl IntoIterator<Item = (String, Vec<String>)>, tokenizer: BleuTokenizer) -> f64 {
    let mut total = Bleu::default();
    for (answer, references) in segments {
        let mut seen = IndexSet::new();
        let mut ids =
            |text: &String| tokenizer.words(text).into_iter().map(|word| seen.insert_full(word).0 as Id).collect();
        let references: Vec<Vec<Id>> = references.iter().map(&mut ids).collect();
        total.add(&Bleu::of(&ids(&answer), &references));
    }
    if total.is_long_enough() { total.score() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_package() {
        type Corpus = (Vec<(String, Vec<String>)>, BleuTokenizer, f64);
        let corpora: Vec<Corpus> = serde_json::from_str(include_str!("../../tests/reference/sacrebleu.json")).unwrap();
        assert!(corpora.len() >= 20);
        for (pairs, tokenizer, wanted) in corpora {
            let references = pairs.iter().flat_map(|(_, references)| references).map(String::as_str);
            assert_eq!(BleuTokenizer::suiting(references), tokenizer, "{pairs:?}");
            let found = sacrebleu(pairs.clone(), tokenizer);
            assert!((found - wanted).abs() < 1e-6, "{pairs:?}: {found}, not {wanted}");
        }
    }
}
