//! Running examples of different lengths side by side, with no padding.

/// Examples from the longest down, so that those still running at any time are the first so many rows.
pub struct Ranking {
    pub order: Vec<usize>,
    /// Each example's place in `order`.
    pub rank: Vec<usize>,
    pub lengths: Vec<usize>,
}

impl Ranking {
    pub fn new(lengths: Vec<usize>) -> Self {
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        order.sort_by_key(|&example| std::cmp::Reverse(lengths[example]));
        let mut rank = order.clone();
        for (place, &example) in order.iter().enumerate() {
            rank[example] = place;
        }
        Self { order, rank, lengths }
    }

    /// For each time step, the examples that reach it.
    pub fn steps(&self) -> impl Iterator<Item = (usize, &[usize])> {
        let running = |time: usize| &self.order[..self.order.partition_point(|&example| self.lengths[example] > time)];
        (0..self.lengths[self.order[0]]).map(move |time| (time, running(time)))
    }
}
