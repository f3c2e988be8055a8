//! The input that is followed: from a choice of one to its tokens, and to a forward pass.

use super::Setup;
use crate::error::{Error, Result, require};
use crate::nn::{Edit, Padding, Trace, TraceRequest};
use crate::scenario::{ModelConfig, Probe};
use crate::task::{Example, Id};
use crate::tensor::Matrix;

/// Which example to follow.
#[derive(Clone, Debug, PartialEq)]
pub enum InputChoice {
    Probe(usize),
    Typed(Probe),
    /// A row of the batch that the next step trains on.
    Example(usize),
    /// One of the validation examples.
    Held(usize),
}

/// An input as tokens, with what is known of its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub example: Example,
    /// The targets that count as right. The example's own is one of them, unless there are none.
    pub answers: Vec<Vec<Id>>,
    /// The target was given with the input, and not worked out.
    pub target_given: bool,
    pub padding: Padding,
    pub notice: Option<String>,
}

impl Setup {
    pub fn input(&self, choice: &InputChoice, step: usize) -> Result<Input> {
        let (Some(task), train) = (&self.task, &self.scenario.train) else { return Ok(Input::default()) };
        let of_example = |example: &Example, padding| {
            let others = task.solve(&example.source).into_iter().map(|right| right.target);
            let answers = std::iter::once(example.target.clone()).chain(others).collect();
            Input { example: example.clone(), answers, target_given: true, padding, notice: None }
        };
        match choice {
            InputChoice::Probe(index) => {
                self.input(&InputChoice::Typed(self.probes[index % self.probes.len()].clone()), step)
            }
            InputChoice::Held(index) => {
                let padding = self.model.padding(task.validation.iter().map(|held| &held.example));
                Ok(of_example(&task.validation[index % task.validation.len()].example, padding))
            }
            InputChoice::Example(row) => {
                require(*row < train.batch, "example", || {
                    format!("is {row}, but the batch has rows 0 to {}", train.batch - 1)
                })?;
                let batch = task.batch(step + 1, train.batch, train.shuffle);
                let mut padding = self.model.full_padding(&batch);
                // After the last token the decoder has nothing to show, unless that is where its input is or a fault reads it.
                padding.prefix = if self.model.config.is_decoder_only() {
                    padding.prefix
                } else {
                    self.model.padding(&batch).prefix
                };
                Ok(of_example(&batch[*row], padding))
            }
            InputChoice::Typed(probe) => {
                let (example, notice) = task.read_probe(probe)?;
                let padding = self.model.padding_to(probe.pad_to.unwrap_or(0));
                if probe.target.is_some() {
                    return Ok(Input { notice, ..of_example(&example, padding) });
                }
                let right = task.solve(&example.source);
                let answers = right.iter().map(|right| right.target.clone()).collect();
                Ok(Input {
                    example: right.into_iter().next().unwrap_or(example),
                    answers,
                    target_given: false,
                    padding,
                    notice,
                })
            }
        }
    }

    /// With `teacher_forced`, the decoder is given the true prefix where that is known.
    pub fn trace(
        &self,
        weights: &Matrix,
        input: &Input,
        edits: &[Edit],
        teacher_forced: bool,
        gradients: bool,
    ) -> Result<Trace> {
        match (&self.task, &self.model.config) {
            (_, ModelConfig::Worked(config)) => Ok(self.model.trace_worked(config, edits)),
            (Some(task), _) => {
                let teacher_forced = teacher_forced && !input.answers.is_empty();
                let request =
                    TraceRequest { example: &input.example, teacher_forced, padding: input.padding, edits, gradients };
                self.model.trace(weights, &task.tokenizer, &request)
            }
            (None, _) => Err(Error::new("this model has no task")),
        }
    }
}
