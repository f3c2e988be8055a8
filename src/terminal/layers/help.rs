//! The keys that matter here, and after another `?` all of them. It scrolls, and any other key closes it.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{Action, LessonAction, Navigation, ProgramAction};
use crate::terminal::commands;
use crate::ui::Pen;
use crate::ui::overlay::{self, HelpLine};

pub struct HelpLayer {
    /// None once all are asked for.
    pub first_page: Option<Vec<HelpLine>>,
    pub scroll: usize,
}

impl Layer for HelpLayer {
    fn handle(&mut self, gesture: Gesture, _: Beneath) -> Response {
        let lines = match gesture {
            Gesture::Key(_, name) => match commands::bound_to(name) {
                Some(
                    Action::Navigate(Navigation::Move { down, .. }) | Action::Lesson(LessonAction::NextSlide(down)),
                ) => 3 * down,
                Some(palette @ Action::Program(ProgramAction::Prompt(..))) => {
                    return Response::Close(Some(Ok(palette)));
                }
                Some(Action::Program(ProgramAction::Help)) if self.first_page.take().is_some() => isize::MIN,
                _ => return Response::Close(None),
            },
            Gesture::Click(_) => return Response::Close(None),
            Gesture::Wheel(_, down) => down,
            Gesture::Paste(_) | Gesture::Drag(_) => 0,
        };
        self.scroll = self.scroll.saturating_add_signed(lines);
        Response::Taken
    }

    fn draw(&mut self, pen: &mut Pen, _: usize) -> Option<(u16, u16)> {
        let lines = self.first_page.clone().unwrap_or_else(commands::help);
        self.scroll = self.scroll.min(overlay::help(pen, &lines, self.scroll, self.first_page.is_some()));
        None
    }
}
