//! What a family makes of a `config.json`.

use crate::nn::TransformerConfig;
use crate::tokens::{Id, Template};

/// The start of a tensor's name here, and in the file. `N` is a layer's number. In the file's, `+` joins tensors that
/// are stacked, and `|` parts names to try in turn.
pub type Names = &'static [(&'static str, &'static str)];

pub struct Blueprint {
    pub config: TransformerConfig,
    pub vocabulary: usize,
    pub template: Template,
    pub ends: Vec<Id>,
    pub opening: Option<Id>,
    pub names: Names,
    /// Its blocks' matrices are [inputs, outputs].
    pub is_transposed: bool,
}
