//! score[i][j] = v · tanh(qᵢ + kⱼ), for one head.

use std::rc::Rc;

use crate::tensor::kernels::additive_scores::{backward, forward};
use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    /// Without `with_tanh` there is no tanh: the `no_tanh` fault.
    pub fn additive_scores(&mut self, queries: Var, keys: Var, v: Var, with_tanh: bool, layout: &Rc<Layout>) -> Var {
        let pairs = layout.grids.iter().map(|grid| grid.queries.len * grid.keys.len).sum();
        let (mut scores, mut hidden) = (self.blank((1, layout.cells())), self.blank((pairs, self.value(v).cols())));
        forward(layout, [queries, keys, v].map(|var| self.value(var)), with_tanh, &mut hidden, scores.data_mut());
        let (hidden, layout) = (self.constant(hidden), layout.clone());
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
