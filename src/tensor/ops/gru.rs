//! Cho et al. 2014, as PyTorch has it. With a = W x + b and c = U h + b′, each in three parts:
//!
//! r = σ(a_r + c_r),  z = σ(a_z + c_z),  n = tanh(a_n + r c_n),  h′ = (1 − z) n + z h

use crate::tensor::kernels::gru::{backward, forward};
use crate::tensor::{Tape, Var};

impl Tape<'_> {
    /// `from_input` is a and `from_state` is c, both [batch, 3 × hidden].
    pub fn gru(&mut self, from_input: Var, from_state: Var, state: Var) -> Var {
        let mut gates = self.blank(self.value(from_input).shape()); // r, z, n
        let mut next = self.blank(self.value(state).shape());
        forward(self.value(from_input), self.value(from_state), self.value(state), &mut gates, &mut next);
        let gates = self.constant(gates);
        self.record(next, move |back, dy| {
            let mut da = back.grads.blank(from_input);
            let mut dc = back.grads.blank(from_state);
            let mut dh = back.grads.take(state);
            backward([gates, from_state, state].map(|var| back.values.of(var)), dy, [&mut da, &mut dc, &mut dh]);
            back.grads.put(from_input, da);
            back.grads.put(from_state, dc);
            back.grads.put(state, dh);
        })
    }
}
