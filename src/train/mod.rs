//! Training and measuring. Nothing here knows a screen.

mod bleu;
mod evaluate;
mod interventions;
mod measures;
mod micro_batches;
mod optimizer;
mod step;

use std::cell::RefCell;

pub use evaluate::{Evaluator, Outcome};
pub use interventions::{find_head, foremost_head, matching_heads, resolve};
pub use measures::{Evaluation, Filter, Group};
pub use micro_batches::{SHARD, micro_batch_count};
pub use optimizer::{State, clip_factor};
pub use step::{Recipe, StepMetrics, Trainer};

use crate::tensor::Buffers;

/// Parameters in one thread's piece of a sum or an update.
const PIECE: usize = 16_384;

thread_local! {
    /// Each thread's spare matrices, shared by everything that it trains or measures.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}
