//! Labelled matrices with signs between them, and one row or column of each lit.

use std::ops::Range;

use nalgebra::DMatrix;
use ratatui::style::Modifier;

use crate::inspect::HeadTrace;
use crate::language::t;
use crate::text::Width;
use crate::ui::labels::{decimals_for, fixed, label_within, short_weight, sign_if_too_wide, widest_label};
use crate::ui::{Pen, Scale, window};

pub struct Operand<'a> {
    pub name: &'a str,
    pub values: &'a DMatrix<f32>,
    pub scale: Scale,
    /// Empty where the rows or the columns are dimensions.
    pub row_labels: &'a [String],
    pub column_labels: &'a [String],
    pub lit_row: Option<usize>,
    pub lit_column: Option<usize>,
    /// Whose mask applies.
    pub masked_by: Option<&'a HeadTrace>,
    /// A question has yet to be answered.
    pub hidden: bool,
    /// For a newcomer: its shape is given in words, and colour marks only what is lit.
    pub is_plain: bool,
}

impl<'a> Operand<'a> {
    pub fn new(name: &'a str, values: &'a DMatrix<f32>) -> Self {
        Self {
            name,
            values,
            scale: Scale::around_zero(values.iter().copied()),
            row_labels: &[],
            column_labels: &[],
            lit_row: None,
            lit_column: None,
            masked_by: None,
            hidden: false,
            is_plain: false,
        }
    }

    pub fn rows(self, row_labels: &'a [String], lit_row: Option<usize>) -> Self {
        Self { row_labels, lit_row, ..self }
    }

    pub fn columns(self, column_labels: &'a [String], lit_column: Option<usize>) -> Self {
        Self { column_labels, lit_column, ..self }
    }

    fn decimals(&self) -> usize {
        decimals_for(self.values.iter().copied()).min(2)
    }

    fn label_width(&self) -> usize {
        let words = self.row_labels.iter().filter(|token| sign_if_too_wide(token, 1).is_none());
        if self.row_labels.is_empty() { 0 } else { widest_label(words).clamp(1, 7) + 1 }
    }

    /// The columns that a cell needs for its number.
    fn number_width(&self) -> usize {
        let most = if let Scale::Signed(most) = self.scale { most } else { return 4 };
        let sign = usize::from(self.values.min() < 0.0);
        fixed(most, self.decimals()).len() + sign + 1
    }

    /// Its width if every number is written out.
    pub fn full_width(&self) -> usize {
        (self.label_width() + self.values.ncols() * self.number_width()).max(self.name.width() + 1)
    }

    /// Its name, then any column labels, then as many cells round the lit ones as fit.
    pub fn draw(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let (height, width) = self.values.shape();
        let left = self.label_width().min(pen.width() / 3);
        let room = pen.width().saturating_sub(left);
        let cell_width = (room / width).clamp(1, self.number_width().max(6) + 2);
        let cell_height = (pen.height().saturating_sub(2) / height).clamp(1, (cell_width / 3).max(1));
        let rows = window(height, pen.height().saturating_sub(2) / cell_height, self.lit_row.unwrap_or(0));
        let columns = window(width, room / cell_width, self.lit_column.unwrap_or(0));
        let is_cut = rows.len() < height || columns.len() < width;
        let size = if self.is_plain {
            t!(" {height} rows, {width} columns", height, width)
        } else {
            format!(" {height}×{width}")
        };
        let shape = [format!("{size}{}", if is_cut { t(", in part") } else { "" }), format!(" {height}×{width}")];
        let end = pen.text(left.min(pen.width().saturating_sub(self.name.width())), 0, self.name, theme.strong);
        pen.first_that_fits(end, 0, &shape, theme.dim);
        self.column_heads(&mut pen.part(left, 1, usize::MAX, 1), &columns, cell_width);

        let write = self.writer(cell_width);
        for (row, y) in rows.zip((2..).step_by(cell_height)) {
            if let Some(token) = self.row_labels.get(row).filter(|_| left > 0) {
                let label = label_within(sign_if_too_wide(token, left - 1).unwrap_or(token), left - 1);
                pen.right(
                    left - 1,
                    y + (cell_height - 1) / 2,
                    &label,
                    if self.lit_row == Some(row) { theme.selected } else { theme.dim },
                );
            }
            for (column, x) in columns.clone().zip((left..).step_by(cell_width)) {
                self.cell(&mut pen.part(x, y, cell_width, cell_height), (row, column), &write);
            }
        }
    }

    fn column_heads(&self, pen: &mut Pen, columns: &Range<usize>, cell_width: usize) {
        let middle = |column: usize| (column - columns.start) * cell_width + (cell_width - 1) / 2;
        for (column, token) in self.column_labels.iter().enumerate().filter(|(column, _)| columns.contains(column)) {
            let room = if token.chars().count() > 1 { cell_width - 1 } else { cell_width };
            let label = sign_if_too_wide(token, room).unwrap_or(token);
            if label.width() <= room.max(1) || room >= 3 {
                pen.centred(middle(column), 0, &label_within(label, room.max(1)), pen.theme.dim);
            }
        }
        let is_one_cell = self.is_plain && self.lit_row.is_some();
        if let Some(column) = self.lit_column.filter(|column| columns.contains(column) && !is_one_cell) {
            let label = self.column_labels.get(column).map(|token| label_within(token, 12));
            let style = if label.is_some() { pen.theme.selected } else { pen.theme.accent };
            pen.centred(middle(column), 0, label.as_deref().unwrap_or("▼"), style);
        }
    }

    /// Writes nothing where numbers do not fit.
    fn writer(&self, cell_width: usize) -> impl Fn(f32) -> String {
        let fits = cell_width >= self.number_width();
        let decimals = self.decimals();
        move |value| match self.scale {
            _ if !fits => String::new(),
            _ if self.hidden => "?".into(),
            Scale::Share => short_weight(value),
            Scale::Signed(_) | Scale::UpTo(_) => fixed(value, decimals),
        }
    }

    fn cell(&self, pen: &mut Pen, (row, column): (usize, usize), write: &impl Fn(f32) -> String) {
        let theme = pen.theme;
        let value = if self.hidden { 0.0 } else { self.values[(row, column)] };
        let is_masked = self.masked_by.is_some_and(|head| head.is_masked(row, column));
        let number = if is_masked { String::new() } else { write(value) };
        let (letter, style) = if is_masked { ("╱", theme.border) } else { theme.cell(self.scale, value) };
        let is_lit = self.lit_row == Some(row) || self.lit_column == Some(column);
        let crosses = self.lit_row == Some(row) && self.lit_column == Some(column);
        if self.is_plain && !number.is_empty() {
            return self.plain_cell(pen, (row, column), &number);
        }
        // With no number written, the shade is all that tells the value.
        let style = if crosses && !number.is_empty() { theme.selected } else { style };
        for y in 0..pen.height() {
            pen.repeat(0, y, usize::MAX, if number.is_empty() { letter } else { " " }, style);
        }
        let style = if is_lit { style.add_modifier(Modifier::BOLD) } else { style };
        pen.centred(pen.width().saturating_sub(1) / 2, pen.height().saturating_sub(1) / 2, &number, style);
        if !is_lit && (self.lit_row.is_some() || self.lit_column.is_some()) {
            pen.fade(|_| false);
        }
    }

    /// With both a row and a column lit, only their crossing stands out.
    fn plain_cell(&self, pen: &mut Pen, (row, column): (usize, usize), number: &str) {
        let theme = pen.theme;
        let is_lit = self.lit_row.is_none_or(|lit| lit == row) && self.lit_column.is_none_or(|lit| lit == column);
        let style = match (is_lit, self.lit_row.is_some() && self.lit_column.is_some()) {
            (true, true) => theme.selected,
            (true, false) => theme.band(),
            (false, _) => theme.dim,
        };
        for y in 0..pen.height() {
            pen.repeat(0, y, usize::MAX, " ", style);
        }
        pen.centred(pen.width().saturating_sub(1) / 2, pen.height().saturating_sub(1) / 2, number, style);
    }
}

/// Each operand after the sign that leads to it. Those that are small get the room to write their numbers.
pub fn draw(pen: &mut Pen, terms: &[(&str, Operand)]) {
    let gap = |sign: &str| if sign.is_empty() { 0 } else { sign.width() + 2 };
    let room = pen.width().saturating_sub(terms.iter().map(|(sign, _)| gap(sign)).sum());
    let full: usize = terms.iter().map(|(_, operand)| operand.full_width()).sum();
    // Of a wide matrix, a part will do. Tokens should all be seen.
    let claim = |operand: &Operand| match operand.values.ncols() {
        _ if full <= room => operand.full_width(),
        columns if operand.column_labels.is_empty() => operand.label_width() + columns.clamp(10, 20),
        columns => operand.label_width() + columns.clamp(10, 40),
    };
    let claimed: usize = terms.iter().map(|(_, operand)| claim(operand)).sum();
    let rows = terms.iter().map(|(_, operand)| operand.values.nrows()).min().unwrap_or(0);
    let sign_row = 2 + rows.min(pen.height().saturating_sub(2)).saturating_sub(1) / 2;
    let mut x = 0;
    for (sign, operand) in terms {
        pen.text(x + 1, sign_row, sign, pen.theme.strong);
        x += gap(sign);
        let offered = claim(operand) * room / claimed.max(1);
        let cells = operand.values.ncols();
        let whole_cells =
            (offered.saturating_sub(operand.label_width()) / cells).min(operand.number_width().max(6) + 2);
        let width = if whole_cells == 0 {
            offered
        } else {
            (operand.label_width() + whole_cells * cells).max(operand.name.width().min(offered))
        };
        operand.draw(&mut pen.part(x, 0, width, usize::MAX));
        x += width;
    }
}
