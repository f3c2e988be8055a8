//! The row times the matrix that made one number of a query, a key or a value.

use std::ops::Range;

use nalgebra::DMatrix;

use super::working::row_of;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::nn::{Qkv, Role};
use crate::ui::labels::{decimals_for, fixed, pointed, quoted};
use crate::ui::widgets::strip;
use crate::ui::{Pen, Scale, Screen, window};

/// The width of the sum's table; the matrix gets the rest.
const TABLE: usize = 42;
/// Where the products' column ends.
const PRODUCTS: usize = 39;
/// The columns of a matrix's cell that has its number written in it.
const SPELLED: usize = 7;

/// made[dim] = row · column `dim` of `weight` + bias
struct Product<'a> {
    name: &'static str,
    row: Vec<f32>,
    weight: &'a DMatrix<f32>,
    bias: Option<f32>,
    made: Vec<f32>,
    /// That number after the norm of its vector.
    normed: Option<f32>,
    /// That number once rotary positions have turned it.
    turned: Option<f32>,
    dim: usize,
    decimals: usize,
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    let which = screen.selection.vector;
    let name = Qkv { query: "q", key: "k", value: t("value") }[which];
    let token = screen.selection.row_of_vector(head);
    let (turned, tokens) = head.vectors(which);
    let projection = &head.projections[which];
    let made = row_of(head.projected(which), token);
    let label = quoted(&tokens[token]);
    let input = projection.reads.name();
    let dim = screen.selection.dimension.min(made.len() - 1);
    let Some(weight) = &projection.weight().filter(|_| !head.scrambled) else {
        let why = if head.scrambled {
            t("The projections were reshaped across tokens, so this vector was not made from this token's row.").into()
        } else {
            t!(
                "No matrix is involved: {name} is the {input} itself. {name}[{dim}] = {}",
                fixed(made[dim], 3),
                name,
                input,
                dim
            )
        };
        pen.frame(&t!("{name} of {label}", name, label)).padded().paragraph(1, &why, theme.text);
        return;
    };
    let row = row_of(&projection.input, token);
    let bias = projection.bias().map(|bias| bias[dim]);
    let decimals = if decimals_for(row.iter().chain(weight).copied()) == 0 { 0 } else { 3 };
    let is_turned = head.rotation.as_ref().is_some_and(|rotation| dim < 2 * rotation.angles.len());
    let turned = (is_turned && which != Role::Value).then(|| turned[(token, dim)]);
    let normed = head.unnormed[which].as_ref().map(|_| head.unrotated(which)[(token, dim)]);
    let product = Product { name, row, weight, bias, made, normed, turned, dim, decimals };

    let plus_bias = if bias.is_some() { t(" + bias") } else { "" };
    let mut inside = pen.frame(&t!(
        "{name}[{dim}] of {label} = {input} · column {dim} of W{plus_bias}",
        name,
        dim,
        label,
        input,
        plus_bias
    ));
    let selected = screen.views.scores.term.min(product.row.len() - 1);
    let rows = window(product.row.len(), inside.height().saturating_sub(1 + product.totals().len()), selected);
    product.draw_sum(&mut inside, &rows, selected);
    let scale = Scale::around_zero(weight.iter().copied());
    product.draw_matrix(&mut inside.part(TABLE, 0, usize::MAX, usize::MAX), &rows, scale);
    let mut footer = pen.footer();
    let x = footer.text(TABLE - 1, 0, " W", theme.dim);
    strip::legend(&mut footer, x, 0, scale);
}

impl Product<'_> {
    fn term(&self, index: usize) -> f32 {
        self.row[index] * self.weight[(index, self.dim)]
    }

    /// The lines under the terms.
    fn totals(&self) -> Vec<(String, f32)> {
        let count = self.row.len();
        let mut totals = vec![(t!("Σ of all {count}", count), (0..count).map(|index| self.term(index)).sum())];
        totals.extend(self.bias.map(|bias| (t("+ bias").into(), bias)));
        totals.push((format!("= {}[{}]", self.name, self.dim), self.made[self.dim]));
        totals.extend(self.normed.map(|normed| (t("after the norm").into(), normed)));
        totals.extend(self.turned.map(|turned| (t("turned with its pair").into(), turned)));
        totals
    }

    fn draw_sum(&self, pen: &mut Pen, rows: &Range<usize>, selected: usize) {
        let theme = pen.theme;
        let column = format!("W[i, {}]", self.dim);
        for (end, title) in [(5, "i"), (15, "row[i]"), (27, &column), (PRODUCTS, t("product"))] {
            pen.right(end, 0, title, theme.dim);
        }
        for (index, y) in rows.clone().zip(1..) {
            let numbers = [self.row[index], self.weight[(index, self.dim)], self.term(index)];
            let [x, w, term] = numbers.map(|number| fixed(number, self.decimals));
            let style = theme.line(index == selected);
            pen.right(5, y, &pointed(index, index == selected), style);
            pen.right(PRODUCTS, y, &format!("{x:>9} × {w:>9} = {term:>9}"), style);
        }
        for ((label, value), y) in self.totals().into_iter().zip(rows.len() + 1..) {
            pen.right(PRODUCTS - 10, y, &label, theme.dim);
            pen.right(PRODUCTS, y, &fixed(value, self.decimals), theme.strong);
        }
    }

    /// These rows of the matrix, and under them the whole vector that it made.
    fn draw_matrix(&self, pen: &mut Pen, rows: &Range<usize>, scale: Scale) {
        let theme = pen.theme;
        let (height, width) = self.weight.shape();
        let room = pen.width().saturating_sub(1);
        let each = if width * SPELLED <= room { SPELLED } else { (room / width).clamp(1, 3) };
        let columns = window(width, room / each, self.dim);
        pen.put(self.dim.saturating_sub(columns.start) * each + each / 2, 0, "▼", theme.accent);
        let mut line = |y: usize, numbers: &[f32], scale: Scale| {
            for (slot, &number) in numbers[columns.clone()].iter().enumerate() {
                let (letter, style) = theme.cell(scale, number);
                pen.repeat(slot * each, y, each, letter, style);
                if each == SPELLED {
                    pen.right((slot + 1) * each - 1, y, &fixed(number, self.decimals.min(2)), style);
                }
            }
        };
        for (row, y) in rows.clone().zip(1..) {
            line(y, &row_of(self.weight, row), scale);
        }
        line(rows.len() + self.totals().len(), &self.made, Scale::around_zero(self.made.iter().copied()));
        pen.text(0, rows.len() + 1, &t!("↑ W, {height} × {width}   ↓ all of {}", self.name, height, width), theme.dim);
    }
}
