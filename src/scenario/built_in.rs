//! The course, compiled in.

use super::Source;

pub struct BuiltIn {
    pub part: &'static str,
    pub name: &'static str,
    /// A guess, from its words, its questions and its training.
    pub minutes: usize,
    text: &'static str,
}

macro_rules! course {
    ($($part:literal: [$($name:literal $minutes:literal),+]),+) => {
        &[$($(BuiltIn {
            part: $part,
            name: $name,
            minutes: $minutes,
            text: include_str!(concat!("../../scenarios/", $name, ".yaml")),
        }),+),+]
    };
}

/// In teaching order.
pub const COURSE: &[BuiltIn] = course![
    "1. What attention is": ["meaning" 5, "dates" 5, "by-hand" 6],
    "2. Why it was invented": ["bottleneck" 5, "bahdanau-luong" 5, "translate" 7],
    "3. The Transformer": ["transformer" 7, "positions" 5, "mask" 4, "scaling" 5, "heads" 6, "induction" 6],
    "4. Generating": ["next-token" 6, "beam" 5],
    "5. After 2017": ["rope" 6, "kv-cache" 6, "recall" 5, "grokking" 5],
    "6. Real models": ["gpt2" 6, "t5" 5, "bert" 5, "circuit" 8],
    "7. For specialists": ["scores" 6, "tutorial" 6, "shapes" 7, "find-the-bug" 8, "paper-size" 5]
];

pub fn names() -> impl Iterator<Item = &'static str> {
    COURSE.iter().map(|lesson| lesson.name)
}

/// The download that a lesson needs, rounded.
pub fn megabytes(name: &str) -> Option<usize> {
    match name {
        "gpt2" | "circuit" => Some(550),
        "t5" => Some(240),
        "bert" => Some(440),
        _ => None,
    }
}

pub fn source(name: &str) -> Option<Source> {
    let lesson = COURSE.iter().find(|lesson| lesson.name == name)?;
    Some(Source { name: format!("{name}.yaml"), text: lesson.text.replace('\r', "") })
}

/// None for a file of the user's own, even one that has a lesson's name.
pub fn name_of(read: &Source) -> Option<&'static str> {
    names().find(|name| source(name).is_some_and(|own| own.text == read.text))
}

pub fn after(name: &str) -> Option<&'static str> {
    names().skip_while(|other| *other != name).nth(1)
}
