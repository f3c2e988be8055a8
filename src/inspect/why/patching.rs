//! Activation patching (Vig et al. 2020; Meng et al. 2022): run again, with one value taken from the other input's pass.

use super::explanation::Explanation;
use super::trials::{PatchPlace, Trials, place_of};
use crate::inspect::Checkpoint;
use crate::nn::{HeadId, Hook, Side};

impl Checkpoint {
    /// The logit difference with each head patched by itself, for the next few heads after the first `done`.
    pub fn patch_next_heads(&self, explanation: &Explanation, done: usize, hooks: &[Hook]) -> Vec<f32> {
        let heads = self.model.heads();
        let Some(first) = heads.get(done) else { return Vec::new() };
        let together = heads[done..].iter().take_while(|head| head.attention == first.attention);
        let trials: Vec<_> = together
            .take(self.trials_at_once(explanation, false))
            .map(|&head| vec![PatchPlace::of_head(head)])
            .collect();
        self.try_patches(explanation, place_of(*first), &trials, hooks)
    }

    /// With all of these patched at once.
    pub fn patch_together(&self, explanation: &Explanation, heads: &[HeadId], hooks: &[Hook]) -> Option<f32> {
        let trial = heads.iter().copied().map(PatchPlace::of_head).collect();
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
        let next = (done % positions..positions).take(self.trials_at_once(explanation, false));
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

    /// No trial patches anything before this layer of this stack. Nothing, if there is no other input.
    fn try_patches(
        &self,
        explanation: &Explanation,
        (side, layer): (Side, usize),
        trials: &[Vec<PatchPlace>],
        hooks: &[Hook],
    ) -> Vec<f32> {
        let Some(other) = &explanation.other else { return Vec::new() };
        let mut hooks = hooks.to_vec();
        for (example, trial) in trials.iter().enumerate() {
            hooks.extend(trial.iter().map(|place| place.taken_from(other, Some(example))));
        }
        self.figures_of(explanation, Trials { count: trials.len(), hooks, side, layers: layer..usize::MAX })
    }
}
