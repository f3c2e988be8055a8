//! A list that lies over the view, with more about the chosen line underneath: the glossary, or a lesson's slides.

use super::{Hit, Pen, window};
use crate::text::{Width, wrap};

pub struct ChooserLine {
    pub name: String,
    pub beside: String,
    pub below: String,
}

pub fn draw(pen: &mut Pen, title: &str, advice: &str, lines: &[ChooserLine], chosen: usize) {
    let theme = pen.theme;
    let width = pen.width().min(88);
    let below_rows = lines.iter().map(|line| wrap(&line.below, width - 4).len()).max().filter(|rows| *rows > 0);
    let below_rows = below_rows.map_or(0, |rows| rows + 1);
    let mut popup = pen.middle(width, (lines.len() + below_rows + 2).min(pen.height() - 2).min(32));
    popup.clear();
    popup.frame(title);
    popup.footer().text(0, 0, &format!(" {advice} "), theme.accent);
    let mut inside = popup.inside();
    let rows = inside.height().saturating_sub(below_rows).max(1);
    let column = lines.iter().map(|line| line.name.width()).max().unwrap_or(0) + 4;
    let shown = window(lines.len(), rows, chosen);
    for (y, index) in shown.clone().enumerate() {
        inside.pointer(y, index == chosen);
        inside.text(2, y, &lines[index].name, theme.label(index == chosen));
        inside.text(column, y, &lines[index].beside, theme.dim);
        inside.hit(0, y, usize::MAX, 1, Hit::Entry(index));
    }
    inside.scroll_marks(inside.width() - 1, [0, rows - 1], &shown, lines.len());
    inside.repeat(0, rows, usize::MAX, "─", theme.border);
    inside.padded().paragraph(rows + 1, &lines[chosen].below, theme.text);
}
