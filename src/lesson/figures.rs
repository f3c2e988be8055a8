//! The value of a claim, from the run itself.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{INTACT, Page};
use crate::error::{Error, Result};
use crate::generate::{Generation, probabilities};
use crate::inspect::{DecodingOptions, Input, Measure, TraceMode};
use crate::nn::{HeadId, Hook};
use crate::run::{Branch, Run};
use crate::scenario::{Claim, Numbers, Selector};
use crate::train::{Filter, find_head, foremost_head};

/// The branches that must reach the page's step before its figures can be had.
pub fn branches_needed(page: &Page, run: &Run) -> Vec<usize> {
    let mut needed = IndexSet::new();
    for claim in &page.figures {
        needed.extend(run.named(variant_of(claim, page)).unwrap_or_default());
        if let Some(other) = &claim.minus {
            needed.extend(run.named(Some(other)).unwrap_or_default());
        }
    }
    needed.into_iter().collect()
}

pub(super) fn variant_of<'a>(claim: &'a Claim, page: &'a Page) -> Option<&'a str> {
    claim.variant.as_deref().or(page.variant.as_deref())
}

/// At the page's step, with its interventions; with `repeats`, the mean.
pub fn figure(run: &mut Run, page: &Page, claim: &Claim) -> Result<f64> {
    let own = variant_of(claim, page);
    let mut mean = |name: Option<&str>, intact: bool| -> Result<f64> {
        let branches = run.named(name)?;
        let mut total = 0.0;
        for &index in &branches {
            let reached = run.seek(index, page.step)?;
            let branch = &mut run.branches[index];
            if reached != page.step.min(branch.planned_steps()) && !branch.skips_steps() {
                return Err(branch.unreachable(page.step.min(branch.planned_steps())));
            }
            let hooks = if intact { Vec::new() } else { branch.hooks(&page.followed.interventions)? };
            total += one_figure(branch, page, claim, hooks)?
                .ok_or_else(|| Error::new(format!("there is no figure for `{}` here", claim.measure)))?;
        }
        Ok(total / branches.len() as f64)
    };
    let subtracted = match claim.minus.as_deref() {
        None => 0.0,
        Some(INTACT) => mean(own, true)?,
        other => mean(other, false)?,
    };
    let figure = mean(own, false);
    run.check_weights()?;
    Ok(figure? - subtracted)
}

fn one_figure(branch: &mut Branch, page: &Page, claim: &Claim, hooks: Vec<Hook>) -> Result<Option<f64>> {
    let setup = branch.setup().clone();
    let measure = claim.measure;
    Ok(match measure {
        Measure::Parameters => Some(setup.model.tensors.parameters() as f64),
        Measure::TrainedParameters => Some(setup.model.tensors.learned_parameters() as f64),
        _ if measure.is_of_steps() => branch.record.metrics(branch.step()).map(|metrics| metrics.get(measure).into()),
        _ if Measure::OF_WHY.contains(&measure) => super::why::figure(branch, page, claim, &hooks)?.map(f64::from),
        Measure::Weight => weight(branch, page, claim, &hooks)?,
        Measure::TopScore | Measure::StreamLength | Measure::StreamLikeness => of_trace(branch, page, measure, &hooks)?,
        Measure::AnswerProbability | Measure::TopProbability => of_answer(branch, page, measure, &hooks)?,
        _ if Measure::ON_TRAINING.contains(&measure) => {
            branch.measure_with(hooks, !claim.unpadded).and_then(|measured| measured.evaluation.get(measure))
        }
        _ => {
            let selector = claim.selector();
            let heads = if selector.is_all() {
                None
            } else {
                Some(find_head(&setup.model.heads(), &selector, || branch.intact())?)
            };
            let filter = Filter { lengths: claim.length.as_ref(), subset: claim.subset };
            let measured = branch.measure_with(hooks, !claim.unpadded);
            measured.and_then(|measured| measured.evaluation.filtered(filter).get(measure, heads.as_deref()))
        }
    })
}

/// For the slide's input, generated as the slide says.
fn of_answer(branch: &mut Branch, page: &Page, measure: Measure, hooks: &[Hook]) -> Result<Option<f64>> {
    let decoding_options = DecodingOptions { decoding: page.generate, ..DecodingOptions::default() };
    let input = Input { decoding_options, ..branch.setup().input(&page.followed.input, branch.step())? };
    let checkpoint = branch.checkpoint();
    let answer = checkpoint.answer(&input, hooks, true)?;
    if measure == Measure::AnswerProbability {
        return Ok(Some(answer.log_probability.exp()));
    }
    let Some(logits) = answer.logits.get(page.position).or(answer.logits.last()) else { return Ok(None) };
    let Generation { decoding, markers, .. } = checkpoint.generation_for(&input);
    let chances = if decoding.is_sampling() { decoding.chances(logits, markers) } else { probabilities(logits) };
    Ok(chances.into_iter().map(|(_, chance)| chance).reduce(f64::max))
}

fn of_trace(branch: &mut Branch, page: &Page, measure: Measure, hooks: &[Hook]) -> Result<Option<f64>> {
    let setup = branch.setup().clone();
    let input = setup.input(&page.followed.input, branch.step())?;
    let trace = branch.checkpoint().trace(&input, hooks, TraceMode::TeacherForcing)?;
    if measure == Measure::TopScore {
        return Ok(trace.heads.iter().map(|head| f64::from(head.top_score())).reduce(f64::max));
    }
    let Some(model) = setup.model.as_transformer() else { return Ok(None) };
    let stream = trace.points[&model.stream_after(model.depth(model.last_side()) - 1)].values.clone().cast::<f64>();
    let figures: Vec<f64> = if measure == Measure::StreamLength {
        stream.row_iter().map(|row| row.norm()).collect()
    } else {
        let directions: Vec<_> = stream.row_iter().map(|row| row.normalize()).collect();
        directions.iter().tuple_combinations().map(|(one, other)| one.dot(other)).collect()
    };
    Ok((!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64))
}

/// The weight on the claim's keys, averaged over its queries. Of several heads, the one with the most.
fn weight(branch: &mut Branch, page: &Page, claim: &Claim, hooks: &[Hook]) -> Result<Option<f64>> {
    let setup = branch.setup().clone();
    let heads = setup.model.heads();
    let input = setup.input(&page.followed.input, branch.step())?;
    let mut chosen = find_head(&heads, &weight_selector(claim, page), || branch.intact())?;
    // Positions mean different things at different sites, so only the last one named counts.
    let site = chosen.last().map(|&index| heads[index].attention.site);
    chosen.retain(|&index| Some(heads[index].attention.site) == site);

    let trace = branch.checkpoint().trace(&input, hooks, TraceMode::TeacherForcing)?;
    let among = |wanted: &Option<Numbers>, count: usize| {
        (0..count).filter(|at| wanted.as_ref().is_none_or(|wanted| wanted.contains(*at))).collect::<Vec<_>>()
    };
    let shares = chosen.into_iter().filter_map(|index| {
        let grid = trace.head(heads[index])?.reweighted(page.switches);
        let queries = among(&claim.queries, grid.nrows());
        let keys = among(&claim.keys, grid.ncols());
        let cells = queries
            .iter()
            .flat_map(|&query| keys.iter().map(move |&key| (query, key)))
            .map(|cell| f64::from(grid[cell]));
        (!queries.is_empty()).then(|| cells.sum::<f64>() / queries.len() as f64)
    });
    Ok(shares.reduce(f64::max))
}

/// A `weight` claim that names no head means the slide's.
pub(super) fn weight_selector(claim: &Claim, page: &Page) -> Selector {
    if claim.selector().is_all() { page.head.clone() } else { claim.selector() }
}

/// The one head to show for a selector, with its role decided at the branch's present step.
pub fn focused_head(branch: &mut Branch, selector: &Selector) -> Result<HeadId> {
    let heads = branch.setup().model.heads();
    if selector.role().is_none() {
        return foremost_head(&heads, selector);
    }
    Ok(heads[find_head(&heads, selector, || branch.intact())?[0]])
}
