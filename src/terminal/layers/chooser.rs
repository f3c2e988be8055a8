//! A list to choose from: the glossary, or the lesson's slides.

use super::{Beneath, Gesture, Layer, Response};
use crate::language::t;
use crate::lesson::glossary::{self, TERMS, Term};
use crate::terminal::action::{Action, LessonAction, Navigation};
use crate::terminal::commands;
use crate::ui::chooser::{self, ChooserLine};
use crate::ui::{Hit, Pen, clamped};

pub struct Chooser {
    title: &'static str,
    advice: &'static str,
    lines: Vec<ChooserLine>,
    chosen: usize,
    /// What Enter does with a line.
    open: Option<fn(usize) -> Action>,
}

impl Chooser {
    /// These terms come first, and the others follow in the order of the alphabet.
    pub fn glossary(first: impl Iterator<Item = &'static Term>) -> Self {
        let mut others: Vec<&Term> = TERMS.iter().collect();
        others.sort_by_key(|term| term.term.to_lowercase());
        let terms: indexmap::IndexMap<&str, &Term> =
            first.chain(others).map(|term| (term.term.as_str(), term)).collect();
        let line =
            |term: &&Term| ChooserLine { name: term.name(), beside: term.plain().into(), below: term.means().into() };
        Self {
            title: t("Glossary: the field's term, and the plain one"),
            advice: t("↑↓ choose · a letter jumps · Esc closes"),
            lines: terms.values().map(line).collect(),
            chosen: 0,
            open: None,
        }
    }

    pub fn slides(titles: Vec<String>, chosen: usize) -> Self {
        let line = |(title, number): (String, usize)| ChooserLine {
            name: format!("{number:>2}  {}", glossary::unmarked(&title)),
            beside: String::new(),
            below: String::new(),
        };
        Self {
            title: t("Slides"),
            advice: t("↑↓ choose · Enter goes there · Esc closes"),
            lines: titles.into_iter().zip(1..).map(line).collect(),
            chosen,
            open: Some(|slide| LessonAction::Slide(slide.to_string()).into()),
        }
    }

    fn close_at(&self, line: usize) -> Response {
        Response::Close(self.open.map(|open| Ok(open(line))))
    }

    /// To the next line that starts with it.
    fn jump(&mut self, letter: &str) {
        let mut onward = (1..=self.lines.len()).map(|by| (self.chosen + by) % self.lines.len());
        let starts_so = |line: &usize| self.lines[*line].name.to_lowercase().starts_with(&letter.to_lowercase());
        self.chosen = onward.find(starts_so).unwrap_or(self.chosen);
    }
}

impl Layer for Chooser {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        let mut down = 0;
        match gesture {
            Gesture::Key(_, "Enter") => return self.close_at(self.chosen),
            Gesture::Key(_, letter) if self.open.is_none() && letter.len() == 1 => self.jump(letter),
            Gesture::Key(_, "Home") => self.chosen = 0,
            Gesture::Key(_, "End") => self.chosen = self.lines.len() - 1,
            Gesture::Key(_, name) => match commands::bound_to(name) {
                Some(Action::Navigate(Navigation::Move { down: by, .. })) => down = by,
                Some(Action::Lesson(LessonAction::NextSlide(by))) => {
                    down = if self.open.is_some() { by } else { 10 * by }
                }
                _ => return Response::Close(None),
            },
            Gesture::Click(position) => match beneath.hits.under(position).next().and_then(|hit| hit.downcast_ref()) {
                Some(&Hit::Entry(line)) if self.open.is_some() => return self.close_at(line),
                Some(&Hit::Entry(line)) => self.chosen = line,
                _ => return Response::Close(None),
            },
            Gesture::Wheel(_, by) => down = by,
            Gesture::Paste(_) | Gesture::Drag(_) => {}
        }
        self.chosen = clamped(self.chosen, down, self.lines.len());
        Response::Taken
    }

    fn draw(&mut self, pen: &mut Pen, _: usize) -> Option<(u16, u16)> {
        chooser::draw(pen, self.title, self.advice, &self.lines, self.chosen);
        None
    }
}
