//! Activation patching (Vig et al. 2020; Meng et al. 2022): run again, with one value taken from the other input's pass.
//!
//! Each trial is one example of a batch, and the layers below the patch are not run again.

use super::{ActivationCache, Explanation};
use crate::inspect::Checkpoint;
use crate::limits::MIB;
use crate::nn::{Effect, HeadId, Hook, Patch, Point, Side, Site, Stage};
use crate::tensor::Buffers;

/// A batch of trials stays within both.
const TOKENS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: f64 = (256 * MIB) as f64;

/// A value to patch: for one head or all, and at one position or all.
struct PatchPlace {
    point: Point,
    head: Option<usize>,
    position: Option<usize>,
}

impl Checkpoint {
    /// The logit difference with each head patched by itself, for the next few heads after the first `done`.
    pub fn patch_next_heads(&self, explanation: &Explanation, done: usize, hooks: &[Hook]) -> Vec<f32> {
        let heads = self.model.heads();
        let Some(first) = heads.get(done) else { return Vec::new() };
        let together = heads[done..].iter().take_while(|head| head.attention == first.attention);
        let trials: Vec<_> = together.take(self.trials_at_once(explanation)).map(|&head| vec![of_head(head)]).collect();
        self.try_patches(explanation, place_of(*first), &trials, hooks)
    }

    /// With all of these patched at once.
    pub fn patch_together(&self, explanation: &Explanation, heads: &[HeadId], hooks: &[Hook]) -> Option<f32> {
        let trial = heads.iter().copied().map(of_head).collect();
        self.try_patches(explanation, (Side::Source, 0), &[trial], hooks).pop()
    }

    /// (layers, positions) of the stream that reads the input. No layers where there is none.
    pub fn stream_shape(&self, explanation: &Explanation) -> (usize, usize) {
        let Some(transformer) = self.model.as_transformer() else { return (0, 0) };
        let side = transformer.first_side();
        let positions = explanation.own.activations[&transformer.stream_before(side, 0)].nrows();
        (transformer.depth(side), if side == Side::Target { explanation.row + 1 } else { positions })
    }

    /// With that stream patched as it enters a layer, at one position: the next few after the first `done`, by layer.
    pub fn patch_next_positions(&self, explanation: &Explanation, done: usize, hooks: &[Hook]) -> Vec<f32> {
        let (layers, positions) = self.stream_shape(explanation);
        if done >= layers * positions {
            return Vec::new();
        }
        let next = (done % positions..positions).take(self.trials_at_once(explanation));
        self.patch_stream(explanation, done / positions, next.map(|position| vec![position]).collect(), hooks)
    }

    /// One trial for each list of positions.
    pub fn patch_stream(
        &self,
        explanation: &Explanation,
        layer: usize,
        trials: Vec<Vec<usize>>,
        hooks: &[Hook],
    ) -> Vec<f32> {
        let Some(transformer) = self.model.as_transformer() else { return Vec::new() };
        let side = transformer.first_side();
        let at = |position| PatchPlace {
            point: transformer.stream_before(side, layer),
            head: None,
            position: Some(position),
        };
        let trials: Vec<_> = trials.into_iter().map(|positions| positions.into_iter().map(at).collect()).collect();
        self.try_patches(explanation, (side, layer), &trials, hooks)
    }

    fn trials_at_once(&self, explanation: &Explanation) -> usize {
        let lengths = self.tokenizer.longest([&explanation.subject.example]).max(explanation.subject.padding.to);
        let fitting = (BYTES_AT_ONCE / self.model.bytes_per_prompt(lengths)) as usize;
        (TOKENS_AT_ONCE / lengths.longer()).min(fitting).max(1)
    }

    /// No trial patches anything before this layer of this stack. Nothing, if there is no other input.
    fn try_patches(
        &self,
        explanation: &Explanation,
        (side, layer): (Side, usize),
        trials: &[Vec<PatchPlace>],
        hooks: &[Hook],
    ) -> Vec<f32> {
        let Explanation { subject, own, other: Some(other), .. } = explanation else { return Vec::new() };
        let mut hooks = hooks.to_vec();
        let mut first_layers = [0, 0];
        if let Some(transformer) = self.model.as_transformer().filter(|_| layer > 0) {
            first_layers[side] = layer;
            hooks.push(
                PatchPlace { point: transformer.stream_before(side, layer), head: None, position: None }
                    .taken_from(own, None),
            );
        }
        for (example, trial) in trials.iter().enumerate() {
            hooks.extend(trial.iter().map(|place| place.taken_from(other, Some(example))));
        }
        let mut buffers = Buffers::default();
        let mut pass = self.pass(&hooks, &mut buffers);
        pass.first_layers = first_layers;
        let batch = self.tokenizer.batch(std::iter::repeat_n(&subject.example, trials.len()), subject.padding);
        self.logit_differences(&mut pass, &batch, subject)
    }
}

impl PatchPlace {
    fn taken_from(&self, pass: &ActivationCache, example: Option<usize>) -> Hook {
        let patch = Patch { example, position: self.position, ..Patch::from(&pass.activations[&self.point]) };
        Hook { point: self.point, head: self.head, effect: Effect::Patch(patch) }
    }
}

fn of_head(id: HeadId) -> PatchPlace {
    PatchPlace { point: Point::Attention(id.attention, Stage::Context), head: Some(id.head), position: None }
}

fn place_of(id: HeadId) -> (Side, usize) {
    (if id.attention.site == Site::Encoder { Side::Source } else { Side::Target }, id.attention.layer)
}
