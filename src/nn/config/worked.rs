//! The numbers of a worked example.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Score;

/// A list of rows.
pub type TypedMatrix = Vec<Vec<f32>>;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkedConfig {
    /// A row for each token.
    pub inputs: TypedMatrix,
    /// What is looked at. Default: `inputs`.
    pub memory: Option<TypedMatrix>,
    pub tokens: Option<Vec<String>>,
    pub memory_tokens: Option<Vec<String>>,
    /// Multiplies a row from the right. Default: the identity.
    pub w_query: Option<TypedMatrix>,
    pub w_key: Option<TypedMatrix>,
    pub w_value: Option<TypedMatrix>,
    /// `scaled_dot` (default), `dot`, or `additive` with `v`.
    pub score: Option<Score>,
    pub v: Option<Vec<f32>>,
    #[serde(default)]
    pub causal_mask: bool,
}

impl WorkedConfig {
    pub fn score(&self) -> Score {
        self.score.unwrap_or(Score::ScaledDot)
    }

    pub fn memory(&self) -> &[Vec<f32>] {
        self.memory.as_ref().unwrap_or(&self.inputs)
    }

    /// For queries, keys and values, each under its key. None is the identity.
    pub fn projections(&self) -> [(&'static str, Option<&TypedMatrix>); 3] {
        [("w_query", self.w_query.as_ref()), ("w_key", self.w_key.as_ref()), ("w_value", self.w_value.as_ref())]
    }
}
