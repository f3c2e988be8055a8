//! The work behind the screen. A controller owns a run, moves it in small pieces, and hands out snapshots to draw.

mod clock;
mod inspection;
mod jobs;
mod snapshot;
mod surveys;
mod sweeps;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use inspection::memory_factor;
pub use snapshot::{Answer, BranchSnapshot, Compared, Inspection, Needs, Reply, Request, Snapshot, Subtraction};
pub use surveys::{ExamplesNeeds, Sightings, Survey, SurveyNeeds};
pub use sweeps::{Sweep, Sweeps, WhyNeeds};

use crate::error::Result;
use crate::run::atomic::{self, Stamp};
use crate::run::{Branch, Edit, InputChoice, Run, file, recent};
use crate::scenario::{TypedNumber, is_same_file};
use clock::Clock;
use snapshot::Details;

/// How long one piece of work may keep new requests waiting.
const SLICE: Duration = Duration::from_millis(25);
/// Slow details wait this long for another key, so that stepping stays quick.
const SETTLE: Duration = Duration::from_millis(40);

/// Something slow that a snapshot may need.
trait Job {
    /// None if it is not wanted, or is done.
    fn urgency(&self, controller: &Controller) -> Option<Urgency>;

    fn do_slice(&self, controller: &mut Controller) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    /// Also while the run plays.
    AtOnce,
    /// All of it for each frame while the run plays, and otherwise as `WhenSettled`.
    EveryFrame,
    WhenPaused,
    /// Once no key has come for a moment.
    WhenSettled,
}

pub struct Controller {
    pub run: Run,
    request: Request,
    clock: Clock,
    /// None when the step or the request has changed since it was made.
    inspection: Option<Arc<Inspection>>,
    /// What the screen keeps showing meanwhile.
    shown: Arc<Inspection>,
    details: Details,
    /// The latest ones of the shown model, so that going back to one costs nothing.
    surveys: Vec<Arc<Survey>>,
    changed_at: Instant,
    is_ready_to_go_back: bool,
    frozen: bool,
    /// Variants that a saved run left untrained. Each stays so until it is shown.
    dormant: Vec<usize>,
    replies: Vec<Reply>,
}

impl Controller {
    pub fn new(run: Run) -> Self {
        // A checkpoint a second, or all of many in twenty.
        let of_checkpoints = |steps: &[usize]| steps[steps.len() - 1] as f64 / steps.len().min(20) as f64;
        let clock = Clock::new(run.branches[0].saved_steps().map_or(run.plan.scenario.train.pace(), of_checkpoints));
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
            surveys: Vec::new(),
            changed_at: Instant::now(),
            is_ready_to_go_back: false,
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
        if (old.branch, &old.followed.interventions) != (branch, &request.followed.interventions) {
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
        self.is_ready_to_go_back = false;
        self.changed_at = Instant::now();
    }

    /// After the run itself has changed under the same step.
    pub fn refresh(&mut self) {
        self.details = Details::default();
        self.surveys.clear();
        self.forget_inspection();
    }

    /// Takes in what has been added to its recordings. From the end of the run, it moves on to the new end.
    pub fn follow(&mut self) -> Result<Reply> {
        let was_at_the_end = self.clock.goal >= self.branch().last_step();
        self.run.follow()?;
        self.clock.step = self.clock.step.min(self.end());
        if was_at_the_end {
            self.go_to(usize::MAX);
        }
        self.refresh();
        Ok(Reply::Done)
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
        self.surveys.clear();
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
        if self.inspection.is_none() {
            let inspection = inspection::inspect(&mut self.run, &self.request, &self.shown);
            if inspection.explanation().map(Arc::as_ptr) != self.shown.explanation().map(Arc::as_ptr) {
                self.details.sweeps = Sweeps::default();
            }
            let shown = &self.shown;
            if (shown.branch, shown.step, &shown.hooks) != (inspection.branch, inspection.step, &inspection.hooks) {
                (self.surveys, self.details.examples) = Default::default();
            }
            self.shown = self.inspection.insert(Arc::new(inspection)).clone();
            // A new look goes to the screen first, unless another is about to follow anyway.
            if !self.clock.is_moving() {
                return Ok(Some(Duration::ZERO));
            }
        }
        for job in jobs::JOBS {
            let unsettled = SETTLE.checked_sub(self.changed_at.elapsed());
            match (job.urgency(self), self.clock.is_moving()) {
                (None, _) | (Some(Urgency::WhenPaused | Urgency::WhenSettled), true) => {}
                (Some(Urgency::EveryFrame), true) => {
                    while job.urgency(self).is_some() {
                        job.do_slice(self)?;
                    }
                }
                (Some(Urgency::EveryFrame | Urgency::WhenSettled), false) if unsettled.is_some() => {
                    return Ok(unsettled);
                }
                _ => return job.do_slice(self).map(|()| Some(Duration::ZERO)),
            }
        }
        Ok(self.clock.is_moving().then(|| self.clock.wait()))
    }

    /// The one that is selected.
    fn branch(&self) -> &Branch {
        &self.run.branches[self.request.branch]
    }

    fn branch_mut(&mut self) -> &mut Branch {
        &mut self.run.branches[self.request.branch]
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
            details: Details {
                survey: self.survey().cloned(),
                examples: self.sightings().cloned(),
                ..self.details.clone()
            },
            page: self.request.page.clone(),
        }
    }

    /// To `path`, or where it was last saved, or under a new name in this folder. Over any file but its own as it left
    /// it, it asks first unless `confirmed`.
    pub fn save(&mut self, path: Option<PathBuf>, confirmed: bool) -> Result<Reply> {
        let home = self.run.home.clone();
        let fresh = || atomic::unused_name(Path::new(""), &recent::file_stem(&self.run.plan), "attn");
        let path = path.or_else(|| Some(home.as_ref()?.path.clone())).unwrap_or_else(fresh);
        file::check_name(&path)?;
        let own = home.filter(|home| is_same_file(&home.path, &path));
        if path.is_file() && !confirmed && !own.as_ref().is_some_and(Stamp::is_current) {
            return Ok(Reply::InTheWay { path, was_its_own: own.is_some() });
        }
        file::save(&mut self.run, &path).map(|()| Reply::Saved(path))
    }

    /// Forks the selected variant here, and selects the fork.
    pub fn fork(&mut self, settings: &[String]) -> Result<Reply> {
        let parent = self.branch().name.clone();
        let step = self.branch().reachable(self.clock.step);
        let name = self.run.fork(Some(&parent), step, settings)?;
        self.go_to(step);
        Ok(Reply::Forked { branch: self.run.named(Some(&name))?[0], name, parent, step })
    }

    /// Changes one number of a worked example.
    pub fn edit(&mut self, branch: usize, at: TypedNumber, change: impl FnOnce(f32) -> f32) -> Result<Reply> {
        if let Some(number) = self.run.branches[branch].latest().typed_numbers().and_then(|config| config.get(at)) {
            self.run.branches[branch].edit(Edit::Number(at, change(number)))?;
            self.refresh();
        }
        Ok(Reply::Done)
    }

    /// Selects the wrong example after the present one, the worst first.
    pub fn next_mistake(&mut self) -> Result<Reply> {
        self.pause();
        self.run.seek(self.request.branch, self.clock.step)?;
        let followed = &self.request.followed;
        let measured = self.run.branches[self.request.branch].measure_for_mistakes(&followed.interventions)?;
        let wrong = measured.wrong();
        let present = wrong.iter().position(|outcome| followed.input == InputChoice::Validation(outcome.index));
        Ok(match wrong.iter().enumerate().cycle().nth(present.map_or(0, |rank| rank + 1)) {
            Some((rank, outcome)) => Reply::Mistake { index: outcome.index, rank, of: wrong.len() },
            None => Reply::NoMistakes(measured.outcomes.len()),
        })
    }
}
