//! The list of all keys. It scrolls, and any other key closes it.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{Action, LessonAction, Navigation, ProgramAction};
use crate::terminal::commands;
use crate::ui::{Pen, overlay};

#[derive(Default)]
pub struct HelpLayer {
    scroll: usize,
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
        self.scroll = self.scroll.min(overlay::help(pen, &commands::help(), self.scroll));
        None
    }
}
