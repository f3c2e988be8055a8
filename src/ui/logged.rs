//! Charts of the curves that came with a recording, under their writer's names. They take the place of measured ones.

use itertools::Itertools;

use super::Selection;
use super::curves::{Curve, Plot, thinned};
use crate::controller::Snapshot;
use crate::inspect::Measure;
use crate::language::t;
use crate::scenario::Chart;
use crate::text::brief;

/// Every loss shares one chart.
fn chart_of(curve: &str) -> &str {
    if curve.to_lowercase().contains("loss") { "loss" } else { curve }
}

/// The loss first. Empty for a model that logged none.
pub fn charts(snapshot: &Snapshot) -> Vec<&str> {
    let curves = snapshot.branches.iter().filter_map(|branch| branch.setup.timeline.named_curves()).flatten();
    curves.map(|(name, _)| chart_of(name)).unique().sorted_by_key(|name| *name != "loss").collect()
}

/// The selected chart, or one so many after it.
pub fn chart_after<'a>(snapshot: &'a Snapshot, selection: &Selection, by: usize) -> Option<&'a str> {
    let all = charts(snapshot);
    let wanted = selection.curve.clone().unwrap_or(selection.chart.measure.to_string());
    let selected = all.iter().position(|name| *name == chart_of(&wanted)).unwrap_or(0);
    all.into_iter().cycle().nth(selected + by)
}

impl Plot {
    /// The selected branch.
    pub fn of_branch(snapshot: &Snapshot, selection: &Selection, chart: Chart, columns: usize) -> Self {
        plot(snapshot, selection, chart, &[snapshot.inspection.branch], columns)
            .unwrap_or_else(|| Self::measured(snapshot, selection, chart, columns))
    }

    pub fn of_variants(snapshot: &Snapshot, selection: &Selection, chart: Chart, columns: usize) -> Self {
        plot(snapshot, selection, chart, &selection.groups(snapshot).concat(), columns)
            .unwrap_or_else(|| Self::measured_in_variants(snapshot, selection, chart, columns))
    }
}

/// None where the selected model's curves are measured here.
fn plot(snapshot: &Snapshot, selection: &Selection, chart: Chart, branches: &[usize], columns: usize) -> Option<Plot> {
    snapshot.branch().setup.timeline.named_curves()?;
    // A view's second chart is the next one.
    let shown = chart_after(snapshot, selection, usize::from(chart != selection.chart)).unwrap_or("loss");
    let mut lines = Vec::new();
    for &index in branches {
        let branch = &snapshot.branches[index];
        let all = branch.setup.timeline.named_curves().into_iter().flatten();
        for (nth, (name, curve)) in all.filter(|(name, _)| chart_of(name) == shown).enumerate() {
            let now = curve.range(..=snapshot.step).next_back().map_or("–".into(), |(_, figure)| brief(*figure));
            let (label, series) = match (branches.len(), nth) {
                (1, _) => (format!("{name} {now}"), nth),
                (_, 0) => (branch.name.clone(), snapshot.series(index)),
                (count, _) => (format!("{} {name}", branch.name), snapshot.series(index) + nth * count),
            };
            lines.push(Curve { label, series, points: thinned(curve, columns), marked: curve.len() < 20 });
        }
    }
    let points = || lines.iter().flat_map(|line| &line.points);
    let lowest = points().map(|point| point.low).fold(0.0, f64::min);
    let last = points().map(|point| point.x).fold(0.0, f64::max);
    // Only a loss gets a log axis, and no name promises a range.
    let measure = if shown == "loss" && lowest == 0.0 { Measure::Loss } else { Measure::Contribution };
    let mut plot = Plot::new(snapshot, selection, Chart::by_step(measure), lines);
    plot.title = t!("{shown}{} by step", if plot.log { t(" (log)") } else { "" }, shown);
    plot.x[1] = plot.x[1].max(last);
    if lowest < 0.0 {
        plot.y[0] = lowest;
    }
    Some(plot)
}
