//! The course, compiled in.

use super::Source;

macro_rules! course {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../scenarios/", $name, ".yaml")))),+]
    };
}

/// (name, YAML), in teaching order.
const COURSE: [(&str, &str); 16] = course![
    "dates",
    "by-hand",
    "bottleneck",
    "bahdanau-luong",
    "scores",
    "tutorial",
    "shapes",
    "translate",
    "transformer",
    "scaling",
    "positions",
    "mask",
    "heads",
    "induction",
    "find-the-bug",
    "paper-size"
];

pub fn names() -> impl Iterator<Item = &'static str> {
    COURSE.iter().map(|(name, _)| *name)
}

pub fn source(name: &str) -> Option<Source> {
    let (name, text) = COURSE.iter().find(|(known, _)| *known == name)?;
    Some(Source { name: format!("{name}.yaml"), text: text.replace('\r', "") })
}
