//! Where the `patch` and `mean` interventions get their contexts from.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::{Branch, InputChoice};
use crate::error::Result;
use crate::inspect::Activations;
use crate::scenario::Probe;
use crate::train::{Baseline, Evaluation};

/// The validation examples that a mean is taken over.
const MEAN_OF: usize = 32;
const REMEMBERED: usize = 4;

impl Baseline for Branch {
    fn evaluation(&mut self) -> Arc<Evaluation> {
        self.intact()
    }

    fn activations(&mut self, text: Option<&str>) -> Result<Arc<Activations>> {
        let step = self.step();
        let is_it = |(at, own, _): &&(usize, Option<String>, _)| (*at, own.as_deref()) == (step, text);
        if let Some((.., known)) = self.measured.sources.iter().find(is_it) {
            return Ok(known.clone());
        }
        let found = Arc::new(match text {
            Some(text) => self.activations_on(text)?,
            None => self.mean_activations()?,
        });
        self.measured.sources.insert(0, (step, text.map(String::from), found.clone()));
        self.measured.sources.truncate(REMEMBERED);
        Ok(found)
    }
}

impl Branch {
    /// The decoder is given the right answer, or else its own. A text to continue is only read.
    fn activations_on(&mut self, text: &str) -> Result<Activations> {
        let setup = self.setup().clone();
        setup.task_for_input()?;
        let mut input =
            setup.input(&InputChoice::Typed(Probe { input: text.into(), ..Probe::default() }), self.step())?;
        let checkpoint = self.checkpoint();
        if input.answers.is_empty() && !input.is_open_ended {
            let answer = checkpoint.answer(&input, &[], false)?;
            input.example.target = answer.tokens;
            // A cut answer's last token has no position of its own.
            input.example.target.pop_if(|_| answer.cut);
        }
        Ok(checkpoint.activations(&input.example))
    }

    /// Over every position of some validation examples: one row each.
    fn mean_activations(&mut self) -> Result<Activations> {
        let setup = self.setup().clone();
        let task = setup.task_for_input()?;
        let checkpoint = self.checkpoint();
        let plain = task.validation.iter().enumerate().filter(|(index, _)| !task.random.contains(index));
        let mut sums = std::collections::HashMap::new();
        for (_, held) in plain.take(MEAN_OF) {
            for (point, rows) in checkpoint.activations(&held.example) {
                let (sum, count) = sums.entry(point).or_insert_with(|| (DMatrix::zeros(1, rows.ncols()), 0));
                *sum += rows.row_sum();
                *count += rows.nrows();
            }
        }
        Ok(sums.into_iter().map(|(point, (sum, count))| (point, Arc::new(sum / count as f32))).collect())
    }
}
