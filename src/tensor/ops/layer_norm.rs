//! Ba et al. 2016: y = g x̂ + b, where x̂ = (x − mean) / √(variance + ε) within each row.
//! Zhang and Sennrich 2019, RMS norm: the same, with the mean taken as 0.

use crate::tensor::kernels::layer_norm::{NormRule, backward, forward};
use crate::tensor::kernels::rows::add_column_sums;
use crate::tensor::tape::PIECE;
use crate::tensor::{Param, Tape, Var, workers};

impl Tape<'_> {
    /// A gain that is shorter than a row takes it a piece at a time, as for each head.
    pub fn layer_norm(&mut self, x: Var, rule: NormRule, gain: Param, bias: Option<Param>) -> Var {
        let mut y = self.blank(self.value(x).shape());
        let mut moments = self.blank((y.data().len() / gain.cols, 2)); // mean, 1 / deviation
        let shift = bias.map(|bias| self.vector(bias));
        let (from, gains) = (self.value(x).data(), self.vector(gain));
        let rows = if self.weights.are_stored() { PIECE.div_ceil(gain.cols) } else { moments.rows().max(1) };
        let pieces = from
            .chunks(rows * gain.cols)
            .zip(moments.data_mut().chunks_mut(2 * rows))
            .zip(y.data_mut().chunks_mut(rows * gain.cols));
        workers::map(pieces, |((x, moments), y)| forward(x, rule, gains, shift, moments, y));
        let moments = self.constant(moments);
        self.record(y, move |back, dy| {
            let mut dx = back.grads.blank(x);
            let saved = [x, moments].map(|var| back.values.of(var));
            let mut unused = vec![0.0; if gain.is_frozen { gain.cols } else { 0 }];
            let d_gain = if gain.is_frozen { &mut unused } else { &mut back.weight_grads[gain.range()] };
            backward(saved, rule, back.weights.vector(gain), dy, &mut dx, d_gain);
            if let Some(bias) = bias.filter(|bias| !bias.is_frozen) {
                add_column_sums(&mut back.weight_grads[bias.range()], dy);
            }
            back.grads.put(x, dx);
        })
    }
}
