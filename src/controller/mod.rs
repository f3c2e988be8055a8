//! The work behind the screen. A controller owns a run, moves it in small pieces, and hands out snapshots to draw.

mod clock;
mod details;
mod inspection;
mod snapshot;
mod sweeps;

use crate::pretrained::Pretrained;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use inspection::memory_factor;
pub use snapshot::{Answer, BranchSnapshot, Compared, Inspection, Needs, Reply, Request, Snapshot};
pub use sweeps::{Sweep, Sweeps, WhyNeeds};

use crate::error::Result;
use crate::nn::ModelConfig;
use crate::run::atomic::{self, Stamp};
use crate::run::{InputChoice, Run, file, recent};
use crate::scenario::{TypedNumber, is_same_file};
use clock::Clock;
use snapshot::Details;

/// How long one piece of work may keep new requests waiting.
const SLICE: Duration = Duration::from_millis(25);
/// Slow details wait this long for another key, so that stepping stays quick.
const SETTLE: Duration = Duration::from_millis(40);

const LIVE_HEADS: usize = 32;

pub struct Controller {
    pub run: Run,
    request: Request,
    clock: Clock,
    /// None when the step or the request has changed since it was made.
    inspection: Option<Arc<Inspection>>,
    /// What the screen keeps showing meanwhile.
    shown: Arc<Inspection>,
    details: Details,
    changed_at: Instant,
    frozen: bool,
    /// Variants that a saved run left untrained. Each stays so until it is shown.
    dormant: Vec<usize>,
    replies: Vec<Reply>,
}

impl Controller {
    pub fn new(run: Run) -> Self {
        // A checkpoint a second.
        let of_checkpoints = |pretrained: &Pretrained| pretrained.last_step() as f64 / pretrained.steps.len() as f64;
        let clock = Clock::new(run.branches[0].pretrained().map_or(run.plan.scenario.train.pace(), of_checkpoints));
        let shown = Arc::new(Inspection::empty(run.branches[0].first().clone()));
        let is_begun = run.branches.iter().any(|branch| branch.record.steps() > 0);
        let is_dormant = |index: &usize| run.branches[*index].last_step() == 0 && is_begun;
        Self {
            dormant: (0..run.branches.len()).filter(is_dormant).collect(),
            run,
            request: Request::default(),
            clock,
            inspection: None,
            shown,
            details: Details::default(),
            changed_at: Instant::now(),
            frozen: false,
            replies: Vec::new(),
        }
    }

    /// For an export: at this step, and with no branch trained any further than it is.
    pub fn frozen_at(run: Run, step: usize) -> Self {
        let mut controller = Self::new(run);
        controller.clock.step = step;
        controller.clock.goal = step;
        controller.frozen = true;
        controller
    }

    /// Has the slide's figures and focus worked out again.
    pub fn restart_page(&mut self) {
        self.details.figures = Vec::new();
        self.details.focused = false;
    }

    pub fn want(&mut self, request: Request) {
        let old = &self.request;
        let branch = request.branch.min(self.run.branches.len() - 1);
        let new_page = old.page != request.page;
        if (old.branch, &old.interventions) != (branch, &request.interventions) {
            self.details.forget_measures();
        }
        if new_page {
            self.restart_page();
        }
        self.dormant.retain(|index| *index != branch && !request.needs.compared.contains(index));
        self.request = Request { branch, ..request };
        self.forget_inspection();
    }

    fn forget_inspection(&mut self) {
        self.inspection = None;
        self.details.history = None;
        self.changed_at = Instant::now();
    }

    /// After the run itself has changed under the same step.
    pub fn refresh(&mut self) {
        self.details = Details::default();
        self.forget_inspection();
    }

    pub fn reply(&mut self, reply: Reply) {
        self.replies.push(reply);
    }

    pub fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    /// Does one piece of work. Returns how long to wait before the next, or None if nothing is left to do.
    pub fn work(&mut self) -> Option<Duration> {
        let outcome = self.try_work();
        if let Err(error) = self.run.check_weights() {
            return self.give_up_on_the_weights(&error.to_string());
        }
        outcome.unwrap_or_else(|error| {
            self.clock.stop();
            self.reply(Reply::Failed(error.to_string()));
            None
        })
    }

    /// Nothing that was worked out from a file that has changed can be shown. The run itself stays.
    fn give_up_on_the_weights(&mut self, problem: &str) -> Option<Duration> {
        let Inspection { branch, step, .. } = *self.shown;
        self.clock.stop();
        self.details = Details::default();
        self.shown = Arc::new(Inspection {
            branch,
            step,
            problem: Some(problem.into()),
            ..Inspection::empty(self.shown.setup.clone())
        });
        self.reply(Reply::Failed(problem.into()));
        None
    }

    fn try_work(&mut self) -> Result<Option<Duration>> {
        if !self.travel(Instant::now() + SLICE)? {
            return Ok(Some(Duration::ZERO));
        }
        let fresh = self.inspection.is_none();
        if fresh {
            let inspection = inspection::inspect(&mut self.run, &self.request, &self.shown);
            if inspection.explanation().map(Arc::as_ptr) != self.shown.explanation().map(Arc::as_ptr) {
                self.details.sweeps = Sweeps::default();
            }
            self.shown = self.inspection.insert(Arc::new(inspection)).clone();
        }
        // A new look goes to the screen first, unless another is about to follow anyway.
        if (!fresh || self.clock.is_moving()) && self.next_page_detail()? {
            return Ok(Some(Duration::ZERO));
        }
        if self.clock.is_moving() {
            // A small model's sweeps keep up with its training.
            while self.shown.setup.trains() && self.shown.setup.model.heads().len() <= LIVE_HEADS && self.sweep() {}
            // Recorded measures know nothing of an intervention made just now.
            if !self.request.interventions.is_empty() && self.details.measured.is_none() {
                self.details.measured =
                    self.run.branches[self.request.branch].measure(&self.request.interventions).ok().flatten();
            }
            return Ok(Some(self.clock.wait()));
        }
        if fresh || self.prepare_going_back() {
            return Ok(Some(Duration::ZERO));
        }
        match SETTLE.checked_sub(self.changed_at.elapsed()) {
            Some(left) => Ok(Some(left)),
            None => Ok(self.next_detail()?.then_some(Duration::ZERO)),
        }
    }

    fn prepare_going_back(&mut self) -> bool {
        let request = &self.request;
        let count = self.run.branches.len();
        let shown = std::iter::once(&request.branch).chain(&request.needs.compared);
        !self.frozen && shown.filter(|&&branch| branch < count).any(|&branch| self.run.prepare_going_back(branch))
    }

    /// Works until nothing is left.
    pub fn finish(&mut self) {
        while let Some(wait) = self.work() {
            std::thread::sleep(wait);
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            plan: self.run.plan.clone(),
            branches: self.run.branches.iter().map(BranchSnapshot::of).collect(),
            journal: self.run.journal.clone(),
            inspection: self.shown.clone(),
            step: self.clock.step,
            heading_to: self.clock.is_moving().then_some(self.clock.goal),
            pace: self.clock.pace,
            details: self.details.clone(),
            page: self.request.page.clone(),
        }
    }

    /// To `path`, or where it was last saved, or under a new name in this folder. Over any file but its own as it left
    /// it, it asks first unless `confirmed`.
    pub fn save(&mut self, path: Option<PathBuf>, confirmed: bool) -> Result<String> {
        let home = self.run.home.clone();
        let fresh = || atomic::unused_name(Path::new(""), &recent::file_stem(&self.run.plan), "attn");
        let path = path.or_else(|| Some(home.as_ref()?.path.clone())).unwrap_or_else(fresh);
        file::check_name(&path)?;
        let own = home.filter(|home| is_same_file(&home.path, &path));
        if path.is_file() && !confirmed && !own.as_ref().is_some_and(Stamp::is_current) {
            let why =
                if own.is_some() { "has changed since this run was opened or saved" } else { "holds another run" };
            self.reply(Reply::Overwrite { question: format!("{} {why}. Replace it?", path.display()), path });
            return Ok(String::new());
        }
        file::save(&mut self.run, &path)?;
        Ok(format!("saved {}", path.display()))
    }

    /// Forks the selected variant here, and selects the fork.
    pub fn fork(&mut self, settings: &[String]) -> Result<String> {
        let branch = &self.run.branches[self.request.branch];
        let name = branch.name.clone();
        let step = branch.reachable(self.clock.step);
        let fork = self.run.fork(Some(&name), step, settings)?;
        self.go_to(step);
        self.reply(Reply::Forked(self.run.named(Some(&fork))?[0]));
        Ok(format!("{fork} leaves {name} at step {step}. Space trains it, and 5 compares them"))
    }

    /// Changes one number of a worked example.
    pub fn edit(&mut self, branch: usize, at: TypedNumber, change: impl FnOnce(f32) -> f32) -> Result<()> {
        let ModelConfig::Worked(config) = &self.run.branches[branch].latest().model.config else {
            return Ok(());
        };
        if let Some(setting) = config.setting(at, change) {
            self.run.change(branch, &[setting])?;
            self.refresh();
        }
        Ok(())
    }

    /// Selects the wrong example after the present one, the worst first.
    pub fn next_mistake(&mut self) -> Result<String> {
        self.pause();
        self.run.seek(self.request.branch, self.clock.step)?;
        let measured = self.run.branches[self.request.branch].measure_for_mistakes(&self.request.interventions)?;
        let wrong = measured.wrong();
        let present = wrong.iter().position(|outcome| self.request.input == InputChoice::Held(outcome.index));
        let Some((rank, outcome)) = wrong.iter().enumerate().cycle().nth(present.map_or(0, |rank| rank + 1)) else {
            return Ok(format!("it gets all {} validation inputs right at this step", measured.outcomes.len()));
        };
        self.reply(Reply::Mistake(outcome.index));
        Ok(format!("wrong answer {} of {}, the worst first", rank + 1, wrong.len()))
    }
}
