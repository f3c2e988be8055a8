//! Hochreiter and Schmidhuber 1997, as PyTorch has it. W x + U h + b comes in four parts:
//!
//! i, f, o = σ(…),  g = tanh(…),  c′ = f c + i g,  h′ = o tanh(c′)

use crate::tensor::kernels::lstm::{backward, forward};
use crate::tensor::{Tape, Var};

impl Tape<'_> {
    /// `sums` is [batch, 4 × hidden], in the order i, f, g, o. Returns h′ and c′.
    pub fn lstm(&mut self, sums: Var, cell: Var) -> (Var, Var) {
        let mut gates = self.blank(self.value(sums).shape());
        let shape = self.value(cell).shape();
        let mut next_cell = self.blank(shape);
        let mut squashed = self.blank(shape);
        let mut state = self.blank(shape);
        forward(self.value(sums), self.value(cell), [&mut gates, &mut next_cell, &mut squashed, &mut state]);
        let gates = self.constant(gates);
        let squashed = self.constant(squashed);
        let state = self.record(state, move |back, dh| {
            let mut d_sums = back.grads.blank(sums);
            let mut dc = back.grads.take(squashed);
            backward([gates, cell, squashed].map(|var| back.values.of(var)), dh, &mut d_sums, &mut dc);
            back.grads.put(sums, d_sums);
            back.grads.put(cell, dc);
        });
        // One pass serves both results: c′ leaves its gradient with `squashed`, for the rule of h′ to pick up.
        let next_cell = self.record(next_cell, move |back, _| {
            back.passes_to = Some(squashed);
            let dh = back.grads.take(state);
            back.grads.put(state, dh);
        });
        (state, next_cell)
    }
}
