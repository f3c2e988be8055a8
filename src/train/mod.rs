//! Training and measuring. Nothing here knows a screen.

mod bleu;
mod evaluate;
mod interventions;
mod measures;
mod micro_batches;
mod optimizer;
mod pruning;
mod sacrebleu;
mod step;
mod tallies;

use std::cell::RefCell;
use std::sync::Mutex;

pub use evaluate::{Evaluator, Outcome};
pub use interventions::{Baseline, find_head, foremost_head, matching_heads, resolve};
pub use measures::{Evaluation, Filter, Group};
pub use micro_batches::{SHARD, micro_batch_count};
pub use optimizer::{State, clip_factor};
pub use pruning::Importance;
pub use sacrebleu::{BleuTokenizer, sacrebleu};
pub use step::{Recipe, StepMetrics, Trainer};

use crate::limits::MIB;
use crate::tensor::Buffers;
use crate::tensor::workers::{self, lock};

/// Parameters in one thread's piece of a sum or an update.
const PIECE: usize = 16_384;

thread_local! {
    /// Each thread's spare matrices, shared by everything that it trains or measures.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// Sets of spare matrices too large for every thread to keep one. There are only as many as were ever in use at once.
static LARGE_BUFFERS: Mutex<Vec<Buffers>> = Mutex::new(Vec::new());
const ALL_THREADS_KEEP: usize = 256 * MIB;

fn with_buffers<T>(work: impl FnOnce(&mut Buffers) -> T) -> T {
    BUFFERS.with_borrow_mut(|buffers| {
        if buffers.bytes() == 0 {
            *buffers = lock(&LARGE_BUFFERS).pop().unwrap_or_default();
        }
        let done = work(buffers);
        if buffers.bytes() > ALL_THREADS_KEEP / workers::threads() {
            lock(&LARGE_BUFFERS).push(std::mem::take(buffers));
        }
        done
    })
}
