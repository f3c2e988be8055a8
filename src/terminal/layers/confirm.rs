//! A question before something is lost or downloaded. Only `y` says yes.

use super::{Beneath, Gesture, Layer, Response};
use crate::language::t;
use crate::terminal::action::{Action, ProgramAction};
use crate::terminal::commands;
use crate::ui::{Pen, overlay};

pub struct ConfirmLayer {
    pub question: String,
    pub action: Action,
}

impl Layer for ConfirmLayer {
    fn handle(&mut self, gesture: Gesture, _: Beneath) -> Response {
        match gesture {
            Gesture::Key(_, "y" | "Y") => Response::Close(Some(Ok(self.action.clone()))),
            // The palette is the way to another name.
            Gesture::Key(_, name) => {
                let palette = commands::bound_to(name)
                    .filter(|action| matches!(action, Action::Program(ProgramAction::Prompt(..))));
                Response::Close(palette.map(Ok))
            }
            Gesture::Paste(_) | Gesture::Click(_) | Gesture::Drag(_) | Gesture::Wheel(..) => Response::Taken,
        }
    }

    fn draw(&mut self, pen: &mut Pen, last_row: usize) -> Option<(u16, u16)> {
        let is_about_a_run =
            !matches!(self.action, Action::Program(ProgramAction::ResetProgress | ProgramAction::Download(_)));
        let otherwise = if is_about_a_run { t(" · :save NAME.attn saves it elsewhere") } else { "" };
        overlay::message(pen, last_row, &t!("{}\ny: yes · n: no{otherwise}", self.question, otherwise), true);
        None
    }
}
