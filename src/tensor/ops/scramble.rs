//! Splitting heads the wrong way, as a reshape without a transpose does.

use super::gather::{pick, scatter};
use crate::tensor::{Span, Tape, Var};

impl Tape<'_> {
    /// The `scrambled_heads` fault: each example's [tokens, heads, width] is read as if it were [heads, tokens, width].
    /// With `undo`, the other way round.
    pub fn scramble_heads(&mut self, x: Var, examples: &[Span], heads: usize, undo: bool) -> Var {
        let width = self.value(x).cols() / heads;
        let mut pieces = Vec::new();
        for rows in examples {
            let (outer, inner) = if undo { (heads, rows.len) } else { (rows.len, heads) };
            for major in 0..outer {
                pieces.extend((0..inner).map(|minor| rows.start * heads + minor * outer + major));
            }
        }
        let mut y = self.blank(self.value(x).shape());
        pick(self.value(x).data(), width, &pieces, y.data_mut());
        self.record(y, move |back, dy| {
            let mut dx = back.grads.take(x);
            scatter(dx.data_mut(), width, &pieces, dy.data());
            back.grads.put(x, dx);
        })
    }
}
