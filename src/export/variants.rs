//! The variants side by side: each measure's mean and deviation over the seeds.

use std::iter::once;

use super::table::{Cell, Table};
use crate::controller::Snapshot;
use crate::inspect::Measure;
use crate::named::Named;
use crate::run::Setup;

/// Those that say how well a model of this kind does.
pub fn headline_measures(setup: &Setup) -> Vec<Measure> {
    let has_answers =
        setup.task.as_ref().is_some_and(|task| task.validation.iter().any(|held| !held.answers.is_empty()));
    let mut measures = vec![Measure::Loss, Measure::TokenAccuracy];
    measures.extend(setup.tokenizer.is_text().then_some(Measure::Perplexity));
    measures.extend(has_answers.then_some(Measure::Exact));
    measures.extend(setup.tokenizer.closes_targets().then_some(Measure::Bleu).filter(|_| has_answers));
    measures
}

pub fn table(snapshot: &Snapshot) -> Table {
    let mut measures: Vec<Measure> =
        snapshot.branches.iter().flat_map(|branch| headline_measures(&branch.setup)).collect();
    measures.sort();
    measures.dedup();
    let row = |seeds: &Vec<usize>| {
        let names = [snapshot.branches[seeds[0]].name.clone(), seeds.len().to_string()].map(Cell::Text);
        let mean = |measure| snapshot.over_seeds(seeds, measure);
        names.into_iter().chain(measures.iter().map(|&measure| Cell::Measured(measure, mean(measure)))).collect()
    };
    let titles = once("variant").chain(["seeds"]).chain(measures.iter().map(|measure| measure.name()));
    Table { titles: titles.map(String::from).collect(), rows: snapshot.groups(None).iter().map(row).collect() }
}
