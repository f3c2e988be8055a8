//! The tape's operations, each with its gradient beside it. `dx` is d loss / d x.
//!
//! Their tuned loops are in `kernels/`. `plain.rs` has the same arithmetic as loops to check by eye.

mod activation;
mod additive_scores;
mod cross_entropy;
mod distance_bias;
mod dot_scores;
mod dropout;
mod forgetful_attention;
mod gather;
mod gru;
mod intervene;
mod layer_norm;
mod linear;
mod lstm;
mod rotate;
mod scale;
mod scramble;
mod shares;
mod softmax;
#[cfg(test)]
mod tests;
mod weighted_sum;

pub use activation::Activation;
pub use additive_scores::Squash;
pub use intervene::RowRule;
pub use linear::Recurrent;
pub use rotate::Turns;
