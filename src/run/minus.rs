//! The other model of a difference: another step, another variant, or both.

use std::fmt;

use super::Run;
use crate::error::{Error, Result};
use crate::inspect::Checkpoint;
use crate::nn::Hook;
use crate::text::grouped;

/// What is not said is the same as the shown one's.
#[derive(Clone, Debug, PartialEq)]
pub struct Minus {
    pub step: Option<usize>,
    pub variant: Option<String>,
}

impl Minus {
    pub const START: Self = Self { step: Some(0), variant: None };
}

impl fmt::Display for Minus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let step = self.step.map(|step| t!("step {}", grouped(step)));
        out.write_str(&self.variant.iter().cloned().chain(step).collect::<Vec<_>>().join(", "))
    }
}

impl Run {
    /// With its scenario's interventions. The branch's own cursor stays where it is.
    pub fn subtrahend(&mut self, branch: usize, minus: &Minus) -> Result<(Checkpoint, Vec<Hook>)> {
        let own = &self.branches[branch];
        let seeds = self.named(minus.variant.as_deref().or(Some(&own.name)))?;
        let index = seeds
            .iter()
            .copied()
            .find(|&index| self.branches[index].first().seed == own.first().seed)
            .unwrap_or(seeds[0]);
        let step = minus.step.unwrap_or_else(|| self.branches[index].reachable(own.step()));
        let mut copy = (index == branch).then(|| own.split_off(step.min(own.last_step())));
        if copy.is_some() && step > own.last_step() {
            return Err(Error::new(format!(
                "there is no step {step} yet: the run has reached step {}",
                own.last_step()
            )));
        }
        let other = copy.as_mut().unwrap_or(&mut self.branches[index]);
        if other.seek(step, &mut self.trainer)? != step && (other.first().can.run || step > 0) {
            return Err(other.unreachable(step));
        }
        Ok((other.checkpoint(), other.hooks(&[])?))
    }
}
