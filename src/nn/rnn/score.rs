//! The weights of an RNN's score function.
//!
//! | score | query | key | score |
//! |---|---|---|---|
//! | dot, scaled_dot | s | h | q · k |
//! | general | s | W h | q · k |
//! | additive | W s | U h | vᵀ tanh(q + k) |

use crate::nn::attention::Scoring;
use crate::nn::layers::Linear;
use crate::nn::tensors::{Init, Tensors};
use crate::scenario::{RnnConfig, Score};
use crate::tensor::{Param, Tape, Var};

pub struct ScoreWeights {
    pub query: Option<Linear>,
    pub key: Option<Linear>,
    v: Option<Param>,
    gain: Option<Param>,
    bias: Option<Param>,
    scaled: bool,
}

impl ScoreWeights {
    pub fn new(config: &RnnConfig, tensors: &mut Tensors) -> Self {
        let (additive, units) = (config.score == Score::Additive, config.score_units());
        let key_width = if additive { units } else { config.decoder_hidden };
        let first_gain = if additive { (units as f32).sqrt().recip() } else { 1.0 };
        Self {
            gain: config.normalize.then(|| tensors.vector("score.gain", 1, Init::Constant(first_gain))),
            bias: (config.normalize && additive).then(|| tensors.vector("score.bias", units, Init::Constant(0.0))),
            query: additive.then(|| Linear::without_bias(tensors, "score.query", config.decoder_hidden, units)),
            key: (additive || config.score == Score::General)
                .then(|| Linear::without_bias(tensors, "score.key", config.memory_width(), key_width)),
            v: additive.then(|| Linear::without_bias(tensors, "score.v", units, 1).weight),
            scaled: config.score == Score::ScaledDot,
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
