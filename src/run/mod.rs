//! A run: every branch of training that came from one scenario, with its history.

pub mod atomic;
mod branch;
mod changes;
pub mod file;
mod input;
mod journal;
mod keyframes;
mod measured;
mod measuring;
mod memory;
mod minus;
mod open;
mod origin;
mod plan;
pub mod recent;
mod record;
mod segments;
mod setup;
mod sources;
mod subject;
pub mod weights_file;

use std::path::Path;
use std::sync::Arc;

pub use branch::{Branch, Progress};
pub use changes::Edit;
pub use input::{Followed, InputChoice};
pub use journal::{GivenAnswer, Journal, Note};
pub use keyframes::History;
pub use measured::Measured;
pub use measuring::Mistake;
pub use minus::Minus;
pub use open::{Opened, is_of_task, is_scenario_file, open, open_for, open_recordings, scenario_as_written};
pub use plan::{Plan, read_translations};
pub use record::Record;
pub use segments::SettingChange;
pub use setup::Setup;

use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{folder_of, is_same_file};
use crate::train::{State, StepMetrics, Trainer};

/// Each branch's steps and changes, and the journal.
type Achieved = (Vec<(usize, usize)>, Journal);

pub struct Run {
    pub plan: Arc<Plan>,
    pub branches: Vec<Branch>,
    pub journal: Journal,
    /// The variant that it opens on, if that is not the first.
    pub picked: Option<String>,
    /// The file that it came from or was last saved to, as that was then.
    pub home: Option<atomic::Stamp>,
    /// Where it is kept under recent, once it is.
    pub recent: Option<atomic::Stamp>,
    history: History,
    trainer: Trainer,
    saved: Achieved,
}

impl Run {
    /// A branch for each variant and seed. No weight exists until one is moved or looked at.
    pub fn new(plan: Plan, history: History) -> Self {
        let branches = plan.setups.iter().map(|setup| Branch::new(setup.variant.clone(), setup.clone())).collect();
        Self::with_branches(Arc::new(plan), branches, history)
    }

    fn with_branches(plan: Arc<Plan>, branches: Vec<Branch>, history: History) -> Self {
        let mut run = Self {
            plan,
            branches,
            journal: Journal::default(),
            picked: None,
            home: None,
            recent: None,
            history,
            trainer: Trainer::default(),
            saved: Achieved::default(),
        };
        run.share_budget();
        run.mark_saved();
        run
    }

    fn share_budget(&mut self) {
        let count = self.branches.len();
        for branch in &mut self.branches {
            branch.keep(self.history, count);
        }
    }

    /// Variants, then forks, each once however many seeds it has.
    pub fn names(&self) -> Vec<String> {
        self.branches.iter().map(|branch| branch.name.clone()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub fn planned_steps(&self) -> usize {
        self.branches.iter().map(Branch::planned_steps).max().unwrap_or(0)
    }

    /// One branch for each seed. None means the first name.
    pub fn named(&self, name: Option<&str>) -> Result<Vec<usize>> {
        let name = name.unwrap_or(&self.branches[0].name);
        let found: Vec<usize> = (0..self.branches.len()).filter(|&index| self.branches[index].name == name).collect();
        if found.is_empty() { Err(no_variant(name, self.names())) } else { Ok(found) }
    }

    /// As [`Self::named`], for what a command works on when it is not told.
    pub fn picked_or(&self, name: Option<&str>) -> Result<Vec<usize>> {
        self.named(name.or(self.picked.as_deref()))
    }

    /// Whether this file is one that the run was made from.
    pub fn came_from(&self, path: &Path) -> bool {
        let own = self.home.as_ref().map_or(Path::new(&self.plan.document.source.name), |home| &home.path);
        is_same_file(own, path) || self.plan.files.came_from(path, folder_of(own))
    }

    /// Refuses to go on if a pretrained model's file has changed since it was opened.
    pub fn check_weights(&self) -> Result<()> {
        self.plan.setups.iter().try_for_each(|setup| setup.timeline.check_unchanged())
    }

    /// Takes in what has been added to its recordings.
    pub fn follow(&mut self) -> Result<()> {
        for branch in &mut self.branches {
            let setup = &mut branch.segments[0].setup;
            if let Some(grown) = setup.timeline.grown()? {
                *setup = Arc::new(Setup::of_recording(&setup.variant, setup.scenario.clone(), grown));
            }
        }
        Ok(())
    }

    /// Takes over from a run whose scenario has been edited: its journal, and its place under recent.
    pub fn succeed(&mut self, earlier: Self) {
        self.journal = earlier.journal;
        self.journal.fit_to(&self.plan.scenario.lesson);
        self.recent = earlier.recent;
        self.mark_saved();
    }

    /// Does one piece of the work of reaching a step: loads a keyframe, repeats a step, or trains a new one.
    pub fn approach(&mut self, branch: usize, step: usize) -> Result<Progress> {
        self.branches[branch].approach(step, &mut self.trainer)
    }

    /// Goes to a step, or as near as the branch can. Returns the step reached.
    pub fn seek(&mut self, branch: usize, step: usize) -> Result<usize> {
        self.branches[branch].seek(step, &mut self.trainer)
    }

    /// Does one piece of the work that a step back from the cursor would need. False if none is left.
    pub fn prepare_going_back(&mut self, branch: usize) -> bool {
        self.branches[branch].prepare_going_back(&mut self.trainer)
    }

    /// The figures of the step after the present one, and a look at the weights after it. The branch does not move.
    pub fn preview(&mut self, branch: usize) -> Result<Option<(StepMetrics, State)>> {
        self.branches[branch].preview(&mut self.trainer)
    }

    /// Changes settings from a branch's last step on.
    pub fn change(&mut self, branch: usize, settings: &[String]) -> Result<()> {
        let mut changed = self.branches[branch].split_off(self.branches[branch].last_step());
        changed.change(&self.plan, settings)?;
        self.check_memory(Some(branch), &[&changed])?;
        self.branches[branch] = changed;
        Ok(())
    }

    /// New branches, one for each seed of `name`, that share its past up to `step`. Returns their name.
    pub fn fork(&mut self, name: Option<&str>, step: usize, settings: &[String]) -> Result<String> {
        let parents = self.named(name)?;
        if self.branches.len() + parents.len() > limits::BRANCHES {
            return Err(Error::new(format!("a run holds at most {} branches, forks included", limits::BRANCHES)));
        }
        let names = self.names();
        let fork_name =
            (1..).map(|number| format!("fork-{number}")).find(|name| !names.contains(name)).unwrap_or_default();
        let mut forks = Vec::new();
        for parent in parents {
            let last = self.branches[parent].last_step();
            if step > last {
                return Err(Error::new(format!("cannot fork at step {step}: the run has reached step {last}")));
            }
            if self.seek(parent, step)? != step {
                return Err(self.branches[parent].unreachable(step));
            }
            let mut fork = self.branches[parent].split_off(step);
            fork.parent = Some((std::mem::replace(&mut fork.name, fork_name.clone()), step));
            fork.change(&self.plan, settings)?;
            forks.push(fork);
        }
        self.check_memory(None, &forks.iter().collect::<Vec<_>>())?;
        self.branches.extend(forks);
        self.share_budget();
        Ok(fork_name)
    }

    fn check_memory(&self, replaced: Option<usize>, added: &[&Branch]) -> Result<()> {
        let kept =
            self.branches.iter().enumerate().filter(|(index, _)| Some(*index) != replaced).map(|(_, branch)| branch);
        memory::check(kept.chain(added.iter().copied()).map(|branch| &**branch.latest()))
    }

    /// Changes settings from the last step on, with the cursor there to measure their effect.
    pub fn change_at_end(&mut self, branch: usize, settings: &[String]) -> Result<()> {
        self.seek(branch, self.branches[branch].last_step())?;
        self.change(branch, settings)
    }

    fn work_done(&self) -> Achieved {
        let each = self.branches.iter().map(|branch| (branch.record.steps(), branch.changes.len()));
        // Turning slides is no work, but a run that is kept already should reopen at the right one.
        let slide = self.journal.slide.filter(|_| self.recent.is_some());
        (each.collect(), Journal { slide, ..self.journal.clone() })
    }

    /// Whether there is anything that opening the scenario or the saved file again would not bring back.
    pub fn has_unsaved_work(&self) -> bool {
        self.work_done() != self.saved
    }

    fn mark_saved(&mut self) {
        self.saved = self.work_done();
    }
}

pub fn no_variant<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Error {
    Error::new(format!("there is no variant `{name}`")).suggest(name, known)
}
