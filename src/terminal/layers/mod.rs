//! What takes the user's gestures. They form a stack, and each gesture goes down it until one layer takes it.

mod card;
mod chooser;
mod confirm;
mod editor;
mod help;
mod prompt;
mod question;
mod table;

use crossterm::event::KeyEvent;
use ratatui::layout::Position;

pub use card::DataCard;
pub use chooser::Chooser;
pub use confirm::ConfirmLayer;
pub use help::HelpLayer;
pub use prompt::Prompt;

use super::action::Action;
use super::explorer::Explorer;
use crate::error::Result;
use crate::ui::{Hits, Pen};

#[derive(Clone, Copy)]
pub enum Gesture<'a> {
    /// With its name.
    Key(KeyEvent, &'a str),
    Paste(&'a str),
    Click(Position),
    Drag(Position),
    /// Down is positive.
    Wheel(Position, isize),
}

/// What lies under all the layers.
#[derive(Clone, Copy)]
pub struct Beneath<'a> {
    pub explorer: Option<&'a Explorer>,
    pub hits: &'a Hits,
}

pub enum Response {
    /// The next layer down gets it.
    Pass,
    /// The same, and this one goes.
    GiveWay,
    Taken,
    Act(Action),
    /// The layer goes, and may leave an action or an error behind.
    Close(Option<Result<Action>>),
}

pub trait Layer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response;

    /// Over the view, whose hints are on row `last_row`. Returns where the cursor belongs, if it is to be seen.
    fn draw(&mut self, _: &mut Pen, _last_row: usize) -> Option<(u16, u16)> {
        None
    }

    /// Whether letters are text to it, and not commands.
    fn takes_text(&self) -> bool {
        false
    }

    /// Text that the view shows in place of the selected number.
    fn typed_in_place(&self) -> Option<&str> {
        None
    }
}

/// The layers that are always there, from the bottom up.
pub fn standing() -> Vec<Box<dyn Layer>> {
    vec![Box::new(table::TableLayer), Box::new(editor::EditorLayer), Box::new(question::QuestionLayer)]
}
