//! The whole app with no terminal, for tests and benchmarks.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;

use super::app::App;
use super::event::Event;
use super::explorer::Explorer;
use super::start::Start;
use crate::run::{self, History};
use crate::ui::{Theme, ThemeName};

pub struct Driver {
    pub app: App,
    pub size: (u16, u16),
    events: Receiver<Event>,
    /// Holds the recent runs and the progress.
    #[cfg_attr(not(test), expect(dead_code, reason = "it only has to last"))]
    pub home: TempDir,
}

impl Driver {
    /// Nothing is opened, and recent runs last only as long as it does.
    pub fn empty(size: (u16, u16)) -> Self {
        let (sender, events) = mpsc::channel();
        let home = tempfile::tempdir().expect("a folder");
        let app = App::new(Theme::new(ThemeName::Dark, true), &[], Some(home.path().join("recent")), sender);
        Self { app, size, events, home }
    }

    pub fn open(what: impl AsRef<Path>, settings: &[&str], size: (u16, u16)) -> Self {
        let mut driver = Self::empty(size);
        let settings = settings.iter().map(ToString::to_string).collect::<Vec<_>>();
        let opened = run::open(what.as_ref(), &settings, History::Full)
            .and_then(|opened| driver.app.open(opened, Start::default()));
        opened.unwrap_or_else(|error| panic!("{error}"));
        driver.settle();
        driver
    }

    pub fn explorer(&mut self) -> &mut Explorer {
        self.app.explorer.as_mut().expect("a run is open")
    }

    pub fn key(&mut self, key: impl Into<KeyEvent>) {
        self.app.handle(Event::Keys(vec![key.into()]));
    }

    /// Presses each letter's key, and waits for the work that it causes.
    pub fn press(&mut self, letters: &str) -> &mut Self {
        for letter in letters.chars() {
            self.key(match letter {
                '\n' => KeyCode::Enter,
                '\x1b' => KeyCode::Esc,
                '$' => KeyCode::End,
                letter => KeyCode::Char(letter),
            });
            self.settle();
        }
        self
    }

    /// Handles the events that have come.
    pub fn catch_up(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.app.handle(event);
        }
    }

    pub fn wait_until(&mut self, ready: impl Fn(&App) -> bool) {
        while !ready(&self.app) {
            let event = self.events.recv_timeout(Duration::from_secs(300)).expect("the controller answers");
            self.app.handle(event);
        }
    }

    pub fn settle(&mut self) {
        if let Some(explorer) = &mut self.app.explorer {
            explorer.sync();
        }
        self.wait_until(|app| app.explorer.as_ref().is_none_or(|explorer| explorer.settled));
        self.draw();
    }

    pub fn draw(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.app.draw(&mut buffer);
        buffer
    }
}
