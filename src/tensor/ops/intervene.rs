//! Changes to chosen heads. No gradient passes through a number that was replaced.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use crate::tensor::{Layout, Matrix, Tape, Var};

/// What takes the place of a row of weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowRule {
    Uniform,
    /// All weight on the top key.
    Hard,
    /// All of one query's weight on one key, if that key is there to be seen.
    Force {
        query: usize,
        key: usize,
    },
    /// Keys this many positions away or more get none, but for one that is kept. The others share it all.
    Window {
        width: usize,
        kept: Option<usize>,
    },
}

impl RowRule {
    /// `row` holds the weights of the `visible` keys for the query at `position`. False if it is left alone.
    fn apply(self, row: &mut [f32], position: usize, visible: Range<usize>) -> bool {
        let chosen = match self {
            Self::Uniform => None,
            Self::Hard => (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])),
            Self::Force { query, key } if query == position && visible.contains(&key) => Some(key - visible.start),
            Self::Force { .. } => return false,
            Self::Window { width, kept } => {
                let is_seen = |key: usize| key.abs_diff(position) < width || Some(key) == kept;
                return keep_only(row, visible.map(is_seen));
            }
        };
        let even = 1.0 / row.len() as f32;
        for (key, weight) in row.iter_mut().enumerate() {
            *weight = chosen.map_or(even, |chosen| f32::from(key == chosen));
        }
        true
    }
}

/// As a softmax over fewer keys would give. False if that is all of them, or none.
fn keep_only(row: &mut [f32], is_seen: impl Iterator<Item = bool> + Clone) -> bool {
    if is_seen.clone().all_equal() {
        return false;
    }
    for (weight, is_seen) in row.iter_mut().zip(is_seen) {
        *weight = if is_seen { weight.max(f32::MIN_POSITIVE) } else { 0.0 };
    }
    let sum: f32 = row.iter().sum();
    for weight in row {
        *weight /= sum;
    }
    true
}

impl Tape<'_> {
    /// Multiplies each head's grid of scores or weights by its factor.
    pub fn scale_grids(&mut self, grids: Var, factors: Vec<f32>, layout: &Rc<Layout>) -> Var {
        let layout = layout.clone();
        self.linear_edit(grids, move |cells| {
            for (example, _, head) in layout.each_head() {
                multiply(&mut cells.data_mut()[layout.block(example, head)], factors[head]);
            }
        })
    }

    /// Multiplies each head's columns of [tokens, heads × width] by its factor.
    pub fn scale_columns(&mut self, rows: Var, factors: Vec<f32>) -> Var {
        let width = self.value(rows).cols() / factors.len();
        self.linear_edit(rows, move |rows| {
            for (piece, &factor) in rows.data_mut().chunks_mut(width).zip(factors.iter().cycle()) {
                multiply(piece, factor);
            }
        })
    }

    /// Applies each (head, rule) in turn.
    pub fn replace_weights(&mut self, weights: Var, rules: &[(usize, RowRule)], layout: &Layout) -> Var {
        let mut changed = self.copy_of(weights);
        let mut replaced = Vec::new();
        for &(head, rule) in rules {
            for (example, grid) in layout.grids.iter().enumerate() {
                for query in 0..grid.queries.len {
                    let cells = layout.row(example, head, query);
                    let row = &mut changed.data_mut()[cells.clone()];
                    if rule.apply(row, grid.first_query + query, layout.visible(grid, query)) {
                        replaced.push(cells);
                    }
                }
            }
        }
        self.record(changed, move |back, dy| {
            let mut dx = back.grads.copy(dy);
            for cells in replaced {
                dx.data_mut()[cells].fill(0.0);
            }
            back.grads.put(weights, dx);
        })
    }

    /// Each is (place, number).
    pub fn replace_numbers(&mut self, x: Var, replacements: Vec<(usize, f32)>) -> Var {
        let mut changed = self.copy_of(x);
        for &(place, number) in &replacements {
            changed.data_mut()[place] = number;
        }
        self.record(changed, move |back, dy| {
            let mut dx = back.grads.copy(dy);
            for (place, _) in replacements {
                dx.data_mut()[place] = 0.0;
            }
            back.grads.put(x, dx);
        })
    }

    /// For an edit that multiplies each number by a constant: the gradient takes the same edit.
    fn linear_edit(&mut self, x: Var, edit: impl Fn(&mut Matrix) + 'static) -> Var {
        let mut y = self.copy_of(x);
        edit(&mut y);
        self.record(y, move |back, dy| {
            let mut dx = back.grads.copy(dy);
            edit(&mut dx);
            back.grads.put(x, dx);
        })
    }
}

/// A factor of 0 gives a plain 0, whatever was there.
fn multiply(numbers: &mut [f32], factor: f32) {
    for number in numbers {
        *number = if factor == 0.0 { 0.0 } else { *number * factor };
    }
}
