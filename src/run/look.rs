//! Looking at a branch where its cursor stands: measures, one forward pass, and its mistakes.

use std::sync::Arc;

use super::{Branch, Setup};
use crate::error::{Error, Result, require};
use crate::math::Matrix;
use crate::model::{Edit, Padding, Trace, TraceRequest};
use crate::scenario::{Intervention, ModelSpec, Probe};
use crate::task::{Example, Id};
use crate::train::{self, Evaluation, Outcome, State};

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

pub struct Measured {
    pub evaluation: Arc<Evaluation>,
    pub outcomes: Vec<Outcome>,
    edits: Vec<Edit>,
    padded: bool,
}

impl Measured {
    /// The wrong answers, the worst first.
    pub fn mistakes(&self) -> Vec<&Outcome> {
        let mut wrong: Vec<&Outcome> = self.outcomes.iter().filter(|outcome| !outcome.right).collect();
        wrong.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        wrong
    }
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
                let ((example, notice), padding) =
                    (task.read_probe(probe)?, self.model.padding_to(probe.pad_to.unwrap_or(0)));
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

impl Branch {
    /// The weights at the cursor.
    pub fn weights(&mut self) -> &Matrix {
        &self.state().weights
    }

    /// The scenario's interventions and then `extra`, as edits to heads.
    pub fn edits(&mut self, extra: &[Intervention]) -> Result<Vec<Edit>> {
        let (setup, trained) = (self.setup().clone(), self.eras[self.era(self.step())].training_edits.clone());
        let own = setup.scenario.interventions.iter().filter(|one| !one.training || trained.is_none());
        let found = train::resolve(&setup.model.heads(), own.chain(extra), || self.intact())?;
        Ok([trained.unwrap_or_default(), found].concat())
    }

    /// None for a worked example.
    pub fn measure(&mut self, extra: &[Intervention]) -> Result<Option<Arc<Measured>>> {
        let edits = self.edits(extra)?;
        Ok(self.measure_with(edits, true))
    }

    pub fn measure_with(&mut self, edits: Vec<Edit>, padded: bool) -> Option<Arc<Measured>> {
        const REMEMBERED: usize = 8;
        let (setup, step) = (self.setup().clone(), self.step());
        self.measured.retain(|known| known.evaluation.step == step);
        if let Some(known) = self.measured.iter().find(|known| (&known.edits, known.padded) == (&edits, padded)) {
            return Some(known.clone());
        }
        let (evaluation, outcomes) = train::evaluate(&setup.model, setup.task.as_ref()?, self.state(), &edits, padded);
        let measured = Arc::new(Measured { evaluation: Arc::new(evaluation), outcomes, edits, padded });
        // The first is usually the intact one, which roles and comparisons ask for again and again.
        self.measured.truncate(REMEMBERED);
        self.measured.push(measured.clone());
        Some(measured)
    }

    /// The measures with no intervention at all.
    pub fn intact(&mut self) -> Arc<Evaluation> {
        self.measure_with(Vec::new(), true).map(|measured| measured.evaluation.clone()).unwrap_or_default()
    }

    /// About `count` states spread over what has been recorded, from the start.
    pub fn landmarks(&self, count: usize) -> Vec<Arc<State>> {
        let start = Arc::new(State::start(self.first().starting_weights()));
        let wanted = (1..=count)
            .filter_map(|part| self.keyframes.at_or_before((part * self.last_step()).div_ceil(count)).cloned());
        let mut states: Vec<Arc<State>> = std::iter::once(start).chain(wanted).collect();
        states.dedup_by_key(|state| state.step);
        states
    }
}
