//! Su et al. 2021: each pair of a head's dimensions is a point on a plane, and is turned by position × its own angle.
//!
//! As in Llama, dimension i is paired with i + width / 2.

use crate::tensor::{Matrix, Tape, Var};

impl Tape<'_> {
    /// x is [tokens, heads × width]. `angles` has each pair's turn for one position, in radians.
    pub fn rotate(&mut self, x: Var, positions: Vec<usize>, angles: &[f64]) -> Var {
        let first = positions.iter().copied().min().unwrap_or(0);
        let last = positions.iter().copied().max().unwrap_or(0);
        let turn = |position: usize| angles.iter().map(move |angle| (position as f64 * angle).sin_cos());
        let turns: Vec<Vec<_>> = (first..=last)
            .map(|position| turn(position).map(|(sin, cos)| (sin as f32, cos as f32)).collect())
            .collect();
        let turn_rows = move |rows: &mut Matrix, direction: f32| {
            for (row, position) in positions.iter().enumerate() {
                turn_row(rows.row_mut(row), &turns[position - first], direction);
            }
        };
        let mut y = self.copy_of(x);
        turn_rows(&mut y, 1.0);
        self.record(y, move |back, dy| {
            // The gradient is turned back.
            let mut dx = back.grads.copy(dy);
            turn_rows(&mut dx, -1.0);
            back.grads.put(x, dx);
        })
    }
}

/// (a, b) → (a cos − b sin, a sin + b cos)
fn turn_row(row: &mut [f32], turns: &[(f32, f32)], direction: f32) {
    for head in row.chunks_exact_mut(2 * turns.len()) {
        let (firsts, seconds) = head.split_at_mut(turns.len());
        for ((a, b), &(sin, cos)) in firsts.iter_mut().zip(seconds).zip(turns) {
            let sin = direction * sin;
            (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        }
    }
}
