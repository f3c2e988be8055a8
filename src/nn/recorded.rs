//! A model that ran elsewhere. All that is known of it is which heads it has.

use super::{Attention, Linear, Memory, Network, Pass, RecordedConfig, Scoring, Sequences};
use crate::tensor::Var;

pub struct Outline(Vec<Attention>);

impl Outline {
    pub fn new(config: &RecordedConfig) -> Self {
        let scoring = Scoring::dot(true, None);
        let attention = |&(id, heads)| Attention {
            id,
            heads,
            norms: Default::default(),
            scoring,
            projections: Default::default(),
            positions: Default::default(),
        };
        Self(config.attentions.iter().map(attention).collect())
    }
}

impl Network for Outline {
    fn encode(&self, _: &mut Pass, _: &Sequences) -> Option<Memory> {
        None
    }

    fn decode(&self, _: &mut Pass, _: Option<&Memory>, _: &Sequences, _: &[usize]) -> Var {
        unreachable!("its checkpoint reads each trace, and runs nothing")
    }

    fn output_layer(&self) -> Option<Linear> {
        None
    }

    fn attentions(&self) -> Vec<&Attention> {
        self.0.iter().collect()
    }
}
