//! context[i] = Σⱼ weight[i][j] vⱼ

use std::rc::Rc;

use crate::tensor::kernels::heads::{mix_keys, mix_rows_into, rows_against_keys, scratch_shape};
use crate::tensor::kernels::product::Onto;
use crate::tensor::kernels::spread_heads;
use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    pub fn weighted_sum(&mut self, weights: Var, values: Var, layout: &Rc<Layout>) -> Var {
        let queries = layout.grids.iter().map(|grid| grid.queries.len).sum();
        let mut context = self.blank((queries, self.value(values).cols() * layout.group));
        if self.spreads(layout) {
            spread_heads::weighted_sums(layout, self.value(weights).data(), self.value(values), &mut context);
        } else {
            mix_keys(layout, self.value(weights).data(), self.value(values), Onto::Zero, &mut context);
        }
        let layout = layout.clone();
        self.record(context, move |back, d_context| {
            // dW = dC Vᵀ,  dV = Wᵀ dC
            let (rows, cols) = scratch_shape(&layout, back.values.of(values));
            let mut d_weights = back.grads.blank(weights);
            let mut scratch = back.grads.buffers.take(rows, cols);
            rows_against_keys(&layout, d_context, back.values.of(values), &mut scratch, d_weights.data_mut());
            back.grads.buffers.give(scratch);
            back.grads.put(weights, d_weights);
            mix_rows_into(&mut back.grads, values, &layout, back.values.of(weights).data(), d_context);
        })
    }
}
