//! From one position's logits to its token: the likeliest, or one drawn at random.

use itertools::Itertools;
use rand::Rng;

use super::Decoding;
use crate::tensor::random::Generator;
use crate::tokens::{Id, Markers};

/// The `count` tokens with the highest logits, the highest first. The lower id wins a tie.
pub fn likeliest(logits: &[f32], count: usize, markers: &Markers) -> Vec<Id> {
    let allowed = (0..logits.len() as Id).filter(|&id| markers.can_be_generated(id));
    let by_logit = |a: &Id, b: &Id| logits[*b as usize].total_cmp(&logits[*a as usize]).then(a.cmp(b));
    allowed.k_smallest_relaxed_by(count.min(logits.len()), by_logit).collect()
}

/// The model's own, for every token in the order of their ids.
pub fn probabilities(logits: &[f32]) -> Vec<(Id, f64)> {
    softmax(logits, (0..logits.len() as Id).collect(), 1.0)
}

/// softmax(logits / temperature) over these tokens alone.
fn softmax(logits: &[f32], tokens: Vec<Id>, temperature: f64) -> Vec<(Id, f64)> {
    let logit = |id: Id| f64::from(logits[id as usize]);
    let top = tokens.iter().map(|&id| logit(id)).fold(f64::MIN, f64::max);
    normalised(tokens.into_iter().map(|id| (id, ((logit(id) - top) / temperature).exp())).collect())
}

fn normalised(mut shares: Vec<(Id, f64)>) -> Vec<(Id, f64)> {
    let total: f64 = shares.iter().map(|(_, share)| share).sum();
    for (_, share) in &mut shares {
        *share /= total;
    }
    shares
}

impl Decoding {
    /// Each token that can be chosen, and its chance: the temperature first, then top-k, then top-p.
    pub fn chances(&self, logits: &[f32], markers: &Markers) -> Vec<(Id, f64)> {
        let tokens = match (self.top_k, self.top_p) {
            _ if !self.is_sampling() => return vec![(likeliest(logits, 1, markers)[0], 1.0)],
            (None, None) => (0..logits.len() as Id).filter(|&id| markers.can_be_generated(id)).collect(),
            (count, _) => likeliest(logits, count.unwrap_or(usize::MAX), markers),
        };
        let chances = softmax(logits, tokens, self.temperature());
        let Some(share) = self.top_p else { return chances };
        // Holtzman et al. 2020: the token that takes the sum to the share is the last one in.
        let mut sum = 0.0;
        let is_short = |(_, chance): &(Id, f64)| {
            sum += chance;
            sum < share
        };
        normalised(chances.into_iter().take_while_inclusive(is_short).collect())
    }
}

/// The chances lie end to end from 0 to 1, and a random point falls in one of them.
pub fn draw(chances: &[(Id, f64)], generator: &mut Generator) -> Id {
    let mut point = (generator.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
    let falls_here = |(_, chance): &&(Id, f64)| {
        point -= chance;
        point < 0.0
    };
    // Rounding can leave the sum just short of 1.
    chances.iter().find(falls_here).unwrap_or(&chances[0]).0
}
