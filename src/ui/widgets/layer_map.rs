//! A figure for each layer and each head or position, as a table of coloured cells. Layer 0 is at the top.

use std::ops::Range;

use ratatui::style::Modifier;

use crate::nn::{Attention, AttentionId, Model};
use crate::text::Width;
use crate::ui::labels::{clipped, fixed};
use crate::ui::{Pen, Scale, window};

/// A figure under this share of the scale is left unwritten, so that the others stand out.
const FAINT: f32 = 0.1;

pub struct LayerMap<'a> {
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    pub scale: Scale,
    /// (row, column)
    pub selected: (usize, usize),
    /// The narrowest that a cell may get before the table scrolls, and the widest.
    pub widths: [usize; 2],
    /// None where there is no cell.
    pub cell: &'a dyn Fn(usize, usize) -> Option<LayerCell>,
    /// Leaves the cell's hits.
    pub mark: &'a dyn Fn(&mut Pen, usize, usize),
}

pub enum LayerCell {
    /// Still being worked out, or hidden.
    Unknown(&'static str),
    Figure(f32),
    /// Coloured by the figure.
    Word(String, f32),
}

/// `L3`, with its site where the model has several.
pub fn attention_label(model: &Model, id: AttentionId) -> String {
    let is_elsewhere = |other: &&Attention| other.id.site != id.site;
    if model.attentions().iter().any(is_elsewhere) {
        format!("{} L{}", id.site, id.layer)
    } else {
        format!("L{}", id.layer)
    }
}

impl LayerMap<'_> {
    /// With cells wide enough for their figures, and a frame.
    pub fn wanted_width(&self) -> usize {
        self.label_width() + self.columns.len() * if self.columns.len() > 8 { 4 } else { 7 } + 3
    }

    fn label_width(&self) -> usize {
        self.rows.iter().map(|label| label.width()).max().unwrap_or(0) + 1
    }

    pub fn draw(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let left = self.label_width();
        let room = pen.width().saturating_sub(left + 1);
        let width = (room / self.columns.len().max(1)).clamp(self.widths[0], self.widths[1]);
        let lines = pen.height().saturating_sub(1);
        let height = (lines / self.rows.len().max(1)).clamp(1, width.div_ceil(3).min(3));
        let rows = window(self.rows.len(), lines / height, self.selected.0);
        let columns = window(self.columns.len(), (room / width).max(1), self.selected.1);
        self.column_labels(&mut pen.part(left, 0, usize::MAX, 1), &columns, width);
        for (row, y) in rows.clone().zip((1..).step_by(height)) {
            let style = if row == self.selected.0 { theme.accent } else { theme.dim };
            pen.text(0, y + (height - 1) / 2, &self.rows[row], style);
            for (column, x) in columns.clone().zip((left..).step_by(width)) {
                let Some(cell) = (self.cell)(row, column) else { continue };
                let mut pen = pen.part(x, y, width, height);
                self.draw_cell(&mut pen, cell, (row, column) == self.selected);
                (self.mark)(&mut pen, row, column);
            }
        }
        pen.scroll_marks(pen.width().saturating_sub(1), [1, rows.len() * height], &rows, self.rows.len());
        if columns.start > 0 {
            pen.put(left - 1, 0, "←", theme.accent);
        }
        if columns.end < self.columns.len() {
            pen.put(pen.width().saturating_sub(1), 0, "→", theme.accent);
        }
    }

    /// Where cells are narrower than their labels, only some have one.
    fn column_labels(&self, pen: &mut Pen, columns: &Range<usize>, width: usize) {
        let every = 3_usize.div_ceil(width);
        for column in columns.clone().filter(|column| column % every == 0) {
            let style = if column == self.selected.1 { pen.theme.accent } else { pen.theme.dim };
            let label = clipped(&self.columns[column], width * every - 1);
            let x = (column - columns.start) * width + width.saturating_sub(label.width()).div_ceil(2);
            pen.text(x, 0, &label, style);
        }
    }

    fn draw_cell(&self, pen: &mut Pen, cell: LayerCell, is_selected: bool) {
        let width = pen.width();
        let (text, value) = match cell {
            LayerCell::Unknown(sign) => (sign.into(), 0.0),
            LayerCell::Word(word, value) => (clipped(&word, width.saturating_sub(1)), value),
            LayerCell::Figure(value) => {
                let most = if let Scale::Signed(most) = self.scale { most } else { 2.0 };
                let is_written = is_selected || self.columns.len() <= 8 || value.abs() >= FAINT * most;
                (figure_within(value, width).filter(|_| is_written).unwrap_or_default(), value)
            }
        };
        let (letter, style) = pen.theme.cell(self.scale, value);
        for y in 0..pen.height() {
            pen.repeat(0, y, width, letter, style);
        }
        let y = pen.height().saturating_sub(1) / 2;
        let x = width.saturating_sub(text.width()).div_ceil(2);
        if !is_selected {
            pen.text(x, y, &text, style);
        } else if text.width() + 2 <= width {
            let style = style.add_modifier(Modifier::BOLD);
            pen.put(0, y, "[", style);
            pen.put(width - 1, y, "]", style);
            pen.text(x, y, &text, style);
        } else {
            // The usual blue of a selection would read as a negative figure.
            let style = pen.theme.strong.add_modifier(Modifier::REVERSED);
            pen.repeat(0, y, width, " ", style);
            pen.text(x, y, &text, style);
        }
    }
}

/// With as many decimals as leave a column free, up to two. A minus sign may take that column, to keep one.
fn figure_within(value: f32, width: usize) -> Option<String> {
    let written = |decimals| {
        let text = fixed(value, decimals);
        if value.abs() < 1.0 { text.replacen("0.", ".", 1) } else { text }
    };
    let fits = |decimals: &usize| {
        let text = written(*decimals);
        let may_touch = *decimals < 2 && text.starts_with('-');
        text.len() + usize::from(!may_touch) <= width
    };
    let text = [2, 1, 0].into_iter().find(fits).filter(|_| width >= 3).map(written)?;
    // Where a figure's digits do not fit, its sign is still true.
    let is_zero = |text: &str| text.chars().all(|sign| "0.".contains(sign));
    let sign = if value < 0.0 { "<0" } else { ">0" };
    Some(if is_zero(&text) && !is_zero(&written(2)) { sign.into() } else { text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_figure_keeps_its_sign_in_a_narrow_cell() {
        let written = |value, width| figure_within(value, width).unwrap();
        assert_eq!(
            [written(-0.04, 3), written(-0.04, 4), written(-0.04, 5), written(-0.3, 3)],
            ["<0", "<0", "-.04", "-.3"]
        );
    }

    #[test]
    fn the_digits_of_neighbours_never_run_together() {
        assert_eq!([0.21, 1.2, 12.4].map(|value| figure_within(value, 3).unwrap()), [".2", "1", "12"]);
    }
}
