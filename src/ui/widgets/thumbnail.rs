//! A whole grid in a small space, with two rows to a cell.

use std::ops::Range;

use ratatui::style::Style;

use super::grid_data::GridData;
use crate::ui::Pen;

/// Fills at most the pen's area. Where cells must share a spot, it shows the largest, so that no peak is lost.
pub fn draw(pen: &mut Pen, data: &GridData) {
    let theme = pen.theme;
    let (rows, columns) = data.values.shape();
    let per_cell = if theme.has_colour() { 2 } else { 1 };
    let fitted =
        |count: usize, room: usize, most: usize| if count > room { room } else { count * (room / count).min(most) };
    let zoom = (pen.width() / columns).min(pen.height() * 2 / rows).max(1);
    let across = fitted(columns, pen.width(), zoom + 1);
    let down = fitted(rows, pen.height() * per_cell, zoom + 1);
    let share = |spot: usize, spots: usize, count: usize| -> Range<usize> {
        spot * count / spots..((spot + 1) * count / spots).max(spot * count / spots + 1)
    };
    let value = |x: usize, y: usize| {
        let cells = (y < down)
            .then(|| share(y, down, rows))
            .into_iter()
            .flatten()
            .flat_map(|query| share(x, across, columns).map(move |key| (query, key)));
        cells.filter_map(|(query, key)| data.get(query, key)).max_by(|a, b| a.abs().total_cmp(&b.abs()))
    };
    for (y, x) in (0..down.div_ceil(per_cell)).flat_map(|y| (0..across).map(move |x| (y, x))) {
        let fill = |value: f32| theme.fill(data.scale, value);
        match (value(x, y * per_cell), value(x, y * per_cell + per_cell - 1)) {
            (Some(only), _) if per_cell == 1 => pen.put(x, y, theme.cell(data.scale, only).0, theme.text),
            (Some(top), Some(bottom)) => pen.put(x, y, "▀", Style::new().fg(fill(top)).bg(fill(bottom))),
            (Some(top), None) => pen.put(x, y, "▀", Style::new().fg(fill(top))),
            (None, Some(bottom)) => pen.put(x, y, "▄", Style::new().fg(fill(bottom))),
            (None, None) => {}
        }
    }
}
