//! One attention head with numbers typed by hand. A token's id is simply its row.

use std::rc::Rc;

use super::attention::{AttentionId, Scoring, Vectors};
use super::batch::Sequences;
use super::diagram::{Stage, attention_stages};
use super::layers::Linear;
use super::tensors::{Init, Tensors};
use super::{KEY, Memory, Network, Pass, QUERY, VALUE};
use crate::scenario::{Score, Site, WorkedConfig};
use crate::tensor::{Layout, Param, Var};

pub struct Worked {
    config: WorkedConfig,
    /// For queries, keys and values. None is the identity.
    projections: [Option<Linear>; 3],
    v: Option<Param>,
}

impl Worked {
    pub fn new(config: &WorkedConfig, tensors: &mut Tensors) -> Self {
        let projections = config.projections().map(|(name, matrix)| {
            // Typed as [inputs, outputs]; kept, like every weight, as [outputs, inputs].
            let matrix = matrix?;
            let (inputs, outputs) = (matrix.len(), matrix[0].len());
            let turned = (0..outputs).flat_map(|output| matrix.iter().map(move |row| row[output])).collect();
            Some(Linear { weight: tensors.matrix(name, outputs, inputs, Init::Given(turned)), bias: None })
        });
        let v = config.v.as_ref().filter(|_| config.score() == Score::Additive);
        Self { config: config.clone(), projections, v: v.map(|v| tensors.vector("v", v.len(), Init::Given(v.clone()))) }
    }

    fn place(&self) -> AttentionId {
        let own = if self.config.causal_mask { Site::Decoder } else { Site::Encoder };
        AttentionId { site: if self.config.memory.is_some() { Site::Cross } else { own }, layer: 0 }
    }
}

fn rows(pass: &mut Pass, typed: &[Vec<f32>], tokens: &Sequences) -> Var {
    pass.tape.given(tokens.ids.iter().map(|&row| typed[row].as_slice()), typed[0].len())
}

impl Network for Worked {
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory> {
        let states = rows(pass, self.config.memory(), source);
        Some(Memory { states, summary: None, projected: Vec::new(), source: source.clone() })
    }

    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, _: &[usize]) -> Var {
        let inputs = rows(pass, &self.config.inputs, prefix);
        let (states, source) = memory.map_or((inputs, prefix), |memory| (memory.states, &memory.source));
        let looked_at = if self.config.memory.is_some() { "memory" } else { "inputs" };
        let mut project = |which: usize, input, input_name| {
            let projection = self.projections[which];
            let rows = projection.map_or(input, |layer| layer.forward(&mut pass.tape, input));
            Vectors { rows, input, input_name, projection }
        };
        let vectors =
            [project(QUERY, inputs, "inputs"), project(KEY, states, looked_at), project(VALUE, states, looked_at)];
        let scoring = match self.v {
            Some(v) => Scoring::Additive { v: pass.tape.look_up(v, vec![0]), bias: None },
            None => Scoring::Dot { scaled: self.config.score() == Score::ScaledDot, gain: None },
        };
        let layout = Layout::new(vec![pass.grid(prefix.spans[0], 0, source, 0)], 1, self.config.causal_mask);
        pass.attend(self.place(), vectors, scoring, &Rc::new(layout))
    }

    fn output(&self, _: &mut Pass, features: Var) -> Var {
        features
    }

    fn places(&self) -> Vec<AttentionId> {
        vec![self.place()]
    }

    fn diagram(&self, _: Option<AttentionId>) -> Vec<Stage> {
        attention_stages(
            "q = x Wq,  k = x Wk,  v = x Wv",
            "Each row of numbers is multiplied by three matrices.",
            self.config.causal_mask,
        )
    }

    fn activations(&self, source: f64, prefix: f64) -> f64 {
        source * prefix
    }

    fn sequential_steps(&self, _: usize, _: usize) -> usize {
        1
    }
}
