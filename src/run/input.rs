//! The input that is followed: from a choice of one to its tokens.

use super::Setup;
use crate::error::{Error, Result, require};
use crate::inspect::{Input, check_fits, check_memory};
use crate::limits;
use crate::nn::{Lengths, Padding, Site};
use crate::scenario::{Intervention, Probe, TaskSpec};
use crate::task::{Prompts, Task};
use crate::tokens::{Example, Id};

/// Which example to follow.
#[derive(Clone, Debug, PartialEq)]
pub enum InputChoice {
    Probe(usize),
    Typed(Probe),
    /// A row of the batch that the next step trains on.
    Example(usize),
    /// One of the validation examples.
    Validation(usize),
}

/// One input, and how the model is run on it. A slide, the explorer and a request each hold one.
#[derive(Clone, Debug, PartialEq)]
pub struct Followed {
    pub input: InputChoice,
    /// The decoder reads its own tokens, even where the right answer is known.
    pub free_running: bool,
    /// Besides the scenario's.
    pub interventions: Vec<Intervention>,
}

impl Default for Followed {
    fn default() -> Self {
        Self { input: InputChoice::Probe(0), free_running: false, interventions: Vec::new() }
    }
}

impl Setup {
    /// Refuses an input that the model has no room for. With no task, the only input is every row in turn.
    pub fn input(&self, choice: &InputChoice, step: usize) -> Result<Input> {
        if !self.can.run {
            return self.recorded_input(choice);
        }
        let Some(task) = &self.task else {
            let [source, target] = self.tokenizer.sizes().map(|rows| (0..rows as Id).collect());
            return Ok(Input { example: Example { source, target, links: Vec::new() }, ..Input::default() });
        };
        let input = match choice {
            InputChoice::Probe(index) => self.typed(task, &self.probes[index % self.probes.len()])?,
            InputChoice::Typed(probe) => self.typed(task, probe)?,
            InputChoice::Example(row) => self.batch_row(task, *row, step)?,
            InputChoice::Validation(index) => {
                let example = &task.validation[index % task.validation.len()].example;
                with_target(task, example.clone(), self.model.padding(task.longest_held_out()))
            }
        };
        check_fits(&self.model, &self.tokenizer, &input.example, input.padding)?;
        Ok(Input { is_open_ended: task.is_text, ..input })
    }

    /// The lines of a file, for a head to be watched on.
    pub fn prompts_to_read(&self, file: &str) -> Result<Prompts> {
        Prompts::to_read(file, self.task_for_input()?, self.scenario.task.as_ref().and_then(TaskSpec::pairs))
    }

    /// It is known only by its name.
    fn recorded_input(&self, choice: &InputChoice) -> Result<Input> {
        let probe = match choice {
            InputChoice::Probe(index) => &self.probes[index % self.probes.len()],
            InputChoice::Typed(probe) if self.probes.contains(probe) => probe,
            _ => {
                let names = self.probes.iter().map(|probe| &probe.input).filter(|name| !name.is_empty());
                return Err(Error::new(format!("{}, and not this input", self.timeline.limitation())).list(names));
            }
        };
        Ok(Input { typed: Some(probe.input.clone()), ..Input::default() })
    }

    /// The most rows and columns that a grid at this site can have. A generated answer may be shorter.
    pub fn grid_size(&self, input: &Input, site: Site, generating: bool) -> (usize, usize) {
        if let Some(traces) = self.timeline.clone().traces() {
            let heads = traces.trace(usize::MAX, input.typed.as_deref().unwrap_or_default()).unwrap_or_default().heads;
            let shapes = heads.iter().filter(|head| head.id.attention.site == site).map(|head| head.weights.shape());
            return shapes.max().unwrap_or((limits::POSITIONS, limits::POSITIONS));
        }
        let generates = self.model.predicts_tokens() && (generating || input.answers.is_empty());
        let most = self.scenario.generate.max_tokens.unwrap_or(self.max_tokens()).min(limits::POSITIONS);
        let target = if generates { most.saturating_sub(1) } else { input.example.target.len() };
        let Lengths { source, prefix } =
            self.tokenizer.lengths(input.example.source.len(), target).max(input.padding.to);
        match site {
            _ if !self.model.predicts_tokens() => (prefix, source),
            Site::Encoder => (source, source),
            Site::Decoder => (prefix, prefix),
            Site::Cross => (prefix, source),
        }
    }

    /// Refuses an input that so many times its training memory would not leave room for.
    pub fn check_memory(&self, input: &Input, times: f64) -> Result<()> {
        check_memory(&self.model, self.tokenizer.longest([&input.example]).max(input.padding.to), times)
    }

    fn typed(&self, task: &Task, probe: &Probe) -> Result<Input> {
        let (example, notice) = task.read_probe(probe)?;
        let padding = self.model.padding_to(probe.pad_to.unwrap_or(0));
        let typed = Some(probe.input.clone());
        if probe.target.is_some() {
            return Ok(Input { typed, notice, ..with_target(task, example, padding) });
        }
        let mut solutions = task.solve(&example.source);
        // An answer that the model has no positions for is no reason to refuse the input.
        solutions.retain(|solved| check_fits(&self.model, &self.tokenizer, solved, padding).is_ok());
        let answers = solutions.iter().map(|solved| solved.target.clone()).collect();
        let example = solutions.into_iter().next().unwrap_or(example);
        Ok(Input { example, typed, answers, padding, notice, ..Input::default() })
    }

    fn batch_row(&self, task: &Task, row: usize, step: usize) -> Result<Input> {
        self.check_trains("it has no batches")?;
        let train = &self.scenario.train;
        require(row < train.batch, "example", || format!("is {row}, but the batch has rows 0 to {}", train.batch - 1))?;
        let mut batch = task.batch(step + 1, train.batch, train.shuffle);
        let longest = self.tokenizer.longest(&batch);
        let mut padding = self.model.full_padding(longest);
        // After the last token the decoder has nothing to show, unless that is where its input is or a fault reads it.
        if !self.model.config.is_decoder_only() {
            padding.to.prefix = self.model.padding(longest).to.prefix;
        }
        Ok(with_target(task, batch.swap_remove(row), padding))
    }
}

fn with_target(task: &Task, example: Example, padding: Padding) -> Input {
    let others = task.solve(&example.source).into_iter().map(|solved| solved.target);
    let scored = example.target.iter().copied().filter(|&id| task.tokenizer.is_scored(id)).collect();
    let answers = std::iter::once(scored).chain(others).collect();
    Input { example, answers, target_given: true, padding, ..Input::default() }
}
