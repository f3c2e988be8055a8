//! The input that is followed: from a choice of one to its tokens, and to a forward pass.

use super::Setup;
use crate::error::{Error, Result, require};
use crate::math::Matrix;
use crate::model::{Edit, Padding, Trace, TraceRequest};
use crate::scenario::{ModelSpec, Probe};
use crate::task::{Example, Id};

/// Which example to follow.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Probe(usize),
    Typed(Probe),
    /// A row of the batch that the next step trains on.
    Example(usize),
    /// One of the validation examples.
    Held(usize),
}

/// An input as tokens, with what is known of its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub example: Example,
    /// The targets that count as right. The example's own is one of them, unless there are none.
    pub answers: Vec<Vec<Id>>,
    /// The target was given with the input, and not worked out.
    pub target_given: bool,
    pub padding: Padding,
    pub notice: Option<String>,
}

impl Setup {
    pub fn subject(&self, input: &Input, step: usize) -> Result<Subject> {
        let (Some(task), train) = (&self.task, &self.scenario.train) else { return Ok(Subject::default()) };
        let of_example = |example: &Example, padding| {
            let others = task.solve(&example.source).into_iter().map(|right| right.target);
            let answers = std::iter::once(example.target.clone()).chain(others).collect();
            Subject { example: example.clone(), answers, target_given: true, padding, notice: None }
        };
        match input {
            Input::Probe(index) => self.subject(&Input::Typed(self.probes[index % self.probes.len()].clone()), step),
            Input::Held(index) => {
                let padding = self.model.padding(task.validation.iter().map(|held| &held.example));
                Ok(of_example(&task.validation[index % task.validation.len()].example, padding))
            }
            Input::Example(row) => {
                require(*row < train.batch, "example", || {
                    format!("is {row}, but the batch has rows 0 to {}", train.batch - 1)
                })?;
                let batch = task.batch(step + 1, train.batch, train.shuffle);
                let mut padding = self.model.full_padding(&batch);
                // After the last token the decoder has nothing to show, unless that is where its input is or a fault reads it.
                padding.prefix =
                    if self.model.spec.is_decoder_only() { padding.prefix } else { self.model.padding(&batch).prefix };
                Ok(of_example(&batch[*row], padding))
            }
            Input::Typed(probe) => {
                let (example, notice) = task.read_probe(probe)?;
                let padding = self.model.padding_to(probe.pad_to.unwrap_or(0));
                if probe.target.is_some() {
                    return Ok(Subject { notice, ..of_example(&example, padding) });
                }
                let right = task.solve(&example.source);
                let answers = right.iter().map(|right| right.target.clone()).collect();
                Ok(Subject {
                    example: right.into_iter().next().unwrap_or(example),
                    answers,
                    target_given: false,
                    padding,
                    notice,
                })
            }
        }
    }

    /// With `given`, the decoder is given the true prefix where that is known.
    pub fn trace(
        &self,
        weights: &Matrix,
        subject: &Subject,
        edits: &[Edit],
        given: bool,
        gradients: bool,
    ) -> Result<Trace> {
        match (&self.task, &self.model.spec) {
            (_, ModelSpec::Worked(spec)) => Ok(self.model.trace_worked(spec, edits)),
            (Some(task), _) => {
                let given = given && !subject.answers.is_empty();
                let request =
                    TraceRequest { example: &subject.example, given, padding: subject.padding, edits, gradients };
                self.model.trace(weights, &task.language, &request)
            }
            (None, _) => Err(Error::new("this model has no task")),
        }
    }
}
