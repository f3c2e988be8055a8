//! What stands in for a view that needs the model itself, where there is none.

use super::{Context, Hint, View, ViewName, ZoomDirection};
use crate::controller::{Needs, Snapshot};
use crate::language::t;
use crate::text::capitalized;
use crate::ui::{Pen, Screen, Selection};

pub struct Unavailable;

impl View for Unavailable {
    fn about(&self) -> &'static str {
        t("This view needs the model itself")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        let why = format!("{}: {}.", self.about(), screen.snapshot.inspection.setup.timeline.limitation());
        pen.empty_frame(&capitalized(&screen.selection.view.to_string()), &why);
    }

    fn hints(&self, _: Screen) -> Vec<Hint> {
        vec![("2", "heads")]
    }

    fn needs(&self, _: &Selection, _: &Snapshot) -> Needs {
        Needs::default()
    }

    fn arrow(&mut self, _: isize, _: isize, _: &mut Context) {}

    fn zoom(&mut self, _: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        Some(ViewName::Heads)
    }
}
