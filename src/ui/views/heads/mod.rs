//! Heads: every head at once, or one grid large.

mod one;
mod overview;
mod tiles;

use std::any::Any;

use super::{Context, Hint, View, ViewCommand, ViewName, ZoomDirection, hint};
use crate::controller::{Needs, Snapshot};
use crate::error::Result;
use crate::inspect::Measure;
use crate::language::t;
use crate::lesson::Page;
use crate::named::Named;
use crate::scenario::{Cells, Picture, Zoom};
use crate::ui::widgets::{attention, map};
use crate::ui::{Hit, Pen, Screen, Selection, Sort, clamped, next_of};
use tiles::TilesInRow;

/// With more heads than this, tiles would take pages.
const MOST_TILES: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct HeadsView {
    zoomed_in: bool,
    /// In place of the tiles. None leaves it to the number of heads.
    overview: Option<bool>,
    pub cells: Cells,
}

impl Default for HeadsView {
    fn default() -> Self {
        Self { zoomed_in: false, overview: None, cells: Cells::Weights }
    }
}

const COMMANDS: &[ViewCommand] = &[
    ViewCommand {
        keys: "g",
        usage: "grid-contents",
        does: "weights, scores or gradients in the grid",
        run: |views, _, _| {
            views.heads =
                HeadsView { zoomed_in: true, cells: next_of(Cells::ALL, views.heads.cells, 1), ..views.heads };
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "o",
        usage: "order-heads",
        does: "order the heads by the next measure",
        run: |views, context, _| {
            let mut all: Vec<Sort> =
                [Sort::Model, Sort::Muted].into_iter().chain(Measure::OF_HEADS.map(Sort::By)).collect();
            if !context.snapshot.inspection.setup.can.train {
                all.retain(|sort| ![Sort::Muted, Sort::By(Measure::Alignment)].contains(sort));
            } else if views.heads.shows_overview(context.snapshot) {
                all.retain(|sort| *sort != Sort::Muted);
            }
            if views.heads.shows_overview(context.snapshot) && context.selection.sort == Sort::Model {
                context.selection.sort = Sort::By(overview::FIRST_MEASURE);
            }
            context.selection.sort = next_of(&all, context.selection.sort, 1);
            views.heads.zoomed_in = false;
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "O",
        usage: "overview",
        does: "layers × heads in colour, or small grids",
        run: |views, context, _| {
            let overview = Some(!views.heads.shows_overview(context.snapshot));
            views.heads = HeadsView { zoomed_in: false, overview, ..views.heads };
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "",
        usage: "sort MEASURE",
        does: "order the heads by a measure, or `muted`",
        run: |views, context, measure| {
            context.selection.sort = sort_named(measure)?;
            views.heads.zoomed_in = false;
            Ok(String::new())
        },
    },
];

fn sort_named(name: &str) -> Result<Sort> {
    if name == "muted" {
        return Ok(Sort::Muted);
    }
    let measure = Measure::parse(name)?;
    measure.require_of_heads()?;
    Ok(Sort::By(measure))
}

impl HeadsView {
    pub fn shows_overview(&self, snapshot: &Snapshot) -> bool {
        !self.shows_one_grid(snapshot)
            && self.overview.unwrap_or(snapshot.inspection.setup.model.heads().len() > MOST_TILES)
    }

    pub fn shows_one_grid(&self, snapshot: &Snapshot) -> bool {
        self.zoomed_in || !has_several_heads(snapshot)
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
        if self.shows_one_grid(screen.snapshot) {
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

    fn needs(&self, _: &Selection, snapshot: &Snapshot) -> Needs {
        Needs {
            gradients: self.cells == Cells::Gradients,
            history: self.shows_one_grid(snapshot),
            muting: !self.shows_overview(snapshot),
            ..Needs::default()
        }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, hits }: &mut Context) {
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
        };
    }

    fn commands(&self) -> &'static [ViewCommand] {
        COMMANDS
    }
}
