//! Training and measuring. Nothing here knows a screen.

mod bleu;
mod evaluate;
mod interventions;
mod measures;
mod optimizer;
mod step;

use std::cell::RefCell;

pub use evaluate::{Evaluator, Outcome};
pub use interventions::{find_head, foremost_head, matching_heads, resolve};
pub use measures::{Evaluation, Filter, Group};
pub use optimizer::{State, clip_factor};
pub use step::{Recipe, SHARD, StepMetrics, Trainer, micro_batch_count};

use crate::tensor::Buffers;

thread_local! {
    /// Each thread's spare matrices, shared by everything that it trains or measures.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}
