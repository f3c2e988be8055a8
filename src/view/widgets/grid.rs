//! One head's grid with its labels: a row for each query, a column for each key.

use std::ops::Range;

use nalgebra::DMatrix;
use ratatui::style::Modifier;
use unicode_width::UnicodeWidthStr;

use super::strip;
use crate::model::HeadTrace;
use crate::scenario::{Cells, Hidden};
use crate::text::brief;
use crate::view::labels::{clipped, decimals_for, fixed, marker_sign, quoted, short_weight, token_label};
use crate::view::{Hit, Pen, Scale, Screen, window};

/// Some numbers of a head, one for each query and key.
pub struct GridData<'a> {
    pub head: &'a HeadTrace,
    pub values: &'a DMatrix<f32>,
    pub scale: Scale,
    pub name: &'static str,
    /// A question has yet to be answered.
    pub hidden: bool,
    answer_key: &'a [(usize, usize)],
}

impl<'a> GridData<'a> {
    /// Weights, where gradients are asked for and there are none.
    pub fn of(head: &'a HeadTrace, cells: Cells) -> Self {
        match (cells, &head.score_gradients) {
            (Cells::Scores, _) => Self::signed(head, &head.scores, "score"),
            (Cells::Gradients, Some(gradients)) => Self::signed(head, gradients, "d loss / d score"),
            _ => Self {
                head,
                values: &head.weights,
                scale: Scale::Share,
                name: "weight",
                hidden: false,
                answer_key: &head.answer_key,
            },
        }
    }

    pub fn signed(head: &'a HeadTrace, values: &'a DMatrix<f32>, name: &'static str) -> Self {
        Self {
            head,
            values,
            scale: Scale::around_zero(values.iter().copied()),
            name,
            hidden: false,
            answer_key: &head.answer_key,
        }
    }

    /// Without what the slide hides.
    pub fn hiding(self, screen: Screen) -> Self {
        let answer_key = if screen.hides(Hidden::AnswerKey) { &[] } else { self.answer_key };
        Self { hidden: screen.hides(Hidden::Weights), answer_key, ..self }
    }

    /// None where it is masked.
    pub fn get(&self, query: usize, key: usize) -> Option<f32> {
        (!self.head.is_masked(query, key)).then(|| if self.hidden { 0.0 } else { self.values[(query, key)] })
    }

    /// One cell's number in full.
    pub fn exact(&self, query: usize, key: usize) -> String {
        match self.get(query, key) {
            None => "masked".into(),
            Some(_) if self.hidden => "?".into(),
            Some(weight) if self.scale == Scale::Share => fixed(weight, 3),
            Some(value) => brief(value.into()),
        }
    }

    /// How a number is written in its cell, and the widest that gets.
    pub fn writer(&self) -> (impl Fn(f32) -> String + use<>, usize) {
        let (hidden, scale) = (self.hidden, self.scale);
        let most = if let Scale::Signed(most) = scale { most } else { 1.0 };
        let decimals = decimals_for(self.values.iter().copied()).min(if most >= 10.0 { 1 } else { 4 });
        let write = move |value: f32| match scale {
            _ if hidden => "?".into(),
            Scale::Share if value < 0.005 => String::new(),
            Scale::Share => short_weight(value),
            Scale::Signed(_) if most < 1.0 => fixed(value, decimals).replacen("0.", ".", 1),
            Scale::Signed(_) => fixed(value, decimals),
        };
        let widest = write(-most).len().max(write(most).len());
        (write, widest)
    }
}

/// Where everything goes.
struct Plan {
    label_width: usize,
    cell_width: usize,
    cell_height: usize,
    /// Long labels take turns over several rows.
    label_rows: usize,
    queries: Range<usize>,
    keys: Range<usize>,
}

impl Plan {
    fn new(pen: &Pen, data: &GridData, selected: (usize, usize), widest_number: usize) -> Self {
        let (head, (rows, columns)) = (data.head, data.values.shape());
        let widest = |tokens: &mut dyn Iterator<Item = &String>| {
            tokens.map(|token| token_label(token).width()).max().unwrap_or(1)
        };
        let label_width = widest(&mut head.query_tokens.iter()).clamp(7, (pen.width() / 4).clamp(7, 16)) + 1;
        let (room, word) = (
            pen.width().saturating_sub(label_width),
            widest(&mut head.key_tokens.iter().filter(|token| marker_sign(token).is_none())).min(14),
        );
        let roomy = (word + 1).max(widest_number + 3).max(2 * (pen.height().saturating_sub(1) / rows).min(4));
        let cell_width = (room / columns).clamp(word.min(2), roomy);
        let spare_rows = pen.height().saturating_sub(rows).clamp(if pen.height() > 8 { 3 } else { 2 }, 5);
        let one_letter_each =
            head.key_tokens.iter().all(|token| marker_sign(token).is_some() || token.chars().count() == 1);
        let label_rows =
            if one_letter_each && word <= cell_width { 1 } else { (word + 1).div_ceil(cell_width).min(spare_rows) };
        let height = pen.height().saturating_sub(label_rows);
        let cell_height = (height / rows).clamp(1, (cell_width / 2).clamp(1, 3));
        let (queries, keys) =
            (window(rows, height / cell_height, selected.0), window(columns, room / cell_width, selected.1));
        Self { label_width, cell_width, cell_height, label_rows, queries, keys }
    }

    fn x(&self, key: usize) -> usize {
        self.label_width + (key - self.keys.start) * self.cell_width
    }
}

/// A framed grid. The bottom border has the selected cell's number and the legend.
pub fn panel(pen: &mut Pen, title: &str, data: &GridData, selected: (usize, usize)) {
    let notes = draw(&mut pen.frame(title), data, selected);
    let (theme, end) = (pen.theme, pen.width().saturating_sub(2));
    let long = format!(" columns: looking at{} ", notes.scrolled);
    let free = end.saturating_sub(title.width() + 3);
    if let Some(text) = [long, format!(" looking at →{} ", notes.scrolled), format!(" →{} ", notes.scrolled)]
        .iter()
        .find(|text| text.width() <= free)
    {
        pen.right(end, 0, text, theme.dim);
    }
    footer(&mut pen.footer(), data, selected, &notes);
}

/// What the grid needs explained.
pub struct Notes {
    /// How many rows it took.
    pub rows: usize,
    scrolled: String,
    signs: Vec<String>,
}

pub fn footer(pen: &mut Pen, data: &GridData, (query, key): (usize, usize), notes: &Notes) {
    let (theme, head) = (pen.theme, data.head);
    let cell = format!(" {}→{} ", quoted(&head.query_tokens[query]), quoted(&head.key_tokens[key]));
    let name =
        if pen.width() >= 60 && data.get(query, key).is_some() { format!("{} ", data.name) } else { String::new() };
    let x = pen.spans(0, 0, &[(cell, theme.text), (name, theme.dim), (data.exact(query, key) + " ", theme.accent)]);
    let mut x = if data.hidden { x } else { strip::legend(pen, x, 0, data.scale) };
    for sign in &notes.signs {
        x = if x + sign.width() + 2 <= pen.width() { pen.text(x, 0, &format!(" {sign} "), theme.dim) } else { x };
    }
}

pub fn draw(pen: &mut Pen, data: &GridData, selected: (usize, usize)) -> Notes {
    let ((write, widest_number), theme, head) = (data.writer(), pen.theme, data.head);
    let plan = Plan::new(pen, data, selected, widest_number);
    let (width, height, numbers) = (plan.cell_width, plan.cell_height, plan.cell_width > widest_number);
    let mut signs: Vec<String> = [
        (!data.answer_key.is_empty(), "• answer key"),
        (head.visible.iter().any(|seen| *seen < head.key_tokens.len()), "╱ masked"),
    ]
    .into_iter()
    .filter_map(|(needed, sign)| needed.then_some(sign))
    .map(String::from)
    .collect();
    column_labels(pen, head, &plan, selected.1, &mut signs);
    pen.text(0, plan.label_rows - 1, head.row_verb(), theme.dim);
    for query in plan.queries.clone() {
        let y = plan.label_rows + (query - plan.queries.start) * height;
        let middle = y + (height - 1) / 2;
        let label = clipped(&token_label(&head.query_tokens[query]), plan.label_width - 1);
        pen.right(plan.label_width - 1, middle, &label, if query == selected.0 { theme.selected } else { theme.text });
        let expected: Vec<usize> = data.answer_key.iter().filter(|link| link.0 == query).map(|link| link.1).collect();
        for key in plan.keys.clone() {
            let (x, value, is_selected) = (plan.x(key), data.get(query, key), (query, key) == selected);
            let (letter, style) = value.map_or(("╱", theme.border), |value| theme.cell(data.scale, value));
            // With no colour, a number is hard to read among shades, so they keep to the cell's edge.
            let filled =
                if numbers && !theme.has_colour() && value.is_some() { (width - widest_number) / 2 } else { width };
            (y..y + height).for_each(|y| pen.repeat(x, y, filled, letter, style));
            let marked = if is_selected { theme.strong.add_modifier(Modifier::REVERSED) } else { style };
            let snug =
                |value: f32| width == widest_number && data.scale == Scale::Share && value >= 0.1 && theme.has_colour();
            let text = value
                .filter(|value| numbers || snug(*value))
                .map(&write)
                .map(|text| if text.is_empty() && is_selected { ".00".into() } else { text });
            let end = x + (width + widest_number) / 2;
            match &text {
                Some(text) => _ = pen.right(end, middle, text, marked),
                None if is_selected && width == 1 => {
                    pen.put(x, middle, "◆", if theme.has_colour() { style } else { marked })
                }
                None if is_selected => {
                    _ = pen.text(
                        x + (width - 2) / 2,
                        middle,
                        "[]",
                        if theme.has_colour() { style.add_modifier(Modifier::BOLD) } else { marked },
                    )
                }
                None => {}
            }
            // With no colour and one column, a dot would hide the shade.
            let has_room = if text.is_some() { numbers } else { !is_selected };
            if expected.contains(&key) && has_room && (width > 1 || theme.has_colour()) {
                pen.put(if text.is_some() { end } else { x + (width - 1) / 2 }, middle, "•", style);
            }
            pen.hit(x, y, width, height, Hit::Cell(query, key));
        }
    }
    let (rows, columns) = data.values.shape();
    let more = [
        (plan.queries.start > 0, 0, plan.label_rows, "↑"),
        (plan.queries.end < rows, 0, pen.height().saturating_sub(1), "↓"),
    ];
    more.into_iter().filter(|(more, ..)| *more).for_each(|(_, x, y, arrow)| pen.put(x, y, arrow, theme.accent));
    let scrolled = if plan.keys.len() < columns {
        format!(" {}–{} of {columns}", plan.keys.start, plan.keys.end.saturating_sub(1))
    } else {
        String::new()
    };
    Notes { rows: plan.label_rows + plan.queries.len() * height, scrolled, signs }
}

fn column_labels(pen: &mut Pen, head: &HeadTrace, plan: &Plan, selected: usize, signs: &mut Vec<String>) {
    for key in plan.keys.clone() {
        let (token, x, staggered) = (&head.key_tokens[key], plan.x(key), plan.label_rows > 1);
        let shared = plan.label_rows * plan.cell_width - usize::from(staggered || token.chars().count() > 1);
        let room = if key + plan.label_rows >= plan.keys.end { pen.width() - x } else { shared };
        let label = match marker_sign(token).filter(|_| token.len() > room) {
            Some(sign) => {
                let explained = format!("{sign} {token}");
                signs.extend((!signs.contains(&explained)).then_some(explained));
                sign.into()
            }
            None => clipped(&token_label(token), room),
        };
        let indent = if staggered { 0 } else { plan.cell_width.saturating_sub(label.width()) / 2 };
        pen.text(
            x + indent,
            key % plan.label_rows,
            &label,
            if key == selected { pen.theme.selected } else { pen.theme.text },
        );
    }
}
