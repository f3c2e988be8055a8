//! A row's table: the query on top, a line for each key, and the totals.

use std::ops::Range;

use super::columns::{self, Column, ColumnBody};
use super::working::row_of;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{label_within, widest_label};
use crate::ui::widgets::strip;
use crate::ui::{Hit, Landmark, Pen, Scale, Screen, window};

const QUERY_LINE: usize = 0;
/// The query, the titles and the totals.
pub const OTHER_LINES: usize = 3;

/// Where the table's lines stand.
#[derive(Clone, Copy)]
struct Lines {
    /// 2 leaves a blank line between any two.
    pitch: usize,
    keys: usize,
}

impl Lines {
    fn titles(self) -> usize {
        self.pitch
    }

    /// Those of the keys in sight, and then that of the totals.
    fn entries(self) -> impl Iterator<Item = usize> {
        (0..=self.keys).map(move |index| self.entry(index))
    }

    fn entry(self, index: usize) -> usize {
        (2 + index) * self.pitch
    }

    fn totals(self) -> usize {
        self.entry(self.keys)
    }
}

/// `keys` are those in sight. A table that has a slide to itself is spread out, where there is room.
pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace, keys: &Range<usize>) {
    let spread = Lines { pitch: 2, keys: keys.len() };
    let is_alone = screen.is_minimal() && !screen.shows(PanelName::Terms);
    if is_alone && spread.totals() < pen.height() {
        let width = pen.width() - 2 * margin(pen, spread);
        draw_on(&mut pen.middle(width, spread.totals() + 1), screen, head, keys, spread);
    } else {
        draw_on(pen, screen, head, keys, Lines { pitch: 1, ..spread });
    }
}

/// On a narrow screen, the numbers need every column.
fn margin(pen: &Pen, lines: Lines) -> usize {
    usize::from(lines.pitch > 1 && pen.width() >= 90)
}

fn draw_on(pen: &mut Pen, screen: Screen, head: &HeadTrace, keys: &Range<usize>, lines: Lines) {
    let theme = pen.theme;
    let (query, selected) = screen.selection.cell(head);
    let lit_line = if is_about_context(screen) { lines.totals() } else { lines.entry(selected - keys.start) };
    let is_factor = |column: &Column| [columns::WEIGHT, columns::VALUE].contains(&column.title.as_str());
    let left = key_labels(pen, screen, head, keys, lines) + 2 * margin(pen, lines);
    let all = columns::all(screen, head, query, keys);
    let (columns, gap) = columns::fit(all, pen.width().saturating_sub(left), head.dimensions(), screen.is_minimal());

    let mut x = left;
    let mut values = None;
    for (index, column) in columns.iter().enumerate() {
        let end = x + column.width;
        match &column.entries {
            ColumnBody::Numbers(entries) => {
                pen.right(end, lines.titles(), t(&column.title), theme.dim);
                for (entry, y) in entries.iter().zip(lines.entries()) {
                    let is_lit = y == lit_line || (is_about_context(screen) && is_factor(column));
                    if is_lit && column.title == columns::VALUE && asks_for_context(screen) {
                        light_one_number(pen, (end, y), entry, screen.selection.dimension);
                    } else {
                        pen.right(end, y, entry, if y == lines.totals() { theme.strong } else { theme.line(is_lit) });
                    }
                }
            }
            ColumnBody::Vectors(rows) => {
                let room = (column.width + gap - 1).min(pen.width().saturating_sub(x));
                pen.text(x, lines.titles(), &column.title_within(room), theme.dim);
                let scale = Scale::around_zero(rows.iter().flatten().copied());
                for (row, y) in rows.iter().zip(lines.entries()) {
                    let shown = dimensions_in_sight(pen, screen, row, column);
                    strip::draw(pen, x, y, column.width, &row[shown], scale);
                }
            }
            ColumnBody::Bars => {
                for (key, y) in keys.clone().zip(lines.entries()) {
                    strip::bar(pen, x, y, column.width, head.weights[(query, key)], theme.series(0));
                }
            }
        }
        if index == 0 {
            query_over_keys(pen, screen, row_of(&head.queries, query), x, column);
        }
        if column.title == if is_about_context(screen) { columns::WEIGHT } else { columns::VALUE } {
            pen.part(x, lines.titles(), usize::MAX, lines.totals() - lines.titles() + 1)
                .mark(Landmark::Panel(PanelName::Values));
        }
        if column.title == columns::VALUE {
            values = Some(x..end);
        }
        x = end + gap;
    }
    if let Some((values, last)) = values.zip(columns.last()) {
        let total_width = match &last.entries {
            ColumnBody::Numbers(entries) => entries.last().map_or(0, |total| total.width()),
            _ => last.width,
        };
        // Just before the total of the products.
        let end = (x - gap).saturating_sub(total_width + 1).max(values.end);
        let name = if end - values.start >= 9 { t("context =") } else { t("context") };
        pen.right(end, lines.totals(), name, if is_about_context(screen) { theme.selected } else { theme.dim });
    }
}

/// A slide that asks for the context, or points at it, is about every key, so none is lit until one is picked.
fn is_about_context(screen: Screen) -> bool {
    let asks = screen.hides(Hidden::Context) && !screen.hides(Hidden::Weights);
    let points = screen.selection.pointer.as_ref().is_some_and(|pointer| pointer.panel == Some(PanelName::Values));
    screen.is_minimal() && screen.selection.key.is_none() && screen.shows(PanelName::Values) && (asks || points)
}

/// Such a question is about one number of the context: that of the selected dimension.
fn asks_for_context(screen: Screen) -> bool {
    is_about_context(screen) && screen.hides(Hidden::Context)
}

/// Writes a vector that `columns::spell` has written out, up to column `end`.
fn light_one_number(pen: &mut Pen, (end, y): (usize, usize), vector: &str, dimension: usize) {
    let start = pen.right(end, y, vector, pen.theme.line(false));
    let width = columns::number_width(vector);
    let offset = dimension * (width + 1);
    if let Some(number) = vector.get(offset..offset + width) {
        pen.text(start + offset, y, number, pen.theme.line(true));
    }
}

/// Returns the column after them.
fn key_labels(pen: &mut Pen, screen: Screen, head: &HeadTrace, keys: &Range<usize>, lines: Lines) -> usize {
    let theme = pen.theme;
    let (query, selected) = screen.selection.cell(head);
    let count = head.keys.nrows();
    let width = (widest_label(&head.key_tokens) + 2).clamp(10, (pen.width() / 6).max(10));
    pen.text(0, QUERY_LINE, t("query q"), theme.strong);
    pen.text(0, lines.titles(), t("looking at"), theme.dim);
    for (key, y) in keys.clone().zip(lines.entries()) {
        let is_lit = key == selected && !is_about_context(screen);
        pen.pointer(y, is_lit);
        pen.text(2, y, &label_within(&head.key_tokens[key], width - 2), theme.label(is_lit));
        pen.hit(0, y, usize::MAX, 1, Hit::Cell(query, key));
    }
    let totals =
        if screen.is_minimal() && keys.len() == count { t("total").into() } else { t!("Σ of {count}", count) };
    pen.text(0, lines.totals(), &totals, theme.dim);
    pen.scroll_marks(width - 1, [lines.entry(0), lines.totals() - lines.pitch], keys, count);
    width + 1
}

fn dimensions_in_sight(pen: &Pen, screen: Screen, vector: &[f32], column: &Column) -> Range<usize> {
    window(vector.len(), strip::capacity(pen, column.width), screen.selection.dimension)
}

/// In the same form as the keys, whose column starts at `x`.
fn query_over_keys(pen: &mut Pen, screen: Screen, q: Vec<f32>, x: usize, keys: &Column) {
    let theme = pen.theme;
    let end = x + keys.width;
    if let ColumnBody::Numbers(entries) = &keys.entries {
        let width = entries.first().map_or(0, |key| columns::number_width(key));
        let spelled = columns::spell(&[q]);
        let aligned: Vec<String> = spelled[0].split_whitespace().map(|number| format!("{number:>width$}")).collect();
        pen.right(end, QUERY_LINE, &aligned.join(" "), theme.strong);
        return;
    }
    let shown = dimensions_in_sight(pen, screen, &q, keys);
    strip::draw(pen, x, QUERY_LINE, keys.width, &q[shown.clone()], Scale::around_zero(q.iter().copied()));
    let which = if shown.len() < q.len() {
        t!("dims {}–{} of {}", shown.start, shown.end.saturating_sub(1), q.len())
    } else {
        t!("{} dims", q.len())
    };
    let x = pen.text(end + 2, QUERY_LINE, &format!("{which}  − "), theme.dim);
    let samples = strip::SIGNED_SAMPLES;
    strip::draw(pen, x, QUERY_LINE, samples.len(), &samples, Scale::Signed(1.0));
    let x = pen.text(x + samples.len(), QUERY_LINE, " + ", theme.dim);
    let notes = [t("each column on its own scale"), t("scaled by column")];
    if let Some(note) = notes.iter().find(|note| x + note.width() <= pen.width()) {
        pen.text(x, QUERY_LINE, note, theme.dim);
    }
}
