//! Whole states kept along the way. Going back is "load the keyframe before, and run forward".

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::limits::MIB;
use crate::train::State;

/// All of a run's keyframes together stay within this.
pub const BUDGET: usize = 512 * MIB;
/// How many a saved branch holds, besides its start.
pub const SAVED: usize = 12;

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
    follows_cursor: bool,
    spacing: usize,
}

impl Keyframes {
    /// `bytes` is one state's size, and `sharers` the number of branches.
    pub fn keep(&mut self, history: History, bytes: usize, steps: usize, sharers: usize) {
        let affordable = BUDGET / sharers / bytes.max(1);
        (self.allowance, self.spacing) = match history {
            History::Least => (affordable.min(1), 512),
            History::ForSaving => (affordable.min(SAVED), (steps / 100).max(2)),
            History::Full => (affordable.min(2000), 8),
        };
        self.follows_cursor = history == History::Full;
        self.thin(None);
    }

    pub fn at_or_before(&self, step: usize) -> Option<&Arc<State>> {
        self.frames.range(..=step).next_back().map(|(_, frame)| &frame.state)
    }

    pub fn steps(&self) -> impl Iterator<Item = usize> {
        self.frames.keys().copied()
    }

    /// Keeps a copy if one is due at this step.
    pub fn offer(&mut self, state: &State) {
        if state.step.is_multiple_of(self.spacing) {
            self.insert(state);
        }
    }

    pub fn insert(&mut self, state: &State) {
        if self.allowance > 0 && state.step > 0 {
            self.frames.entry(state.step).or_insert_with(|| Keyframe { state: Arc::new(state.clone()), loaded: false });
            self.thin(self.follows_cursor.then_some(state.step));
        }
    }

    pub fn insert_loaded(&mut self, state: State) {
        self.frames.insert(state.step, Keyframe { state: Arc::new(state), loaded: true });
    }

    /// Forgets those after this step.
    pub fn truncate(&mut self, step: usize) {
        self.frames.retain(|&at, _| at <= step);
    }

    /// Forgets those that were computed again for steps up to `last`.
    pub fn forget_recomputed(&mut self, last: usize) {
        self.frames.retain(|&step, frame| frame.loaded || step >= last);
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
        self.frames.values().map(|frame| frame.state.bytes()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Matrix;

    #[test]
    fn thinning_keeps_the_allowance_and_is_dense_early_and_near_the_cursor() {
        let mut keyframes = Keyframes::default();
        keyframes.keep(History::Full, BUDGET / 100, 0, 1);
        for step in 1..=200_000 {
            keyframes.offer(&State { step, weights: Matrix::zeros(1, 1), moments: None });
        }
        let steps: Vec<usize> = keyframes.steps().collect();
        assert_eq!((steps.len(), steps[99], keyframes.bytes()), (100, 200_000, 400));
        let middle_gap = steps[50] - steps[49];
        assert!(steps[0] * 5 < middle_gap && (steps[99] - steps[98]) * 5 < middle_gap, "{steps:?}");
    }
}
