//! score[i][j] = v · tanh(qᵢ + kⱼ), for one head.

use std::rc::Rc;

use crate::tensor::kernels::additive_scores::{backward, forward};
use crate::tensor::{Layout, Tape, Var};

#[derive(Clone, Copy, PartialEq)]
pub enum Squash {
    Tanh,
    /// The `no_tanh` fault.
    None,
}

impl Tape<'_> {
    pub fn additive_scores(&mut self, queries: Var, keys: Var, v: Var, squash: Squash, layout: &Rc<Layout>) -> Var {
        let with_tanh = squash == Squash::Tanh;
        let pairs = layout.grids.iter().map(|grid| grid.queries.len * grid.keys.len).sum();
        let mut scores = self.blank((1, layout.cells()));
        let mut hidden = self.blank((pairs, self.value(v).cols()));
        forward(layout, [queries, keys, v].map(|var| self.value(var)), with_tanh, &mut hidden, scores.data_mut());
        let hidden = self.constant(hidden);
        let layout = layout.clone();
        self.record(scores, move |back, d_scores| {
            let [mut dq, mut dk, mut dv] = [queries, keys, v].map(|var| back.grads.take(var));
            let saved = [hidden, v].map(|var| back.values.of(var));
            backward(&layout, saved, with_tanh, d_scores.data(), [&mut dq, &mut dk, &mut dv]);
            back.grads.put(queries, dq);
            back.grads.put(keys, dk);
            back.grads.put(v, dv);
        })
    }
}
