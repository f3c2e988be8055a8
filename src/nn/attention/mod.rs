//! The one attention, which every model calls: project, score, mask, normalise, sum.
//!
//! Heads need no split or merge. In a [tokens, heads × width] matrix, head h simply owns columns h × width onwards.

mod ids;
mod positions;

use std::rc::Rc;

pub use ids::{AttentionId, HeadId, Qkv, Role, Site, Stage};
pub use positions::RelativePositions;

use super::hooks::At;
use super::layers::LayerNorm;
use super::{Linear, Pass, Point};
use crate::tensor::{Activation, Layout, Param, Squash, Tape, Var};

#[derive(Clone)]
pub struct Attention {
    pub id: AttentionId,
    pub heads: usize,
    /// For every head at once. None where the input is used as it is.
    pub projections: Qkv<Option<Linear>>,
    /// On what they give, if the model has `qk_norm`.
    pub norms: Qkv<Option<LayerNorm>>,
    pub scoring: Scoring,
    pub positions: RelativePositions,
}

/// How a query and a key make a score.
#[derive(Clone, Copy)]
pub enum Scoring {
    /// Luong et al. 2015, section 3.1: q · k. Vaswani et al. 2017 scale it by 1 / √d_k. A gain is one learned factor.
    /// A `width` stands in for d_k.
    Dot { scaled: bool, width: Option<usize>, gain: Option<Param> },
    /// Bahdanau et al. 2015, appendix A.1.2: v · tanh(q + k + bias). With a length, v is rescaled to it.
    Additive { v: Param, length: Option<Param>, bias: Option<Param> },
    /// Katharopoulos et al. 2020: φ(q) · φ(k), with φ = elu + 1. It is positive already, so no softmax follows.
    Linear,
}

impl Scoring {
    pub fn dot(scaled: bool, gain: Option<Param>) -> Self {
        Self::Dot { scaled, width: None, gain }
    }

    /// The number whose root divides each score, if one does.
    pub fn scaling_width(self, d_k: usize) -> Option<usize> {
        if let Self::Dot { scaled: true, width, .. } = self { width.or(Some(d_k)) } else { None }
    }
}

/// All that does not depend on the queries, and so is worked out once for any number of them.
#[derive(Clone, Copy)]
pub struct KeysAndValues {
    /// [keys, kv_heads × d_k]
    pub keys: Var,
    /// [keys, kv_heads × d_v]
    pub values: Var,
    /// The additive score's v: [1, d_k].
    pub score_vector: Option<Var>,
}

impl Attention {
    /// Vaswani et al. 2017, equation 1: softmax(Q Kᵀ / √d_k) V, for each head and each example.
    pub fn attend(&self, pass: &mut Pass, queries: Var, attended: KeysAndValues, layout: &Rc<Layout>) -> Var {
        let at = |stage| At { point: self.point(stage), layout: Some(layout) };

        let queries = pass.hook(at(Stage::Queries), queries); // [queries, heads × d_k]
        let keys = pass.hook(at(Stage::Keys), attended.keys); // [keys, kv_heads × d_k]
        let values = pass.hook(at(Stage::Values), attended.values); // [keys, kv_heads × d_v]

        // A short cut to the same numbers. Skip it at first.
        if self.can_forget_grids(pass, layout) {
            let context = pass.tape.forgetful_attention([queries, keys, values], self.scale(pass, queries), layout);
            return pass.hook(at(Stage::Context), context);
        }

        let scores = self.score(pass, queries, keys, attended.score_vector, layout);
        let scores = self.add_distance_bias(pass, scores, layout);
        let scores = pass.hook(at(Stage::Scores), scores); // [heads, queries, keys] for each example

        // A key that the layout's mask hides gets weight 0, as if its score were −∞.
        let weights = match self.scoring {
            Scoring::Linear => pass.tape.masked_shares(scores, layout),
            _ => pass.tape.masked_softmax(scores, layout),
        };
        let weights = pass.hook(at(Stage::Weights), weights); // [heads, queries, keys] for each example

        let context = pass.tape.weighted_sum(weights, values, layout);
        let context = pass.hook(at(Stage::Context), context); // [queries, heads × d_v]

        // The heads are side by side already.
        pass.hook(at(Stage::Concatenated), context)
    }

    /// One number for each pair of a query and a key.
    fn score(&self, pass: &mut Pass, queries: Var, keys: Var, v: Option<Var>, layout: &Rc<Layout>) -> Var {
        match self.scoring {
            Scoring::Dot { gain, .. } => {
                let scores = pass.tape.dot_scores(queries, keys, self.scale(pass, queries), layout);
                gain.map_or(scores, |gain| pass.tape.gain(scores, gain, layout))
            }
            Scoring::Additive { bias, .. } => {
                let v = v.expect("an additive score's keys come with its vector");
                let queries = bias.map_or(queries, |bias| pass.tape.add_bias(queries, bias));
                let queries = pass.hook(self.point(Stage::BiasedQueries), queries);
                pass.tape.additive_scores(queries, keys, v, Squash::Tanh, layout)
            }
            Scoring::Linear => {
                let [queries, keys] =
                    [(queries, Stage::QueryFeatures), (keys, Stage::KeyFeatures)].map(|(x, stage)| {
                        let features = pass.tape.activate(x, Activation::EluPlusOne);
                        pass.hook(self.point(stage), features)
                    });
                pass.tape.dot_scores(queries, keys, 1.0, layout)
            }
        }
    }

    /// 1 / √d_k
    fn scale(&self, pass: &Pass, queries: Var) -> f32 {
        let d_k = pass.tape.value(queries).cols() / self.heads;
        self.scoring.scaling_width(d_k).map_or(1.0, |width| (width as f32).sqrt().recip())
    }

    fn can_forget_grids(&self, pass: &Pass, layout: &Layout) -> bool {
        let is_plain = matches!(self.scoring, Scoring::Dot { gain: None, .. })
            && matches!(self.positions, RelativePositions::None | RelativePositions::Rotary(_));
        let skipped = [Stage::Scores, Stage::Weights, Stage::Concatenated];
        let is_watched = pass.observer.is_some() || skipped.iter().any(|stage| pass.is_watched(self.point(*stage)));
        is_plain && pass.may_forget() && !is_watched && Tape::gains_by_forgetting(layout)
    }

    /// ALiBi's or T5's. Any other model's scores are left as they are.
    fn add_distance_bias(&self, pass: &mut Pass, scores: Var, layout: &Rc<Layout>) -> Var {
        let Some(biases) = self.positions.biases(&mut pass.tape, layout.farthest()) else { return scores };
        let biases = pass.hook(self.point(Stage::DistanceBias), biases);
        pass.tape.add_distance_bias(scores, biases, layout)
    }

    /// With rotary positions, new queries or keys turned by their tokens' positions. Otherwise x as it is.
    pub fn place(&self, pass: &mut Pass, role: Role, x: Var, layout: &Rc<Layout>) -> Var {
        let x = pass.hook(At { point: self.point(Stage::Projected(role)), layout: Some(layout) }, x);
        let (RelativePositions::Rotary(turns), Role::Query | Role::Key) = (&self.positions, role) else { return x };
        pass.tape.rotate(x, layout.positions().collect(), turns.clone())
    }

    /// Q = x W_Q
    pub fn queries(&self, pass: &mut Pass, x: Var) -> Var {
        let x = pass.hook(self.point(Stage::QueryInput), x);
        self.project(pass, Role::Query, x)
    }

    /// K = x W_K and V = x W_V, where x holds the tokens that are looked at.
    pub fn keys_and_values(&self, pass: &mut Pass, x: Var) -> KeysAndValues {
        let x = pass.hook(self.point(Stage::KeyValueInput), x);
        KeysAndValues {
            keys: self.project(pass, Role::Key, x),
            values: self.project(pass, Role::Value, x),
            score_vector: self.score_vector(pass),
        }
    }

    fn project(&self, pass: &mut Pass, role: Role, x: Var) -> Var {
        let x = self.projections[role].map_or(x, |projection| projection.forward(&mut pass.tape, x));
        let Some(norm) = self.norms[role] else { return x };
        let x = pass.hook(self.point(Stage::Unnormed(role)), x);
        norm.forward(&mut pass.tape, x)
    }

    fn score_vector(&self, pass: &mut Pass) -> Option<Var> {
        let Scoring::Additive { v, length, .. } = self.scoring else { return None };
        let v = pass.tape.look_up(v, vec![0]);
        // Salimans and Kingma 2016: g v / ‖v‖.
        let v = length.map_or(v, |length| pass.tape.with_length(v, length));
        Some(pass.hook(self.point(Stage::ScoreVector), v))
    }

    pub fn point(&self, stage: Stage) -> Point {
        Point::Attention(self.id, stage)
    }

    pub fn head_ids(&self) -> impl Iterator<Item = HeadId> {
        (0..self.heads).map(|head| HeadId { attention: self.id, head })
    }
}
