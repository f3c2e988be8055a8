//! What most commands start with: opening a run, and bringing it to a step.

use std::path::Path;

use super::arguments::Common;
use super::output::{notice, progress, spinner};
use super::{FAILURE, SUCCESS, download};
use crate::error::{Error, Result};
use crate::pretrained::hub::{PREFIX, split_revision};
use crate::run::{self, Branch, History, Opened, Progress, Run, Setup};
use crate::scenario::built_in;
use crate::terminal;

impl Common {
    /// Opens `what` and prints its notices.
    pub fn open(&self, what: &Path, history: History) -> Result<Opened> {
        let hidden = hidden_by_a_lesson(what).inspect(|text| notice(text));
        let mut opened = self.open_downloading(what, history)?;
        for text in &opened.notices {
            notice(text);
        }
        opened.notices.extend(hidden);
        opened.run.named(self.variant.as_deref())?;
        Ok(opened)
    }

    /// A model that the command line or a built-in lesson names is downloaded. For any other, it asks first.
    fn open_downloading(&self, what: &Path, history: History) -> Result<Opened> {
        let typed = what.to_string_lossy();
        let is_named = |model: &str| {
            let name = format!("{PREFIX}{model}");
            // One of several revisions is named by the list of them.
            let listed = format!("{PREFIX}{}@", split_revision(model).0);
            typed == name
                || typed.starts_with(&listed)
                || built_in::source(&typed).is_some()
                || self.settings.iter().any(|one| one.contains(&name) || one.contains(&listed))
        };
        loop {
            let waiting = spinner(&format!("reading {typed}"));
            let open = || run::open_for(what, &self.settings, self.variant.as_deref(), history);
            let opened =
                if self.opens_a_screen { terminal::unless_quit(open, || waiting.finish_and_clear()) } else { open() };
            drop(waiting);
            match opened.as_ref().err().and_then(Error::download) {
                Some(model) if is_named(model) || download::is_allowed(model) => download::fetch(model)?,
                _ => return opened,
            }
        }
    }

    /// Opens `what` and brings the chosen variant to the step. Returns its first branch.
    /// `check` refuses whatever it can before any training is done.
    pub fn open_at(
        &self,
        what: &Path,
        step: Option<usize>,
        history: History,
        check: impl FnOnce(&Run, &Setup) -> Result<()>,
    ) -> Result<(Opened, usize)> {
        let mut opened = self.open(what, history)?;
        let saved = opened.is_saved();
        let run = &mut opened.run;
        let mut index = run.picked_or(self.variant.as_deref())?[0];
        check(run, run.branches[index].latest())?;
        let last = last_step(&run.branches[index], saved);
        if let Some(step) = step.filter(|step| *step > last) {
            return Err(Error::new(format!("there is no step {step}: the last is {last}")));
        }
        let reached = reach(run, index, step.unwrap_or(last))?;
        if let Some(asked) = step.filter(|asked| *asked != reached && !run.branches[index].drifted) {
            return Err(run.branches[index].unreachable(asked));
        }
        if step.is_none() && reached < last && run.branches[index].drifted {
            let error = Error::failure(format!(
                "the file does not hold the weights of step {last}, and they cannot be recomputed here"
            ));
            return Err(error.help(format!("--step {reached} gives the last that it has")));
        }
        if saved && !self.settings.is_empty() {
            let name = run.branches[index].name.clone();
            let fork = run.fork(Some(&name), reached, &self.settings)?;
            index = run.named(Some(&fork))?[0];
        }
        Ok((opened, index))
    }
}

fn hidden_by_a_lesson(what: &Path) -> Option<String> {
    let name = what.to_str().filter(|name| built_in::source(name).is_some() && what.exists())?;
    let kind = if what.is_dir() { "folder" } else { "file" };
    Some(format!("`{name}` is a built-in lesson; for the {kind} of that name, type ./{name}"))
}

/// Looking at a saved run trains it no further.
pub fn last_step(branch: &Branch, saved: bool) -> usize {
    if saved { branch.last_step() } else { branch.planned_steps() }
}

/// Brings a branch to a step behind a progress bar, and says so if it could not get there. Returns the step reached.
pub fn reach(run: &mut Run, index: usize, step: usize) -> Result<usize> {
    let bar = progress(label(run, index).trim_end(), run.branches[index].reachable(step));
    let had_diverged = run.branches[index].diverged.is_some();
    while run.approach(index, step)? != Progress::Arrived {
        bar.set_position(run.branches[index].step() as u64);
    }
    drop(bar);
    let branch = &run.branches[index];
    if branch.drifted {
        notice(&format!(
            "recomputed steps drift from the record, so this run moves by keyframes: this is step {}",
            branch.step()
        ));
    }
    if let Some(divergence) = branch.divergence().filter(|_| !had_diverged) {
        notice(&divergence);
    }
    Ok(branch.step())
}

/// Brings the chosen branch's other seeds, or with `all` every branch, to its step, and drops the rest.
/// Returns the step to show.
pub fn bring_along(opened: &mut Opened, chosen: usize, asked: Option<usize>, all: bool) -> Result<usize> {
    let saved = opened.is_saved();
    let run = &mut opened.run;
    let name = run.branches[chosen].name.clone();
    let mut step = run.branches[chosen].step();
    run.branches.retain(|branch| all || branch.name == name);
    if all && asked.is_none() {
        // Variants may differ in length, and the curves should hold all of each.
        step = run.branches.iter().map(|branch| last_step(branch, saved)).max().unwrap_or(step);
    }
    for index in 0..run.branches.len() {
        reach(run, index, step.min(last_step(&run.branches[index], saved)))?;
    }
    Ok(step)
}

/// What starts a line about this branch; nothing if it is the only one.
pub fn label(run: &Run, index: usize) -> String {
    let branch = &run.branches[index];
    match (run.branches.len(), branch.first().scenario.repeats()) {
        (1, _) => String::new(),
        (_, 1) => format!("{}: ", branch.name),
        _ => format!("{}, seed {}: ", branch.name, branch.first().seed),
    }
}

/// A failure if a branch diverged just now. One that was saved so is only being looked at.
pub fn exit_status(opened: &Opened) -> u8 {
    let diverged = opened.run.branches.iter().any(|branch| branch.diverged.is_some());
    if diverged && !opened.is_saved() { FAILURE } else { SUCCESS }
}
