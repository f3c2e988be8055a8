//! The screens. Each view is a function from state to a buffer: drawing changes nothing.

mod chrome;
mod compare;
pub mod curves;
mod flow;
mod heads;
mod labels;
pub mod lesson_pane;
pub mod library;
pub mod overlay;
mod pen;
mod scores;
mod selection;
mod theme;
mod train;
mod widgets;

use ratatui::layout::{Constraint, Layout, Rect};

pub use compare::table as comparison_table;
pub use heads::{Caption, sorted as sorted_heads};
pub use labels::{clipped, label_within, token_label};
pub use pen::{Hit, Pen};
pub use selection::{Depth, Selection, Sort};
pub use theme::{Rgb, Scale, Theme, ThemeName};
pub use widgets::braille::dots_of;
pub use widgets::grid_data::GridData;

use crate::controller::Snapshot;
use crate::inspect::HeadTrace;
use crate::scenario::{Cells, Hidden, Intervention, ViewName};
use lesson_pane::LessonPane;

pub const LEAST_SIZE: (u16, u16) = (60, 16);

const HIDDEN: &str = "Hidden until the question is answered.";
const GETTING_READY: &str = "Getting ready…";

/// Everything that the explorer is drawn from.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub snapshot: &'a Snapshot,
    pub selection: &'a Selection,
    /// Besides the scenario's own.
    pub interventions: &'a [Intervention],
    pub lesson: Option<&'a LessonPane<'a>>,
    /// (key, what it does), the most useful first.
    pub hints: &'a [(&'a str, &'a str)],
    /// What is being typed over a worked example's number.
    pub typing: Option<&'a str>,
}

impl<'a> Screen<'a> {
    /// A view alone, as an export wants it.
    pub fn plain(snapshot: &'a Snapshot, selection: &'a Selection) -> Self {
        Self { snapshot, selection, interventions: &[], lesson: None, hints: &[], typing: None }
    }

    pub fn head(&self) -> Option<&'a HeadTrace> {
        self.selection.head_in(&self.snapshot.inspection.trace)
    }

    fn hides(&self, part: Hidden) -> bool {
        self.selection.hidden.contains(&part)
    }

    /// A head's numbers, without what the slide hides.
    fn grid(&self, head: &'a HeadTrace, cells: Cells) -> GridData<'a> {
        GridData::of(head, cells).hiding(*self)
    }

    /// Whether the way from q and k to a weight is hidden.
    fn hides_working(&self) -> bool {
        self.hides(Hidden::Weights) || self.hides(Hidden::Formula)
    }

    pub fn groups(&self) -> Vec<Vec<usize>> {
        self.selection.groups(self.snapshot)
    }

    /// Why there is no grid to show.
    fn no_head(&self) -> &'a str {
        match (&self.snapshot.inspection.problem, self.snapshot.inspection.setup.model.heads().is_empty()) {
            (Some(problem), _) => problem,
            (_, true) => {
                "This model has no attention, so there is no grid. \
                 The decoder gets one fixed vector for the whole input: see 4 Flow."
            }
            _ => GETTING_READY,
        }
    }
}

/// False, with a message drawn, if the terminal is too small.
pub fn has_room(pen: &mut Pen) -> bool {
    let (columns, rows) = LEAST_SIZE;
    let fits = pen.width() >= columns.into() && pen.height() >= rows.into();
    if !fits {
        let message = format!("attnlab needs {columns}×{rows}; this is {}×{}. q quits.", pen.width(), pen.height());
        pen.paragraph(0, &message, pen.theme.text);
    }
    fits
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let [title, mut body, hints, timeline] = Layout::vertical([1, 0, 1, 1].map(rows_or_rest)).areas(pen.area());
    chrome::title(&mut pen.at(title), screen);
    if let Some(pane) = screen.lesson.filter(|_| screen.selection.maximized.is_none()) {
        let area;
        [body, area] = lesson_pane::split(body, pane, pen.theme);
        lesson_pane::draw(&mut pen.at(area), pane);
    }
    let view = match screen.selection.view {
        ViewName::Train => train::draw,
        ViewName::Heads => heads::draw,
        ViewName::Scores => scores::draw,
        ViewName::Flow => flow::draw,
        ViewName::Compare => compare::draw,
    };
    view(&mut pen.at(body), screen);
    chrome::hints(&mut pen.at(hints), screen.hints);
    chrome::timeline(&mut pen.at(timeline), screen);
}

/// How many panels `z` can enlarge in this view.
pub fn panel_count(view: ViewName) -> usize {
    match view {
        ViewName::Train => 4,
        ViewName::Compare => 3,
        ViewName::Heads | ViewName::Scores | ViewName::Flow => 1,
    }
}

/// So many cells, or with 0 whatever is left.
fn rows_or_rest(size: usize) -> Constraint {
    if size == 0 { Constraint::Fill(1) } else { Constraint::Length(size.min(u16::MAX.into()) as u16) }
}

/// The area less its last `rows` rows, and those rows.
fn split_bottom(area: Rect, rows: usize) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(1), Constraint::Length(rows.min(area.height.into()) as u16)]).areas(area)
}

/// The first `columns` columns, and the rest.
fn split_left(area: Rect, columns: usize) -> [Rect; 2] {
    Layout::horizontal([Constraint::Length(columns.min(area.width.into()) as u16), Constraint::Fill(1)]).areas(area)
}

type Panel = fn(&mut Pen, Screen);

/// Draws each panel in its area, or the one that `z` has enlarged over them all.
fn panels(pen: &mut Pen, screen: Screen, panels: &[(Panel, Rect)]) {
    if let Some((panel, _)) = screen.selection.maximized.and_then(|index| panels.get(index)) {
        return panel(pen, screen);
    }
    for (panel, area) in panels.iter().filter(|(_, area)| !area.is_empty()) {
        panel(&mut pen.at(*area), screen);
    }
}

/// The part of `0..total` that fits in `room` and keeps `selected` in sight.
fn window(total: usize, room: usize, selected: usize) -> std::ops::Range<usize> {
    let start = selected.saturating_sub(room / 2).min(total.saturating_sub(room));
    start..total.min(start + room)
}
