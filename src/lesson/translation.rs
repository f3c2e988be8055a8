//! What a scenario's translation must hold.

use itertools::Itertools;

use super::{glossary, pieces, texts};
use crate::language::Catalogue;
use crate::scenario::Scenario;
use crate::text::{counted, excerpt};

/// All that is shown, each once.
pub fn texts_of(scenario: &Scenario) -> impl Iterator<Item = &str> {
    let of_slides = scenario
        .lesson
        .iter()
        .flat_map(|slide| texts(slide).chain([&slide.recap]).chain(slide.value_axes.iter().flatten()));
    let all = [&scenario.title, &scenario.about].into_iter().chain(of_slides);
    all.map(String::as_str).filter(|text| text.contains(char::is_alphabetic)).unique()
}

/// Each `${figure}` and `[[term]]`.
fn marks(text: &str) -> Vec<String> {
    let figures = pieces(text).filter_map(|(_, name)| Some(format!("${{{}}}", name?)));
    let terms = glossary::marked(text).into_iter().filter_map(|(_, term)| Some(format!("[[{}]]", term?.term)));
    figures.chain(terms).sorted().dedup().collect()
}

/// Empty if the translation is whole.
pub fn faults(scenario: &Scenario, catalogue: &Catalogue) -> Vec<String> {
    let (done, missing): (Vec<&str>, Vec<&str>) = texts_of(scenario).partition(|text| catalogue.0.contains_key(*text));
    let mut faults =
        Vec::from_iter(missing.first().map(|first| {
            format!("it lacks {}, the first being \"{}\"", counted(missing.len(), "text"), excerpt(first))
        }));
    let stale = catalogue.0.keys().filter(|english| !done.contains(&english.as_str())).sorted();
    faults.extend(stale.map(|english| format!("the scenario no longer says \"{}\"", excerpt(english))));
    for english in done.into_iter().filter(|english| marks(english) != marks(catalogue.get(english))) {
        faults.push(format!("\"{}\" must keep exactly these: {}", excerpt(english), marks(english).join(" ")));
    }
    faults
}
