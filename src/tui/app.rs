//! The whole program's state: the library or an explorer, and what lies over it.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;

use crossterm::event::{Event as TerminalEvent, KeyEvent, KeyEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Event;
use super::explorer::{Explorer, Start};
use super::keys::{self, Action};
use super::library::Library;
use super::prompt::{Prompt, Purpose, Taken};
use super::reload::Reload;
use crate::error::{Error, Result};
use crate::run::Opened;
use crate::view::{self, Hit, Pen, Theme, overlay};

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

impl Message {
    pub fn said(text: String) -> Self {
        Self { text, is_error: false }
    }

    pub fn error(text: String) -> Self {
        Self { text, is_error: true }
    }
}

pub struct App {
    pub theme: Theme,
    pub explorer: Option<Explorer>,
    pub(super) library: Library,
    pub(super) prompt: Option<Prompt>,
    /// How far the help is scrolled, while it is open.
    pub(super) help: Option<usize>,
    pub(super) message: Option<Message>,
    /// From the last frame.
    pub(super) hits: Vec<(Rect, Hit)>,
    pub quitting: bool,
    pub(super) settings: Vec<String>,
    pub(super) recent: Option<PathBuf>,
    pub(super) events: Sender<Event>,
    /// Runs on their way to the recent folder. Each ends with something to tell.
    closing: Vec<JoinHandle<Option<String>>>,
}

impl App {
    pub fn new(theme: Theme, settings: &[String], recent: Option<PathBuf>, events: Sender<Event>) -> Self {
        let (library, hits, closing) = Default::default();
        Self {
            theme,
            explorer: None,
            library,
            prompt: None,
            help: None,
            message: None,
            hits,
            quitting: false,
            settings: settings.to_vec(),
            recent,
            events,
            closing,
        }
    }

    pub fn open(&mut self, opened: Opened, start: Start) -> Result<()> {
        let notices = opened.notices.join(". ");
        let explorer = Explorer::new(opened, start, self.events.clone())?;
        self.close_explorer();
        self.explorer = Some(explorer);
        self.report(Ok(notices));
        Ok(())
    }

    fn close_explorer(&mut self) {
        self.prompt = None;
        if let Some(explorer) = self.explorer.take() {
            let recent = self.recent.clone();
            self.closing.push(std::thread::spawn(move || explorer.close(recent.as_deref())));
        }
    }

    /// Keeps the run. Returns what to tell the user once the terminal is back.
    pub fn close(mut self) -> Vec<String> {
        self.close_explorer();
        self.closing.into_iter().filter_map(|closing| closing.join().ok().flatten()).collect()
    }

    pub fn show_library(&mut self) {
        self.close_explorer();
        self.library.refresh(self.recent.as_deref(), &self.events);
    }

    pub(super) fn report(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(text) if text.is_empty() => {}
            Ok(text) => self.message = Some(Message::said(text)),
            Err(error) => self.message = Some(Message::error(error.to_string())),
        }
    }

    /// True if the screen should be drawn again.
    pub fn tick(&mut self) -> bool {
        let Some(explorer) = &mut self.explorer else {
            // A run that was just left appears once it has been written.
            return self.library.refresh(self.recent.as_deref(), &self.events);
        };
        explorer.watch(&self.settings, &self.events);
        false
    }

    pub fn handle(&mut self, event: Event) {
        let controller = self.explorer.as_ref().map(|explorer| explorer.link.number);
        match (event, &mut self.explorer) {
            // Windows also reports each key's release.
            (Event::Terminal(TerminalEvent::Key(key)), _) if key.kind != KeyEventKind::Release => self.key(key),
            (Event::Terminal(TerminalEvent::Mouse(mouse)), _) => self.mouse(mouse),
            (Event::Terminal(TerminalEvent::Paste(text)), _) => {
                if let Some(prompt) = &mut self.prompt {
                    prompt.paste(&text);
                }
            }
            (Event::Update(number, update), Some(explorer)) if Some(number) == controller => {
                self.message = explorer.update(*update).or(self.message.take());
            }
            (Event::Preview(what, preview), _) => self.library.fill(&what, preview),
            (Event::Opened(opened), None) => {
                self.message = None;
                let outcome = opened.and_then(|opened| self.open(*opened, Start::default()));
                self.report(outcome.map(|()| String::new()));
            }
            (Event::Reloaded(number, opened), Some(explorer)) if Some(number) == controller => {
                let outcome = match explorer.reload(opened) {
                    Reload::LessonOnly => Ok("reloaded the lesson".into()),
                    Reload::NewRun(opened, start) => {
                        self.open(*opened, start).map(|()| "the scenario changed, so this is a new run".into())
                    }
                    Reload::Refused => Ok(String::new()),
                };
                self.report(outcome);
            }
            _ => {}
        }
        if let Some(explorer) = &mut self.explorer {
            explorer.sync();
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let (action, name) = (keys::action(key), keys::name(key));
        self.message = None;
        let always_acts = name.starts_with("Ctrl") && matches!(action, Some(Action::Quit | Action::Suspend));
        if !always_acts && self.prompt.is_some() {
            return self.prompt_key(key);
        }
        if !always_acts && let Some(scroll) = self.help.take() {
            match action {
                Some(Action::Move(_, down) | Action::Slide(down)) => {
                    self.help = Some(scroll.saturating_add_signed(3 * down));
                }
                Some(Action::Palette) => self.act(Action::Palette),
                _ => {}
            }
            return;
        }
        match (self.explorer.as_mut().map_or(Taken::No, |explorer| explorer.takes_key(&name)), action) {
            (Taken::ToType(prompt), _) => self.prompt = Some(prompt),
            (Taken::No, Some(action)) => self.act(action),
            _ => {}
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        let mut outcome = Ok(String::new());
        match (action, &mut self.explorer) {
            (Action::Quit, _) => self.quitting = true,
            (Action::Suspend, _) => _ = self.events.send(Event::Suspend),
            (Action::Help, _) => self.help = Some(0),
            (Action::Library, _) => self.show_library(),
            (Action::Palette, _) => self.prompt = Some(Prompt::new(Purpose::Command, "")),
            (_, None) => outcome = Ok(self.library.act(action, &self.settings, &self.events)),
            (Action::Input | Action::Fork | Action::Export | Action::Answer, Some(explorer)) => {
                match explorer.prompt_for(action) {
                    Ok(prompt) => self.prompt = Some(prompt),
                    Err(error) => outcome = Err(error),
                }
            }
            (_, Some(explorer)) => outcome = explorer.act(action, &self.hits),
        }
        self.report(outcome);
    }

    /// Returns where the cursor belongs, if anything is being typed.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<(u16, u16)> {
        self.hits.clear();
        let mut pen = Pen::new(buffer, &mut self.hits, &self.theme);
        let mut cursor = None;
        if view::has_room(&mut pen) {
            let number_prompt = self.prompt.as_ref().filter(|prompt| prompt.purpose == Purpose::Number);
            let in_place = number_prompt.map(|prompt| prompt.typed.value());
            match &self.explorer {
                Some(explorer) => explorer.draw(&mut pen, in_place),
                None => self.library.draw(&mut pen),
            }
            let hints_row = pen.height() - 1 - usize::from(self.explorer.is_some());
            match (&self.prompt, &self.message) {
                (Some(_), _) if in_place.is_some() => {
                    overlay::message(&mut pen, hints_row, "Enter sets the number · Esc leaves it", false);
                }
                (Some(prompt), _) => cursor = Some(prompt.draw(&mut pen, hints_row)),
                (None, Some(message)) => overlay::message(&mut pen, hints_row, &message.text, message.is_error),
                (None, None) => {}
            }
            self.help = self.help.map(|scroll| scroll.min(overlay::help(&mut pen, &keys::help(), scroll)));
        }
        self.theme.fit(buffer);
        cursor
    }

    pub(super) fn explorer_mut(&mut self) -> Result<&mut Explorer> {
        self.explorer.as_mut().ok_or_else(|| Error::new("open a scenario first"))
    }
}
