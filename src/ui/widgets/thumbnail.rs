//! A whole grid in a small space, with two rows to a cell.

use std::ops::Range;

use ratatui::style::Style;

use super::grid_data::GridData;
use crate::ui::Pen;
use crate::ui::labels::{label_within, marker_sign, sign_if_too_wide, widest_label};

/// With token labels on each side that has room for them.
pub fn labelled(pen: &mut Pen, data: &GridData) {
    let head = data.head;
    let (rows, columns) = data.values.shape();
    let width_of = |tokens: &[String]| widest_label(tokens.iter().filter(|token| marker_sign(token).is_none())).max(1);
    let label = |token: &str, room| label_within(sign_if_too_wide(token, room).unwrap_or(token), room);
    let left = width_of(&head.query_tokens).min(8) + 1;
    let left = if pen.height() >= rows && pen.width() >= left + columns { left } else { 0 };
    let cell_width = pen.width().saturating_sub(left) / columns;
    let top =
        usize::from(cell_width >= width_of(&head.key_tokens).min(4) && pen.height() > if left > 0 { rows } else { 3 });
    let cell_height = pen.height().saturating_sub(top) / rows;
    let cell_width = cell_width.min(4 * cell_height.max(1) + 2);
    let cell_height = cell_height.min(cell_width);
    for (query, token) in head.query_tokens.iter().enumerate().filter(|_| left > 0) {
        pen.right(left - 1, top + query * cell_height + (cell_height - 1) / 2, &label(token, left - 1), pen.theme.dim);
    }
    for (key, token) in head.key_tokens.iter().enumerate().filter(|_| top > 0) {
        let room = if token.chars().count() > 1 { cell_width.max(2) - 1 } else { cell_width };
        pen.centred(left + key * cell_width + (cell_width - 1) / 2, 0, &label(token, room), pen.theme.dim);
    }
    let width = if top > 0 { columns * cell_width } else { usize::MAX };
    let height = if left > 0 { rows * cell_height } else { usize::MAX };
    draw(&mut pen.part(left, top, width, height), data);
}

/// Fills the pen's area as far as whole cells can. Where cells must share a spot, it shows the largest, so that no peak is lost.
pub fn draw(pen: &mut Pen, data: &GridData) {
    let theme = pen.theme;
    let (rows, columns) = data.values.shape();
    let per_cell = if theme.has_colour() { 2 } else { 1 };
    let fitted = |count: usize, room: usize| if count > room { room } else { count * (room / count) };
    let across = fitted(columns, pen.width());
    let down = fitted(rows, pen.height() * per_cell);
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
