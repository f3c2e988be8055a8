//! The value of a claim, from the run itself.

use super::Page;
use crate::error::{Error, Result};
use crate::model::{Edit, HeadId};
use crate::run::{Branch, Run};
use crate::scenario::{Claim, Measure, Numbers, Selector};
use crate::train::{Filter, find_head};

const INTACT: &str = "intact";

/// The branches that must reach the page's step before its figures can be had.
pub fn branches_needed(page: &Page, run: &Run) -> Vec<usize> {
    let names = page.figures.iter().flat_map(|claim| {
        [Some(claim.variant.as_deref().or(page.variant.as_deref())), claim.minus.as_deref().map(Some)]
    });
    names
        .flatten()
        .filter_map(|name| run.named(name).ok())
        .flatten()
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// At the page's step, with its interventions; with `repeats`, the mean.
pub fn figure(run: &mut Run, page: &Page, claim: &Claim) -> Result<f64> {
    let own = claim.variant.as_deref().or(page.variant.as_deref());
    let mut mean = |name: Option<&str>, intact: bool| -> Result<f64> {
        let branches = run.named(name)?;
        let mut total = 0.0;
        for &index in &branches {
            let (reached, branch) = (run.seek(index, page.step)?, &mut run.branches[index]);
            if reached != page.step.min(branch.planned_steps()) && !branch.drifted {
                return Err(branch.unreachable(page.step.min(branch.planned_steps())));
            }
            let edits = if intact { Vec::new() } else { branch.edits(&page.slide.interventions)? };
            total += one_figure(branch, page, claim, edits)?
                .ok_or_else(|| Error::new(format!("there is no figure for {}", describe(claim))))?;
        }
        Ok(total / branches.len() as f64)
    };
    let subtracted = match claim.minus.as_deref() {
        None => 0.0,
        Some(INTACT) => mean(own, true)?,
        other => mean(other, false)?,
    };
    Ok(mean(own, false)? - subtracted)
}

fn one_figure(branch: &mut Branch, page: &Page, claim: &Claim, edits: Vec<Edit>) -> Result<Option<f64>> {
    let (setup, measure) = (branch.setup().clone(), claim.measure);
    Ok(match measure {
        Measure::Parameters => Some(setup.model.tensors.parameters() as f64),
        _ if Measure::OF_STEPS.contains(&measure) => {
            branch.record.figures(branch.step()).map(|figures| figures.get(measure).into())
        }
        Measure::Weight => {
            let (heads, subject) = (setup.model.heads(), setup.subject(&page.input, branch.step())?);
            let chosen = find_head(&heads, &weight_selector(claim, page), || branch.intact())?;
            let trace = setup.trace(branch.weights(), &subject, &edits, true, false)?;
            // Positions mean different things at different sites, so only the last one named counts.
            let site = chosen.last().map(|&index| heads[index].place.site);
            let grids = chosen
                .into_iter()
                .filter(|&index| Some(heads[index].place.site) == site)
                .map(|index| &trace.heads[index].weights);
            let among = |wanted: &Option<Numbers>, count: usize| {
                (0..count).filter(|at| wanted.as_ref().is_none_or(|wanted| wanted.contains(*at))).collect::<Vec<_>>()
            };
            let shares = grids.filter_map(|grid| {
                let (queries, keys) = (among(&claim.queries, grid.nrows()), among(&claim.keys, grid.ncols()));
                let total: f64 =
                    queries.iter().flat_map(|&query| keys.iter().map(move |&key| f64::from(grid[(query, key)]))).sum();
                (!queries.is_empty()).then(|| total / queries.len() as f64)
            });
            shares.reduce(f64::max)
        }
        _ => {
            let named = claim.selector() != Selector::default();
            let heads =
                named.then(|| find_head(&setup.model.heads(), &claim.selector(), || branch.intact())).transpose()?;
            let filter = Filter { lengths: claim.length.as_ref(), subset: claim.subset };
            branch
                .measure_with(edits, !claim.unpadded)
                .and_then(|measured| measured.evaluation.filtered(filter).get(measure, heads.as_deref()))
        }
    })
}

/// A `weight` claim that names no head means the slide's.
pub(super) fn weight_selector(claim: &Claim, page: &Page) -> Selector {
    if claim.selector() == Selector::default() { page.focus.selector() } else { claim.selector() }
}

/// The one head to show for a selector: of several, the first head of the last attention.
pub fn focused_head(branch: &mut Branch, selector: &Selector) -> Result<HeadId> {
    let heads = branch.setup().model.heads();
    let found: Vec<HeadId> =
        find_head(&heads, selector, || branch.intact())?.into_iter().map(|index| heads[index]).collect();
    let last = found[found.len() - 1];
    Ok(found.into_iter().find(|id| id.place == last.place).unwrap_or(last))
}

/// What is measured, in a few words.
pub fn describe(claim: &Claim) -> String {
    let mut words =
        claim.variant.as_ref().map_or(String::new(), |variant| format!("{variant}: ")) + claim.measure.label();
    let selector = claim.selector();
    let parts = [
        claim.queries.as_ref().map(|queries| format!(" of row {queries}")),
        claim.keys.as_ref().map(|keys| format!(" on column {keys}")),
        (selector != Selector::default()).then(|| format!(", {selector}")),
        claim.length.as_ref().map(|length| format!(", length {length}")),
        claim.subset.map(|subset| format!(", {subset} words")),
        claim.unpadded.then(|| ", one at a time".into()),
        claim.minus.as_ref().map(|other| format!(", minus {other}")),
    ];
    words.extend(parts.into_iter().flatten());
    words
}
