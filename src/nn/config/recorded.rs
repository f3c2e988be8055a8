//! All that is known of a model that ran elsewhere.

use crate::nn::AttentionId;

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedConfig {
    /// Each with its number of heads.
    pub attentions: Vec<(AttentionId, usize)>,
}
