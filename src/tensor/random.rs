//! Random numbers that are a pure function of a seed and what they are for.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// Named, because saved runs rely on the same numbers in every release.
pub type Generator = Xoshiro256PlusPlus;

#[derive(Clone, Copy)]
pub enum Purpose {
    Weights = 1,
    Batch,
    Epoch,
    Dropout,
    Validation,
    TrainingSet,
    Frequencies,
    Sampling,
}

/// The stream for one purpose at one place, such as (step, example).
pub fn stream(seed: u64, purpose: Purpose, place: &[usize]) -> Generator {
    let parts = std::iter::once(purpose as u64).chain(place.iter().map(|&part| part as u64));
    parts.fold(Generator::seed_from_u64(seed), |mut mixed, part| Generator::seed_from_u64(mixed.next_u64() ^ part))
}

/// A number in `0..count`. rand's own ranges and shuffles may draw differently in its next version.
pub fn below(generator: &mut Generator, count: usize) -> usize {
    ((u128::from(generator.next_u64()) * count as u128) >> 64) as usize
}

/// A number in [0, 1).
pub fn unit(generator: &mut Generator) -> f32 {
    (generator.next_u64() >> 40) as f32 / (1 << 24) as f32
}

/// Fisher and Yates's shuffle.
pub fn shuffle<T>(generator: &mut Generator, items: &mut [T]) {
    for last in (1..items.len()).rev() {
        items.swap(last, below(generator, last + 1));
    }
}
