//! What the Why view needs many passes for. Each call does a few, so the picture fills in and keys stay quick.

use std::sync::Arc;

use super::{Controller, Job, Urgency};
use crate::error::Result;
use crate::inspect::{Attributions, Guess, Pushes, Receivers, Subject, Why};
use crate::nn::Part;

/// Points in a contribution's history.
const HISTORY: usize = 32;
/// With no more heads than this, a sweep keeps up with training.
const LIVE_HEADS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    Lens,
    Heads,
    Stream,
    Paths,
    Tokens,
    /// Every contribution, at steps over the run.
    History,
    Pushes(Part),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WhyNeeds {
    pub why: Why,
    pub sweep: Option<Sweep>,
    pub paths_to: Receivers,
}

/// As far as each has got, for the inspection's explanation.
#[derive(Clone, Default)]
pub struct Sweeps {
    /// For each layer, each position.
    pub lens: Vec<Arc<[Guess]>>,
    /// The logit difference with each head patched, in the model's order.
    pub heads: Vec<f32>,
    /// The same for the stream, layer after layer.
    pub stream: Vec<f32>,
    /// And for each sender's paths to these receivers.
    pub paths: Vec<f32>,
    pub paths_to: Option<Receivers>,
    pub attributions: Option<Result<Attributions, String>>,
    /// (step, each contribution)
    pub history: Vec<(usize, Arc<[f32]>)>,
    pub pushes: Option<(Part, Pushes)>,
    /// The last one that had nothing left to do.
    finished: Option<Sweep>,
}

pub struct SweepJob;

impl Job for SweepJob {
    fn urgency(&self, Controller { request, shown, details, .. }: &Controller) -> Option<Urgency> {
        let needs = request.needs.why.as_ref()?;
        let has_other_receivers =
            needs.sweep == Some(Sweep::Paths) && details.sweeps.paths_to.as_ref() != Some(&needs.paths_to);
        let sweep = needs.sweep.filter(|sweep| details.sweeps.finished != Some(*sweep) || has_other_receivers)?;
        let keeps_up = !matches!(sweep, Sweep::History | Sweep::Tokens)
            && shown.setup.trains_whole()
            && shown.setup.model.heads().len() <= LIVE_HEADS;
        shown.explanation().map(|_| if keeps_up { Urgency::EveryFrame } else { Urgency::WhenSettled })
    }

    fn do_slice(&self, Controller { request, shown, details, run, .. }: &mut Controller) -> Result<()> {
        let (Some(WhyNeeds { sweep: Some(sweep), paths_to, .. }), Some(explanation)) =
            (request.needs.why.clone(), shown.explanation())
        else {
            return Ok(());
        };
        let branch = &mut run.branches[request.branch];
        let checkpoint = branch.checkpoint();
        let done = &mut details.sweeps;
        if done.paths_to.replace(paths_to.clone()).as_ref() != Some(&paths_to) {
            done.paths.clear();
        }
        let count = |done: &Sweeps| {
            done.paths.len() + done.lens.len() + done.heads.len() + done.stream.len() + done.history.len()
        };
        let before = count(done);
        match sweep {
            Sweep::Lens if done.lens.len() == checkpoint.lens_depth() => {}
            Sweep::Lens => {
                done.lens.push(checkpoint.lens(explanation, done.lens.len(), 0..explanation.positions).into());
            }
            Sweep::Heads => done.heads.extend(checkpoint.patch_next_heads(explanation, done.heads.len(), &shown.hooks)),
            Sweep::Stream => {
                done.stream.extend(checkpoint.patch_next_positions(explanation, done.stream.len(), &shown.hooks));
            }
            Sweep::Paths if paths_to.check(&checkpoint.model).is_err() => {}
            Sweep::Paths => {
                done.paths.extend(checkpoint.patch_next_paths(explanation, &paths_to, done.paths.len(), &shown.hooks));
            }
            Sweep::Tokens if done.attributions.is_some() => {}
            Sweep::Tokens => {
                done.attributions =
                    Some(checkpoint.attributions(explanation, &shown.hooks).map_err(|error| error.to_string()));
            }
            Sweep::Pushes(part) => {
                done.pushes = explanation.contribution(part).and_then(|own| Some((part, checkpoint.pushes(own)?)));
            }
            Sweep::History => {
                let last = done.history.last().map(|(step, _)| *step);
                if let Some(state) = branch.landmarks(HISTORY).iter().find(|state| Some(state.step) > last) {
                    let subject = Subject { other: None, ..explanation.subject.clone() };
                    let then = shown.setup.checkpoint(state).explain(subject, &shown.hooks)?;
                    done.history.push((state.step, then.contributions.iter().map(|part| part.value).collect()));
                }
            }
        }
        done.finished = (count(done) == before).then_some(sweep);
        Ok(())
    }
}
