//! One head's attention, drawn whichever way is selected: as a grid, on the words, or as lines between them.

use super::{grid, lines, words};
use crate::inspect::HeadTrace;
use crate::scenario::{Cells, PanelName, Picture};
use crate::ui::{Landmark, Pen, Screen};

pub const PICTURES: &[Picture] = &[Picture::Grid, Picture::Words, Picture::Lines];

/// Lines show weights, whatever `cells` says.
pub fn panel(pen: &mut Pen, screen: Screen, head: &HeadTrace, title: &str, cells: Cells) {
    let selected = screen.selection.cell(head);
    let title = &screen.switched_title(title, cells);
    pen.mark(Landmark::Panel(PanelName::Attention));
    match screen.selection.picture_among(PICTURES) {
        Picture::Words => words::panel(pen, screen, title, &screen.switched_grid(head, cells), selected),
        Picture::Lines => lines::panel(pen, title, &screen.switched_grid(head, Cells::Weights), selected),
        _ => grid::panel(pen, title, &screen.switched_grid(head, cells), selected),
    }
}
