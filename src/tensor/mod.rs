//! Matrices, the vector kernels under them, and the tape that finds gradients.

#[macro_use]
mod kernels;
mod cancel;
mod floats;
mod layout;
mod mapped;
mod matrix;
mod ops;
#[cfg(test)]
#[allow(clippy::needless_range_loop, reason = "the indices are those of the equations")]
mod plain;
pub mod random;
mod stored;
mod tape;
mod weights;
pub mod workers;

pub use cancel::Canceller;
pub use floats::floats_of;
pub use kernels::lanes::kernel_name;
pub use kernels::layer_norm::NormRule;
#[cfg(feature = "workbench")]
pub use kernels::product::multiply_add_limit;
pub use kernels::update::{AdamStep, SgdStep, drain_parts, sum_of_squares};
pub use kernels::widen::Precision;
pub use layout::{Grid, Layout, Mask, Span};
pub use mapped::MappedFile;
pub use matrix::{Matrix, Param};
pub use ops::{Activation, Recurrent, RowRule, Squash, Turns};
pub use stored::{Runs, StoredMatrix, StoredWeights};
pub use tape::{Buffers, Tape, Var};
pub use weights::{Weights, WeightsView};
