//! One open run: what is selected, what the controller has been asked for, and the latest snapshot.
#![warn(clippy::wildcard_enum_match_arm)]

mod experiments;
mod homework;
mod input;
mod keeping;
mod reload;
mod replies;
mod showing;
mod slides;
mod teaching;

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

pub use reload::Reload;

use super::action::{Action, Outcome, TimeAction};
use super::event::{Event, Update};
use super::link::Link;
use super::start::Start;
use crate::controller::{Controller, Request, Snapshot};
use crate::error::Result;
use crate::run::atomic::Stamp;
use crate::run::{Followed, Opened, Run, Setup, recent};
use crate::scenario::{Cells, TypedNumber, folder_of, is_same_file};
use crate::ui::{Hits, UiState, ViewName};
use reload::Watched;
use slides::Slides;

pub struct Explorer {
    pub link: Link,
    pub snapshot: Snapshot,
    pub ui: UiState,
    followed: Followed,
    /// Of a worked example's query, since the slide was shown: (branch, number, by how much).
    moves: Vec<(usize, TypedNumber, f32)>,
    pub slides: Slides,
    /// The controller has done all that it was asked.
    pub settled: bool,
    jobs_done: usize,
    asked: Option<Request>,
    watched: Option<Watched>,
    /// The last file that `submit` wrote, and for whom.
    pub(super) submitted: Option<(String, Stamp)>,
}

impl Explorer {
    pub fn new(opened: Opened, start: Start, recent: Option<&Path>, events: Sender<Event>) -> Result<Self> {
        let Opened { mut run, scenario_path, saved_path, .. } = opened;
        // A recent run is renewed where it is, but Ctrl-S gives it a name of its own.
        let is_recent = saved_path.zip(recent).is_some_and(|(path, recent)| is_same_file(folder_of(&path), recent));
        if is_recent {
            run.recent = run.home.take();
        }
        let (slides, slide) = Slides::resumed(&run, &start, is_recent && !start.replay)?;
        run.picked = start.variant.clone().or(run.picked.take());
        let is_picked = start.variant.is_some() || (run.picked.is_some() && slide.is_none() && !start.replay);
        let branch = run.picked_or(None)?[0];
        let recorded = run.branches[branch].last_step();
        let was_trained = run.branches[branch].record.steps() > 0;
        let mut ui = UiState::default();
        ui.selection.view = first_view(run.branches[branch].latest());
        ui.selection.branch = branch;
        if run.branches[branch].latest().timeline.adapter().is_some() {
            ui.views.heads.cells = Cells::Change;
        }
        let controller = Controller::new(run);
        let mut explorer = Self {
            snapshot: controller.snapshot(),
            link: Link::start(controller, events),
            ui,
            followed: Followed::default(),
            moves: Vec::new(),
            slides,
            settled: false,
            jobs_done: 0,
            asked: None,
            submitted: None,
            watched: scenario_path.map(Watched::new),
        };
        if slide.is_none() && was_trained && !start.replay {
            // The first slide does not describe the last step. `n` brings the lesson back.
            explorer.slides.hidden = true;
        } else {
            explorer.show_slide(slide.unwrap_or(0), slide.is_none());
        }
        if is_picked {
            explorer.ui.selection.branch = branch;
        }
        explorer.sync();
        match (recorded, slide, start.replay) {
            (1.., None, false) if was_trained || explorer.slides.count() == 0 => {
                explorer.link.tell(move |controller| controller.go_to(recorded));
            }
            // A lesson plays the run itself, slide by slide.
            (1.., None, true) if explorer.slides.count() == 0 => {
                explorer.link.tell(move |controller| controller.play_to(recorded));
            }
            _ => {}
        }
        Ok(explorer)
    }

    /// Keeps the run among the recent ones, if it holds anything new, and returns where. The run stays open.
    pub fn keep_as_recent(&mut self, folder: Option<PathBuf>) -> Result<Option<PathBuf>> {
        let keep = move |controller: &mut Controller| keep_if_unsaved(&mut controller.run, folder.as_deref());
        // After a panic it is left to `close`.
        self.link.interrupt_with(keep).unwrap_or(Ok(None))
    }

    /// Ends it, whether or not the run can be kept.
    pub fn close(self, folder: Option<&Path>) -> Result<Option<PathBuf>> {
        self.link.finish().map_or(Ok(None), |mut run| keep_if_unsaved(&mut run, folder))
    }

    /// Tells the controller what the screen needs now, if that has changed.
    pub fn sync(&mut self) {
        // From here on, every view follows the answer that was generated.
        self.followed.free_running |= self.ui.selection.view == ViewName::Generate;
        let request = self.ui.request(&self.followed, self.slides.wanted_page(), &self.snapshot);
        if self.asked.as_ref() != Some(&request) {
            self.asked = Some(request.clone());
            self.link.tell(|controller| controller.want(request));
            self.cut_slow_work_short();
        }
        self.settled &= self.jobs_done == self.link.sent;
    }

    /// A large model would keep what was just asked waiting.
    fn cut_slow_work_short(&self) {
        let setup = &self.snapshot.inspection.setup;
        if setup.can.are_read_only() || setup.model.config.is_frozen() {
            self.link.cancel_work();
        }
    }

    pub fn update(&mut self, update: Update) -> Vec<Outcome> {
        let known_notice = self.snapshot.inspection.answer.input.notice.clone();
        self.snapshot = update.snapshot;
        self.settled = update.idle && update.done == self.link.sent;
        self.jobs_done = update.done;
        let notice = &self.snapshot.inspection.answer.input.notice;
        // A slide that shows an unknown token says so in its own words.
        let is_the_slides = self.slides.page().is_some_and(|page| page.followed.input == self.followed.input);
        let mut outcomes =
            Vec::from_iter(notice.clone().filter(|_| *notice != known_notice && !is_the_slides).map(Outcome::Say));
        outcomes.extend(update.replies.into_iter().map(|reply| self.answer_reply(reply)));
        outcomes
    }

    pub fn act(&mut self, action: Action, hits: &Hits) -> Result<Outcome> {
        self.sync();
        // What a slide points at stays lit until the learner looks at something else.
        if matches!(action, Action::Navigate(_) | Action::Show(_) | Action::InView(_) | Action::Input(_)) {
            self.ui.selection.pointer = None;
            self.slides.recap = None;
        }
        match action {
            Action::Program(action) => Ok(Outcome::Then(action)),
            Action::Navigate(navigation) => Ok(self.navigate(navigation, hits)),
            Action::Time(action) => Ok(self.move_in_time(action)),
            Action::Show(action) => self.show(action),
            Action::InView(action) => self.ui.run(&action, &self.snapshot, hits).map(Outcome::from),
            Action::Input(action) => self.change_input(action),
            Action::Experiment(experiment) => self.experiment(experiment),
            Action::Lesson(action) => self.act_on_lesson(action, hits),
            Action::Keep(action) => self.keep(action),
        }
    }

    fn move_in_time(&mut self, action: TimeAction) -> Outcome {
        if !matches!(action, TimeAction::Faster | TimeAction::Slower | TimeAction::Pace(_)) {
            self.let_go_of_the_step();
        }
        match action {
            TimeAction::Play => self.link.ask(Controller::play_or_pause),
            TimeAction::Step(steps) => self.link.tell(move |controller| controller.step_by(steps)),
            TimeAction::Jump(direction) => self.link.tell(move |controller| controller.jump(direction)),
            TimeAction::GoTo(step) => self.link.tell(move |controller| controller.go_to(step)),
            TimeAction::Faster => self.link.tell(Controller::play_faster),
            TimeAction::Slower => self.link.tell(Controller::play_slower),
            TimeAction::Pace(pace) => self.link.tell(move |controller| controller.set_pace(pace)),
        }
        if matches!(action, TimeAction::Play | TimeAction::GoTo(_) | TimeAction::Step(..0) | TimeAction::Jump(..0)) {
            self.cut_slow_work_short();
        }
        Outcome::Nothing
    }
}

fn first_view(setup: &Setup) -> ViewName {
    // A log may yet get its curves.
    match (setup.can.edit_numbers, setup.has_timeline() || setup.timeline.named_curves().is_some()) {
        (true, _) => ViewName::Scores,
        (_, true) => ViewName::Train,
        (_, false) => ViewName::Heads,
    }
}

fn keep_if_unsaved(run: &mut Run, folder: Option<&Path>) -> Result<Option<PathBuf>> {
    run.has_unsaved_work().then(|| recent::keep(folder.ok_or_else(recent::no_folder)?, run)).transpose()
}
