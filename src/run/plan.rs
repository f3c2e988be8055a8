//! A scenario made ready to run: its data read, and its sizes checked before any weight exists.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::error::{Error, Result, require};
use crate::limits::{self, MIB};
use crate::math::Matrix;
use crate::model::{Model, weights_file};
use crate::scenario::{Document, Files, Probe, Scenario, Source};
use crate::task::{Task, TaskBuilder};
use crate::text::grouped;
use crate::train::{self, matching_heads};

/// The name of the one variant of a scenario that lists none.
const ONLY_VARIANT: &str = "default";

#[derive(Clone)]
pub struct Plan {
    /// With the settings applied.
    pub document: Arc<Document>,
    pub settings: Vec<String>,
    pub scenario: Scenario,
    pub files: Files,
    /// One for each variant and seed.
    pub setups: Vec<Arc<Setup>>,
    pub notices: Vec<String>,
}

/// One variant with one seed.
#[derive(Clone)]
pub struct Setup {
    pub variant: String,
    pub seed: u64,
    pub scenario: Arc<Scenario>,
    pub model: Arc<Model>,
    /// None for a worked example.
    pub task: Option<Arc<Task>>,
    pub probes: Vec<Probe>,
    /// None where they are drawn from the seed.
    pub(super) start: Option<Arc<Matrix>>,
}

impl Plan {
    pub fn new(source: Arc<Source>, settings: &[String], mut files: Files) -> Result<Self> {
        let document = Document::parse(source)?.with_settings(settings)?;
        let variants = read_variants(&document)?;
        let (mut tasks, mut setups, mut notices) = (TaskBuilder::default(), Vec::new(), IndexSet::new());
        let mut idle: Option<Vec<_>> = None;
        for (name, scenario) in &variants {
            let laid_over = document.variant(name);
            let blame = |error| in_variant(laid_over.locate(error), &document, name);
            for repeat in 0..scenario.repeats() {
                let seed = scenario.seed.wrapping_add(repeat as u64);
                setups.push(
                    Setup::new(name, scenario.clone(), seed, &mut tasks, &mut files, &mut notices).map_err(blame)?,
                );
                check_memory(setups.iter()).map_err(blame)?;
            }
            // A key that any variant uses has an effect.
            let own = laid_over.idle_keys(scenario);
            let (local, shared): (Vec<_>, Vec<_>) =
                own.into_iter().partition(|(key, _)| document.has(&format!("variants.{name}.{key}")));
            notices.extend(local.iter().map(|(key, why)| format!("variants.{name}.{key} has no effect: {why}")));
            idle.get_or_insert_with(|| shared.clone()).retain(|(key, _)| shared.iter().any(|(other, _)| key == other));
            let overridden = settings
                .iter()
                .filter_map(|setting| setting.split('=').next())
                .filter(|key| document.has(&format!("variants.{name}.{key}")));
            notices.extend(overridden.map(|key| {
                format!(
                    "--set {key} does not reach the variant `{name}`, which sets its own; use variants.{name}.{key}"
                )
            }));
        }
        notices.extend(idle.into_iter().flatten().map(|(key, why)| format!("{key} has no effect: {why}")));
        for setup in &mut setups {
            setup
                .read_weights(&mut files)
                .map_err(|error| document.variant(&setup.variant).locate(error.under("weights")))?;
        }
        let (scenario, setups) = (Scenario::clone(&variants[0].1), setups.into_iter().map(Arc::new).collect());
        Ok(Self {
            document: Arc::new(document),
            settings: settings.to_vec(),
            scenario,
            files,
            setups,
            notices: notices.into_iter().collect(),
        })
    }

    /// The same scenario and data with more settings.
    pub fn with_settings(&self, more: &[String]) -> Result<Self> {
        Self::new(self.document.source.clone(), &[&self.settings, more].concat(), self.files.clone())
    }

    /// `setup` with settings that leave its data and the shapes of its weights alone.
    pub(super) fn changed(&self, setup: &Setup, settings: &[String]) -> Result<Arc<Setup>> {
        let document = self.document.variant(&setup.variant).with_settings(settings)?;
        let scenario = Arc::new(document.scenario()?);
        let model = Arc::new(Model::new(&scenario.model, setup.task.as_deref()));
        let (old, shapes) = (&setup.scenario, |model: &Model| {
            model.tensors.list.iter().map(|tensor| (tensor.name.clone(), tensor.param)).collect::<Vec<_>>()
        });
        let fixed = [
            ("task", scenario.task == old.task),
            ("seed", scenario.seed == old.seed),
            ("repeats", scenario.repeats == old.repeats),
            ("weights", scenario.weights == old.weights),
            ("variants", !settings.iter().any(|setting| setting.trim_start().starts_with("variants"))),
            (
                "model",
                if old.model.is_worked() { scenario.model.is_worked() } else { shapes(&model) == shapes(&setup.model) },
            ),
        ];
        if let Some((key, _)) = fixed.into_iter().find(|(_, same)| !same) {
            let error = Error::at(key, "cannot change in a run that has begun");
            return Err(error.help(
                "a fork can change `train`, `interventions`, and keys of `model` that keep every tensor's shape",
            ));
        }
        let mut changed = Setup { scenario, model, ..setup.clone() };
        changed.check(&mut IndexSet::new()).map_err(|error| document.locate(error))?;
        Ok(Arc::new(changed))
    }
}

/// Each variant's whole scenario. The file need not be sound without a variant laid over it.
fn read_variants(document: &Document) -> Result<Vec<(String, Arc<Scenario>)>> {
    let mut names = document.variant_names();
    if names.is_empty() {
        names.push(ONLY_VARIANT.into());
    }
    let read = |name: String| match document.variant(&name).scenario() {
        Ok(scenario) => Ok((name, Arc::new(scenario))),
        Err(error) => Err(in_variant(error, document, &name)),
    };
    names.into_iter().map(read).collect()
}

fn in_variant(error: Error, document: &Document, name: &str) -> Error {
    let changes_it = error.key().first().is_some_and(|block| document.has(&format!("variants.{name}.{block}")));
    if changes_it { error.remark(&format!("in the variant `{name}`")) } else { error }
}

impl Setup {
    fn new(
        variant: &str,
        scenario: Arc<Scenario>,
        seed: u64,
        tasks: &mut TaskBuilder,
        files: &mut Files,
        notices: &mut IndexSet<String>,
    ) -> Result<Self> {
        let probes: Vec<Probe> = scenario.probes().collect();
        let spec = scenario.task.as_ref().filter(|_| !scenario.model.is_worked());
        let task =
            spec.map(|spec| tasks.build(spec, scenario.model.is_decoder_only(), seed, &probes, files)).transpose()?;
        let model = Arc::new(Model::new(&scenario.model, task.as_deref()));
        let mut setup = Self { variant: variant.into(), seed, scenario, model, task, probes, start: None };
        setup.check(notices)?;
        Ok(setup)
    }

    /// Also settles the probes.
    fn check(&mut self, notices: &mut IndexSet<String>) -> Result<()> {
        let (model, parameters) = (&self.model, self.model.tensors.parameters());
        require(parameters <= limits::PARAMETERS, "model", || {
            format!("has {} parameters, and the limit is {}", grouped(parameters), grouped(limits::PARAMETERS))
        })?;
        for (index, intervention) in self.scenario.interventions.iter().enumerate() {
            matching_heads(&model.heads(), &intervention.selector())
                .map_err(|error| error.under(&format!("interventions.{index}")))?;
        }
        let Some(task) = &self.task else { return Ok(()) };
        notices.extend(task.notices.iter().cloned());
        if task.measures_on_training {
            notices.insert("nothing is held out, so the measures use the training examples".into());
        }
        if task.train_examples().is_none() && !self.scenario.train.shuffle {
            notices.insert("train.shuffle has no effect: the examples are endless".into());
        }
        let [source, prefix] = self.longest();
        require(model.position_limit().is_none_or(|limit| source.max(prefix) <= limit), "model.max_positions", || {
            format!(
                "is {}, but the longest example takes {} with its markers",
                model.position_limit().unwrap_or(0),
                source.max(prefix)
            )
        })?;
        self.probes = self.scenario.probes().collect();
        for (index, probe) in self.probes.iter().enumerate() {
            let read = task.read_probe(probe).and_then(|(example, notice)| {
                model.check_fits(&example, model.padding_to(probe.pad_to.unwrap_or(0))).map(|()| notice)
            });
            notices.extend(
                read.map_err(|error| error.under(&format!("probes.{index}")))?
                    .map(|notice| format!("probes.{index}: {notice}")),
            );
        }
        if self.probes.is_empty() {
            self.probes = task.default_probes();
        }
        Ok(())
    }

    fn read_weights(&mut self, files: &mut Files) -> Result<()> {
        if let Some(name) = self.scenario.weights.as_ref().filter(|_| self.task.is_some()) {
            self.start = Some(Arc::new(weights_file::read(
                name,
                &files.read(name, limits::WEIGHTS_BYTES)?,
                &self.model.tensors,
            )?));
        }
        Ok(())
    }

    pub(super) fn starting_weights(&self) -> Matrix {
        self.start.as_deref().cloned().unwrap_or_else(|| self.model.tensors.draw(self.seed))
    }

    /// The encoder's and the decoder's longest sequences, markers included.
    pub fn longest(&self) -> [usize; 2] {
        match self.task.as_ref().map_or([0; 3], |task| task.longest) {
            [_, _, both] if self.model.spec.is_decoder_only() => self.model.lengths(0, both),
            [source, target, _] => self.model.lengths(source, target),
        }
    }

    /// A worked example has none.
    pub fn steps(&self) -> usize {
        if self.task.is_some() { self.scenario.train.steps } else { 0 }
    }
}

/// Weights and moments for every branch, and the largest step's gradients and activations.
pub(super) fn check_memory<'a>(setups: impl Iterator<Item = &'a Setup>) -> Result<()> {
    let (mut kept, mut working, mut batch) = (0.0, 0.0_f64, 0);
    for setup in setups {
        let (Some(task), train, weights) = (&setup.task, &setup.scenario.train, 4.0 * setup.model.tensors.len as f64)
        else {
            continue;
        };
        // Measuring works on a shard of 16 at a time, however small the batch.
        let examples = train.batch.max(task.validation.len().min(16));
        let activations = examples as f64 * setup.model.bytes_per_example(setup.longest());
        kept += 3.0 * weights;
        working =
            working.max(activations + (1 + train::lanes(&setup.model.spec, train.batch.min(1 << 20))) as f64 * weights);
        batch = batch.max(train.batch);
    }
    let (needed, gib) = (kept + working, (1024 * MIB) as f64);
    if needed <= limits::MEMORY_BYTES as f64 {
        return Ok(());
    }
    let message = format!(
        "training would need about {:.1} GiB of memory, and the limit is {} GiB",
        needed / gib,
        limits::MEMORY_BYTES >> 30
    );
    Err(match kept > working {
        true => Error::at("model", message).help("use a smaller model, or fewer variants and repeats"),
        false => Error::at("train.batch", message)
            .help(format!("use a batch smaller than {}, shorter examples or a smaller model", grouped(batch))),
    })
}
