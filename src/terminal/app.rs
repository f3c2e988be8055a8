//! The whole program's state: the library or an explorer, and the layers over it.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use crossterm::event::{Event as TerminalEvent, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::action::{Action, Outcome, ProgramAction};
use super::event::Event;
use super::explorer::{Explorer, Reload};
use super::layers::{self, Beneath, Chooser, ConfirmLayer, DataCard, Gesture, HelpLayer, Layer, Prompt, Response};
use super::library::Library;
use super::start::Start;
use super::{commands, keys};
use crate::error::{Error, Result};
use crate::language::t;
use crate::lesson::{Page, progress};
use crate::run::Opened;
use crate::scenario::built_in;
use crate::ui::overlay::{self, Message};
use crate::ui::{self, Hits, Pen, Theme};

pub struct App {
    pub theme: Theme,
    pub explorer: Option<Explorer>,
    pub(super) library: Library,
    /// From the bottom up.
    layers: Vec<Box<dyn Layer>>,
    pub(super) message: Option<Message>,
    /// What the open run read from a file.
    data: Option<DataCard>,
    /// From the last frame.
    pub(super) hits: Hits,
    pub quitting: bool,
    /// The open lesson began from all the progress that was kept of it.
    is_resumed: bool,
    settings: Vec<String>,
    recent: Option<PathBuf>,
    events: Sender<Event>,
    /// What became of the runs that were left.
    kept: Vec<PathBuf>,
    lost: Option<Error>,
}

impl App {
    pub fn new(theme: Theme, settings: &[String], recent: Option<PathBuf>, events: Sender<Event>) -> Self {
        Self {
            theme,
            explorer: None,
            library: Library::new(recent.as_deref().map(progress::file)),
            layers: layers::standing(),
            message: None,
            data: None,
            hits: Hits::default(),
            quitting: false,
            is_resumed: false,
            settings: settings.to_vec(),
            recent,
            events,
            kept: Vec::new(),
            lost: None,
        }
    }

    pub fn open(&mut self, opened: Opened, mut start: Start) -> Result<()> {
        let plan = &opened.run.plan;
        self.is_resumed = !opened.is_saved();
        if self.is_resumed {
            start.progress = self.library.unfinished(built_in::name_of(&plan.document.source));
        }
        let mut notices = opened.notices.clone();
        // Those on a built-in scenario are for its author, until a setting changes it.
        if built_in::name_of(&plan.document.source).is_some() && plan.settings.is_empty() {
            notices.retain(|notice| !plan.notices.contains(notice));
        }
        let data = DataCard { examples: plan.setups[0].first_lines_of_file(), notices };
        // A lesson's author, and whoever saved a run, have seen the data already.
        let shows_data = !data.examples.is_empty() && !opened.is_saved() && plan.scenario.lesson.is_empty();
        self.explorer = Some(Explorer::new(opened, start, self.recent.as_deref(), self.events.clone())?);
        self.layers = layers::standing();
        if shows_data {
            self.layers.push(Box::new(data.clone()));
        } else {
            self.report(Ok(data.notices.join(". ").into()));
        }
        self.data = Some(data).filter(|data| !data.examples.is_empty());
        Ok(())
    }

    /// For a scenario file that now trains differently.
    fn reopen(&mut self, mut opened: Opened, start: Start) -> Result<Outcome> {
        self.keep_run()
            .map_err(|error| error.remark(t("so the changed scenario is not opened: save this run first")))?;
        if let Some(earlier) = self.explorer.take().and_then(|explorer| explorer.link.finish()) {
            opened.run.succeed(earlier);
        }
        self.open(opened, start).inspect_err(|_| self.show_library())?;
        Ok(Outcome::say(t("the scenario changed, so this is a new run")))
    }

    /// Unless the learner has gone on to something else.
    fn renew(&mut self, opened: Opened) -> Result<Outcome> {
        let is_open =
            |explorer: &Explorer| explorer.snapshot.plan.document.source.name == opened.run.plan.document.source.name;
        if !self.explorer.as_ref().is_some_and(is_open) {
            return Ok(Outcome::Nothing);
        }
        self.reopen(opened, Start::default())?;
        Ok(Outcome::Say(t!("checked at {}", chrono::Local::now().format("%H:%M:%S"))))
    }

    fn keep_run(&mut self) -> Result<()> {
        let Some(explorer) = &mut self.explorer else { return Ok(()) };
        self.kept.extend(explorer.keep_as_recent(self.recent.clone())?);
        Ok(())
    }

    /// False if the run cannot be kept. It then stays open, and the user is asked what to do.
    fn can_leave_run(&mut self, next: ProgramAction) -> bool {
        let Err(error) = self.keep_run() else { return true };
        let question = t!("The run could not be kept: {error}. Leave it anyway, and lose it?", error);
        self.act_on_program(ProgramAction::Confirm(question, Box::new(ProgramAction::Abandon(Box::new(next)).into())));
        false
    }

    fn note_progress(&mut self) {
        if let Some(slides) = self.explorer.as_ref().map(|explorer| &explorer.slides) {
            self.library.note(slides.built_in, slides.progress(), self.is_resumed);
        }
    }

    fn close_explorer(&mut self) {
        self.note_progress();
        self.layers = layers::standing();
        self.data = None;
        match self.explorer.take().map(|explorer| explorer.close(self.recent.as_deref())) {
            Some(Ok(path)) => self.kept.extend(path),
            Some(Err(error)) => self.lost = Some(error.remark(t("so the run could not be kept"))),
            None => {}
        }
    }

    /// Keeps the run. Returns where runs were kept, and why one was not.
    pub fn close(mut self) -> (Vec<PathBuf>, Option<Error>) {
        self.close_explorer();
        self.kept.retain(|path| path.exists());
        (self.kept, self.lost)
    }

    pub fn show_library(&mut self) {
        self.close_explorer();
        self.library.refresh(self.recent.as_deref(), &self.events);
    }

    /// True if the screen should be drawn again.
    pub fn tick(&mut self) -> bool {
        let Some(explorer) = &mut self.explorer else {
            return self.library.refresh(self.recent.as_deref(), &self.events);
        };
        explorer.watch(&self.settings, &self.events);
        self.note_progress();
        false
    }

    pub fn handle(&mut self, event: Event) {
        let controller = self.explorer.as_ref().map(|explorer| explorer.link.number);
        match (event, &mut self.explorer) {
            (Event::Keys(keys), _) => self.keys(&keys),
            (Event::Terminal(TerminalEvent::Mouse(mouse)), _) => self.mouse(mouse),
            (Event::Terminal(TerminalEvent::Paste(text)), _) => self.offer(Gesture::Paste(&text)),
            (Event::Update(number, update), Some(explorer)) if Some(number) == controller => {
                for outcomes in explorer.update(*update) {
                    self.report(Ok(outcomes));
                }
            }
            (Event::Background(name), _) => self.theme = self.theme.renamed(name),
            (Event::Preview(what, preview), _) => self.library.fill(&what, preview),
            (Event::Downloading(model, progress), None) => {
                self.message = Some(Message::said(ui::library::downloading(&model, progress)));
            }
            (Event::Opened(Err(error), _), None) if error.download().is_some() => {
                self.message = None;
                let model = error.download().unwrap_or_default();
                let download = Box::new(ProgramAction::Download(model.into()).into());
                self.act_on_program(ProgramAction::Confirm(self.library.download_question(model), download));
            }
            (Event::Opened(opened, start), None) => {
                self.message = None;
                let outcome = opened.and_then(|opened| self.open(*opened, start));
                self.report(outcome.map(|()| Outcome::Nothing));
            }
            (Event::Renewing, Some(_)) => self.report(Ok(Outcome::say(t("checking your new save…")))),
            (Event::Renewed(opened), Some(_)) => {
                let outcome = opened.and_then(|opened| self.renew(*opened));
                self.report(outcome);
            }
            (Event::Reloaded(number, opened), Some(explorer)) if Some(number) == controller => {
                let outcome = match explorer.reload(opened) {
                    Reload::LessonOnly => Ok(Outcome::say(t("reloaded the lesson"))),
                    Reload::NewRun(opened, start) => self.reopen(*opened, start),
                    Reload::Refused => Ok(Outcome::Nothing),
                };
                self.report(outcome);
            }
            _ => {}
        }
        if let Some(explorer) = &mut self.explorer {
            explorer.sync();
        }
    }

    /// Where a paste is not bracketed it comes as keys, all at once, and its line ends must not act as Enter.
    fn keys(&mut self, keys: &[KeyEvent]) {
        // On other systems, with no prompt open, such a burst is likelier to be a script's keys.
        let may_be_paste = cfg!(windows) || self.layers.iter().any(|layer| layer.takes_text());
        if let Some(text) = keys::as_lines(keys).filter(|_| may_be_paste) {
            return self.offer(Gesture::Paste(&text));
        }
        for &key in keys {
            if !self.quitting {
                self.key(key);
            }
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let name = keys::name(key);
        self.message = None;
        match commands::bound_to(&name) {
            // No layer can keep these two from working.
            Some(Action::Program(action @ (ProgramAction::Quit | ProgramAction::Suspend)))
                if name.starts_with("Ctrl") =>
            {
                self.act_on_program(action);
            }
            _ => self.offer(Gesture::Key(key, &name)),
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.offer(Gesture::Wheel(position, 1)),
            MouseEventKind::ScrollUp => self.offer(Gesture::Wheel(position, -1)),
            MouseEventKind::Drag(MouseButton::Left) => self.offer(Gesture::Drag(position)),
            MouseEventKind::Down(MouseButton::Left) => {
                self.message = None;
                self.offer(Gesture::Click(position));
            }
            _ => {}
        }
    }

    /// To each layer in turn, from the top.
    fn offer(&mut self, gesture: Gesture) {
        for index in (0..self.layers.len()).rev() {
            match self.layers[index].handle(gesture, Beneath { explorer: self.explorer.as_ref(), hits: &self.hits }) {
                Response::Pass => continue,
                Response::GiveWay => {
                    self.layers.remove(index);
                    continue;
                }
                Response::Taken => {}
                Response::Act(action) => self.perform(Ok(action)),
                Response::Close(action) => {
                    self.layers.remove(index);
                    if let Some(action) = action {
                        self.perform(action);
                    }
                }
            }
            return;
        }
    }

    pub(super) fn perform(&mut self, action: Result<Action>) {
        let outcome = action.and_then(|action| match (action, &mut self.explorer) {
            (Action::Program(action), _) => Ok(Outcome::Then(action)),
            (action, Some(explorer)) => explorer.act(action, &self.hits),
            (action, None) => self.library.act(&action, &self.hits, &self.settings, &self.events),
        });
        self.report(outcome);
    }

    fn report(&mut self, outcome: Result<Outcome>) {
        match outcome {
            Ok(Outcome::Nothing) => {}
            Ok(Outcome::Say(text)) => self.message = Some(Message::said(text)),
            Ok(Outcome::Complain(text)) => self.message = Some(Message::error(text)),
            Ok(Outcome::Then(action)) => self.act_on_program(action),
            Err(error) => self.message = Some(Message::error(error.to_string())),
        }
    }

    #[warn(clippy::wildcard_enum_match_arm)]
    fn act_on_program(&mut self, action: ProgramAction) {
        match action {
            ProgramAction::Quit => self.quitting = self.can_leave_run(action),
            ProgramAction::Suspend => _ = self.events.send(Event::Suspend { whole_group: true }),
            ProgramAction::Help => self.show_help(),
            ProgramAction::Glossary(term) => {
                let page = self.explorer.as_ref().and_then(|explorer| explorer.slides.page());
                let first = term.into_iter().chain(page.into_iter().flat_map(Page::terms));
                self.layers.push(Box::new(Chooser::glossary(first)));
            }
            ProgramAction::ShowData => match &self.data {
                Some(data) => self.layers.push(Box::new(data.clone())),
                None => self.report(Err(Error::new(t("no data file is open")))),
            },
            ProgramAction::ListSlides => {
                let outcome = self.list_slides();
                self.report(outcome);
            }
            ProgramAction::OpenLesson(name) => {
                let presenting = self.explorer.as_ref().is_some_and(|explorer| explorer.slides.presenting);
                if self.can_leave_run(action) {
                    self.show_library();
                    let opening = self.library.open_lesson(name, presenting, &self.settings, &self.events);
                    self.report(Ok(opening));
                }
            }
            ProgramAction::ResetProgress => {
                let outcome = self.library.reset_progress();
                self.report(outcome.map(|()| Outcome::say(t("every lesson's place and score is forgotten"))));
            }
            ProgramAction::Download(model) => {
                let opening = self.library.download(model, &self.settings, &self.events);
                self.report(Ok(opening));
            }
            ProgramAction::Library => {
                if self.can_leave_run(action) {
                    self.show_library();
                }
            }
            ProgramAction::Confirm(question, action) => {
                self.layers.push(Box::new(ConfirmLayer { question, action: *action }));
            }
            ProgramAction::Abandon(next) => {
                self.close_explorer();
                self.act_on_program(*next);
            }
            ProgramAction::Theme(name) => self.theme = self.theme.renamed(name),
            ProgramAction::Prompt(kind, text) => self.layers.push(Box::new(Prompt::new(kind, &text))),
        }
    }

    fn show_help(&mut self) {
        let in_library =
            || (t("Library"), vec![("↑↓", t("choose")), ("Enter", t("open it")), ("R", t("start the lesson afresh"))]);
        let (heading, own) = self.explorer.as_ref().map_or_else(in_library, Explorer::keys_of_the_view);
        self.layers.push(Box::new(HelpLayer { first_page: Some(commands::first_help(heading, &own)), scroll: 0 }));
    }

    fn list_slides(&mut self) -> Result<Outcome> {
        let slides = &self.explorer.as_ref().ok_or_else(|| Error::new(t("open a scenario first")))?.slides;
        slides.last()?;
        self.layers.push(Box::new(Chooser::slides(slides.titles(), slides.number)));
        Ok(Outcome::Nothing)
    }

    /// Returns where the cursor belongs, if anything is being typed.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<(u16, u16)> {
        self.hits = Hits::default();
        let mut pen = Pen::new(buffer, &mut self.hits, &self.theme);
        let mut cursor = None;
        if ui::has_room(&mut pen) {
            match &self.explorer {
                Some(explorer) => explorer.draw(&mut pen, self.layers.iter().find_map(|layer| layer.typed_in_place())),
                None => self.library.draw(&mut pen),
            }
            let hints_row = pen.height() - 1 - usize::from(self.explorer.is_some());
            if let Some(message) = &self.message {
                overlay::message(&mut pen, hints_row, &message.text, message.is_error);
            }
            for layer in &mut self.layers {
                cursor = layer.draw(&mut pen, hints_row);
            }
        }
        self.theme.fit(buffer);
        cursor
    }
}
