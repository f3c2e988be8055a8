//! The tuned loops. Everything that knows about a processor is in this folder.

#[macro_use]
pub mod lanes;
#[macro_use]
pub mod widen;
pub mod additive_scores;
pub mod cross_entropy;
pub mod gru;
pub mod heads;
pub mod layer_norm;
pub mod lstm;
mod packed_product;
pub mod pages;
pub mod product;
pub mod rows;
pub mod softmax;
pub mod spread_heads;
pub mod stored_product;
pub mod transpose;
pub mod update;
