//! The weights of an RNN's score function.
//!
//! | score | query | key | score |
//! |---|---|---|---|
//! | dot, scaled_dot | s | h | q · k |
//! | general | s | W h | q · k |
//! | additive | W s | U h | vᵀ tanh(q + k) |

use crate::math::{Param, Tape, Var};
use crate::model::attention::Scoring;
use crate::model::layers::Linear;
use crate::model::tensors::{Init, Tensors};
use crate::scenario::{RnnSpec, Score};

pub struct ScoreWeights {
    pub query: Option<Linear>,
    pub key: Option<Linear>,
    v: Option<Param>,
    gain: Option<Param>,
    bias: Option<Param>,
    scaled: bool,
}

impl ScoreWeights {
    pub fn new(spec: &RnnSpec, tensors: &mut Tensors) -> Self {
        let (additive, units) = (spec.score == Score::Additive, spec.score_units());
        let key_width = if additive { units } else { spec.decoder_hidden };
        let first_gain = if additive { (units as f32).sqrt().recip() } else { 1.0 };
        Self {
            gain: spec.normalize.then(|| tensors.vector("score.gain", 1, Init::Constant(first_gain))),
            bias: (spec.normalize && additive).then(|| tensors.vector("score.bias", units, Init::Constant(0.0))),
            query: additive.then(|| Linear::without_bias(tensors, "score.query", spec.decoder_hidden, units)),
            key: (additive || spec.score == Score::General)
                .then(|| Linear::without_bias(tensors, "score.key", spec.memory_width(), key_width)),
            v: additive.then(|| Linear::without_bias(tensors, "score.v", units, 1).weight),
            scaled: spec.score == Score::ScaledDot,
        }
    }

    /// Keys do not depend on the decoder, so they are made once for the whole answer.
    pub fn keys(&self, tape: &mut Tape, memory: Var) -> Var {
        self.key.map_or(memory, |key| key.forward(tape, memory))
    }

    pub fn scoring(&self, tape: &mut Tape) -> Scoring {
        let Some(v) = self.v else { return Scoring::Dot { scaled: self.scaled, gain: self.gain } };
        let mut v = tape.look_up(v, vec![0]);
        if let Some(gain) = self.gain {
            // Salimans and Kingma 2016: g v / ‖v‖.
            v = tape.with_length(v, gain);
        }
        Scoring::Additive { v, bias: self.bias }
    }
}
