//! Su et al. 2021: each pair of a head's dimensions is a point on a plane, and is turned by position × its own angle.
//!
//! As in Llama, with n pairs dimension i is paired with i + n. Any dimensions past 2n stay as they are.

use std::sync::{Arc, OnceLock};

use crate::limits;
use crate::tensor::{Tape, Var};

/// (sin, cos) for each pair.
type Turn = Vec<(f32, f32)>;

pub struct Turns {
    /// Each pair's turn for one position, in radians.
    pub angles: Arc<[f64]>,
    /// Of a head.
    width: usize,
    /// Each is worked out when first needed.
    by_position: Vec<OnceLock<Turn>>,
}

impl Turns {
    pub fn new(angles: Arc<[f64]>, width: usize) -> Self {
        Self { angles, width, by_position: vec![OnceLock::new(); limits::POSITIONS] }
    }

    /// (a, b) → (a cos − b sin, a sin + b cos)
    fn turn_rows(&self, rows: &mut [f32], positions: &[usize], direction: f32) {
        for (row, &position) in rows.chunks_exact_mut(rows.len() / positions.len()).zip(positions) {
            let turn = self.by_position[position].get_or_init(|| {
                let exact = self.angles.iter().map(|angle| (position as f64 * angle).sin_cos());
                exact.map(|(sin, cos)| (sin as f32, cos as f32)).collect()
            });
            for head in row.chunks_exact_mut(self.width) {
                let (firsts, seconds) = head.split_at_mut(turn.len());
                for ((a, b), &(sin, cos)) in firsts.iter_mut().zip(seconds).zip(turn) {
                    let sin = direction * sin;
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
            }
        }
    }
}

impl Tape<'_> {
    /// x is [tokens, heads × width].
    pub fn rotate(&mut self, x: Var, positions: Vec<usize>, turns: Arc<Turns>) -> Var {
        let mut y = self.blank(self.value(x).shape());
        let (from, cols) = (self.value(x).data(), y.cols());
        self.in_pieces(&mut y, cols, |part, rows| {
            rows.copy_from_slice(&from[part.clone()]);
            turns.turn_rows(rows, &positions[part.start / cols..part.end / cols], 1.0);
        });
        self.record(y, move |back, dy| {
            // The gradient is turned back.
            let mut dx = back.grads.copy(dy);
            turns.turn_rows(dx.data_mut(), &positions, -1.0);
            back.grads.put(x, dx);
        })
    }
}
