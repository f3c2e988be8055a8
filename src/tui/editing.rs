//! Editing a worked example's numbers in place.

use super::explorer::Explorer;
use super::prompt::{Prompt, Purpose, Taken};
use crate::scenario::ViewName;
use crate::view::Depth;

impl Explorer {
    /// While a number is selected, digits, `+` and `-` change it.
    pub(super) fn editing_takes(&mut self, key: &str) -> Taken {
        if (self.selection.view, self.selection.depth) != (ViewName::Scores, Depth::Numbers) {
            return Taken::No;
        }
        match key.as_bytes() {
            [b'0'..=b'9' | b'.'] => return Taken::ToType(Prompt::new(Purpose::Number, key)),
            b"Enter" => return Taken::ToType(Prompt::new(Purpose::Number, "")),
            b"+" => self.edit_number(|now| now + 1.0),
            b"-" => self.edit_number(|now| now - 1.0),
            _ => return Taken::No,
        }
        Taken::Yes
    }

    /// The controller applies it to the number as it is by then, so that quick presses add up.
    pub(super) fn edit_number(&mut self, change: impl FnOnce(f32) -> f32 + Send + 'static) {
        let at = self.selection.number;
        self.link.ask(move |controller| controller.edit(at, change).map(|()| String::new()));
    }
}
