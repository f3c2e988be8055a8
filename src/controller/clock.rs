//! Which step is on screen, where it is heading, and how fast. All branches train side by side.

use std::time::{Duration, Instant};

use super::{Controller, Reply};
use crate::error::Result;
use crate::limits;
use crate::run::{Branch, Edit, Progress};

/// The screen is renewed at most this often while playing.
const FRAME: Duration = Duration::from_millis(25);
/// A slide's journey takes no longer than this at any pace, if the processor can keep up.
const LONGEST_JOURNEY: f64 = 8.0;

const PACES: [f64; 13] = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 2000.0, 5000.0];

pub(super) struct Clock {
    pub step: usize,
    pub goal: usize,
    /// Steps a second; 0 is flat out.
    pub pace: f64,
    /// When and where playing began, and its speed. None moves as fast as it can.
    playing: Option<(Instant, usize, f64)>,
}

impl Clock {
    pub fn new(pace: f64) -> Self {
        Self { step: 0, goal: 0, pace, playing: None }
    }

    pub fn is_moving(&self) -> bool {
        self.step != self.goal
    }

    fn steps_a_second(&self) -> f64 {
        if self.pace == 0.0 { f64::INFINITY } else { self.pace }
    }

    pub fn stop(&mut self) {
        self.goal = self.step;
        self.playing = None;
    }

    fn play(&mut self, goal: usize, speed: f64) {
        self.goal = goal;
        self.playing = Some((Instant::now(), self.step, speed));
    }

    /// The step that should be on screen by now.
    fn due(&self) -> usize {
        match self.playing {
            Some((since, from, speed)) if speed > 0.0 => {
                self.goal.min(from.saturating_add(1 + (since.elapsed().as_secs_f64() * speed).min(1e9) as usize))
            }
            _ => self.goal,
        }
    }

    pub fn wait(&self) -> Duration {
        if self.due() == self.step { FRAME } else { Duration::ZERO }
    }
}

impl Controller {
    /// The furthest that a branch can go.
    fn limit(&self, index: usize) -> usize {
        let branch = &self.run.branches[index];
        if branch.diverged.is_some() || self.frozen || self.dormant.contains(&index) {
            branch.last_step()
        } else {
            branch.planned_steps()
        }
    }

    pub(super) fn end(&self) -> usize {
        (0..self.run.branches.len()).map(|index| self.limit(index)).max().unwrap_or(0)
    }

    pub fn go_to(&mut self, step: usize) {
        let branch = self.branch();
        let step = if branch.skips_steps() { branch.reachable(step) } else { step.min(self.end()) };
        self.clock.goal = step;
        self.clock.playing = None;
    }

    /// From where it is heading, so that quick presses add up.
    pub fn step_by(&mut self, steps: isize) {
        let from = if self.clock.playing.is_some() { self.clock.step } else { self.clock.goal };
        let branch = self.branch();
        let least = if branch.skips_steps() && steps > 0 { branch.next_reachable(branch.reachable(from)) } else { 0 };
        self.go_to(from.saturating_add_signed(steps).max(least));
    }

    /// A twentieth of the run.
    pub fn jump(&mut self, direction: isize) {
        self.step_by(direction * self.end().div_ceil(20).max(1) as isize);
    }

    /// Forward it plays there, to be watched. Asked a second time, it hurries.
    pub fn travel_to(&mut self, step: usize) {
        let step = step.min(self.end());
        let clock = &mut self.clock;
        if step <= clock.step || step == clock.goal || clock.pace == 0.0 {
            return self.go_to(step);
        }
        clock.play(step, clock.pace.max((step - clock.step) as f64 / LONGEST_JOURNEY));
    }

    pub fn play_to(&mut self, step: usize) {
        self.clock.play(step.min(self.end()).max(self.clock.step), self.clock.pace);
    }

    pub fn pause(&mut self) {
        self.clock.stop();
    }

    /// At the end of the run, this doubles its steps and goes on.
    pub fn play_or_pause(&mut self) -> Result<Reply> {
        let end = self.end();
        if self.clock.is_moving() {
            self.pause();
            return Ok(Reply::Done);
        }
        let reply = match self.branch().diverged {
            _ if self.clock.step < end => Reply::Done,
            Some(at) => return Ok(Reply::Diverged { branch: self.request.branch, at }),
            None if !self.branch().setup().can.train => return Ok(Reply::CannotTrain),
            None => {
                let steps = (2 * end).clamp(1, limits::STEPS);
                let at_the_end = |branch: &&mut Branch| branch.diverged.is_none() && branch.last_step() == end;
                self.run
                    .branches
                    .iter_mut()
                    .filter(at_the_end)
                    .try_for_each(|branch| branch.edit(Edit::Steps(steps)))?;
                Reply::GoingOn(steps)
            }
        };
        self.play_to(usize::MAX);
        Ok(reply)
    }

    pub fn set_pace(&mut self, pace: f64) {
        self.clock.pace = pace;
        if self.clock.playing.is_some() {
            self.clock.play(self.clock.goal, pace);
        }
    }

    /// Past the last of the paces is flat out.
    pub fn play_faster(&mut self) {
        let now = self.clock.steps_a_second();
        self.set_pace(PACES.into_iter().find(|pace| *pace > now).unwrap_or(0.0));
    }

    pub fn play_slower(&mut self) {
        let now = self.clock.steps_a_second();
        self.set_pace(PACES.into_iter().rfind(|pace| *pace < now).unwrap_or(now));
    }

    /// Moves towards the step that is due. False if the deadline came with branches still on their way.
    pub(super) fn travel(&mut self, deadline: Instant) -> Result<bool> {
        loop {
            let due = self.clock.due().min(self.end());
            // New steps go one at a time, for all branches; among recorded ones it can jump.
            let last_steps = self.run.branches.iter().map(Branch::last_step).enumerate();
            let growing = last_steps.filter(|&(index, last)| last < self.limit(index));
            let next = growing.map(|(_, last)| last + 1).min().map_or(due, |first_new| due.min(first_new));
            if !self.bring_all(next, deadline)? {
                return Ok(false);
            }
            let next = next.min(self.end());
            if next != self.clock.step {
                self.clock.step = next;
                let branch = self.branch();
                // Between two checkpoints nothing changes, and looking at a large model takes a while.
                if branch.saved_steps().is_none() || branch.step() != self.shown.step || self.run.branches.len() > 1 {
                    self.details.forget_measures();
                    self.forget_inspection();
                }
            }
            self.clock.goal = self.clock.goal.min(self.end());
            if !self.clock.is_moving() {
                self.clock.stop();
            }
            if next >= self.clock.due() || Instant::now() > deadline {
                return Ok(true);
            }
        }
    }

    fn bring_all(&mut self, step: usize, deadline: Instant) -> Result<bool> {
        for index in 0..self.run.branches.len() {
            if self.dormant.contains(&index) {
                continue;
            }
            let branch = &self.run.branches[index];
            let was_sound = branch.diverged.is_none();
            let had_drifted = branch.drifted;
            let step = step.min(self.limit(index));
            let shown = index == self.request.branch || self.request.needs.compared.contains(&index);
            if !shown && branch.last_step() >= branch.reachable(step) && !branch.record.evaluations.is_empty() {
                continue;
            }
            loop {
                match self.run.approach(index, step)? {
                    Progress::Arrived => break,
                    Progress::Moved if Instant::now() > deadline && self.run.branches[index].step() != step => {
                        return Ok(false);
                    }
                    _ => {}
                }
            }
            let branch = &self.run.branches[index];
            if branch.drifted && !had_drifted {
                self.replies.push(Reply::Drifted);
            }
            if let Some(at) = branch.diverged.filter(|_| was_sound) {
                self.replies.push(Reply::Diverged { branch: index, at });
                self.refresh();
            }
        }
        Ok(true)
    }
}
