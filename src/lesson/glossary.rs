//! The words of the course: each in plain terms, beside the field's own.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::language;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// As papers and libraries say it.
    pub term: String,
    plain: String,
    /// Other spellings that a slide or the screen uses.
    #[serde(default)]
    pub also: Vec<String>,
    means: String,
}

impl Term {
    /// The English, and beside it the screen's language's.
    pub fn name(&self) -> String {
        let own = language::current().glossary.get(&self.term);
        if own == self.term { own.into() } else { format!("{} · {own}", self.term) }
    }

    pub fn plain(&self) -> &str {
        language::current().glossary.get(&self.plain)
    }

    pub fn means(&self) -> &str {
        language::current().glossary.get(&self.means)
    }
}

pub static TERMS: LazyLock<Vec<Term>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("glossary.yaml")).expect("a test reads the glossary"));

/// In any case, and in the plural too.
pub fn find(word: &str) -> Option<&'static Term> {
    let word = word.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let is_word = |name: &String| [Some(word.as_str()), word.strip_suffix('s')].contains(&Some(&name.to_lowercase()));
    TERMS.iter().find(|term| is_word(&term.term) || term.also.iter().any(is_word))
}

/// Text cut at each `[[term]]` or `[[term|its words here]]`. Brackets round anything else, such as a matrix, stay text.
pub fn marked(text: &str) -> Vec<(&str, Option<&'static Term>)> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for (start, _) in text.match_indices("[[") {
        let Some((word, _)) = text[start + 2..].split_once("]]") else { break };
        let (name, shown) = word.split_once('|').unwrap_or((word, word));
        if let Some(term) = find(name).filter(|_| start >= done) {
            pieces.extend([(&text[done..start], None), (shown, Some(term))]);
            done = start + word.len() + 4;
        }
    }
    pieces.push((&text[done..], None));
    pieces
}

/// Words in double brackets that are not in the glossary. A matrix is no word.
pub fn unknown(text: &str) -> impl Iterator<Item = &str> {
    let bracketed = text.split("[[").skip(1).filter_map(|rest| rest.split_once("]]")?.0.split('|').next());
    bracketed
        .filter(|word| word.contains(char::is_alphabetic) && !word.contains(['[', ']', ',']) && find(word).is_none())
}

pub fn unmarked(text: &str) -> String {
    marked(text).into_iter().map(|(piece, _)| piece).collect()
}
