//! The bottom layer: keys mean what the table says, and the mouse means what lies under it.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{LessonAction, Navigation};
use crate::terminal::commands;
use crate::ui::Hit;

pub struct TableLayer;

impl Layer for TableLayer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        let under = |position| beneath.hits.under(position).filter_map(|target| target.downcast_ref::<Hit>());
        let action = match gesture {
            Gesture::Key(_, name) => commands::bound_to(name),
            Gesture::Paste(_) => None,
            Gesture::Click(position) => Some(Navigation::Click(position).into()),
            Gesture::Drag(position) => {
                let can_be_dragged = matches!(under(position).next(), Some(Hit::Step(_) | Hit::Cell(..)));
                can_be_dragged.then_some(Navigation::Click(position).into())
            }
            Gesture::Wheel(position, down) if under(position).any(|hit| matches!(hit, Hit::Lesson(_))) => {
                Some(LessonAction::Scroll(down).into())
            }
            Gesture::Wheel(_, down) => Some(Navigation::Move { across: 0, down }.into()),
        };
        action.map_or(Response::Pass, Response::Act)
    }
}
