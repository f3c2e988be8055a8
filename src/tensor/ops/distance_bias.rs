//! score[i][j] += bias[j − i], with a bias of its own for each head.

use std::rc::Rc;

use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    /// `biases` is [offsets, heads], for each key − query from −[`Layout::farthest`] up to the same.
    pub fn add_distance_bias(&mut self, scores: Var, biases: Var, layout: &Rc<Layout>) -> Var {
        let mut biased = self.copy_of(scores);
        let table = self.value(biases).data();
        let cells = biased.data_mut();
        each_cell(layout, |cell, bias| cells[cell] += table[bias]);
        let layout = layout.clone();
        self.record(biased, move |back, dy| {
            let mut d_biases = back.grads.take(biases);
            let table = d_biases.data_mut();
            each_cell(&layout, |cell, bias| table[bias] += dy.data()[cell]);
            back.grads.put(biases, d_biases);
            back.passes_to = Some(scores);
        })
    }
}

/// Each unmasked cell's place among the scores, and its bias's place in the table.
fn each_cell(layout: &Layout, mut visit: impl FnMut(usize, usize)) {
    let farthest = layout.farthest();
    for (example, head, query) in layout.each_row() {
        let grid = &layout.grids[example];
        for (cell, key) in layout.row(example, head, query).zip(layout.visible(grid, query)) {
            let offset = farthest + key - (grid.first_query + query);
            visit(cell, offset * layout.heads + head);
        }
    }
}
