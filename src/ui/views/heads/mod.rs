//! Heads: every head at once, or one grid large.

mod commands;
mod examples;
mod one;
mod overview;
mod tiles;

use std::any::Any;
use std::sync::Arc;

use super::{Context, Hint, View, ViewCommand, ViewName, ZoomDirection, hint};
use crate::controller::{ExamplesNeeds, Needs, Snapshot};
use crate::language::t;
use crate::lesson::Page;
use crate::run::Minus;
use crate::scenario::{Cells, Picture, Zoom};
use crate::task::Prompts;
use crate::ui::widgets::{attention, map};
use crate::ui::{Hit, LayerTable, Pen, Screen, Selection, clamped};
use tiles::TilesInRow;

/// With more heads than this, tiles would take pages.
const MOST_TILES: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct HeadsView {
    zoomed_in: bool,
    /// In place of the tiles. None leaves it to the number of heads.
    overview: Option<bool>,
    pub cells: Cells,
    /// In place of all the heads: the selected one in the lines of this file, and which example is selected.
    examples: Option<Arc<Prompts>>,
    example: usize,
}

impl Default for HeadsView {
    fn default() -> Self {
        Self { zoomed_in: false, overview: None, cells: Cells::Weights, examples: None, example: 0 }
    }
}

impl HeadsView {
    pub fn shows_overview(&self, snapshot: &Snapshot) -> bool {
        !self.shows_one_grid(snapshot)
            && self.examples.is_none()
            && self.overview.unwrap_or(snapshot.inspection.setup.model.heads().len() > MOST_TILES)
    }

    pub fn shows_one_grid(&self, snapshot: &Snapshot) -> bool {
        self.zoomed_in || (!has_several_heads(snapshot) && self.examples.is_none())
    }

    pub fn lists_examples(&self) -> bool {
        self.examples.is_some() && !self.zoomed_in
    }

    /// What a small grid holds.
    pub fn small_cells(&self) -> Cells {
        if self.cells == Cells::Change { Cells::Change } else { Cells::Weights }
    }

    fn show_all_weights(&mut self) {
        (self.zoomed_in, self.examples) = (false, None);
        if self.cells == Cells::Change {
            self.cells = Cells::Weights;
        }
    }
}

fn has_several_heads(snapshot: &Snapshot) -> bool {
    snapshot.inspection.setup.model.heads().len() > 1
}

impl View for HeadsView {
    fn about(&self) -> &'static str {
        t("Heads: every grid, or one large")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        if let Some(Err(problem)) = &screen.snapshot.inspection.difference {
            return pen.empty_frame(t("Heads"), problem);
        }
        if let Some(head) = screen.head().filter(|_| self.lists_examples()) {
            return examples::draw(pen, screen, head, self.example);
        }
        let rest = if screen.head().is_some() && !self.shows_overview(screen.snapshot) {
            map::small_beside(pen, screen)
        } else {
            pen.area()
        };
        let pen = &mut pen.at(rest);
        match screen.head() {
            None => pen.empty_frame(t("Heads"), screen.no_head()),
            Some(head) if self.shows_one_grid(screen.snapshot) => one::draw(pen, screen, head),
            Some(head) if self.shows_overview(screen.snapshot) => overview::draw(pen, screen, head),
            Some(head) => tiles::draw(pen, screen, head),
        }
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let out = ("Esc", t("out"));
        let is_read_only = screen.snapshot.inspection.setup.can.are_read_only();
        if self.lists_examples() {
            vec![("↑↓", t("select")), ("Enter", t("its grid")), hint::HEAD, out]
        } else if self.shows_one_grid(screen.snapshot) {
            let mut hints = vec![hint::cell(screen.selection), ("Enter", t("arithmetic"))];
            if is_read_only {
                hints.extend([("F", t("no first token")), ("U", t("× value")), ("/", t("your input"))]);
            }
            let contents = ("g", if is_read_only { t("weights/scores") } else { t("weights/scores/gradients") });
            hints.extend([contents, hint::MUTE, out, hint::HEAD, hint::PROBE]);
            hints
        } else if self.shows_overview(screen.snapshot) {
            vec![
                ("←↑↓→", t("head")),
                ("Enter", t("its grid")),
                ("o", t("measure")),
                ("/", t("your input")),
                ("O", t("small grids")),
                hint::MUTE,
            ]
        } else {
            vec![("←↑↓→", t("head")), ("Enter", t("one grid")), hint::MUTE, ("o", t("order")), hint::PROBE, out]
        }
    }

    fn needs(&self, selection: &Selection, snapshot: &Snapshot) -> Needs {
        let listed =
            self.examples.clone().filter(|_| !self.zoomed_in).zip(selection.head_in(&snapshot.inspection.trace));
        Needs {
            examples: listed.map(|(prompts, head)| ExamplesNeeds { prompts, head: head.id }),
            minus: (self.cells == Cells::Change).then(|| selection.minus.clone().unwrap_or(Minus::START)),
            gradients: self.cells == Cells::Gradients,
            history: self.shows_one_grid(snapshot),
            muting: !self.shows_overview(snapshot) && !self.lists_examples(),
            ..Needs::default()
        }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, hits }: &mut Context) {
        if self.lists_examples() {
            let count = snapshot.details.examples.as_ref().map_or(0, |own| own.found.strongest.len());
            self.example = clamped(self.example, down, count.max(1));
            return;
        }
        if self.shows_one_grid(snapshot) {
            return selection.move_in_grid(&snapshot.inspection.trace, across, down);
        }
        if self.shows_overview(snapshot) {
            return selection.move_among_layers(snapshot, across, down);
        }
        let columns = hits.all().next().map_or(1, |(_, TilesInRow(columns))| columns);
        selection.move_head(snapshot, |at, count| {
            let leaves_the_top = down < 0 && at < columns;
            if leaves_the_top { at } else { clamped(at, across + down * columns as isize, count) }
        });
    }

    fn zoom(&mut self, direction: ZoomDirection, snapshot: &Snapshot) -> Option<ViewName> {
        match direction {
            ZoomDirection::In if self.shows_one_grid(snapshot) => return Some(ViewName::Scores),
            ZoomDirection::In => self.zoomed_in = true,
            ZoomDirection::Out if self.zoomed_in && has_several_heads(snapshot) => self.zoomed_in = false,
            ZoomDirection::Out => return Some(ViewName::Train),
        }
        None
    }

    fn zoom_in_list(&mut self, direction: ZoomDirection, selection: &mut Selection, snapshot: &Snapshot) -> bool {
        match (direction, self.examples.is_some(), self.zoomed_in) {
            (_, false, _) | (ZoomDirection::In, _, true) => return false,
            (ZoomDirection::Out, _, true) => self.zoomed_in = false,
            (ZoomDirection::Out, _, false) => self.examples = None,
            (ZoomDirection::In, _, false) => self.zoomed_in = examples::open(self.example, selection, snapshot),
        }
        true
    }

    fn table(&self, screen: Screen) -> Option<LayerTable> {
        self.shows_overview(screen.snapshot).then(|| overview::table(screen))
    }

    fn can_join_words(&self) -> bool {
        true
    }

    fn pictures(&self, _: &Snapshot) -> &'static [Picture] {
        attention::PICTURES
    }

    fn show_picture(&mut self) {
        self.zoomed_in = true;
    }

    fn arrive_by_zoom(&mut self, direction: ZoomDirection) {
        self.zoomed_in = direction == ZoomDirection::Out;
    }

    /// A click on the head that is selected already opens it.
    fn click(&mut self, target: &dyn Any, context: &mut Context) {
        let selected = context.selection.head_in(&context.snapshot.inspection.trace);
        self.zoomed_in |= selected.is_some_and(|head| target.downcast_ref() == Some(&Hit::Head(head.id)));
    }

    fn follow(&mut self, page: &Page) {
        *self = Self {
            overview: matches!(page.zoom, Zoom::Overview | Zoom::Tiles).then_some(page.zoom == Zoom::Overview),
            zoomed_in: matches!(page.zoom, Zoom::Grid | Zoom::Cell)
                || matches!(page.picture, Some(Picture::Words | Picture::Lines)),
            cells: page.cells,
            ..Self::default()
        };
    }

    fn commands(&self) -> &'static [ViewCommand] {
        commands::ALL
    }
}
