//! CSV that a spreadsheet opens right: any rows, and the curves.

use std::collections::BTreeSet;
use std::io::{self, Write};

use itertools::Itertools;

use crate::controller::Snapshot;
use crate::inspect::Measure;
use crate::named::Named;
use crate::text::printable;

/// Without this mark, Excel reads a CSV in the system's old encoding. ASCII is the same in all of those.
const FOR_EXCEL: &str = "\u{FEFF}";

/// A spreadsheet would run text that starts like a formula. The apostrophe tells it not to.
fn inert(text: &str) -> String {
    let is_a_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_a_number { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

/// Every cell stays text, or a number.
pub fn as_csv(rows: &[Vec<String>]) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in rows {
        table.write_record(row.iter().map(|cell| inert(cell))).expect("rows of one length, into memory");
    }
    let bytes = table.into_inner().expect("memory takes it");
    format!("{}{}", if bytes.is_ascii() { "" } else { FOR_EXCEL }, String::from_utf8_lossy(&bytes))
}

/// Measures are empty on the steps where they were not taken.
pub fn curves(snapshot: &Snapshot, mut out: impl Write) -> io::Result<()> {
    let named = snapshot.branches.iter().filter_map(|branch| branch.setup.timeline.named_curves());
    let names: Vec<&String> = named.flat_map(|curves| curves.keys()).unique().collect();
    if !snapshot
        .branches
        .iter()
        .map(|branch| &branch.name)
        .chain(names.iter().copied())
        .all(|name| inert(name).is_ascii())
    {
        out.write_all(FOR_EXCEL.as_bytes())?;
    }
    let mut table = csv::Writer::from_writer(out);
    if !snapshot.inspection.setup.can.run {
        return named_curves(snapshot, &names, table);
    }
    let now_and_then = || Measure::evaluated().chain(Measure::ON_TRAINING);
    let measures = Measure::OF_STEPS.into_iter().chain(now_and_then());
    table.write_record(["variant", "seed", "step"].into_iter().chain(measures.map(Named::name)))?;
    for branch in &snapshot.branches {
        let record = &branch.record;
        let name = inert(&branch.name);
        let timeline = &branch.setup.timeline;
        let logged = timeline.curves().into_iter().flatten().flat_map(|(_, curve)| curve.keys());
        let saved = timeline.saved_steps().map_or_else(|| (0..=record.steps()).collect(), <[usize]>::to_vec);
        let steps: BTreeSet<usize> = saved.into_iter().chain(logged.copied()).collect();
        for &step in steps.range(..=snapshot.step) {
            let figure = |measure: Measure| match timeline.curve(measure) {
                Some(logged) => logged.get(&step).map(f64::to_string),
                None if measure.is_of_steps() => record.metrics(step).map(|metrics| metrics.get(measure).to_string()),
                None => Some(record.evaluation_at(step)?.get(measure)?.to_string()),
            };
            let numbers =
                Measure::OF_STEPS.into_iter().chain(now_and_then()).map(figure).map(Option::unwrap_or_default);
            table.write_record(
                [name.clone(), branch.setup.seed.to_string(), step.to_string()].into_iter().chain(numbers),
            )?;
        }
    }
    table.flush()
}

fn named_curves(snapshot: &Snapshot, names: &[&String], mut table: csv::Writer<impl Write>) -> io::Result<()> {
    table.write_record(["variant", "step"].into_iter().chain(names.iter().map(|name| name.as_str())).map(inert))?;
    for branch in &snapshot.branches {
        let Some(curves) = branch.setup.timeline.named_curves() else { continue };
        // Curves may run on past the last attention.
        let last = if snapshot.step >= branch.planned_steps { usize::MAX } else { snapshot.step };
        let steps: BTreeSet<usize> = curves.values().flat_map(|curve| curve.keys().copied()).collect();
        for step in steps.range(..=last) {
            let figures =
                names.iter().map(|name| curves.get(*name).and_then(|curve| curve.get(step)).map(f64::to_string));
            table.write_record(
                [inert(&branch.name), step.to_string()].into_iter().chain(figures.map(Option::unwrap_or_default)),
            )?;
        }
    }
    table.flush()
}
