//! One open run: what is selected, what the controller has been asked for, and the latest snapshot.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use ratatui::layout::Rect;

use super::Event;
use super::app::Message;
use super::keys::Action;
use super::link::{Link, Update};
use super::reload::Watched;
use super::slides::Slides;
use crate::controller::{Controller, Reply, Request, Snapshot};
use crate::error::{Error, Result};
use crate::export;
use crate::run::{self, InputChoice, Opened, file, recent};
use crate::scenario::{self, Intervention, ViewName};
use crate::view::{self, Hit, Pen, Screen, Selection};

/// How a run is first shown.
#[derive(Clone, Default)]
pub struct Start {
    pub slide: Option<usize>,
    pub variant: Option<String>,
    /// A saved run plays from its start, and does not open at its end.
    pub replay: bool,
}

pub struct Explorer {
    pub link: Link,
    pub snapshot: Snapshot,
    pub selection: Selection,
    pub(super) branch: usize,
    pub(super) input: InputChoice,
    pub(super) on_its_own: bool,
    /// The slide's and the user's.
    pub(super) interventions: Vec<Intervention>,
    pub(super) slides: Slides,
    /// The controller has done all that it was asked.
    pub settled: bool,
    errands_done: usize,
    asked: Option<Request>,
    pub(super) save_path: Option<PathBuf>,
    pub(super) watched: Option<Watched>,
}

impl Explorer {
    pub fn new(opened: Opened, start: Start, events: Sender<Event>) -> Result<Self> {
        let Opened { run, scenario_path, saved_path, .. } = opened;
        let branch = run.named(start.variant.as_deref())?[0];
        let slides = Slides::new(&run);
        if let Some(slide) = start.slide.filter(|slide| *slide >= slides.count()) {
            return Err(Error::new(slides.no_such(slide)));
        }
        let recorded = run.last_step();
        let view = if run.plan.scenario.model.is_worked() { ViewName::Scores } else { ViewName::Train };
        let controller = Controller::new(run);
        let mut explorer = Self {
            snapshot: controller.snapshot(),
            link: Link::start(controller, events),
            selection: Selection { view, ..Selection::default() },
            branch,
            input: InputChoice::Probe(0),
            on_its_own: false,
            interventions: Vec::new(),
            slides,
            settled: false,
            errands_done: 0,
            asked: None,
            save_path: saved_path.filter(|path| path.parent() != recent::folder().as_deref()),
            watched: scenario_path.map(Watched::new),
        };
        explorer.show_slide(start.slide.unwrap_or(0), start.slide.is_none());
        if start.variant.is_some() {
            explorer.branch = branch;
        }
        explorer.sync();
        match (recorded, start.slide, start.replay) {
            (1.., None, false) => {
                // The first slide does not describe the last step. `n` brings the lesson back.
                explorer.slides.hidden = true;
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

    /// Keeps the run among the recent ones, if it holds anything new. Returns what to tell the user.
    pub fn close(self, folder: Option<&Path>) -> Option<String> {
        let mut run = self.link.finish().filter(run::Run::has_unsaved_work)?;
        let kept = folder
            .ok_or_else(|| Error::failure("there is no folder for recent runs; set ATTNLAB_HOME"))
            .and_then(|folder| recent::keep(folder, &mut run));
        Some(kept.map_or_else(
            |error| format!("the run could not be kept: {error}"),
            |path| format!("the run is kept under recent: {}", path.display()),
        ))
    }

    /// Tells the controller what the screen needs now, if that has changed.
    pub fn sync(&mut self) {
        let request = Request {
            branch: self.branch,
            input: self.input.clone(),
            on_its_own: self.on_its_own,
            interventions: self.interventions.clone(),
            needs: self.selection.needs(&self.snapshot),
            page: self.slides.wanted_page(),
        };
        if self.asked.as_ref() != Some(&request) {
            self.asked = Some(request.clone());
            self.link.tell(|controller| controller.want(request));
        }
        self.settled &= self.errands_done == self.link.sent;
    }

    pub(super) fn update(&mut self, update: Update) -> Option<Message> {
        let known_notice = self.snapshot.inspection.answer.input.notice.clone();
        (self.snapshot, self.settled, self.errands_done) = (update.snapshot, update.idle, update.done);
        let notice = &self.snapshot.inspection.answer.input.notice;
        // A slide that shows an unknown token says so in its own words.
        let is_the_slides = self.slides.page().is_some_and(|page| page.input == self.input);
        let mut message =
            if *notice == known_notice || is_the_slides { None } else { notice.clone().map(Message::said) };
        for reply in update.replies {
            match reply {
                Reply::Said(text) => message = Some(Message::said(text)),
                Reply::Failed(text) => message = Some(Message::error(text)),
                Reply::Mistake(index) => (self.input, self.on_its_own) = (InputChoice::Held(index), true),
                Reply::Forked(branch) => {
                    (self.branch, self.selection.variants, self.interventions) = (branch, None, Vec::new());
                }
                Reply::Focus(head) => self.selection.head = Some(head),
            }
        }
        message
    }

    pub(super) fn draw(&self, pen: &mut Pen, typing: Option<&str>) {
        let (pane, hints) = (self.slides.pane(&self.snapshot), self.hints());
        let screen = Screen::plain(&self.snapshot, &self.selection);
        view::draw(
            pen,
            Screen { interventions: &self.interventions, lesson: pane.as_ref(), hints: &hints, typing, ..screen },
        );
    }

    /// Returns something to say.
    pub(super) fn act(&mut self, action: Action, hits: &[(Rect, Hit)]) -> Result<String> {
        self.sync();
        match action {
            Action::Play => self.link.ask(Controller::play_or_pause),
            Action::Step(steps) => self.link.tell(move |controller| controller.step_by(steps)),
            Action::Jump(direction) => self.link.tell(move |controller| controller.jump(direction)),
            Action::First => self.link.tell(|controller| controller.go_to(0)),
            Action::Last => self.link.tell(|controller| controller.go_to(usize::MAX)),
            Action::Faster => self.link.tell(Controller::play_faster),
            Action::Slower => self.link.tell(Controller::play_slower),
            Action::Mistake => self.link.ask(Controller::next_mistake),
            Action::Mute => return self.intervene(scenario::InterventionKind::Mute, None),
            Action::Save => self.save(None)?,
            Action::Slide(_) | Action::ScrollLesson(_) | Action::ToggleLesson => {
                return self.lesson_action(action, hits);
            }
            _ => return self.change_selection(action, hits),
        }
        Ok(String::new())
    }

    /// To `path`, or where it was last saved, or under a new name in this folder.
    pub(super) fn save(&mut self, path: Option<PathBuf>) -> Result<()> {
        let stem = recent::file_stem(&self.snapshot.plan);
        let path =
            path.or(self.save_path.clone()).unwrap_or_else(|| run::atomic::unused_name(Path::new(""), &stem, "attn"));
        file::check_name(&path)?;
        self.save_path = Some(path.clone());
        self.link.ask(move |controller| {
            file::save(&mut controller.run, &path).map(|()| format!("saved {}", path.display()))
        });
        Ok(())
    }

    pub(super) fn export(&mut self, path: PathBuf) -> Result<()> {
        export::Format::of(&path)?;
        let selection = self.selection.clone();
        self.link.ask(move |controller| {
            controller.pause();
            export::write(controller, &selection, &path, None).map(|()| format!("wrote {}", path.display()))
        });
        Ok(())
    }
}
