//! One head's grid with its labels: a row for each query, a column for each key.

use std::ops::Range;

use ratatui::style::Modifier;

use super::grid_data::GridData;
use super::strip;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::text::Width;
use crate::ui::labels::{label_within, marker_sign, quoted, sign_if_too_wide, widest_label};
use crate::ui::{Hit, Landmark, Pen, Scale, window};

/// The legend of the answer key's dots.
pub const RIGHT_PLACE: &str = "• right place";

/// Where everything goes.
struct GridLayout {
    label_width: usize,
    cell_width: usize,
    cell_height: usize,
    /// Long labels take turns over several rows.
    label_rows: usize,
    queries: Range<usize>,
    keys: Range<usize>,
}

impl GridLayout {
    fn new(pen: &Pen, data: &GridData, selected: (usize, usize), widest_number: usize) -> Self {
        let head = data.head;
        let (rows, columns) = data.values.shape();
        let least = rows_heading(data).width().max(7);
        let label_width = widest_label(&head.query_tokens).min((pen.width() / 4).min(16)).max(least) + 1;
        let room = pen.width().saturating_sub(label_width);
        let word = widest_label(head.key_tokens.iter().filter(|token| marker_sign(token).is_none())).clamp(1, 14);
        // Cells grow to fill the panel, but stay within reach of a square.
        let tallest = (pen.height().saturating_sub(1) / rows).max(1);
        let roomy = (word + 1).max(widest_number + 3).max(5 * tallest);
        let cell_width = (room / columns).clamp(word.min(2), roomy);
        let spare_rows = pen.height().saturating_sub(rows).clamp(if pen.height() > 8 { 3 } else { 2 }, 5);
        let one_letter_each =
            head.key_tokens.iter().all(|token| marker_sign(token).is_some() || token.chars().count() == 1);
        let label_rows =
            if one_letter_each && word <= cell_width { 1 } else { (word + 1).div_ceil(cell_width).min(spare_rows) };
        let height = pen.height().saturating_sub(label_rows);
        let cell_height = (height / rows).clamp(1, cell_width);
        let queries = window(rows, height / cell_height, selected.0);
        let keys = window(columns, room / cell_width, selected.1);
        Self { label_width, cell_width, cell_height, label_rows, queries, keys }
    }

    fn x(&self, key: usize) -> usize {
        self.label_width + (key - self.keys.start) * self.cell_width
    }
}

/// It shares a line with the columns' names, so a newcomer needs the arrow.
fn rows_heading(data: &GridData) -> String {
    format!("{}{}", data.head.row_verb(), if data.is_minimal { " ↓" } else { "" })
}

/// A framed grid. The bottom border has the selected cell's number and the legend.
pub fn panel(pen: &mut Pen, title: &str, data: &GridData, selected: (usize, usize)) {
    let notes = draw(&mut pen.frame(title), data, selected);
    let theme = pen.theme;
    let end = pen.width().saturating_sub(2);
    let long = t!(" columns: looking at{} ", notes.scrolled);
    let free = end.saturating_sub(title.width() + 3);
    if let Some(text) = [long, t!(" looking at →{} ", notes.scrolled), format!(" →{} ", notes.scrolled)]
        .iter()
        .find(|text| text.width() <= free)
    {
        pen.right(end, 0, text, theme.dim);
    }
    footer(&mut pen.footer(), data, data.shows_cursor().then_some(selected), &notes.signs);
}

/// A grid with no frame, and its legend on the row below.
pub fn unframed(pen: &mut Pen, data: &GridData, cell: (usize, usize)) {
    let rows = pen.height().saturating_sub(1);
    let notes = draw(&mut pen.part(1, 0, usize::MAX, rows), data, cell);
    footer(&mut pen.below(rows.min(notes.rows)), data, Some(cell), &notes.signs);
}

/// What the grid needs explained.
pub struct Footnotes {
    /// How many rows it took.
    rows: usize,
    scrolled: String,
    signs: Vec<String>,
}

/// The selected cell's number, if there is one, the legend, and as many signs as fit.
pub fn footer(pen: &mut Pen, data: &GridData, selected: Option<(usize, usize)>, signs: &[String]) {
    let dim = pen.theme.dim;
    let x = match selected {
        Some(cell) => readout(pen, data, cell),
        None => pen.text(0, 0, &format!(" {}", data.name), dim),
    };
    let mut x = if data.hidden { x } else { strip::legend(pen, x, 0, data.scale) };
    for sign in signs {
        x = if x + sign.width() + 2 <= pen.width() { pen.text(x, 0, &format!(" {sign} "), dim) } else { x };
    }
}

/// Returns the column after it.
fn readout(pen: &mut Pen, data: &GridData, (query, key): (usize, usize)) -> usize {
    let theme = pen.theme;
    let head = data.head;
    let link = if data.is_minimal && pen.width() >= 60 { t(" looks at ") } else { "→" };
    let cell = format!(" {}{link}{} ", quoted(&head.query_tokens[query]), quoted(&head.key_tokens[key]));
    let name =
        if pen.width() >= 60 && data.get(query, key).is_some() { format!("{} ", data.name) } else { String::new() };
    pen.spans(0, 0, &[(cell, theme.text), (name, theme.dim), (data.exact(query, key) + " ", theme.accent)])
}

pub fn draw(pen: &mut Pen, data: &GridData, selected: (usize, usize)) -> Footnotes {
    let theme = pen.theme;
    let head = data.head;
    let (write, widest_number) = data.writer();
    let plan = GridLayout::new(pen, data, selected, widest_number);
    let pen = &mut pen.part(pen.width().saturating_sub(plan.x(plan.keys.end)) / 2, 0, usize::MAX, usize::MAX);
    let width = plan.cell_width;
    let height = plan.cell_height;
    let mut signs = Vec::new();
    if !data.answer_key.is_empty() {
        signs.push(t(RIGHT_PLACE).into());
    }
    if head.masks_anything() {
        signs.push(t("╱ masked").into());
    }
    let (cursor_row, cursor_column) = data.shows_cursor().then_some(selected).unzip();
    column_labels(pen, head, &plan, cursor_column, &mut signs);
    let end = pen.text(0, plan.label_rows - 1, &rows_heading(data), theme.dim);
    pen.hit(0, plan.label_rows - 1, end, 1, Landmark::Legend);
    for query in plan.queries.clone() {
        let y = plan.label_rows + (query - plan.queries.start) * height;
        let label = label_within(&head.query_tokens[query], plan.label_width - 1);
        pen.right(plan.label_width - 1, y + (height - 1) / 2, &label, theme.label(Some(query) == cursor_row));
        pen.hit(0, y, plan.label_width, height, Hit::Query(query));
        let expected: Vec<usize> = data.answer_key.iter().filter(|link| link.0 == query).map(|link| link.1).collect();
        for key in plan.keys.clone() {
            let cell = GridCell {
                value: data.get(query, key),
                selected: (query, key) == selected && data.shows_cursor(),
                pointed: data.pointed.contains(&[query, key]),
                expected: expected.contains(&key),
            };
            let mut pen = pen.part(plan.x(key), y, width, height);
            cell.draw(&mut pen, data.scale, &write, widest_number);
            pen.hit(0, 0, width, height, Hit::Cell(query, key));
        }
    }

    let (rows, columns) = data.values.shape();
    pen.scroll_marks(0, [plan.label_rows, pen.height().saturating_sub(1)], &plan.queries, rows);
    let scrolled = if plan.keys.len() < columns {
        t!(" {}–{} of {columns}", plan.keys.start, plan.keys.end.saturating_sub(1), columns)
    } else {
        String::new()
    };
    Footnotes { rows: plan.label_rows + plan.queries.len() * height, scrolled, signs }
}

struct GridCell {
    /// None where it is masked.
    value: Option<f32>,
    selected: bool,
    /// A slide names it.
    pointed: bool,
    /// It is on the answer key.
    expected: bool,
}

impl GridCell {
    /// Fills the pen's area.
    fn draw(&self, pen: &mut Pen, scale: Scale, write: impl Fn(f32) -> String, widest_number: usize) {
        let theme = pen.theme;
        let width = pen.width();
        let middle = pen.height().saturating_sub(1) / 2;
        let coloured = theme.has_colour();
        let roomy = width > widest_number;
        let (letter, style) = self.value.map_or(("╱", theme.border), |value| theme.cell(scale, value));
        // With no colour, a number is hard to read among shades, so they keep to the cell's edge.
        let filled = if roomy && !coloured && self.value.is_some() { (width - widest_number) / 2 } else { width };
        for y in 0..pen.height() {
            pen.repeat(0, y, filled, letter, style);
        }

        // With no gap between cells, only the larger weights are written.
        let fits_snugly = |weight: f32| width == widest_number && scale == Scale::Share && weight >= 0.1 && coloured;
        let number = self.value.filter(|&value| roomy || fits_snugly(value)).map(write);
        let end = (width + widest_number) / 2;
        let reversed = theme.strong.add_modifier(Modifier::REVERSED);
        let bold = style.add_modifier(Modifier::BOLD);
        let is_boxed = self.selected || (self.pointed && number.is_some());
        match (number.as_deref(), is_boxed) {
            (Some(""), true) => _ = pen.right(end, middle, ".00", reversed),
            // In a cell this large, a blank looks like a missing number.
            (Some(""), false) if pen.height() >= 3 => _ = pen.right(end, middle, ".00", style),
            (Some(number), _) => _ = pen.right(end, middle, number, if is_boxed { reversed } else { style }),
            (None, true) if width < 2 => pen.put(0, middle, "◆", if coloured { style } else { reversed }),
            (None, true) => _ = pen.text((width - 2) / 2, middle, "[]", if coloured { bold } else { reversed }),
            (None, false) => {}
        }

        let (has_room, x) = if number.is_some() { (roomy, end) } else { (!self.selected, width.saturating_sub(1) / 2) };
        // With no colour and one column, a dot would hide the shade.
        if self.expected && has_room && (width > 1 || coloured) {
            pen.put(x, middle, "•", style);
        }
    }
}

fn column_labels(pen: &mut Pen, head: &HeadTrace, plan: &GridLayout, cursor: Option<usize>, signs: &mut Vec<String>) {
    for key in plan.keys.clone() {
        let token = &head.key_tokens[key];
        let x = plan.x(key);
        let staggered = plan.label_rows > 1;
        let shared = plan.label_rows * plan.cell_width - usize::from(staggered || token.chars().count() > 1);
        let room = if key + plan.label_rows >= plan.keys.end { pen.width() - x } else { shared };
        let label = match sign_if_too_wide(token, room) {
            Some(sign) => {
                let explained = format!("{sign} {token}");
                if !signs.contains(&explained) {
                    signs.push(explained);
                }
                sign.into()
            }
            None => label_within(token, room),
        };
        let indent = if staggered { 0 } else { plan.cell_width.saturating_sub(label.width()) / 2 };
        pen.text(x + indent, key % plan.label_rows, &label, pen.theme.label(Some(key) == cursor));
        pen.hit(x + indent, key % plan.label_rows, label.width(), 1, Landmark::Key(key));
    }
}
