//! Running one input again many times, each time with other values put in. Each trial is one example of a batch.
//!
//! What no patch can change is not computed again: the layers below it, and a decoder's tokens before the first in
//! which the two inputs differ.

use std::ops::Range;

use super::explanation::{ActivationCache, Explanation};
use crate::inspect::Checkpoint;
use crate::limits::MIB;
use crate::nn::{Effect, HeadId, Hook, Padding, Pass, Patch, Point, Recording, Side, Site, Stage};
use crate::tensor::{Buffers, Var};

/// A batch of trials stays within both.
const TOKENS_AT_ONCE: usize = 512;
pub(super) const BYTES_AT_ONCE: f64 = (256 * MIB) as f64;

pub struct Trials {
    pub count: usize,
    pub hooks: Vec<Hook>,
    /// Only these layers of this stack run.
    pub side: Side,
    pub layers: Range<usize>,
}

/// A value to patch: for one head or all, and at one position or all.
pub struct PatchPlace {
    pub point: Point,
    pub head: Option<usize>,
    pub position: Option<usize>,
}

impl PatchPlace {
    pub fn whole(point: Point) -> Self {
        Self { point, head: None, position: None }
    }

    pub fn of_head(id: HeadId) -> Self {
        Self { point: Point::Attention(id.attention, Stage::Context), head: Some(id.head), position: None }
    }

    /// For one trial, or all.
    pub fn taken_from(&self, pass: &ActivationCache, example: Option<usize>) -> Hook {
        let patch = Patch { example, position: self.position, ..Patch::from(&pass.activations[&self.point]) };
        Hook { point: self.point, head: self.head, effect: Effect::Patch(patch) }
    }
}

/// Its stack and its layer.
pub fn place_of(id: HeadId) -> (Side, usize) {
    (if id.attention.site == Site::Encoder { Side::Source } else { Side::Target }, id.attention.layer)
}

impl Checkpoint {
    /// Trials that keep their values take more memory than those that only give a figure.
    pub(super) fn trials_at_once(&self, explanation: &Explanation, keep_values: bool) -> usize {
        let lengths = self.tokenizer.longest([&explanation.subject.example]).max(explanation.subject.padding.to);
        let bytes =
            if keep_values { self.model.bytes_per_example(lengths) } else { self.model.bytes_per_prompt(lengths) };
        let computed = lengths.longer() - self.settled_tokens(explanation).unwrap_or(0);
        (TOKENS_AT_ONCE / computed).min((BYTES_AT_ONCE / bytes) as usize).max(1)
    }

    /// How many first tokens are the same in every trial. None where all must be computed anyway.
    pub(super) fn settled_tokens(&self, Explanation { subject, row, .. }: &Explanation) -> Option<usize> {
        self.model
            .as_transformer()
            .filter(|transformer| transformer.can_resume() && subject.padding == Padding::default())?;
        let [own, other] = [&subject.example, subject.other.as_ref()?]
            .map(|one| self.tokenizer.batch([one], subject.padding).prefix.ids);
        Some(own.iter().zip(&other).take(*row).take_while(|(own, other)| own == other).count())
    }

    /// Each trial's logit difference.
    pub(super) fn figures_of(&self, explanation: &Explanation, trials: Trials) -> Vec<f32> {
        self.run_trials(explanation, trials, Recording::Nothing, |pass, features| {
            self.logit_differences(pass, features, &explanation.subject, explanation.direction.as_ref())
        })
    }

    /// `read` gets the finished pass, and the features of each trial's row that predicts.
    pub(super) fn run_trials<T>(
        &self,
        explanation: &Explanation,
        Trials { count, mut hooks, side, layers }: Trials,
        recording: Recording,
        read: impl FnOnce(&mut Pass, Var) -> T,
    ) -> T {
        let Explanation { subject, own, row, .. } = explanation;
        let transformer = self.model.as_transformer();
        if let Some(transformer) = transformer.filter(|_| layers.start > 0) {
            hooks.insert(0, PatchPlace::whole(transformer.stream_before(side, layers.start)).taken_from(own, None));
        }
        let mut buffers = Buffers::default();
        let mut pass = self.pass(&hooks, &mut buffers);
        pass.layers[side] = layers;
        pass.record(recording);
        let batch = self.tokenizer.batch(std::iter::repeat_n(&subject.example, count), subject.padding);
        let features = match transformer.zip(self.settled_tokens(explanation)) {
            Some((transformer, settled)) => {
                transformer
                    .resume(&mut pass, (&batch.prefix.of(0)[..=*row], count), settled, |point| &own.activations[&point])
            }
            None => self.asked_features(&mut pass, &batch, subject),
        };
        read(&mut pass, features)
    }
}
