//! What is on screen. Each view has a folder in `views/`; drawing changes nothing, and nothing here knows a terminal.

pub mod chooser;
mod chrome;
pub mod curves;
mod hits;
mod labels;
mod layer_table;
mod layout;
pub mod lesson_pane;
pub mod library;
pub mod logged;
pub mod overlay;
mod pen;
pub mod pointing;
mod recap;
mod screen;
mod selection;
mod sort;
mod state;
mod theme;
pub mod views;
pub mod widgets;
pub mod words;

use ratatui::layout::{Layout, Rect};

use crate::scenario::PanelName;

pub use hits::{Hit, Hits, Landmark};
pub use labels::{clipped, label_within, token_label};
pub use layer_table::LayerTable;
pub use layout::{clamped, next_of, wrapped};
pub use pen::Pen;
pub use recap::Recap;
pub use screen::{Hint, Screen};
pub use selection::Selection;
pub use sort::{Sort, sorted as sorted_heads};
pub use state::UiState;
pub use theme::{Rgb, Scale, Theme, ThemeName};
pub use views::ViewName;
pub use widgets::braille::dots_of;
pub use widgets::caption::Caption;
pub use widgets::grid_data::GridData;
pub use words::phases::check_phase;

use layout::{panels, rows_or_rest, share, split_bottom, split_left, window};
use lesson_pane::LessonPane;
use screen::{GETTING_READY, HIDDEN};

pub const LEAST_SIZE: (u16, u16) = (60, 16);

/// False, with a message drawn, if the terminal is too small.
pub fn has_room(pen: &mut Pen) -> bool {
    let (columns, rows) = LEAST_SIZE;
    let fits = pen.width() >= columns.into() && pen.height() >= rows.into();
    if !fits {
        let message =
            t!("attnlab needs {columns}×{rows}; this is {}×{}. q quits.", pen.width(), pen.height(), columns, rows);
        pen.paragraph(0, &message, pen.theme.text);
    }
    fits
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    if let Some(pane) = screen.lesson.filter(|pane| pane.presenting) {
        return present(pen, screen, pane);
    }
    let [title, mut body, hints, timeline] = Layout::vertical([1, 0, 1, 1].map(rows_or_rest)).areas(pen.area());
    chrome::title(&mut pen.at(title), screen);
    if let Some(pane) = screen.lesson.filter(|_| screen.selection.maximized.is_none()) {
        body = with_pane(&mut pen.at(body), pane);
    }
    picture(&mut pen.at(body), screen);
    chrome::hints(&mut pen.at(hints), screen.hints);
    chrome::timeline(&mut pen.at(timeline), screen);
}

/// Only the slide's text, and the panels that it is about or else the view's first.
fn present(pen: &mut Pen, screen: Screen, pane: &LessonPane) {
    let mut selection = screen.selection.clone();
    if selection.panels.is_none() && selection.maximized.is_none() {
        selection.panels = selection.pointer.as_ref().and_then(|pointer| pointer.panel).map(PanelName::with_its_parts);
        selection.maximized = selection.panels.is_none().then_some(0);
    }
    let [body, timeline] = split_bottom(pen.area(), screen.snapshot.inspection.setup.has_timeline().into());
    let body = with_pane(&mut pen.at(body), pane);
    let screen = Screen { selection: &selection, ..screen };
    picture(&mut pen.at(body), screen);
    chrome::timeline(&mut pen.at(timeline), screen);
}

/// Returns the room that is left for the view. The recap leaves none.
fn with_pane(pen: &mut Pen, pane: &LessonPane) -> Rect {
    if let Some(recap) = pane.recap {
        recap::draw(pen, recap);
        return Rect::ZERO;
    }
    let [rest, own] = lesson_pane::split(pen.area(), pane, pen.theme);
    lesson_pane::draw(&mut pen.at(own), pane);
    rest
}

/// The view, with no title, lesson or keys round it.
pub fn picture(pen: &mut Pen, screen: Screen) {
    if !pen.area().is_empty() {
        screen.views.usable(screen.selection.view, screen.snapshot).draw(pen, screen);
        pointing::dim_the_rest(pen, screen);
    }
}
