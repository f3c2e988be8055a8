//! A scenario made ready to run: its data read, and its sizes checked before any weight exists.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::setup::tokenizer_of;
use super::{Setup, memory};
use crate::error::{Error, Result};
use crate::language::{self, Catalogue};
use crate::limits;
use crate::nn::Model;
use crate::scenario::{Document, Files, Scenario, Source, built_in};
use crate::task::TaskBuilder;

/// The name of the one variant of a scenario that lists none.
const ONLY_VARIANT: &str = "default";

#[derive(Clone)]
pub struct Plan {
    /// With the settings applied.
    pub document: Arc<Document>,
    pub settings: Vec<String>,
    pub scenario: Scenario,
    pub files: Files,
    /// Of its title and its lesson, into the screen's language.
    pub translation: Arc<Catalogue>,
    /// One for each variant and seed.
    pub setups: Vec<Arc<Setup>>,
    /// Variants that were not asked for, and could not be made ready.
    pub left_out: Vec<String>,
    pub notices: Vec<String>,
}

impl Plan {
    /// Where some variants are `needed`, any other that is unsound or too large is left out, and is no error.
    pub fn new(source: Arc<Source>, settings: &[String], files: Files, needed: &[&str]) -> Result<Self> {
        let document = Document::parse(source)?.with_settings(settings)?;
        let mut names = document.variant_names();
        if names.is_empty() {
            names.push(ONLY_VARIANT.into());
        }
        let needed = if names.iter().any(|name| needed.contains(&name.as_str())) { needed } else { &[] };
        let is_needed = |name: &String| needed.is_empty() || needed.contains(&name.as_str());
        let mut builder = PlanBuilder { files, ..PlanBuilder::default() };
        let (first, others): (Vec<&String>, Vec<&String>) = names.iter().partition(|name| is_needed(name));
        for name in first {
            builder.add_variant(&document, name)?;
        }
        let mut left_out = Vec::new();
        for name in others {
            if let Err(error) = builder.add_variant(&document, name) {
                builder.setups.retain(|setup| setup.variant != *name);
                builder.notices.insert(format!("the variant `{name}` is left out: {error}"));
                left_out.push(name.clone());
            }
        }
        let PlanBuilder { mut setups, mut notices, mut files, .. } = builder;
        let mut translations =
            read_translations(&setups[0].scenario, &mut files).map_err(|error| document.locate(error))?;
        let of_the_course = || language::of_lesson(built_in::name_of(&document.source)?);
        let translation = translations.remove(&language::current().code).or_else(of_the_course).unwrap_or_default();
        setups.sort_by_key(|setup| names.iter().position(|name| *name == setup.variant));
        notices.extend(idle_notices(&document, &setups, settings));
        Ok(Self {
            document: Arc::new(document),
            settings: settings.to_vec(),
            scenario: Scenario::clone(&setups[0].scenario),
            files,
            translation: Arc::new(translation),
            setups: setups.into_iter().map(Arc::new).collect(),
            left_out,
            notices: notices.into_iter().collect(),
        })
    }

    pub fn title(&self) -> &str {
        self.translation.get(&self.scenario.title)
    }

    /// Of each model that a saved run only names.
    pub fn fingerprints(&self) -> BTreeMap<String, u32> {
        let models = self.setups.iter().unique_by(|setup| setup.scenario.model.pretrained_from());
        models.filter_map(|setup| setup.timeline.fingerprint()).collect()
    }

    /// The same scenario and data with more settings.
    pub fn with_settings(&self, more: &[String]) -> Result<Self> {
        Self::new(self.document.source.clone(), &[&self.settings, more].concat(), self.files.clone(), &[])
    }

    /// `setup` with settings that leave its data and the shapes of its weights alone.
    pub(super) fn changed(&self, setup: &Setup, settings: &[String]) -> Result<Arc<Setup>> {
        let document = self.document.variant(&setup.variant).with_settings(settings)?;
        let names_a_variant = settings.iter().any(|setting| setting.trim_start().starts_with("variants"));
        let changed = setup.changed_to(document.scenario()?, names_a_variant);
        changed.map_err(|error| document.locate(error))
    }
}

/// All of them, so that a saved run holds them all.
pub fn read_translations(scenario: &Scenario, files: &mut Files) -> Result<BTreeMap<String, Catalogue>> {
    let read = |(code, name): (&String, &String)| {
        let catalogue =
            language::check_code(code).and_then(|()| Catalogue::read(name, &files.read(name, limits::SCENARIO_BYTES)?));
        Ok((code.clone(), catalogue.map_err(|error| error.under(code).under("translations"))?))
    };
    scenario.translations.iter().map(read).collect()
}

impl Setup {
    pub(super) fn changed_to(&self, scenario: Scenario, changes_variants: bool) -> Result<Arc<Self>> {
        let (setup, scenario) = (self, Arc::new(scenario));
        // A pretrained model's own files say what it is, so it stays as it is.
        let config = scenario
            .model
            .config()
            .or_else(|| (scenario.model == setup.scenario.model).then(|| setup.model.config.clone()));
        if setup.can.are_read_only() {
            let error = Error::new(format!("{}, so its run cannot be forked or changed", setup.timeline.limitation()));
            return Err(error.help("give --set with the model's own name, or with its scenario"));
        }
        let config = config.ok_or_else(|| Error::at("model", "cannot change in a run that has begun"))?;
        let tokenizer = tokenizer_of(&config, setup.task.as_deref());
        let model =
            if config.is_frozen() { setup.model.clone() } else { Arc::new(Model::new(&config, tokenizer.sizes())) };
        let old = &setup.scenario;
        let shapes = |model: &Model| {
            model.tensors.list.iter().map(|tensor| (tensor.name.clone(), tensor.param)).collect::<Vec<_>>()
        };
        let same_shapes =
            if old.model.is_worked() { scenario.model.is_worked() } else { shapes(&model) == shapes(&setup.model) };
        let fixed = [
            ("task", scenario.task == old.task),
            ("seed", scenario.seed == old.seed),
            ("repeats", scenario.repeats == old.repeats),
            ("weights", scenario.weights == old.weights),
            ("variants", !changes_variants),
            ("model", same_shapes),
        ];
        if let Some((key, _)) = fixed.into_iter().find(|(_, same)| !same) {
            let error = Error::at(key, "cannot change in a run that has begun");
            return Err(error.help(
                "a fork can change `train`, `generate`, `interventions`, and keys of `model` that keep every tensor's shape",
            ));
        }
        let mut changed = Setup { scenario, model, tokenizer, ..setup.clone() };
        changed.check(&mut IndexSet::new())?;
        Ok(Arc::new(changed))
    }
}

#[derive(Default)]
struct PlanBuilder {
    tasks: TaskBuilder,
    files: Files,
    setups: Vec<Setup>,
    notices: IndexSet<String>,
}

impl PlanBuilder {
    /// A setup for each of its seeds. The file need not be sound without a variant laid over it.
    fn add_variant(&mut self, document: &Document, name: &str) -> Result<()> {
        let own = document.variant(name);
        let mut add = || {
            let scenario = Arc::new(own.scenario()?);
            for repeat in 0..scenario.repeats() {
                let seed = scenario.seed.wrapping_add(repeat as u64);
                let setup =
                    Setup::new(name, scenario.clone(), seed, &mut self.tasks, &mut self.files, &mut self.notices)?;
                self.setups.push(setup);
                memory::check(self.setups.iter())?;
                let setup = self.setups.last_mut().expect("just added");
                setup.read_weights(&mut self.files).map_err(|error| error.under("weights"))?;
            }
            Ok(())
        };
        add().map_err(|error: Error| {
            let is_a_variant = !document.variant_names().is_empty();
            own.locate(if is_a_variant { error.remark(&format!("in the variant `{name}`")) } else { error })
        })
    }
}

/// A notice for each key or setting that changes nothing.
fn idle_notices(document: &Document, setups: &[Setup], settings: &[String]) -> Vec<String> {
    let mut notices = Vec::new();
    let mut idle_in_all = None;
    for Setup { variant: name, scenario, .. } in setups {
        let sets_its_own = |key: &str| document.has(&format!("variants.{name}.{key}"));
        let idle = document.variant(name).idle_keys(scenario);
        let (own, shared): (Vec<_>, Vec<_>) = idle.into_iter().partition(|(key, _)| sets_its_own(key));
        notices.extend(own.iter().map(|(key, why)| format!("variants.{name}.{key} has no effect: {why}")));
        // A key that any variant uses has an effect.
        idle_in_all
            .get_or_insert_with(|| shared.clone())
            .retain(|(key, _)| shared.iter().any(|(other, _)| key == other));
        for key in settings.iter().filter_map(|setting| setting.split('=').next()).filter(|key| sets_its_own(key)) {
            notices.push(format!(
                "--set {key} does not reach the variant `{name}`, which sets its own; use variants.{name}.{key}"
            ));
        }
    }
    notices.extend(idle_in_all.into_iter().flatten().map(|(key, why)| format!("{key} has no effect: {why}")));
    notices
}
