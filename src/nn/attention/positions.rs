//! Positions inside self-attention. Each of these makes a score depend on how far its key is from its query.

use std::f64::consts::TAU;
use std::sync::Arc;

use crate::nn::tensors::Init;
use crate::nn::{Positions, Rope, RopeScaling, Side, Tensors, TransformerConfig};
use crate::tensor::{Param, Tape, Turns, Var};

#[derive(Clone, Default)]
pub enum RelativePositions {
    #[default]
    None,
    /// Su et al. 2021. Queries and keys are turned, each pair of dimensions by its own angle for each position.
    Rotary(Arc<Turns>),
    /// Press et al. 2022. A score loses its head's slope × the distance.
    Alibi(Arc<[f32]>),
    /// Raffel et al. 2020. A score gains a learned number for its head and its bucket of distance: [buckets, heads].
    Buckets { table: Param, last_from: usize, both_ways: bool },
}

impl RelativePositions {
    /// [offsets, heads], for each key − query from −farthest to farthest. None where nothing is added to the scores.
    pub(super) fn biases(&self, tape: &mut Tape, farthest: usize) -> Option<Var> {
        let offsets = -(farthest as isize)..=farthest as isize;
        match *self {
            Self::None | Self::Rotary(_) => None,
            Self::Alibi(ref slopes) => {
                let row = |offset: isize| slopes.iter().map(|slope| 0.0 - slope * offset.abs() as f32).collect();
                let rows: Vec<Vec<f32>> = offsets.map(row).collect();
                Some(tape.constant_rows(rows.iter().map(Vec::as_slice), slopes.len()))
            }
            Self::Buckets { table, last_from, both_ways } => Some(
                tape.look_up(table, offsets.map(|offset| bucket(offset, table.rows, last_from, both_ways)).collect()),
            ),
        }
    }

    pub fn rotary(config: &TransformerConfig, rope: Rope) -> Self {
        let width = config.rotated_width();
        Self::Rotary(Arc::new(Turns::new((0..width / 2).map(|pair| angle(rope, pair, width)).collect(), config.d_k())))
    }

    /// One for each stack, which all its layers share.
    pub fn new(config: &TransformerConfig, side: Side, stack_name: &str, tensors: &mut Tensors) -> Self {
        match config.positions {
            Positions::Sinusoidal | Positions::Learned | Positions::None => Self::None,
            Positions::Rope => Self::rotary(config, config.rope(false)),
            Positions::Alibi => Self::Alibi((0..config.heads).map(|head| slope(head, config.heads)).collect()),
            Positions::Relative => {
                let name = format!("{stack_name}.relative_bias.weight");
                let init = Init::Normal((config.d_model as f32).sqrt().recip());
                Self::Buckets {
                    table: tensors.matrix(name, config.extras.buckets, config.heads, init),
                    last_from: config.extras.last_bucket_from,
                    both_ways: side == Side::Source || !config.causal_mask,
                }
            }
        }
    }
}

/// base^(−2i / d_k): the first pair turns by a radian for each position, and the last hardly at all.
fn angle(rope: Rope, pair: usize, d_k: usize) -> f64 {
    let angle = rope.base.powf(-2.0 * pair as f64 / d_k as f64);
    match rope.scaling {
        RopeScaling::None => angle,
        RopeScaling::Linear(factor) => angle / factor,
        RopeScaling::Llama3 { factor, turns: [few, many], positions } => {
            let kept = ((positions * angle / TAU - few) / (many - few)).clamp(0.0, 1.0);
            kept * angle + (1.0 - kept) * angle / factor
        }
    }
}

/// With n heads, a power of two: 2^(−8/n), its square, its cube and so on. Further heads fill the gaps, from the top.
fn slope(head: usize, heads: usize) -> f32 {
    let n = 1 << heads.ilog2();
    let place = if head < n { (head + 1) as f64 } else { (head - n) as f64 + 0.5 };
    (-8.0 * place / n as f64).exp2() as f32
}

/// Near distances have a bucket each, and far ones share buckets that widen. Looking both ways, each way has half.
fn bucket(offset: isize, buckets: usize, last_from: usize, both_ways: bool) -> usize {
    let count = if both_ways { buckets / 2 } else { buckets };
    let first = if both_ways && offset > 0 { count } else { 0 };
    let distance = if both_ways { offset.unsigned_abs() } else { offset.min(0).unsigned_abs() };
    let near = count / 2;
    if distance < near {
        return first + distance;
    }
    // In 32 bits, as T5 does it, so that a distance on the edge of a bucket falls the same way.
    let share = (distance as f32 / near as f32).ln() / (last_from as f64 / near as f64).ln() as f32;
    first + (near + (share * (count - near) as f32) as usize).min(count - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_are_the_papers() {
        let powers =
            |heads: usize| (0..heads).map(|head| (-2.0 * slope(head, heads).log2()).round() as i32).collect::<Vec<_>>();
        assert_eq!(powers(8), [2, 4, 6, 8, 10, 12, 14, 16]);
        assert_eq!(powers(12), [2, 4, 6, 8, 10, 12, 14, 16, 1, 3, 5, 7]);
        assert_eq!(powers(3), [8, 16, 4]);
    }

    #[test]
    fn the_buckets_are_t5s() {
        let offsets = [-500, -128, -64, -32, -16, -12, -11, -8, -7, 0, 1, 8, 91];
        assert_eq!(
            offsets.map(|offset| bucket(offset, 32, 128, true)),
            [15, 15, 14, 12, 10, 9, 8, 8, 7, 0, 17, 24, 31]
        );
        assert_eq!(
            offsets.map(|offset| bucket(offset, 32, 128, false)),
            [31, 31, 26, 21, 16, 12, 11, 8, 7, 0, 0, 0, 0]
        );
    }
}
