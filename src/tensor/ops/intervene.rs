//! Changes to chosen heads. No gradient passes through a number that was replaced.

use std::rc::Rc;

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
}

impl Tape<'_> {
    /// Multiplies each head's scores by its factor.
    pub fn scale_scores(&mut self, scores: Var, factors: Vec<f32>, layout: &Rc<Layout>) -> Var {
        let layout = layout.clone();
        self.linear_edit(scores, move |cells| {
            for (example, _, head) in layout.each_head() {
                for cell in &mut cells.data_mut()[layout.block(example, head)] {
                    *cell *= factors[head];
                }
            }
        })
    }

    /// Zeroes the columns of the muted heads.
    pub fn mute_heads(&mut self, context: Var, muted: Vec<bool>) -> Var {
        let width = self.value(context).cols() / muted.len();
        self.linear_edit(context, move |rows| {
            let pieces = rows.data_mut().chunks_mut(width).zip(muted.iter().cycle());
            for (piece, _) in pieces.filter(|(_, muted)| **muted) {
                piece.fill(0.0);
            }
        })
    }

    /// Applies each (head, rule) in turn.
    pub fn replace_weights(&mut self, weights: Var, rules: &[(usize, RowRule)], layout: &Layout) -> Var {
        let (mut changed, mut replaced) = (self.copy_of(weights), Vec::new());
        for &(head, rule) in rules {
            for (example, grid) in layout.grids.iter().enumerate() {
                for index in 0..grid.queries.len {
                    let cells = layout.row(example, head, index);
                    let row = &mut changed.data_mut()[cells.clone()];
                    let chosen = match rule {
                        RowRule::Uniform => None,
                        RowRule::Hard => (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])),
                        RowRule::Force { query, key } if query == grid.first_query + index && key < row.len() => {
                            Some(key)
                        }
                        RowRule::Force { .. } => continue,
                    };
                    for (key, weight) in row.iter_mut().enumerate() {
                        *weight = chosen.map_or(1.0 / cells.len() as f32, |chosen| f32::from(key == chosen));
                    }
                    replaced.push(cells);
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
