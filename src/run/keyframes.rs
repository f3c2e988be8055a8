//! Whole states kept along the way. Going back is "load the keyframe before, and run forward".

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::limits::MIB;
use crate::train::State;

/// All of a run's keyframes together stay within this.
pub const BUDGET: usize = 512 * MIB;
/// How many a saved branch holds, besides its start.
pub const SAVED: usize = 12;

/// In the explorer, the steps from one keyframe to the next, for as long as the budget allows.
const SPACING: usize = 8;
/// A copy costs as much as a few steps on one short example. Training on this many tokens between two hides it.
const TOKENS_BETWEEN: usize = 4096;
/// The most steps between two keyframes that `TOKENS_BETWEEN` may ask for.
const WIDEST: usize = 16 * SPACING;
/// Room for the `SPACING` steps before the cursor, and for the way to them from a keyframe.
const TRAIL: usize = 2 * SPACING;

/// What the history is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum History {
    /// Only for stepping back from a divergence.
    Least,
    /// As many keyframes as a saved run holds.
    ForSaving,
    /// As many as the budget allows.
    Full,
}

#[derive(Clone)]
struct Keyframe {
    state: Arc<State>,
    /// It came from a file. Another processor may not be able to compute it again.
    loaded: bool,
}

#[derive(Clone, Default)]
pub struct Keyframes {
    frames: BTreeMap<usize, Keyframe>,
    allowance: usize,
    /// The states just before the cursor, so that going one step back seldom computes any.
    trail: BTreeMap<usize, Arc<State>>,
    trail_length: usize,
    follows_cursor: bool,
    spacing: usize,
}

impl Keyframes {
    /// `bytes` is one state's size, and `sharers` the number of branches.
    pub fn keep(&mut self, history: History, bytes: usize, steps: usize, sharers: usize) {
        // The last step's state is kept whatever it takes: without it a saved run would have no trained weights.
        let least = usize::from(history != History::Least);
        let affordable = (BUDGET / sharers / bytes.max(1)).max(least);
        self.trail_length = if history == History::Full && affordable >= 2 * TRAIL { TRAIL } else { 0 };
        if self.trail_length == 0 {
            self.trail.clear();
        }
        (self.allowance, self.spacing) = match history {
            History::Least => (affordable.min(1), 512),
            History::ForSaving => (affordable.min(SAVED), (steps / 100).max(2)),
            History::Full => ((affordable - self.trail_length).min(2000), SPACING),
        };
        self.follows_cursor = history == History::Full;
        self.thin(None);
    }

    pub fn at_or_before(&self, step: usize) -> Option<&Arc<State>> {
        self.frames.range(..=step).next_back().map(|(_, frame)| &frame.state)
    }

    /// As [`Self::at_or_before`], with the trail too, and only one that leads to this step.
    pub fn best_start(&self, step: usize) -> Option<&Arc<State>> {
        let in_frames = self.frames.range(..=step).map(|(_, frame)| &frame.state).rfind(|state| state.leads_to(step));
        let in_trail = self.trail.range(..=step).next_back().map(|(_, state)| state);
        in_trail.into_iter().chain(in_frames).max_by_key(|state| state.step)
    }

    /// The step from which to fill the nearest gap in the trail behind the cursor, if there is one.
    pub fn start_for_gap(&self, cursor: usize) -> Option<usize> {
        let start = |step: usize| self.best_start(step).map_or(0, |state| state.step);
        let gap = (cursor.saturating_sub(SPACING)..cursor).rfind(|&step| start(step) != step)?;
        (self.trail_length > 0).then(|| start(gap))
    }

    pub fn steps(&self) -> impl Iterator<Item = usize> {
        self.frames.keys().copied()
    }

    /// Keeps a copy in the trail behind `cursor`, and as a keyframe if one is due at this step.
    pub fn offer(&mut self, state: &State, cursor: usize) {
        if self.trail_length > 0 {
            self.trail.retain(|&step, _| step <= cursor && cursor - step < self.trail_length);
            self.trail.insert(state.step, Arc::new(state.clone()));
        }
        self.offer_as_keyframe(state);
    }

    /// For a step that is trained for the first time, on at most `tokens`. The trail is filled once the run stands still.
    pub fn offer_new(&mut self, state: &State, tokens: usize) {
        let gap = TOKENS_BETWEEN.div_ceil(tokens.max(1)).next_multiple_of(SPACING).min(WIDEST);
        if !self.follows_cursor || state.step < gap || state.step.is_multiple_of(gap) {
            self.offer_as_keyframe(state);
        }
    }

    fn offer_as_keyframe(&mut self, state: &State) {
        if state.step.is_multiple_of(self.spacing) {
            self.insert(state);
        }
    }

    pub fn insert(&mut self, state: &State) {
        if self.allowance > 0 && state.step > 0 {
            let copy = || self.trail.get(&state.step).cloned().unwrap_or_else(|| Arc::new(state.clone()));
            if self.frames.get(&state.step).is_none_or(|kept| kept.state.moments.is_none() && state.moments.is_some()) {
                self.frames.insert(state.step, Keyframe { state: copy(), loaded: false });
            }
            self.thin(self.follows_cursor.then_some(state.step));
        }
    }

    pub fn insert_loaded(&mut self, state: State) {
        self.frames.insert(state.step, Keyframe { state: Arc::new(state), loaded: true });
    }

    /// Forgets those after this step.
    pub fn truncate(&mut self, step: usize) {
        self.frames.retain(|&at, _| at <= step);
        self.trail.retain(|&at, _| at <= step);
    }

    /// Forgets those that were computed again for steps up to `last`.
    pub fn forget_recomputed(&mut self, last: usize) {
        self.frames.retain(|&step, frame| frame.loaded || step >= last);
        self.trail.clear();
    }

    /// At most `count`, spread as for saving.
    pub fn spread(&self, count: usize) -> Vec<Arc<State>> {
        let mut few = Self { allowance: count, ..self.clone() };
        while few.frames.len() > count && few.drop_one(None, true) {}
        few.frames.into_values().map(|frame| frame.state).collect()
    }

    fn thin(&mut self, cursor: Option<usize>) {
        while self.frames.len() > self.allowance && self.drop_one(cursor, false) {}
    }

    /// Drops the one that leaves the least harmful gap. Gaps harm most early on, where most changes, and near the cursor.
    fn drop_one(&mut self, cursor: Option<usize>, loaded_too: bool) -> bool {
        let steps: Vec<usize> = self.steps().collect();
        let harm = |index: usize| {
            let step = steps[index];
            let before = index.checked_sub(1).map_or(0, |before| steps[before]);
            let distance = cursor.map_or(step, |cursor| step.min(step.abs_diff(cursor)));
            let harm =
                steps.get(index + 1).map_or(f64::MAX, |after| (after - before) as f64 / (distance as f64 + 8.0).sqrt());
            (self.frames[&step].loaded || index + 1 == steps.len(), harm)
        };
        let candidates = (0..steps.len()).filter(|&index| loaded_too || !self.frames[&steps[index]].loaded);
        let least = candidates
            .map(|index| (harm(index), index))
            .min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        least.is_some_and(|(_, index)| self.frames.remove(&steps[index]).is_some())
    }

    #[cfg(any(test, feature = "workbench"))]
    pub fn bytes(&self) -> usize {
        self.frames.values().map(|frame| &frame.state).chain(self.trail.values()).map(|state| state.bytes()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::Matrix;

    #[test]
    fn small_steps_are_copied_less_often() {
        let kept = |tokens| {
            let mut keyframes = Keyframes::default();
            keyframes.keep(History::Full, 4, 0, 1);
            for step in 1..=64 {
                keyframes.offer_new(&State { step, weights: Arc::new(Matrix::zeros(1, 1)), moments: None }, tokens);
            }
            keyframes.steps().collect::<Vec<_>>()
        };
        assert_eq!(kept(1000), [8, 16, 24, 32, 40, 48, 56, 64]);
        assert_eq!(kept(200), [8, 16, 24, 48]);
    }

    #[test]
    fn thinning_keeps_the_allowance_and_is_dense_early_and_near_the_cursor() {
        let mut keyframes = Keyframes::default();
        keyframes.keep(History::Full, BUDGET / 100, 0, 1);
        for step in 1..=200_000 {
            keyframes.offer(&State { step, weights: Arc::new(Matrix::zeros(1, 1)), moments: None }, step);
        }
        let steps: Vec<usize> = keyframes.steps().collect();
        assert_eq!((steps.len(), steps[83], keyframes.bytes()), (100 - TRAIL, 200_000, 400));
        assert_eq!(keyframes.best_start(199_997).unwrap().step, 199_997);
        let middle_gap = steps[50] - steps[49];
        assert!(steps[0] * 5 < middle_gap && (steps[83] - steps[82]) * 5 < middle_gap, "{steps:?}");
    }
}
