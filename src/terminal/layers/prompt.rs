//! A line of typing: an input, a command, a fork's settings, an answer or a number.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use super::{Beneath, Gesture, Layer, Response};
use crate::error::Result;
use crate::language::t;
use crate::scenario::scalar;
use crate::terminal::action::{Action, Experiment, LessonAction, PromptKind};
use crate::terminal::commands::{self, ARROW, Command};
use crate::ui::Pen;
use crate::ui::overlay::{self, PromptBox};

const MOST_LETTERS: usize = 20_000;

pub struct Prompt {
    kind: PromptKind,
    typed: tui_input::Input,
    /// Among the completions.
    chosen: usize,
    /// Nothing has been typed over the text that it opened with.
    untouched: bool,
}

impl Layer for Prompt {
    fn handle(&mut self, gesture: Gesture, _: Beneath) -> Response {
        match gesture {
            Gesture::Key(key, _) => return self.key(key),
            Gesture::Paste(text) => self.paste(text),
            Gesture::Click(_) | Gesture::Drag(_) | Gesture::Wheel(..) => {}
        }
        Response::Taken
    }

    fn draw(&mut self, pen: &mut Pen, last_row: usize) -> Option<(u16, u16)> {
        let (title, advice) = match self.kind {
            PromptKind::Input => (t("Your own input"), t("Enter runs it · Tab adds => and a target · Esc cancels")),
            PromptKind::Command => (t("Command"), t("Tab completes · ↑↓ choose · Enter runs it · Esc cancels")),
            PromptKind::Fork => (
                t("Fork here, with these settings"),
                t("NAME=VALUE, such as train.batch=4 or model.dropout=0.3 · Ctrl-U clears"),
            ),
            PromptKind::Answer => {
                (t("Your answer"), t("a number, a choice's letter, or your own words · Enter answers · Esc cancels"))
            }
            PromptKind::Number => {
                overlay::message(pen, last_row, t("Enter sets the number · Esc leaves it"), false);
                return None;
            }
        };
        let completions: Vec<_> = self.completions().iter().map(|command| (command.usage, command.does)).collect();
        let shown = PromptBox { title, advice, typed: &self.typed, completions: &completions, chosen: self.chosen };
        Some(overlay::prompt(pen, last_row, &shown))
    }

    fn takes_text(&self) -> bool {
        true
    }

    fn typed_in_place(&self) -> Option<&str> {
        (self.kind == PromptKind::Number).then(|| self.typed.value())
    }
}

impl Prompt {
    pub fn new(kind: PromptKind, text: &str) -> Self {
        Self { kind, typed: tui_input::Input::new(text.into()), chosen: 0, untouched: true }
    }

    fn paste(&mut self, text: &str) {
        // Two cells copied from a spreadsheet are an input and its target.
        let between = if self.kind == PromptKind::Input { format!(" {ARROW} ") } else { " ".into() };
        let text = text.trim_end_matches(['\r', '\n']).replacen('\t', &between, 1);
        for letter in text.chars().take(MOST_LETTERS.saturating_sub(self.typed.value().len())) {
            self.typed.handle(InputRequest::InsertChar(if letter.is_whitespace() { ' ' } else { letter }));
        }
    }

    fn completions(&self) -> Vec<&'static Command> {
        if self.kind == PromptKind::Command { commands::completions(self.typed.value()) } else { Vec::new() }
    }

    fn key(&mut self, key: KeyEvent) -> Response {
        // The start of another setting replaces the suggested one.
        let starts_afresh =
            matches!(key.code, KeyCode::Char(letter) if letter.is_alphabetic()) && key.modifiers.is_empty();
        if std::mem::take(&mut self.untouched) && self.kind == PromptKind::Fork && starts_afresh {
            self.typed.reset();
        }
        let completions = self.completions();
        let text = self.typed.value().to_string();
        let completion = completions.get(self.chosen).filter(|_| !text.trim_start().contains(' '));
        match (key.code, completion) {
            (KeyCode::Esc, _) => return Response::Close(None),
            (KeyCode::Tab, Some(command)) => self.complete(command),
            (KeyCode::Enter, Some(command)) if command.needs_argument() => self.complete(command),
            (KeyCode::Enter, _) => {
                return Response::Close(Some(self.action(completion.map_or(&text, |command| command.name()))));
            }
            (KeyCode::Tab, None) if self.kind == PromptKind::Input && !text.contains(ARROW) => {
                *self = Self::new(PromptKind::Input, &format!("{text} {ARROW} "));
            }
            (KeyCode::Char(letter), _) if self.kind == PromptKind::Number && !"0123456789.-+e".contains(letter) => {}
            (KeyCode::Down, _) => self.chosen = (self.chosen + 1).min(completions.len().saturating_sub(1)),
            (KeyCode::Up, _) => self.chosen = self.chosen.saturating_sub(1),
            _ => {
                if let Some(request) = to_input_request(&Event::Key(key)) {
                    self.typed.handle(request);
                }
                self.chosen = 0;
            }
        }
        Response::Taken
    }

    fn complete(&mut self, command: &Command) {
        let gap = if command.takes_argument() { " " } else { "" };
        *self = Self::new(PromptKind::Command, &format!("{}{gap}", command.name()));
    }

    fn action(&self, text: &str) -> Result<Action> {
        match self.kind {
            PromptKind::Command => commands::parse(text),
            PromptKind::Input => commands::parse(&format!("input {text}")),
            PromptKind::Fork => commands::parse(&format!("fork {text}")),
            PromptKind::Number => Ok(Experiment::SetNumber(scalar(text)?).into()),
            PromptKind::Answer => Ok(LessonAction::Answer(text.trim().into()).into()),
        }
    }
}
