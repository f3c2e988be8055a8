//! Low-rank adaptation (Hu et al. 2021): a frozen W becomes W + (α / r) B A, and only A and B are trained.

use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq)]
pub struct Lora {
    /// r: A is [r, inputs], and B is [outputs, r].
    pub rank: usize,
    /// α / r
    pub scale: f32,
    /// The names of the layers that it changes.
    pub layers: BTreeSet<String>,
}

named! {
    /// One of a block's matrices.
    LayerPart { Query = "query", Key = "key", Value = "value", Output = "output", Gate = "gate", Up = "up", Down = "down" }
}

impl LayerPart {
    pub fn is_of_attention(self) -> bool {
        matches!(self, Self::Query | Self::Key | Self::Value | Self::Output)
    }
}
