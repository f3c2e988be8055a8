//! Claims about why the slide's token: its logit difference, contributions, the lens and patches.

use super::Page;
use crate::error::{Error, Result, require};
use crate::inspect::{DecodingOptions, Input, Measure, Receivers, TraceMode};
use crate::nn::{HeadId, Hook, Part};
use crate::run::{Branch, Setup};
use crate::scenario::{Claim, PartName, Selector};
use crate::train::{find_head, matching_heads};

/// Of several heads: what they add together, or what patching them together does.
pub(super) fn figure(branch: &mut Branch, page: &Page, claim: &Claim, hooks: &[Hook]) -> Result<Option<f32>> {
    let setup = branch.setup().clone();
    let decoding_options = DecodingOptions { decoding: page.generate, ..DecodingOptions::default() };
    let input = Input { decoding_options, ..setup.input(&page.followed.input, branch.step())? };
    let checkpoint = branch.checkpoint();
    let mode = if page.followed.free_running { TraceMode::Generating } else { TraceMode::TeacherForcing };
    let trace = checkpoint.trace(&input, hooks, mode)?;
    let subject = setup.subject_of(&trace, &input, &page.why())?;
    if claim.measure == Measure::Probability {
        return Ok(Some(trace.probabilities[(subject.position, subject.token)]));
    }
    let explanation = checkpoint.explain(subject, hooks)?;
    let mut heads: Vec<HeadId> = Vec::new();
    if names_heads(claim) {
        let all = setup.model.heads();
        heads.extend(find_head(&all, &claim.selector(), || branch.intact())?.into_iter().map(|index| all[index]));
    }
    let layer = claim.layer.unwrap_or(0);
    Ok(match claim.measure {
        Measure::Contribution => Some(explanation.sum(|part| match (claim.part.unwrap_or(PartName::Head), part) {
            (PartName::Head, Part::Head(id)) => heads.contains(&id),
            (PartName::FeedForward, Part::FeedForward(own)) => claim.layer.is_none_or(|layer| layer == own),
            (PartName::Embedding, Part::Embedding) | (PartName::Bias, Part::Bias) => true,
            _ => false,
        })),
        Measure::Lens => {
            let row = explanation.row;
            checkpoint.lens(&explanation, layer, row..row + 1).pop().map(|guess| guess.logit_difference)
        }
        Measure::Patched => checkpoint.patch_together(&explanation, &heads, hooks),
        Measure::PatchedPaths => checkpoint
            .patch_paths(&explanation, &[heads], page.paths_to.as_ref().unwrap_or(&Receivers::Output), hooks)
            .pop(),
        Measure::PatchedStream => {
            let all = 0..checkpoint.stream_shape(&explanation).1;
            let positions = all.filter(|at| claim.keys.as_ref().is_none_or(|keys| keys.contains(*at)));
            checkpoint.patch_stream(&explanation, layer, vec![positions.collect()], hooks).pop()
        }
        _ => Some(explanation.own.logit_difference),
    })
}

fn names_heads(claim: &Claim) -> bool {
    matches!(claim.measure, Measure::Patched | Measure::PatchedPaths)
        || (claim.measure == Measure::Contribution && claim.part.is_none_or(|part| part == PartName::Head))
}

/// Whether the model has what the claim is about.
pub(super) fn check(claim: &Claim, page: &Page, setup: &Setup) -> Result<()> {
    let measure = claim.measure;
    require(setup.can.take_input, "measure", || "with no task, the only measure is `weight`".into())?;
    let patches = matches!(measure, Measure::Patched | Measure::PatchedStream | Measure::PatchedPaths);
    require(!patches || page.patch_from.is_some(), "measure", || {
        format!("`{measure}` needs the slide's `patch_from`")
    })?;
    if measure == Measure::PatchedPaths {
        let receivers = page.paths_to.as_ref().unwrap_or(&Receivers::Output);
        receivers.check(&setup.model).map_err(|error| error.under("measure"))?;
        let is_a_sender = claim
            .layer
            .is_some_and(|layer| receivers.senders(&setup.model).iter().any(|head| head.attention.layer == layer));
        require(is_a_sender, "layer", || format!("`{measure}` needs a `layer` that comes before the receivers"))?;
    }
    let has_layer =
        matches!(measure, Measure::Lens | Measure::PatchedStream) || claim.part == Some(PartName::FeedForward);
    if names_heads(claim) {
        claim.selector().check()?;
        matching_heads(&setup.model.heads(), &claim.selector())?;
    } else {
        let allowed = Selector { layer: claim.layer.filter(|_| has_layer), ..Selector::default() };
        require(claim.selector() == allowed, "measure", || {
            format!("this `{measure}` takes no site or head{}", if has_layer { "" } else { ", and no layer" })
        })?;
    }
    if !matches!(measure, Measure::Contribution | Measure::Lens | Measure::PatchedStream) {
        return Ok(());
    }
    let no_stream = || Error::at("measure", format!("an RNN has no residual stream, so it has no `{measure}`"));
    let transformer = setup.model.as_transformer().ok_or_else(no_stream)?;
    let side = if measure == Measure::PatchedStream { transformer.first_side() } else { transformer.last_side() };
    let last = transformer.depth(side) - 1;
    require(claim.layer.map_or(measure == Measure::Contribution, |layer| layer <= last), "layer", || {
        format!("`{measure}` needs a `layer` from 0 to {last}")
    })
}

/// The slide's `against` and `patch_from`, where its answer is known before training.
pub(super) fn check_question(page: &Page, setup: &Setup) -> Result<()> {
    if let Some(text) = &page.slide.paths_to {
        text.parse()
            .and_then(|receivers: Receivers| receivers.check(&setup.model))
            .map_err(|error| error.under("paths_to"))?;
    }
    let input = setup.input(&page.followed.input, 0)?;
    if (page.slide.against.is_none() && page.slide.patch_from.is_none())
        || input.answers.is_empty()
        || page.followed.free_running
    {
        return Ok(());
    }
    let outputs = setup.tokenizer.batch([&input.example], input.padding).labels;
    let mut why = page.why();
    why.position = why.position.min(outputs.len().saturating_sub(1));
    setup.subject(input.example.clone(), &outputs, &input, &why).map(drop)
}
