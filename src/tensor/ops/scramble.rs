//! Splitting heads the wrong way, as a reshape without a transpose does.

use itertools::iproduct;

use super::gather::{pick, scatter};
use crate::tensor::{Span, Tape, Var};

impl Tape<'_> {
    /// The `scrambled_heads` fault: each example's [tokens, heads, width] is read as if it were [heads, tokens, width].
    /// With `undo`, the other way round.
    pub fn scramble_heads(&mut self, x: Var, examples: &[Span], heads: usize, undo: bool) -> Var {
        let width = self.value(x).cols() / heads;
        // While generating, an example may be left out or be listed for each beam, so each is scrambled in its own rows.
        let mut pieces: Vec<usize> = (0..self.value(x).rows() * heads).collect();
        for rows in examples {
            let first = rows.start * heads;
            let (outer, inner) = if undo { (heads, rows.len) } else { (rows.len, heads) };
            for (major, minor) in iproduct!(0..outer, 0..inner) {
                pieces[first + major * inner + minor] = first + minor * outer + major;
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
