//! One variant with one seed: its task and model, checked against each other.

use crate::generate::{Decoding, Generation};
use std::sync::Arc;

use indexmap::IndexSet;

use super::origin::{Abilities, FineTuning, Timeline, Training, WorkedExample};
use super::weights_file;
use crate::error::{Error, Result, require};
use crate::inspect::{Checkpoint, Measure, check_fits};
use crate::limits;
use crate::nn::{Lengths, Model, ModelConfig, WorkedConfig};
use crate::pretrained::Pretrained;
use crate::recording::Recording;
use crate::scenario::{Files, Intervention, InterventionKind, ModelSpec, Probe, Scenario, TaskSpec};
use crate::task::{Longest, Reader, Task, TaskBuilder};
use crate::tensor::Matrix;
use crate::text::grouped;
use crate::tokens::Tokenizer;
use crate::train::{SHARD, State, matching_heads};

/// The most tokens that a pretrained model generates unless it is told a number: of a text, and of an answer.
const CONTINUATION: usize = 64;
const TRANSLATION: usize = 200;

#[derive(Clone)]
pub struct Setup {
    pub variant: String,
    pub seed: u64,
    pub scenario: Arc<Scenario>,
    pub model: Arc<Model>,
    pub tokenizer: Arc<Tokenizer>,
    pub timeline: Arc<dyn Timeline>,
    pub can: Abilities,
    /// What it trains on, or is only measured on. None for a worked example.
    pub task: Option<Arc<Task>>,
    pub probes: Vec<Probe>,
    /// None where they are drawn from the seed.
    pub(super) start: Option<Arc<Matrix>>,
}

impl Setup {
    pub(super) fn new(
        variant: &str,
        scenario: Arc<Scenario>,
        seed: u64,
        tasks: &mut TaskBuilder,
        files: &mut Files,
        notices: &mut IndexSet<String>,
    ) -> Result<Self> {
        let probes: Vec<Probe> = scenario.probes().collect();
        let mut start = None;
        let (timeline, model, task): (Arc<dyn Timeline>, _, _) = match (&scenario.model, &scenario.task) {
            (ModelSpec::Pretrained(spec), task) => {
                let pretrained = Pretrained::open(spec, files).map_err(|error| error.under("model"))?;
                notices.extend(pretrained.notices.iter().cloned());
                let (reader, model) = (Reader::of(&pretrained), pretrained.model.clone());
                let (timeline, task): (Arc<dyn Timeline>, _) = if spec.lora().is_some() {
                    start = Some(pretrained.weights[0].learned.clone()).filter(|given| given.cols() > 0);
                    (Arc::new(FineTuning(pretrained)), reader.task_to_train(task.as_ref(), seed, files))
                } else {
                    (Arc::new(pretrained), reader.task(task.as_ref(), files))
                };
                (timeline, model, Some(Arc::new(task.map_err(|error| error.under("task"))?)))
            }
            (ModelSpec::Recording(spec), _) => {
                let recording = Recording::open(&spec.from, files).map_err(|error| error.under("model.from"))?;
                notices.extend(recording.notice());
                return Ok(Self::of_recording(variant, scenario.clone(), recording));
            }
            (ModelSpec::Worked(config), _) => {
                let model = Model::new(&ModelConfig::Worked(config.clone()), row_labels(config).sizes());
                (Arc::new(WorkedExample), Arc::new(model), None)
            }
            (own, task) => {
                let (config, spec) = own.config().zip(task.as_ref()).expect("a model that trains has both");
                let task = tasks.build(spec, config.is_decoder_only(), seed, &probes, files)?;
                (Arc::new(Training), Arc::new(Model::new(&config, task.tokenizer.sizes())), Some(task))
            }
        };
        let tokenizer = tokenizer_of(&model.config, task.as_deref());
        let (variant, can) = (variant.into(), timeline.abilities());
        let mut setup = Self { variant, seed, scenario, model, tokenizer, timeline, can, task, probes, start };
        setup.check(notices)?;
        Ok(setup)
    }

    /// Its probes are the names of its inputs.
    pub(super) fn of_recording(variant: &str, scenario: Arc<Scenario>, recording: Recording) -> Self {
        let config = ModelConfig::Recorded(recording.config());
        Self {
            variant: variant.into(),
            seed: scenario.seed,
            scenario,
            model: Arc::new(Model::new(&config, [0, 0])),
            tokenizer: tokenizer_of(&config, None),
            can: recording.abilities(),
            task: None,
            probes: recording.inputs().into_iter().map(|input| Probe { input, ..Probe::default() }).collect(),
            start: None,
            timeline: Arc::new(recording),
        }
    }

    /// Also settles the probes.
    pub(super) fn check(&mut self, notices: &mut IndexSet<String>) -> Result<()> {
        let model = &self.model;
        let parameters = self.model.tensors.learned_parameters();
        require(parameters <= limits::PARAMETERS || self.can.are_read_only(), "model", || {
            format!("has {} parameters, and the limit is {}", grouped(parameters), grouped(limits::PARAMETERS))
        })?;
        for (index, intervention) in self.scenario.interventions.iter().enumerate() {
            matching_heads(&model.heads(), &intervention.selector())
                .map_err(|error| error.under(&format!("interventions.{index}")))?;
        }
        let Some(task) = &self.task else {
            let needs_inputs =
                |one: &Intervention| matches!(one.kind, InterventionKind::Patch | InterventionKind::Mean);
            return require(!self.scenario.interventions.iter().any(needs_inputs), "interventions", || {
                "a worked example has no other input to patch from, or to take a mean over".into()
            });
        };
        notices.extend(task.notices.iter().cloned());
        if task.measures_on_training {
            notices.insert("nothing is held out, so the measures use the training examples".into());
        }
        if task.train_examples().is_none() && !self.scenario.train.shuffle {
            notices.insert("train.shuffle has no effect: the examples are endless".into());
        }
        for (key, why) in self.scenario.generate.idle_keys().into_iter().filter(|_| self.tokenizer.block().is_none()) {
            notices.insert(format!("generate.{key} has no effect: {why}"));
        }
        // Measuring answers a whole shard at once.
        let unweighted = self.unweighted();
        let beams = Decoding {
            beam: self.scenario.generate.beam.filter(|beam| *beam > 1).map(|beam| beam * SHARD),
            ..self.scenario.generate
        };
        let generation = Generation { decoding: beams, ..unweighted.generation() };
        unweighted.bytes_to_answer(generation, task.longest.source).map_err(|error| error.under("generate"))?;
        if let Some(limit) = model.config.position_limit() {
            let longest = self.longest().longer();
            require(longest <= limit, "model.max_positions", || {
                format!("is {limit}, but the longest example takes {longest} with its markers")
            })?;
        }
        self.probes = self.scenario.probes().collect();
        for (index, probe) in self.probes.iter().enumerate() {
            if let Some(notice) = self.check_probe(probe).map_err(|error| error.under(&format!("probes.{index}")))? {
                notices.insert(format!("probes.{index}: {notice}"));
            }
        }
        if self.probes.is_empty() {
            self.probes = task.default_probes();
        }
        Ok(())
    }

    /// Refuses typed text that the model has no room for. Returns a notice of any `<unk>`.
    pub fn check_probe(&self, probe: &Probe) -> Result<Option<String>> {
        let (example, notice) = self.task_for_input()?.read_probe(probe)?;
        check_fits(&self.model, &self.tokenizer, &example, self.model.padding_to(probe.pad_to.unwrap_or(0)))?;
        Ok(notice)
    }

    /// Some where they can be edited.
    pub fn typed_numbers(&self) -> Option<&WorkedConfig> {
        if let ModelConfig::Worked(config) = &self.model.config { Some(config) } else { None }
    }

    /// Whether it has more than one step to show: it trains, or is a folder of checkpoints, or a log.
    pub fn has_timeline(&self) -> bool {
        self.can.train || self.steps() > 0 || self.timeline.named_curves().is_some_and(|curves| !curves.is_empty())
    }

    /// It is small enough to be measured again and again, as for each head.
    pub fn trains_whole(&self) -> bool {
        self.can.train && !self.model.config.is_frozen()
    }

    /// Refuses what only a model that is trained here has or can do.
    pub fn check_trains(&self, so: &str) -> Result<()> {
        self.require(self.can.train, so)
    }

    /// Refuses what needs an ability that it lacks.
    pub fn require(&self, ability: bool, so: &str) -> Result<()> {
        if ability { Ok(()) } else { Err(Error::new(format!("{}, so {so}", self.timeline.limitation()))) }
    }

    /// The first examples of its data file, as they were read. None where it reads no file.
    pub fn first_lines_of_file(&self) -> Vec<String> {
        let reads_a_file =
            self.scenario.task.as_ref().and_then(TaskSpec::pairs).is_some_and(|spec| spec.file.is_some());
        self.task.as_ref().filter(|_| reads_a_file).map(|task| task.first_lines()).unwrap_or_default()
    }

    /// The one measure that says best how well it does.
    pub fn headline(&self) -> Measure {
        if self.tokenizer.is_text() || !self.can.train { Measure::TokenAccuracy } else { Measure::Exact }
    }

    /// For whatever lists wrong answers.
    pub fn check_has_answers(&self) -> Result<()> {
        self.require(self.can.run, "it has no answers")?;
        match &self.task {
            None => Err(Error::new("a worked example has no validation examples")),
            Some(task) if task.is_text && task.reader().is_none() => {
                Err(Error::new("a text has no right answer, so there are no wrong ones"))
            }
            Some(task) if task.validation.iter().all(|held| held.answers.is_empty()) => {
                Err(Error::new("what this model is measured on has no right answers, so there are no wrong ones"))
            }
            Some(_) => Ok(()),
        }
    }

    /// The task, for whatever would choose an input.
    pub fn task_for_input(&self) -> Result<&Task> {
        self.require(self.can.run, "it takes no other input")?;
        self.task.as_deref().ok_or_else(|| Error::new("a worked example has no input but its own numbers"))
    }

    pub(super) fn read_weights(&mut self, files: &mut Files) -> Result<()> {
        if let Some(name) = self.scenario.weights.as_ref().filter(|_| self.can.train) {
            let bytes = files.read(name, limits::WEIGHTS_BYTES)?;
            self.start = Some(Arc::new(weights_file::read(name, &bytes, &self.model.tensors)?));
        }
        Ok(())
    }

    /// Whether the seed gives its starting weights again.
    pub(super) fn starts_from_seed(&self) -> bool {
        self.start.as_ref().is_none_or(|start| start.data() == self.model.tensors.draw(self.seed).data())
    }

    pub fn starting_weights(&self) -> Arc<Matrix> {
        if self.can.are_read_only() {
            return Arc::default();
        }
        self.start.clone().unwrap_or_else(|| Arc::new(self.model.tensors.draw(self.seed)))
    }

    /// For questions that need no weights.
    pub fn unweighted(&self) -> Checkpoint {
        self.checkpoint(&State::start(Arc::default()))
    }

    pub fn checkpoint(&self, state: &State) -> Checkpoint {
        Checkpoint {
            model: self.model.clone(),
            weights: self.timeline.weights(state),
            tokenizer: self.tokenizer.clone(),
            decoding: self.scenario.generate,
            max_tokens: self.max_tokens(),
            recorded: self.timeline.clone().traces().map(|traces| (traces, state.step)),
        }
    }

    /// The most tokens that it generates for one input, unless it is told a number.
    pub fn max_tokens(&self) -> usize {
        match &self.task {
            None => 0,
            Some(task) if task.reader().is_none() => 2 * task.longest.target + 10,
            Some(task) if task.is_text => CONTINUATION,
            Some(_) => TRANSLATION,
        }
    }

    pub(super) fn most_tokens_a_step(&self) -> usize {
        let Lengths { source, prefix } = self.longest();
        self.scenario.train.batch * (source + prefix)
    }

    /// The encoder's and the decoder's longest sequences, markers included.
    pub fn longest(&self) -> Lengths {
        let Longest { source, target, both } = self.task.as_ref().map(|task| task.longest).unwrap_or_default();
        if let Some(block) = self.tokenizer.block() {
            Lengths { source: 0, prefix: block }
        } else if self.model.config.is_decoder_only() {
            self.tokenizer.lengths(0, both)
        } else {
            self.tokenizer.lengths(source, target)
        }
    }

    /// A worked example has none, and a pretrained model those up to its last checkpoint.
    pub fn steps(&self) -> usize {
        if self.can.train { self.scenario.train.steps } else { self.timeline.saved_at(usize::MAX).unwrap_or(0) }
    }
}

pub(super) fn tokenizer_of(config: &ModelConfig, task: Option<&Task>) -> Arc<Tokenizer> {
    match (config, task) {
        (ModelConfig::Worked(config), _) => Arc::new(row_labels(config)),
        (_, task) => {
            task.map_or_else(|| Arc::new(Tokenizer::of_rows(Default::default())), |task| task.tokenizer.clone())
        }
    }
}

/// The tokens of a worked example: its own labels, or else numbered rows.
fn row_labels(config: &WorkedConfig) -> Tokenizer {
    let numbered = |letter: char, rows: &[Vec<f32>]| (0..rows.len()).map(|row| format!("{letter}{row}")).collect();
    let queries: Vec<String> = config.tokens.clone().unwrap_or_else(|| numbered('x', &config.inputs));
    let unnamed = || config.memory.as_ref().map_or_else(|| queries.clone(), |memory| numbered('m', memory));
    Tokenizer::of_rows([config.memory_tokens.clone().unwrap_or_else(unnamed), queries])
}
