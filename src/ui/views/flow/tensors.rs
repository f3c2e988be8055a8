//! Matrices side by side, a row for each token.

use indexmap::IndexSet;
use nalgebra::DMatrix;

use crate::language::t;
use crate::text::Width;
use crate::ui::labels::{clipped, decimals_for, fixed, label_within, sign_if_too_wide, widest_label};
use crate::ui::widgets::strip;
use crate::ui::{Pen, Scale, window};

pub struct LabelledMatrix<'a> {
    pub name: &'a str,
    pub values: &'a DMatrix<f32>,
    /// One for each row.
    pub labels: &'a [String],
    pub selected: usize,
}

pub fn draw(pen: &mut Pen, all: &[LabelledMatrix]) {
    let tallest = all.iter().map(|tensor| tensor.values.nrows()).max().unwrap_or(0);
    // One above the other where all their rows fit, since each then has the whole width.
    let stacked = all.len() * (tallest + 4) <= pen.height();
    let width = if stacked { pen.width() } else { pen.width() / all.len().max(1) };
    // A low panel gives up the key before it gives up a row.
    let rows = tallest.min(pen.height().saturating_sub(if pen.height() >= 10 { 4 } else { 3 }));
    let axes = if pen.width() >= 72 { t("rows: tokens · columns: dimensions") } else { t("↓ token → dim") };
    let mut key = IndexSet::from([axes.to_string()]);
    for (index, tensor) in all.iter().enumerate() {
        let (x, y) = if stacked { (0, index * (rows + 4)) } else { (index * width, 0) };
        draw_one(&mut pen.part(1 + x, y, width.saturating_sub(1), usize::MAX), tensor, rows, &mut key);
    }
    let bands = if stacked { all.len().max(1) } else { 1 };
    pen.text(1, bands * (rows + 4) - 1, &Vec::from_iter(key).join(" · "), pen.theme.dim);
}

/// Where the selected row is colour, its first numbers stand underneath. Adds to `key` what needs explaining.
fn draw_one(
    pen: &mut Pen,
    &LabelledMatrix { name, values, labels, selected }: &LabelledMatrix,
    rows: usize,
    key: &mut IndexSet<String>,
) {
    let theme = pen.theme;
    let (height, dimensions) = values.shape();
    let selected = selected.min(height - 1);
    let size = format!(" {height}×{dimensions}");
    pen.spans(0, 0, &[(clipped(name, pen.width().saturating_sub(size.width())), theme.strong), (size, theme.dim)]);

    let label_width = widest_label(labels).min(pen.width() / 3);
    let room = pen.width().saturating_sub(label_width + 2);
    let decimals = decimals_for(values.iter().copied()).min(2);
    let each = if decimals == 0 { 2 } else { decimals + 4 };
    let first = |row: usize, count: usize| values.row(row).iter().take(count).copied().collect::<Vec<f32>>();
    let spelled = |row: usize, count: usize| -> String {
        first(row, count).into_iter().map(|value| format!("{:>each$}", fixed(value, decimals))).collect()
    };
    let is_spelled = |row: usize| dimensions <= strip::MOST_SPELLED && spelled(row, dimensions).len() <= room;
    let scale = Scale::around_zero(values.iter().copied());
    let shown = dimensions.min(strip::capacity(pen, room));
    let visible = window(height, rows, selected);
    for (row, y) in visible.clone().zip(1..) {
        if let Some(token) = labels.get(row) {
            let sign = sign_if_too_wide(token, label_width);
            key.extend(sign.map(|sign| format!("{sign} {token}")));
            pen.right(label_width, y, &label_within(sign.unwrap_or(token), label_width), theme.label(row == selected));
        }
        if is_spelled(row) {
            pen.text(label_width + 1, y, &spelled(row, dimensions), theme.text);
        } else {
            strip::draw(pen, label_width + 1, y, room, &first(row, shown), scale);
            if row == selected && shown < dimensions {
                pen.put(label_width + 1 + room, y, "…", theme.dim);
            }
        }
    }
    if rows > 0 {
        pen.scroll_marks(label_width, [1, rows], &visible, height);
    }
    if is_spelled(selected) {
        return;
    }
    key.insert(t("numbers: marked row").into());
    let count = pen.width().saturating_sub(2) / (decimals + 4);
    pen.text(0, rows + 1, &(spelled(selected, count) + if count < dimensions { " …" } else { "" }), theme.accent);
    let x = strip::legend(pen, 0, rows + 2, scale);
    let cut = t!("first {shown} dims", shown);
    if shown < dimensions && x + cut.width() <= pen.width() {
        pen.text(x, rows + 2, &cut, theme.dim);
    }
}
