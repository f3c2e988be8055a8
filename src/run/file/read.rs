//! Opening a saved run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::archive::{ArchiveReader, damaged};
use super::shelf::Packed;
use super::{EVALUATIONS_BYTES, MOST_CHANGES, Manifest, PARTS, SCENARIO, SavedBranch, entry, keyframe_entry, rows};
use crate::error::{Error, Result};
use crate::inspect::Measure;
use crate::limits;
use crate::named::Named;
use crate::nn::Tensors;
use crate::run::atomic::Stamp;
use crate::run::{Branch, History, Journal, Plan, Record, Run, Setup, weights_file};
use crate::scenario::{Files, Shelved, Source, folder_of};
use crate::tensor::{Matrix, floats_of};
use crate::text::{counted, grouped};
use crate::train::{Evaluation, Group, State, StepMetrics};

/// For a saved run that has lost its ending.
pub fn looks_saved(path: &Path) -> bool {
    path.is_file() && ArchiveReader::open(path).is_ok()
}

/// A saved run's title and how far it got, from its manifest alone.
pub fn describe(path: &Path) -> Result<(String, String)> {
    let (_, manifest) = ArchiveReader::open(path)?;
    let steps = manifest.branches.iter().map(|branch| branch.steps).max().unwrap_or(0);
    let notes = counted(manifest.journal.notes.len(), "note");
    let answers = counted(manifest.journal.answers.len(), "answer");
    Ok((manifest.title, format!("A saved run at step {}, with {notes} and {answers}.", grouped(steps))))
}

pub fn journal(path: &Path) -> Result<Journal> {
    ArchiveReader::open(path).map(|(_, manifest)| manifest.journal)
}

/// With notices of any pretrained model that has moved or changed.
pub fn load(path: &Path, history: History) -> Result<(Run, Vec<String>)> {
    let home = Stamp::of(path);
    let (mut archive, manifest) = ArchiveReader::open(path)?;
    let source = archive.read(SCENARIO, 2 * limits::SCENARIO_BYTES)?;
    let source = Arc::new(Source::from_bytes(&manifest.scenario_name, &source)?);
    let mut files = archive.files(&manifest)?;
    if !manifest.recordings.is_empty() {
        let archive = Arc::new(Mutex::new(ArchiveReader::open_to_keep(path)?));
        for (recording, (name, main)) in manifest.recordings.iter().enumerate() {
            let shelf = Arc::new(Packed { archive: archive.clone(), recording });
            files.recordings.insert(name.clone(), Shelved { shelf, main: main.clone() });
        }
    }
    archive.migration.add_rows(&source, &manifest.settings, &mut files);
    let mut notices = find_moved_models(&mut files, folder_of(path))?;
    let variants: Vec<&str> = manifest.branches.iter().map(|saved| saved.variant.as_str()).collect();
    let plan = Plan::new(source, &manifest.settings, files, &variants)?;
    for (name, now) in plan.fingerprints() {
        if manifest.fingerprints.get(&name).is_some_and(|saved| *saved != now) {
            notices.push(format!("{name} has changed since this run was saved, so its numbers are not those of then"));
        }
    }
    archive.check((1..=limits::BRANCHES).contains(&manifest.branches.len()), "the number of branches is wrong")?;
    let mut branches: Vec<Branch> = Vec::new();
    for saved in &manifest.branches {
        branches.push(archive.branch(&plan, saved, &branches)?);
    }
    let mut run = Run::with_branches(Arc::new(plan), branches, history);
    run.check_memory(None, &[])?;
    run.journal = manifest.journal;
    run.journal.fit_to(&run.plan.scenario.lesson);
    let first_trained = run.branches.iter().find(|branch| branch.last_step() > 0).map(|branch| branch.name.clone());
    run.picked = manifest.picked.filter(|name| run.named(Some(name)).is_ok()).or(first_trained);
    run.home = home;
    archive.migration.mend_measures(&mut run);
    run.mark_saved();
    Ok((run, notices))
}

/// A model's folder that is gone may have moved along with the run. Returns notices.
fn find_moved_models(files: &mut Files, beside: &Path) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    for (name, folder) in files.models.iter_mut().filter(|(_, folder)| !folder.exists()) {
        let was = format!("the model {name} is no longer at {}", folder.display());
        let places = [beside.join(name), beside.join(folder.file_name().unwrap_or_default())];
        let Some(found) = places.iter().find(|place| place.exists()) else {
            let error = Error::new(format!("{was}, nor at {}", places[1].display()));
            return Err(error.help("put its folder back, or beside the saved run"));
        };
        notices.push(format!("{was}, so {} is read", found.display()));
        *folder = std::path::absolute(found).unwrap_or(found.clone());
    }
    Ok(notices)
}

impl ArchiveReader {
    fn files(&mut self, manifest: &Manifest) -> Result<Files> {
        let mut files = Files::bundled(BTreeMap::new());
        for (index, name) in manifest.files.iter().enumerate() {
            files.kept.insert(name.clone(), Arc::new(self.read(&format!("files/{index}"), limits::WEIGHTS_BYTES)?));
        }
        for (index, saved) in manifest.data.iter().enumerate() {
            let rows = saved.read(&self.read(&rows::entry(index), limits::RUN_BYTES)?);
            files.rows.push((saved.keys.clone(), Arc::new(rows.map_err(|cause| damaged(&self.name, cause))?)));
        }
        files.models = manifest.models.clone();
        Ok(files)
    }

    fn tensors(&mut self, entry: &str, tensors: &Tensors) -> Result<Matrix> {
        let bytes = self.read(entry, 4 * tensors.len + 256 * tensors.list.len() + 1024)?;
        // A run that was stopped just as it diverged holds numbers that are not finite.
        weights_file::read_where(entry, &bytes, tensors, |_| true).map_err(|cause| damaged(&self.name, cause))
    }

    fn branch(&mut self, plan: &Plan, saved: &SavedBranch, earlier: &[Branch]) -> Result<Branch> {
        let index = earlier.len();
        let is_its_own = |setup: &Setup| (&setup.variant, setup.seed) == (&saved.variant, saved.seed);
        let setup = plan
            .setups
            .iter()
            .find(|setup| is_its_own(setup))
            .ok_or_else(|| damaged(&self.name, "a branch has no variant"))?;
        let start = match saved.start {
            Some(owner) if owner == index => {
                Some(Arc::new(self.tensors(&entry(index, "start.safetensors"), &setup.model.tensors)?))
            }
            owner => owner
                .and_then(|owner| earlier.get(owner))
                .filter(|owner| is_its_own(owner.first()))
                .and_then(|owner| owner.first().start.clone()),
        };
        let is_sound = if setup.can.train {
            start.is_some() == saved.start.is_some()
        } else {
            start.is_none() && saved.steps == 0
        };
        self.check(is_sound, "a branch has no starting weights")?;
        let start = start.or(setup.start.clone());
        let mut branch = Branch::new(saved.name.clone(), Arc::new(Setup { start, ..Setup::clone(setup) }));
        let change_steps = saved.changes.iter().map(|change| change.step).chain([saved.steps, limits::STEPS]);
        self.check(
            change_steps.is_sorted() && saved.changes.len() <= MOST_CHANGES,
            "a branch's changes are out of order",
        )?;
        for change in &saved.changes {
            branch.add_change(plan, change.clone())?;
        }
        branch.parent = saved.parent.clone();
        branch.diverged = saved.diverged;
        branch.record = self.record(index, saved, setup.model.heads().len())?;
        self.check(
            saved.keyframes.len() <= 256 && saved.keyframes.iter().all(|step| (1..=saved.steps).contains(step)),
            "a keyframe is past the end",
        )?;
        for &step in &saved.keyframes {
            let [weights, first, second] = PARTS.map(|part| keyframe_entry(index, step, part));
            let mut read = |entry: &str| self.tensors(entry, &setup.model.tensors);
            let weights = Arc::new(read(&weights)?);
            let moments = if saved.weights_only { None } else { Some([read(&first)?, read(&second)?]) };
            branch.keyframes.insert_loaded(State { step, weights, moments });
        }
        Ok(branch)
    }

    fn record(&mut self, index: usize, saved: &SavedBranch, heads: usize) -> Result<Record> {
        let name = entry(index, "figures.safetensors");
        let bytes = self.read(&name, 12 * saved.steps + 1024)?;
        let table = weights_file::open(&name, &bytes).map_err(|cause| damaged(&self.name, cause))?;
        let [losses, rates, norms] = Measure::OF_STEPS
            .map(|measure| table.tensor(measure.name()).ok().and_then(|view| floats_of(&view)).unwrap_or_default());
        self.check(
            [&losses, &rates, &norms].iter().all(|column| column.len() == saved.steps),
            "the figures do not cover the steps",
        )?;
        let mut record = Record::default();
        for at in 0..saved.steps {
            record.push(StepMetrics { loss: losses[at], learning_rate: rates[at], grad_norm: norms[at] });
        }
        record.seconds = saved.seconds;

        let bytes = self.read(&entry(index, "evaluations.json"), EVALUATIONS_BYTES)?;
        record.evaluations = serde_json::from_slice(&bytes).map_err(|cause| damaged(&self.name, cause))?;
        let fits = |evaluation: &Arc<Evaluation>| {
            let fits = |group: &Group| [0, heads].contains(&group.heads.len()) && group.length <= limits::TOKENS;
            evaluation.step <= saved.steps
                && evaluation.total.heads.len() == heads
                && evaluation.groups.iter().chain(&evaluation.by_target_length).all(fits)
        };
        self.check(
            record.evaluations.iter().all(fits) && record.evaluations.is_sorted_by(|a, b| a.step < b.step),
            "the measures do not fit the model",
        )?;
        Ok(record)
    }
}
