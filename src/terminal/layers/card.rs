//! What was read from a data file. It never holds anyone up: a key closes it, and then does what it always does.

use super::{Beneath, Gesture, Layer, Response};
use crate::ui::{Pen, overlay};

#[derive(Clone)]
pub struct DataCard {
    pub examples: Vec<String>,
    pub notices: Vec<String>,
}

impl Layer for DataCard {
    fn handle(&mut self, gesture: Gesture, _: Beneath) -> Response {
        match gesture {
            Gesture::Key(_, "Esc" | "Enter") | Gesture::Click(_) => Response::Close(None),
            _ => Response::GiveWay,
        }
    }

    fn draw(&mut self, pen: &mut Pen, _: usize) -> Option<(u16, u16)> {
        overlay::data(pen, &self.examples, &self.notices);
        None
    }
}
