//! The order in which a fixed set of examples is taken.

use std::sync::Mutex;

use crate::tensor::random::{Purpose, shuffle, stream};
use crate::tensor::workers::lock;

pub struct Order {
    seed: u64,
    /// The last epoch asked for, and its order.
    latest: Mutex<Option<(usize, Vec<u32>)>>,
}

impl Order {
    pub fn new(seed: u64) -> Self {
        Self { seed, latest: Mutex::new(None) }
    }

    /// `size` places from the `first`th on, in epoch after epoch of `count` examples.
    pub fn places(&self, count: usize, first: usize, size: usize, shuffled: bool) -> Vec<usize> {
        let mut latest = lock(&self.latest);
        let place = |position: usize| {
            let epoch = position / count;
            let within = position % count;
            if !shuffled {
                return within;
            }
            latest.take_if(|(known, _)| *known != epoch);
            let (_, order) = latest.get_or_insert_with(|| {
                let mut order: Vec<u32> = (0..count as u32).collect();
                shuffle(&mut stream(self.seed, Purpose::Epoch, &[epoch]), &mut order);
                (epoch, order)
            });
            order[within] as usize
        };
        (first..first + size).map(place).collect()
    }
}
