//! What a view must be able to do.

use std::any::Any;

use super::{ViewName, Views};
use crate::controller::{Needs, Snapshot};
use crate::error::Result;
use crate::lesson::Page;
use crate::scenario::Picture;
use crate::ui::{Hint, Hits, LayerTable, Pen, Screen, Selection};

/// A view's value is its own state.
pub trait View {
    /// One line for the help.
    fn about(&self) -> &'static str;

    fn draw(&self, pen: &mut Pen, screen: Screen);

    /// True if a trace of its heads is not enough.
    fn needs_the_model(&self) -> bool {
        false
    }

    /// The keys that matter here, the most useful first.
    fn hints(&self, screen: Screen) -> Vec<Hint>;

    /// What the controller must work out besides the trace.
    fn needs(&self, selection: &Selection, snapshot: &Snapshot) -> Needs;

    fn arrow(&mut self, across: isize, down: isize, context: &mut Context);

    /// Enter and Esc. Returns the view to go on in, if they lead out of this one.
    fn zoom(&mut self, direction: ZoomDirection, snapshot: &Snapshot) -> Option<ViewName>;

    /// Enter and Esc in a list of inputs. True if they did something there, and so do not zoom.
    fn zoom_in_list(&mut self, _: ZoomDirection, _: &mut Selection, _: &Snapshot) -> bool {
        false
    }

    /// Some while it shows a figure for each layer and head, or position.
    fn table(&self, _: Screen) -> Option<LayerTable> {
        None
    }

    /// False where the arithmetic is shown, which only tokens have.
    fn can_join_words(&self) -> bool {
        false
    }

    /// The ways that it can draw its subject, which `d` goes through.
    fn pictures(&self, _: &Snapshot) -> &'static [Picture] {
        &[]
    }

    /// One of them has just been asked for.
    fn show_picture(&mut self) {}

    /// Selects what the view that a zoom leads to should open on.
    fn hand_over(&self, _: &mut Selection, _: &Snapshot) {}

    fn arrive_by_zoom(&mut self, _: ZoomDirection) {}

    fn leave(&mut self) {}

    /// A click on something that it drew.
    fn click(&mut self, _target: &dyn Any, _: &mut Context) {}

    /// Takes its state from a slide.
    fn follow(&mut self, _: &Page) {}

    /// Its own keys and palette commands. They work from any view, and lead to this one.
    fn commands(&self) -> &'static [ViewCommand] {
        &[]
    }

    /// How many panels `z` can enlarge.
    fn panels(&self) -> usize {
        1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ZoomDirection {
    In,
    Out,
}

/// What a view works with when it handles a key or a click.
pub struct Context<'a> {
    pub selection: &'a mut Selection,
    pub snapshot: &'a Snapshot,
    /// From the last frame.
    pub hits: &'a Hits,
}

/// Gets the argument as it was typed, and returns something to say.
type RunInView = fn(&mut Views, &mut Context, &str) -> Result<String>;

pub struct ViewCommand {
    /// Separated by spaces.
    pub keys: &'static str,
    /// Its name in the palette, and any argument.
    pub usage: &'static str,
    pub does: &'static str,
    pub run: RunInView,
}

/// A view's command, ready to run.
#[derive(Clone)]
pub struct ViewAction {
    pub view: ViewName,
    pub run: RunInView,
    pub argument: String,
}

/// Hints that several views give.
pub mod hint {
    use super::{Hint, Picture, Selection};
    use crate::language::t;

    pub const PROBE: Hint = ("[ ]", "probe");
    pub const HEAD: Hint = ("{ }", "head");
    pub const MUTE: Hint = ("m", "mute");
    pub const EDIT: Hint = ("e", "edit the numbers");

    /// For a grid, however it is drawn.
    pub fn cell(selection: &Selection) -> Hint {
        if matches!(selection.picture, Some(Picture::Words | Picture::Lines)) {
            ("←→", t("who looks"))
        } else {
            ("←↑↓→", t("cell"))
        }
    }
}
