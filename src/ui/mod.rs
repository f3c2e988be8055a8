//! What is on screen. Each view has a folder in `views/`; drawing changes nothing, and nothing here knows a terminal.

mod chrome;
pub mod curves;
mod hits;
mod labels;
mod layout;
pub mod lesson_pane;
pub mod library;
pub mod overlay;
mod pen;
mod screen;
mod selection;
mod state;
mod theme;
pub mod views;
mod widgets;

use ratatui::layout::Layout;

pub use hits::{Hit, Hits, Landmark};
pub use labels::{clipped, label_within, token_label};
pub use layout::{next_of, wrapped};
pub use pen::Pen;
pub use screen::Screen;
pub use selection::{Selection, Sort};
pub use state::UiState;
pub use theme::{Rgb, Scale, Theme, ThemeName};
pub use views::ViewName;
pub use widgets::braille::dots_of;
pub use widgets::caption::{Caption, sorted as sorted_heads};
pub use widgets::grid_data::GridData;

use layout::{clamped, panels, rows_or_rest, split_bottom, split_left, window};
use screen::{GETTING_READY, HIDDEN};

pub const LEAST_SIZE: (u16, u16) = (60, 16);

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
    screen.views.get(screen.selection.view).draw(&mut pen.at(body), screen);
    chrome::hints(&mut pen.at(hints), screen.hints);
    chrome::timeline(&mut pen.at(timeline), screen);
}
