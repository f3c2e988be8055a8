//! score[i][j] = scale × qᵢ · kⱼ

use std::rc::Rc;

use super::scale::multiply;
use crate::tensor::kernels::heads::{mix_keys, mix_rows_into, rows_against_keys, scratch_shape};
use crate::tensor::kernels::spread_heads;
use crate::tensor::{Layout, Tape, Var};

impl Tape<'_> {
    pub fn dot_scores(&mut self, queries: Var, keys: Var, scale: f32, layout: &Rc<Layout>) -> Var {
        let mut scores = self.blank((1, layout.cells()));
        let mut scaled = self.blank(self.value(queries).shape());
        multiply(self.value(queries).data(), scale, scaled.data_mut());
        if self.spreads(layout) {
            spread_heads::scores(layout, &scaled, self.value(keys), scores.data_mut());
        } else {
            let mut scratch = self.blank(scratch_shape(layout, self.value(keys)));
            rows_against_keys(layout, &scaled, self.value(keys), &mut scratch, scores.data_mut());
            self.release(scratch);
        }
        self.release(scaled);
        let layout = layout.clone();
        self.record(scores, move |back, d_scores| {
            // dQ = scale dS K,  dK = scale dSᵀ Q
            let mut scaled = back.grads.blank(back.output);
            multiply(d_scores.data(), scale, scaled.data_mut());
            let (mut dq, onto) = back.grads.take_for_product(queries);
            mix_keys(&layout, scaled.data(), back.values.of(keys), onto, &mut dq);
            back.grads.put(queries, dq);
            mix_rows_into(&mut back.grads, keys, &layout, scaled.data(), back.values.of(queries));
            back.grads.buffers.give(scaled);
        })
    }
}
