//! BLEU on plain text, as sacreBLEU gives it by default (Post 2018): `tok:13a`, `case:mixed`, `smooth:exp`, `eff:no`.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex_lite::Regex;

use super::bleu::Bleu;
use crate::tokens::Id;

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

/// For pairs of an answer and its reference.
pub fn sacrebleu<S: AsRef<str>>(pairs: impl IntoIterator<Item = [S; 2]>) -> f64 {
    let mut total = Bleu::default();
    for pair in pairs {
        let mut seen = IndexSet::new();
        let [answer, reference] = pair.map(|text| {
            spaced(text.as_ref())
                .split_whitespace()
                .map(|word| seen.insert_full(word.to_string()).0 as Id)
                .collect::<Vec<_>>()
        });
        total.add(&Bleu::of(&answer, &[reference]));
    }
    if total.is_long_enough() { total.score() } else { 0.0 }
}

fn spaced(text: &str) -> String {
    let plain = SPELLINGS.iter().fold(text.trim_end().to_string(), |text, (from, to)| text.replace(from, to));
    SPACING.iter().fold(format!(" {plain} "), |text, (pattern, spaced)| pattern.replace_all(&text, *spaced).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_package() {
        let corpora: Vec<(Vec<[String; 2]>, f64)> =
            serde_json::from_str(include_str!("../../tests/reference/sacrebleu.json")).unwrap();
        assert!(corpora.len() >= 20);
        for (pairs, wanted) in corpora {
            let found = sacrebleu(pairs.clone());
            assert!((found - wanted).abs() < 1e-6, "{pairs:?}: {found}, not {wanted}");
        }
    }
}
