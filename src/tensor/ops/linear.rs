//! y = x Wᵀ + b, with W as PyTorch keeps it: [outputs, inputs].

use std::cell::RefCell;
use std::rc::Rc;

use crate::tensor::kernels::product::{FEW_ROWS, Onto, product};
use crate::tensor::kernels::rows::{add_column_sums, uneven_stride};
use crate::tensor::kernels::stored_product;
use crate::tensor::kernels::transpose::transpose;
use crate::tensor::matrix::view;
use crate::tensor::tape::Backward;
use crate::tensor::{Buffers, Matrix, Param, Tape, Var};

/// With fewer rows than this, a weight's gradient costs more to load and store than to compute.
const ROWS_WORTH_A_PRODUCT: usize = 12;

/// A weight that a time loop uses again and again. It is transposed once, and its small uses share one product for
/// its gradient.
#[derive(Clone)]
pub struct Recurrent {
    weight: Param,
    bias: Option<Param>,
    /// Wᵀ; empty where the batch is too small to gain from it.
    transposed: Var,
    uses: Rc<RefCell<Uses>>,
}

/// The rows of x and dy from the small uses of a weight, one under another.
#[derive(Default)]
struct Uses {
    /// Counted on the way forward.
    rows: usize,
    filled: usize,
    stacks: Option<[Matrix; 2]>,
}

impl Uses {
    fn push(&mut self, parts: [&Matrix; 2], buffers: &mut Buffers) {
        let stacks = self.stacks.get_or_insert_with(|| parts.map(|part| buffers.take(self.rows, part.cols())));
        for (stack, part) in stacks.iter_mut().zip(parts) {
            stack.data_mut()[self.filled * part.cols()..][..part.data().len()].copy_from_slice(part.data());
        }
        self.filled += parts[0].rows();
    }
}

impl Tape<'_> {
    pub fn linear(&mut self, x: Var, weight: Param, bias: Option<Param>) -> Var {
        let mut y = self.blank((self.value(x).rows(), weight.rows));
        let shift = bias.map(|bias| self.vector(bias));
        if let Some(stored) = self.weights.stored(weight) {
            stored_product::linear(self.value(x), &stored, shift, &mut y);
            return self.record(y, move |back, dy| {
                // dx = dy W
                let mut dx = back.grads.blank(x);
                stored_product::linear(dy, &stored.turned(), None, &mut dx);
                back.grads.put(x, dx);
            });
        }
        let onto = shift.map_or(Onto::Zero, Onto::Row);
        product(self.value(x).view(), weight.transposed(self.weights.learned), onto, y.data_mut(), weight.rows);
        self.record(y, move |back, dy| {
            input_grad(back, x, dy, weight);
            weight_grads(back.weight_grads, back.values.of(x), dy, weight, bias);
        })
    }

    /// Readies a weight for [`Self::recur`] on up to `rows` rows at a time.
    pub fn recurrent(&mut self, weight: Param, bias: Option<Param>, rows: usize) -> Recurrent {
        let mut transposed = Matrix::default();
        if rows >= FEW_ROWS {
            transposed = self.blank((weight.cols, uneven_stride(weight.rows)));
            let shape = (weight.rows, weight.cols);
            let stride = transposed.cols();
            transpose(&self.weights.learned[weight.range()], weight.stride, shape, transposed.data_mut(), stride);
        }
        let uses = Rc::new(RefCell::new(Uses::default()));
        let recorded = uses.clone();
        let transposed = self.record(transposed, move |back, _| {
            let Uses { filled, stacks: Some(stacks), .. } = recorded.take() else { return };
            let [x, dy] = stacks.map(|stack| {
                let cols = stack.cols();
                stack.reshaped(filled, cols)
            });
            weight_grads(back.weight_grads, &x, &dy, weight, bias);
            back.grads.buffers.give(x);
            back.grads.buffers.give(dy);
        });
        Recurrent { weight, bias, transposed, uses }
    }

    /// x Wᵀ + b. A weight with no bias may add `addend` in its place.
    pub fn recur(&mut self, x: Var, recurrent: &Recurrent, addend: Option<Var>) -> Var {
        let Recurrent { weight, bias, transposed, uses } = recurrent.clone();
        let mut y = self.blank((self.value(x).rows(), weight.rows));
        let onto = match (bias, addend) {
            (None, None) => Onto::Zero,
            (Some(bias), None) => Onto::Row(&self.weights.learned[bias.range()]),
            (None, Some(addend)) => Onto::Other(self.value(addend).data()),
            (Some(_), Some(_)) => unreachable!("a bias belongs in the addend"),
        };
        let small = y.rows() < ROWS_WORTH_A_PRODUCT;
        uses.borrow_mut().rows += if small { y.rows() } else { 0 };
        let ready = self.value(transposed);
        let right = if ready.rows() > 0 {
            view(ready.data(), weight.cols, weight.rows, ready.cols())
        } else {
            weight.transposed(self.weights.learned)
        };
        product(self.value(x).view(), right, onto, y.data_mut(), weight.rows);
        self.record(y, move |back, dy| {
            input_grad(back, x, dy, weight);
            back.passes_to = addend;
            if small {
                uses.borrow_mut().push([back.values.of(x), dy], back.grads.buffers);
                back.grads.wake(transposed);
            } else {
                weight_grads(back.weight_grads, back.values.of(x), dy, weight, bias);
            }
        })
    }
}

/// dx = dy W
fn input_grad(back: &mut Backward, x: Var, dy: &Matrix, weight: Param) {
    let (mut dx, onto) = back.grads.take_for_product(x);
    product(dy.view(), weight.view(back.weights.learned), onto, dx.data_mut(), weight.cols);
    back.grads.put(x, dx);
}

/// dW = dyᵀ x, and db = Σ dy over the rows.
fn weight_grads(gradient: &mut [f32], x: &Matrix, dy: &Matrix, weight: Param, bias: Option<Param>) {
    product(dy.transposed(), x.view(), Onto::Output, &mut gradient[weight.range()], weight.stride);
    if let Some(bias) = bias {
        add_column_sums(&mut gradient[bias.range()], dy);
    }
}
