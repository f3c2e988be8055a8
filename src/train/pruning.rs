//! Michel et al. 2019: give each head a gate ξ, which is 1. A head matters as much as the loss depends on its gate:
//!
//! importance = mean over examples of |d loss / d ξ| = |context · d loss / d context|

use crate::error::Result;
use crate::inspect::{Checkpoint, check_memory};
use crate::nn::{HeadId, Hook, Point, Recording, Stage};
use crate::tensor::Buffers;
use crate::tokens::Example;

pub struct Importance {
    heads: Vec<HeadId>,
    sums: Vec<f64>,
    buffers: Buffers,
}

impl Importance {
    pub fn new(heads: Vec<HeadId>) -> Self {
        Self { sums: vec![0.0; heads.len()], heads, buffers: Buffers::default() }
    }

    pub fn add(&mut self, checkpoint: &Checkpoint, example: &Example, hooks: &[Hook]) -> Result<()> {
        let (model, tokenizer) = (&checkpoint.model, &checkpoint.tokenizer);
        check_memory(model, tokenizer.longest([example]), 2.0)?;
        let batch = tokenizer.batch([example], model.padding_to(0));
        if batch.labels.is_empty() {
            return Ok(());
        }
        let mut pass = checkpoint.pass(hooks, &mut self.buffers);
        pass.record(Recording::Everything);
        let logits = model.forward(&mut pass, &batch);
        let (losses, _) = pass.tape.cross_entropy(logits, batch.labels.clone(), 0.0);
        pass.tape.backward_keeping(losses, 1.0 / batch.labels.len() as f32, &mut vec![0.0; model.tensors.len]);

        let mut gates = vec![0.0; self.heads.len()];
        for recorded in &pass.recorded {
            let (Point::Attention(attention, Stage::Context), Some(gradient)) =
                (recorded.point, pass.tape.grad(recorded.value))
            else {
                continue;
            };
            let own: Vec<usize> =
                (0..self.heads.len()).filter(|&index| self.heads[index].attention == attention).collect();
            let by_column = pass.tape.value(recorded.value).view().component_mul(&gradient.view()).row_sum();
            for (index, columns) in own.iter().zip(by_column.as_slice().chunks(by_column.len() / own.len())) {
                gates[*index] += f64::from(columns.iter().sum::<f32>());
            }
        }
        for (sum, gate) in self.sums.iter_mut().zip(gates) {
            *sum += gate.abs();
        }
        checkpoint.weights.check_unchanged()
    }

    /// The least important first. As in the paper, each attention's figures are scaled to a length of 1.
    pub fn ranked(&self) -> Vec<(HeadId, f64)> {
        let all = || self.heads.iter().copied().zip(self.sums.iter().copied());
        let length = |id: HeadId| {
            all().filter(|(other, _)| other.attention == id.attention).map(|(_, sum)| sum * sum).sum::<f64>().sqrt()
        };
        let mut ranked: Vec<_> = all().map(|(id, sum)| (id, sum / length(id).max(f64::MIN_POSITIVE))).collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked
    }
}
