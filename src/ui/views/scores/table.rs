//! A row's table: the query on top, a line for each key, and the totals.

use std::ops::Range;

use super::columns::{self, Column, ColumnBody};
use super::working::row_of;
use crate::inspect::HeadTrace;
use crate::ui::labels::{label_within, widest_label};
use crate::ui::widgets::strip;
use crate::ui::{Hit, Pen, Scale, Screen, window};

const QUERY_LINE: usize = 0;
const TITLE_LINE: usize = 1;
const FIRST_KEY_LINE: usize = 2;
/// The query, the titles and the totals.
pub const OTHER_LINES: usize = 3;

/// `keys` are those in sight.
pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace, keys: &Range<usize>) {
    let theme = pen.theme;
    let (query, selected) = screen.selection.cell(head);
    let total_line = FIRST_KEY_LINE + keys.len();
    let selected_line = FIRST_KEY_LINE + selected - keys.start;
    let left = key_labels(pen, head, keys, (query, selected));
    let all = columns::all(screen, head, query, keys);
    let (columns, gap) = columns::fit(all, pen.width().saturating_sub(left), head.dimensions());

    let mut x = left;
    for (index, column) in columns.iter().enumerate() {
        let end = x + column.width;
        match &column.entries {
            ColumnBody::Numbers(entries) => {
                pen.right(end, TITLE_LINE, &column.title, theme.dim);
                for (entry, y) in entries.iter().zip(FIRST_KEY_LINE..) {
                    pen.right(
                        end,
                        y,
                        entry,
                        if y == total_line { theme.strong } else { theme.line(y == selected_line) },
                    );
                }
            }
            ColumnBody::Vectors(rows) => {
                pen.text(
                    x,
                    TITLE_LINE,
                    &column.title_within((column.width + gap - 1).min(pen.width().saturating_sub(x))),
                    theme.dim,
                );
                let scale = Scale::around_zero(rows.iter().flatten().copied());
                for (row, y) in rows.iter().zip(FIRST_KEY_LINE..) {
                    let shown = dimensions_in_sight(pen, screen, row, column);
                    strip::draw(pen, x, y, column.width, &row[shown], scale);
                }
            }
            ColumnBody::Bars => {
                for (key, y) in keys.clone().zip(FIRST_KEY_LINE..) {
                    strip::bar(pen, x, y, column.width, head.weights[(query, key)], theme.series(0));
                }
            }
        }
        if index == 0 {
            query_over_keys(pen, screen, row_of(&head.queries, query), x, column);
        }
        // Under the values, and so just before the total of their products.
        if index + 2 == columns.len() {
            pen.right(end, total_line, if column.width >= 9 { "context =" } else { "context" }, theme.dim);
        }
        x = end + gap;
    }
}

/// Returns the column after them.
fn key_labels(pen: &mut Pen, head: &HeadTrace, keys: &Range<usize>, (query, selected): (usize, usize)) -> usize {
    let theme = pen.theme;
    let total_line = FIRST_KEY_LINE + keys.len();
    let width = (widest_label(&head.key_tokens) + 2).clamp(10, (pen.width() / 6).max(10));
    pen.text(0, QUERY_LINE, "query q", theme.strong);
    pen.text(0, TITLE_LINE, "looking at", theme.dim);
    for (key, y) in keys.clone().zip(FIRST_KEY_LINE..) {
        pen.pointer(y, key == selected);
        pen.text(2, y, &label_within(&head.key_tokens[key], width - 2), theme.label(key == selected));
        pen.hit(0, y, usize::MAX, 1, Hit::Cell(query, key));
    }
    pen.text(0, total_line, &format!("Σ of {}", head.keys.nrows()), theme.dim);
    pen.scroll_marks(width - 1, [FIRST_KEY_LINE, total_line - 1], keys, head.keys.nrows());
    width + 1
}

fn dimensions_in_sight(pen: &Pen, screen: Screen, vector: &[f32], column: &Column) -> Range<usize> {
    window(vector.len(), strip::capacity(pen, column.width), screen.selection.dimension)
}

/// In the same form as the keys, whose column starts at `x`.
fn query_over_keys(pen: &mut Pen, screen: Screen, q: Vec<f32>, x: usize, keys: &Column) {
    let theme = pen.theme;
    let end = x + keys.width;
    if matches!(keys.entries, ColumnBody::Numbers(_)) {
        pen.right(end, QUERY_LINE, &columns::spell(&[q])[0], theme.strong);
        return;
    }
    let shown = dimensions_in_sight(pen, screen, &q, keys);
    strip::draw(pen, x, QUERY_LINE, keys.width, &q[shown.clone()], Scale::around_zero(q.iter().copied()));
    let which = if shown.len() < q.len() {
        format!("dims {}–{} of {}", shown.start, shown.end.saturating_sub(1), q.len())
    } else {
        format!("{} dims", q.len())
    };
    let x = pen.text(end + 2, QUERY_LINE, &format!("{which}  − "), theme.dim);
    let samples = strip::SIGNED_SAMPLES;
    strip::draw(pen, x, QUERY_LINE, samples.len(), &samples, Scale::Signed(1.0));
    let x = pen.text(x + samples.len(), QUERY_LINE, " + ", theme.dim);
    let notes = ["each column on its own scale", "scaled by column"];
    if let Some(note) = notes.iter().find(|note| x + note.len() <= pen.width()) {
        pen.text(x, QUERY_LINE, note, theme.dim);
    }
}
