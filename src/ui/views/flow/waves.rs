//! Positions as waves: a few dimensions of the position vectors along the tokens, and how alike any two positions are.

use nalgebra::DMatrix;

use super::equation::Operand;
use crate::language::t;
use crate::ui::widgets::braille::Canvas;
use crate::ui::widgets::token_row::TokenRow;
use crate::ui::{Hit, Pen, split_left};

/// `positions` is [tokens, d_model].
pub fn draw(pen: &mut Pen, positions: &DMatrix<f32>, tokens: &[String], selected: usize) {
    let selected = selected.min(tokens.len() - 1);
    let beside = (tokens.len() + 4).max(24).min(pen.width() / 3);
    let [left, right] = split_left(pen.area(), pen.width() - beside);
    waves(&mut pen.at(left), positions, tokens, selected);

    let mut units = positions.clone();
    for mut row in units.row_iter_mut() {
        row /= row.norm().max(f32::MIN_POSITIVE);
    }
    let cosines = &units * units.transpose();
    let alike = Operand::new(t("how alike: cosine"), &cosines).rows(tokens, None).columns(tokens, None);
    alike.draw(&mut pen.at(right).part(1, 0, usize::MAX, usize::MAX));
}

fn waves(pen: &mut Pen, positions: &DMatrix<f32>, tokens: &[String], selected: usize) {
    const NAME: usize = 7;
    let theme = pen.theme;
    let rows = pen.height().saturating_sub(2);
    let width = positions.ncols();
    let count = (rows / 2).clamp(1, 6).min(width);
    let lane = rows / count;
    let row = TokenRow::new(tokens, NAME..pen.width().saturating_sub(1), 2, selected);
    pen.text(0, 0, t("One number of each position's vector, along the tokens"), theme.dim);
    row.draw_labels(pen, 1 + count * lane, |index| theme.label(index == selected));
    for y in 1..=count * lane {
        pen.put(row.x(selected), y, "┊", theme.dim);
    }
    let most = positions.amax().max(f32::MIN_POSITIVE);
    // Later dimensions turn too slowly to show on a short input, so these come from the first half.
    let step = (width / 2 / count / 2 * 2).max(if width >= 2 * count { 2 } else { 1 });
    for (index, dimension) in (0..width).step_by(step).take(count).enumerate() {
        let mut pen = pen.part(0, 1 + index * lane, usize::MAX, lane);
        let dots = (4 * lane).saturating_sub(2) as f32;
        let dot = |position: usize| {
            (2 * row.x(position) + 1, ((1.0 - positions[(position, dimension)] / most) / 2.0 * dots).round() as usize)
        };
        let mut canvas = Canvas::new(pen.width(), lane);
        for position in row.shown.clone() {
            canvas.segment(dot(position.saturating_sub(1).max(row.shown.start)), dot(position), theme.series(index));
        }
        canvas.draw(&mut pen);
        pen.text(0, lane.saturating_sub(1) / 2, &t!("dim {dimension}", dimension), theme.series(index));
        let (x, y) = dot(selected);
        pen.put(x / 2, y / 4, "●", theme.series(index));
    }
    for position in row.shown.clone() {
        pen.hit(row.start(position), 1, row.pitch, rows + 1, Hit::Query(position));
    }
}
