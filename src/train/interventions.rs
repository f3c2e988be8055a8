//! From an intervention as it is written to the heads that it means.

use std::sync::Arc;

use super::Evaluation;
use crate::error::{Error, Result};
use crate::inspect::Activations;
use crate::named::Named;
use crate::nn::{Effect, HeadId, Hook, Patch, Point, Site, Stage};
use crate::scenario::{Intervention, InterventionKind, Selector};
use crate::tensor::RowRule;

/// The places in `heads` that the selector's site, layer and number allow. A role is not applied yet.
pub fn matching_heads(heads: &[HeadId], selector: &Selector) -> Result<Vec<usize>> {
    let mut left: Vec<usize> = (0..heads.len()).collect();
    if left.is_empty() {
        return Err(Error::new("this model has no attention, so it has no heads"));
    }
    if let Some(site) = selector.site {
        left.retain(|&index| heads[index].attention.site == site);
        if left.is_empty() {
            let sites = Site::ALL.iter().filter(|site| heads.iter().any(|head| head.attention.site == **site));
            return Err(
                Error::at("site", format!("this model has no {site} attention")).list(sites.map(|site| site.name()))
            );
        }
    }

    let [layer_of, head_of]: [fn(&HeadId) -> usize; 2] = [|id| id.attention.layer, |id| id.head];
    for (key, wanted, of) in [("layer", selector.layer, layer_of), ("head", selector.number(), head_of)] {
        let last = left.iter().map(|&index| of(&heads[index])).max().unwrap_or(0);
        left.retain(|&index| wanted.is_none_or(|wanted| of(&heads[index]) == wanted));
        if left.is_empty() {
            return Err(Error::at(
                key,
                format!("there is no {key} {}: they count from 0 to {last}", wanted.unwrap_or(0)),
            ));
        }
    }
    Ok(left)
}

/// The one to show of the heads that the selector allows, before any role is applied.
pub fn foremost_head(heads: &[HeadId], selector: &Selector) -> Result<HeadId> {
    let found = matching_heads(heads, selector)?.into_iter().map(|index| heads[index]);
    Ok(HeadId::foremost(found).expect("a match is never empty"))
}

/// As [`matching_heads`], with a role narrowed to its one head. `intact` measures the model with no intervention.
pub fn find_head(
    heads: &[HeadId],
    selector: &Selector,
    intact: impl FnOnce() -> Arc<Evaluation>,
) -> Result<Vec<usize>> {
    let candidates = matching_heads(heads, selector)?;
    let Some((measure, most)) = selector.role() else { return Ok(candidates) };
    let evaluation = intact();
    let figures =
        candidates.into_iter().filter_map(|index| Some((index, evaluation.total.heads.get(index)?.mean(measure)?)));
    let best =
        figures.reduce(|best, next| if (most && next.1 > best.1) || (!most && next.1 < best.1) { next } else { best });
    best.map(|(index, _)| vec![index])
        .ok_or_else(|| Error::at("head", format!("none of these heads has a figure for `{measure}`")))
}

/// The model with no intervention, for those that must ask it something.
pub trait Baseline {
    fn evaluation(&mut self) -> Arc<Evaluation>;

    /// On this text, or else their mean.
    fn activations(&mut self, text: Option<&str>) -> Result<Arc<Activations>>;
}

pub fn resolve<'a>(
    heads: &[HeadId],
    interventions: impl IntoIterator<Item = &'a Intervention>,
    baseline: &mut impl Baseline,
) -> Result<Vec<Hook>> {
    let mut hooks = Vec::new();
    for (index, intervention) in interventions.into_iter().enumerate() {
        let under = |error: Error| error.under(&format!("interventions.{index}"));
        for chosen in find_head(heads, &intervention.selector(), || baseline.evaluation()).map_err(under)? {
            hooks.push(hook(intervention, heads[chosen], baseline).map_err(under)?);
        }
    }
    Ok(hooks)
}

fn hook(intervention: &Intervention, head: HeadId, baseline: &mut impl Baseline) -> Result<Hook> {
    let (stage, effect) = match intervention.kind {
        InterventionKind::Mute => (Stage::Context, Effect::Zero),
        InterventionKind::Uniform => (Stage::Weights, Effect::ReplaceRows(RowRule::Uniform)),
        InterventionKind::Hard => (Stage::Weights, Effect::ReplaceRows(RowRule::Hard)),
        InterventionKind::Temperature => (Stage::Scores, Effect::Divide(intervention.value.unwrap_or(1.0))),
        InterventionKind::Force => {
            let rule = RowRule::Force { query: intervention.query.unwrap_or(0), key: intervention.key.unwrap_or(0) };
            (Stage::Weights, Effect::ReplaceRows(rule))
        }
        InterventionKind::Window => {
            let rule = RowRule::Window { width: intervention.value.unwrap_or(1.0) as usize, kept: intervention.key };
            (Stage::Weights, Effect::ReplaceRows(rule))
        }
        InterventionKind::Patch | InterventionKind::Mean => {
            let contexts =
                &baseline.activations(intervention.from.as_deref())?[&Point::Attention(head.attention, Stage::Context)];
            (Stage::Context, Effect::Patch(Patch { is_mean: intervention.from.is_none(), ..Patch::from(contexts) }))
        }
    };
    Ok(Hook::on_head(head, stage, effect))
}
