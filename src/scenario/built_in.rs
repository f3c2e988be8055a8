//! The course, compiled in.

use super::Source;

pub struct BuiltIn {
    pub part: &'static str,
    pub name: &'static str,
    /// A guess: 150 words a minute, a quarter of a minute for each picture, and half for each question.
    pub minutes: usize,
    text: &'static str,
}

impl BuiltIn {
    pub fn is_core(&self) -> bool {
        self.part.starts_with("Core")
    }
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
    "Core 1. What attention is": ["meaning" 8, "dates" 8, "by-hand" 9, "sentence" 9, "learning" 8],
    "Core 2. Why it was invented": ["bottleneck" 6, "bahdanau-luong" 7],
    "Core 3. The Transformer": ["transformer" 9, "positions" 6, "mask" 6, "scaling" 6, "heads" 8, "block" 8, "cost" 8, "next-token" 7],
    "Branch: translating": ["translate" 7, "beam" 7],
    "Branch: training": ["stability" 8, "grokking" 7],
    "Branch: long texts": ["kv-cache" 8, "rope" 7, "recall" 6],
    "Branch: inside real models": ["induction" 8, "gpt2" 8, "sinks" 9, "t5" 6, "bert" 6, "circuit" 10],
    "Branch: assistants": ["chat" 6, "fine-tune" 6],
    "Branch: for specialists": ["scores" 7, "tutorial" 6, "shapes" 8, "find-the-bug" 7, "paper-size" 6]
];

pub fn names() -> impl Iterator<Item = &'static str> {
    COURSE.iter().map(|lesson| lesson.name)
}

/// The download that a lesson needs, rounded.
pub fn megabytes(name: &str) -> Option<usize> {
    match name {
        "gpt2" | "sinks" | "circuit" => Some(550),
        "t5" => Some(240),
        "chat" => Some(270),
        "fine-tune" => Some(350),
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

/// None at the end of the core or of a branch, where the learner chooses.
pub fn after(name: &str) -> Option<&'static str> {
    let leads_on = |own: &BuiltIn, next: &BuiltIn| own.name == name && (next.is_core() || next.part == own.part);
    COURSE.windows(2).find(|pair| leads_on(&pair[0], &pair[1])).map(|pair| pair[1].name)
}
