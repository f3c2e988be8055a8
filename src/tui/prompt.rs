//! A line of typing: an input, a command, a fork's settings, an answer or a number.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use super::explorer::Explorer;
use super::keys::Action;
use super::slides::choice_of;
use super::{App, commands};
use crate::error::{Error, Result};
use crate::run::{atomic, recent};
use crate::scenario::{Intervention, scalar};
use crate::view::{Pen, overlay};

/// Between an input and its target.
pub const ARROW: &str = "=>";
const MOST_LETTERS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Input,
    Command,
    Fork,
    Answer,
    /// One of a worked example's numbers, typed in its place.
    Number,
}

pub struct Prompt {
    pub purpose: Purpose,
    pub typed: tui_input::Input,
    /// Among the completions.
    chosen: usize,
    /// Nothing has been typed over the text that it opened with.
    untouched: bool,
}

/// Whether a key meant something of its own just now.
pub enum Taken {
    No,
    Yes,
    ToType(Prompt),
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self { purpose, typed: tui_input::Input::new(text.into()), chosen: 0, untouched: true }
    }

    pub fn paste(&mut self, text: &str) {
        // Two cells copied from a spreadsheet are an input and its target.
        let between = if self.purpose == Purpose::Input { format!(" {ARROW} ") } else { " ".into() };
        let text = text.trim_end_matches(['\r', '\n']).replacen('\t', &between, 1);
        for letter in text.chars().take(MOST_LETTERS.saturating_sub(self.typed.value().len())) {
            self.typed.handle(InputRequest::InsertChar(if letter.is_whitespace() { ' ' } else { letter }));
        }
    }

    fn completions(&self) -> Vec<(String, &'static str)> {
        if self.purpose == Purpose::Command { commands::completions(self.typed.value()) } else { Vec::new() }
    }

    pub fn draw(&self, pen: &mut Pen, last_row: usize) -> (u16, u16) {
        let (title, advice) = match self.purpose {
            Purpose::Input => ("Your own input", "Enter runs it · Tab adds => and a target · Esc cancels"),
            Purpose::Command => ("Command", "Tab completes · ↑↓ choose · Enter runs it · Esc cancels"),
            Purpose::Fork => (
                "Fork here, with these settings",
                "KEY=VALUE, such as train.batch=4 or model.dropout=0.3 · Ctrl-U clears",
            ),
            Purpose::Answer | Purpose::Number => {
                ("Your answer", "a number, or a choice's letter · Enter answers · Esc cancels")
            }
        };
        let completions = &self.completions();
        overlay::prompt(
            pen,
            last_row,
            &overlay::Prompt { title, advice, typed: &self.typed, completions, chosen: self.chosen },
        )
    }
}

impl App {
    pub(super) fn prompt_key(&mut self, key: KeyEvent) {
        let Some(mut prompt) = self.prompt.take() else { return };
        // The start of another setting replaces the suggested one.
        let starts_afresh =
            matches!(key.code, KeyCode::Char(letter) if letter.is_alphabetic()) && key.modifiers.is_empty();
        if std::mem::take(&mut prompt.untouched) && prompt.purpose == Purpose::Fork && starts_afresh {
            prompt.typed.reset();
        }
        let completions = prompt.completions();
        let text = prompt.typed.value().to_string();
        let completion = completions
            .get(prompt.chosen)
            .map(|(usage, _)| usage.as_str())
            .filter(|_| !text.trim_start().contains(' '));
        let completed = |usage: &str| {
            Prompt::new(Purpose::Command, &usage.split_once(' ').map_or(usage.into(), |(name, _)| format!("{name} ")))
        };
        match (key.code, completion) {
            (KeyCode::Esc, _) => return,
            (KeyCode::Tab, Some(usage)) => prompt = completed(usage),
            (KeyCode::Enter, Some(usage)) if usage.contains(' ') && !usage.contains(" [") => prompt = completed(usage),
            (KeyCode::Enter, _) => {
                let outcome =
                    self.submit(prompt.purpose, completion.and_then(|usage| usage.split(' ').next()).unwrap_or(&text));
                return self.report(outcome);
            }
            (KeyCode::Tab, None) if prompt.purpose == Purpose::Input && !text.contains(ARROW) => {
                prompt = Prompt::new(Purpose::Input, &format!("{text} {ARROW} "));
            }
            (KeyCode::Char(letter), _) if prompt.purpose == Purpose::Number && !"0123456789.-+e".contains(letter) => {}
            (KeyCode::Down, _) => prompt.chosen = (prompt.chosen + 1).min(completions.len().saturating_sub(1)),
            (KeyCode::Up, _) => prompt.chosen = prompt.chosen.saturating_sub(1),
            _ => {
                if let Some(request) = to_input_request(&Event::Key(key)) {
                    prompt.typed.handle(request);
                }
                prompt.chosen = 0;
            }
        }
        self.prompt = Some(prompt);
    }

    fn submit(&mut self, purpose: Purpose, text: &str) -> Result<String> {
        match purpose {
            Purpose::Command => self.command(text),
            Purpose::Input => self.command(&format!("input {text}")),
            Purpose::Fork => self.command(&format!("fork {text}")),
            Purpose::Number => {
                let number = scalar(text)?;
                self.explorer_mut()?.edit_number(move |_| number);
                Ok(String::new())
            }
            Purpose::Answer => {
                let explorer = self.explorer_mut()?;
                if explorer.slides.open_question().is_some_and(|ask| ask.number.is_some()) {
                    explorer.answer(scalar::<f64>(text).map(|_| text.trim().into())?);
                } else if !choice_of(text.trim()).is_some_and(|choice| explorer.choose(choice)) {
                    return Err(Error::new("answer with the letter of one of the choices"));
                }
                Ok(String::new())
            }
        }
    }
}

impl Explorer {
    /// An open question takes its choices' letters, and a number being edited takes digits.
    pub(super) fn takes_key(&mut self, name: &str) -> Taken {
        let Some(choice) = choice_of(name).filter(|_| self.answers_with(name)) else { return self.editing_takes(name) };
        self.choose(choice);
        Taken::Yes
    }

    pub(super) fn prompt_for(&self, action: Action) -> Result<Prompt> {
        let setup = &self.snapshot.inspection.setup;
        Ok(match action {
            Action::Answer if self.slides.open_question().is_none() => return Err(Error::new("no question is open")),
            Action::Answer => Prompt::new(Purpose::Answer, ""),
            Action::Export => {
                let stem = format!("{}-{}", recent::file_stem(&self.snapshot.plan), self.selection.view);
                let name = atomic::unused_name("".as_ref(), &stem, "svg");
                Prompt::new(Purpose::Command, &format!("export {}", name.display()))
            }
            _ if !setup.trains() => {
                return Err(Error::new("a worked example has only its own numbers: e edits them"));
            }
            Action::Input => Prompt::new(Purpose::Input, ""),
            _ if self.interventions.is_empty() => {
                Prompt::new(Purpose::Fork, &format!("train.learning_rate={}", setup.scenario.train.learning_rate))
            }
            _ => {
                let trained = self.interventions.iter().map(|one| Intervention { training: true, ..one.clone() });
                let all: Vec<String> =
                    setup.scenario.interventions.iter().cloned().chain(trained).map(|one| one.to_yaml()).collect();
                Prompt::new(Purpose::Fork, &format!("interventions=[{}]", all.join(", ")))
            }
        })
    }
}
