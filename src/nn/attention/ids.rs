//! Names for an attention, its heads, and the stages within it.

use std::ops::Index;

named! {
    /// Where attention happens.
    #[derive(Default)]
    Site { #[default] Encoder = "encoder", Decoder = "decoder", Cross = "cross" }
}

/// One attention in a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttentionId {
    pub site: Site,
    pub layer: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeadId {
    pub attention: AttentionId,
    pub head: usize,
}

impl HeadId {
    /// The layer and the head in `9.6`, as papers write them.
    pub fn numbers_in(text: &str) -> Option<(usize, usize)> {
        let (layer, head) = text.trim().split_once('.')?;
        layer.parse().ok().zip(head.parse().ok())
    }

    /// Of several heads, the one to show: the first of the last attention.
    pub fn foremost(heads: impl IntoIterator<Item = Self>) -> Option<Self> {
        heads.into_iter().reduce(|best, next| if next.attention == best.attention { best } else { next })
    }
}

/// The values within an attention that can be hooked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// What the queries are projected from.
    QueryInput,
    /// What the keys and the values are projected from.
    KeyValueInput,
    /// Queries or keys before their norm.
    Unnormed(Role),
    /// In a Transformer, the new tokens' own, before any rotary positions turn them.
    Projected(Role),
    Queries,
    Keys,
    Values,
    /// The additive score's v, and its queries with the bias added.
    ScoreVector,
    BiasedQueries,
    /// Linear attention's φ(q) and φ(k).
    QueryFeatures,
    KeyFeatures,
    /// What is added to a score, for each distance and head.
    DistanceBias,
    /// As they enter the softmax.
    Scores,
    Weights,
    /// Each head's weighted sum.
    Context,
    /// The same, as one row for each token.
    Concatenated,
}

named! {
    /// The three parts that a token plays in attention.
    Role { Query = "query", Key = "key", Value = "value" }
}

/// Something for each of the three.
#[derive(Clone, Copy, Debug, Default)]
pub struct Qkv<T> {
    pub query: T,
    pub key: T,
    pub value: T,
}

impl<T> Qkv<T> {
    pub fn from_fn(mut make: impl FnMut(Role) -> T) -> Self {
        Self { query: make(Role::Query), key: make(Role::Key), value: make(Role::Value) }
    }
}

impl<T> Index<Role> for Qkv<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        match role {
            Role::Query => &self.query,
            Role::Key => &self.key,
            Role::Value => &self.value,
        }
    }
}
