//! Refuses a run that would not fit in memory, before any weight exists.

use super::Setup;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::grouped;
use crate::train::{SHARD, State, micro_batch_count};

const GIB: f64 = (1 << 30) as f64;

/// Every branch keeps its weights and moments; only one at a time needs gradients and activations.
pub(super) fn check<'a>(setups: impl Iterator<Item = &'a Setup>) -> Result<()> {
    let mut kept = 0.0;
    let mut working = 0.0_f64;
    let mut largest_batch = 0;
    for setup in setups {
        let Some(task) = setup.task.as_ref().filter(|_| setup.can.train) else { continue };
        let model = &setup.model;
        let batch = setup.scenario.train.batch;
        // Measuring works on a whole shard at a time, however small the batch.
        let examples = if model.config.is_frozen() { batch } else { batch.max(task.validation.len().min(SHARD)) };
        let activations = examples as f64 * model.bytes_per_example(setup.longest());
        let gradients =
            (1 + micro_batch_count(&model.config, batch.min(1 << 20))) * size_of::<f32>() * model.tensors.len;
        kept += (State::BYTES_PER_PARAMETER * model.tensors.len) as f64;
        working = working.max(activations + gradients as f64 + model.stored_bytes() as f64);
        largest_batch = largest_batch.max(batch);
    }
    let needed = (kept + working) / GIB;
    let limit = limits::MEMORY_BYTES as f64 / GIB;
    if needed <= limit {
        return Ok(());
    }
    let message = format!("training would need about {needed:.1} GiB of memory, and the limit is {limit} GiB");
    if kept > working {
        return Err(Error::at("model", message).help("use a smaller model, or fewer variants and repeats"));
    }
    let help = format!(
        "use a batch smaller than {}, a smaller `task.block` or shorter examples, or a smaller model",
        grouped(largest_batch)
    );
    Err(Error::at("train.batch", message).help(help))
}
