//! Following the scenario file as it is edited, and a recording as it is written.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use super::slides::Slides;
use super::{Explorer, Start};
use crate::controller::Controller;
use crate::error::Result;
use crate::run::atomic::Stamp;
use crate::run::{self, History, Opened};
use crate::terminal::event::Event;

pub struct Watched {
    path: PathBuf,
    /// When it was last read.
    stamp: Option<Stamp>,
}

impl Watched {
    pub fn new(path: PathBuf) -> Self {
        Self { stamp: Stamp::of(&path), path }
    }
}

pub enum Reload {
    LessonOnly,
    NewRun(Box<Opened>, Start),
    Refused,
}

impl Explorer {
    /// Reads the scenario file again, on another thread, if it has changed.
    pub fn watch(&mut self, settings: &[String], events: &Sender<Event>) {
        if self.jobs_done == self.link.sent
            && self.snapshot.branches.iter().any(|branch| branch.setup.timeline.has_grown())
        {
            self.link.ask(Controller::follow);
        }
        let Some(watched) = &mut self.watched else { return };
        let now = Stamp::of(&watched.path);
        // An editor may remove the file for a moment while it saves.
        if now.is_none() || now == watched.stamp {
            return;
        }
        watched.stamp = now;
        let path = watched.path.clone();
        let settings = settings.to_vec();
        let events = events.clone();
        let number = self.link.number;
        std::thread::spawn(move || {
            _ = events.send(Event::Reloaded(number, run::open(&path, &settings, History::Full).map(Box::new)));
        });
    }

    /// Takes a newer version of the file. A change to more than the lesson is handed back, to open as a new run.
    /// After an error the last good version stays, and the error stands in the pane.
    pub fn reload(&mut self, opened: Result<Box<Opened>>) -> Reload {
        let (opened, slides) = match with_sound_slides(opened) {
            Ok(read) => read,
            Err(error) => {
                self.slides.show_error(error);
                return Reload::Refused;
            }
        };
        let old = &self.snapshot.plan;
        let new = opened.run.plan.clone();
        if !old.document.trains_like(&new.document) || old.files.kept != new.files.kept {
            return Reload::NewRun(
                opened,
                Start {
                    slide: self.slides.place_in(&slides).map(|slide| slide.to_string()),
                    presenting: self.slides.presenting,
                    ..Start::default()
                },
            );
        }
        self.link.tell(move |controller| {
            controller.run.journal.fit_to(&new.scenario.lesson);
            controller.run.plan = new;
        });
        if self.slides.replace(slides) {
            self.show_slide(self.slides.number, false);
        }
        Reload::LessonOnly
    }
}

fn with_sound_slides(opened: Result<Box<Opened>>) -> Result<(Box<Opened>, Slides), String> {
    let opened = opened.map_err(|error| error.to_string())?;
    let slides = Slides::new(&opened.run);
    match slides.error {
        Some(error) => Err(error),
        None => Ok((opened, slides)),
    }
}
