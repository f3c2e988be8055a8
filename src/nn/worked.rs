//! One attention head with numbers typed by hand. A token's id is simply its row.

use std::rc::Rc;

use super::tensors::Init;
use super::{
    Attention, AttentionId, Linear, Memory, Network, Pass, Qkv, Score, Scoring, Sequences, Site, Tensors, WorkedConfig,
};
use crate::tensor::{Layout, Mask, Tape, Var};

pub struct Worked {
    config: WorkedConfig,
    attention: Attention,
}

impl Network for Worked {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        let attended = typed_rows(&mut pass.tape, self.config.memory(), source);
        let keys_and_values = vec![self.attention.keys_and_values(pass, attended)];
        Some(Memory { source: source.clone(), keys_and_values, summary: None, states: attended })
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, _: &[usize]) -> Var {
        let memory = memory.expect("a worked example always has rows to look at");
        let inputs = typed_rows(&mut pass.tape, &self.config.inputs, prefix);
        let queries = self.attention.queries(pass, inputs);
        let mask = if self.config.causal_mask { Mask::CAUSAL } else { Mask::NONE };
        let layout = Layout::new(vec![memory.source.seen_by(0, prefix.spans[0], 0)], 1, mask);
        self.attention.attend(pass, queries, memory.keys_and_values[0], &Rc::new(layout))
    }

    fn output_layer(&self) -> Option<Linear> {
        None
    }

    fn attentions(&self) -> Vec<&Attention> {
        vec![&self.attention]
    }
}

fn typed_rows(tape: &mut Tape, typed: &[Vec<f32>], tokens: &Sequences) -> Var {
    tape.constant_rows(tokens.ids.iter().map(|&row| typed[row].as_slice()), typed[0].len())
}

impl Worked {
    pub fn new(config: &WorkedConfig, tensors: &mut Tensors) -> Self {
        let [query, key, value] = config.projections().map(|(name, typed)| {
            // Typed as [inputs, outputs]; kept, like every weight, as [outputs, inputs].
            let typed = typed?;
            let outputs = typed[0].len();
            let turned = (0..outputs).flat_map(|output| typed.iter().map(move |row| row[output])).collect();
            Some(Linear::of(tensors.matrix(name, outputs, typed.len(), Init::Given(turned)), None))
        });
        let scoring = match &config.v {
            Some(v) if config.score() == Score::Additive => {
                Scoring::Additive { v: tensors.vector("v", v.len(), Init::Given(v.clone())), length: None, bias: None }
            }
            _ => Scoring::dot(config.score() == Score::ScaledDot, None),
        };
        let site = match (&config.memory, config.causal_mask) {
            (Some(_), _) => Site::Cross,
            (None, true) => Site::Decoder,
            (None, false) => Site::Encoder,
        };
        let id = AttentionId { site, layer: 0 };
        let attention = Attention {
            id,
            heads: 1,
            projections: Qkv { query, key, value },
            norms: Qkv::default(),
            scoring,
            positions: Default::default(),
        };
        Self { config: config.clone(), attention }
    }
}
