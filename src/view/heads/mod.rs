//! Heads: every head at once, or one grid large.

mod caption;
mod one;
mod tiles;

pub use caption::{Caption, sorted};

use super::{Pen, Screen};

pub fn draw(pen: &mut Pen, screen: Screen) {
    match screen.head() {
        None => pen.empty_frame("Heads", screen.no_head()),
        Some(head) if screen.selection.shows_one_grid(screen.snapshot) => one::draw(pen, screen, head),
        Some(head) => tiles::draw(pen, screen, head),
    }
}
