//! A worked example's three products, laid out so that the lit row and the lit column meet at their result.

use nalgebra::DMatrix;

use super::equation::Operand;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::named::Named;
use crate::nn::{Qkv, Role};
use crate::scenario::{BoxName, Hidden};
use crate::ui::labels::{decimals_for, fixed, quoted};
use crate::ui::{Landmark, Pen, Screen, window};

/// A minimal slide has only the product that it is about.
pub fn shows_one(screen: Screen) -> bool {
    screen.is_minimal() && screen.lesson.is_some()
}

/// One that points at the inputs has only them.
pub fn shows_inputs(screen: Screen) -> bool {
    shows_one(screen) && screen.selection.pointer.as_ref().is_some_and(|pointer| pointer.boxes == [BoxName::Input])
}

fn draw_inputs(pen: &mut Pen, inputs: &Operand) {
    pen.mark(Landmark::Box(BoxName::Input));
    inputs.draw(pen);
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let is_alone = shows_one(screen);
    let selected = screen.selection.vector;
    let row = screen.selection.row_of_vector(head);
    let (made, tokens) = head.vectors(selected);
    let column = screen.selection.dimension.min(made.ncols() - 1);
    let hidden = screen.hides(Hidden::Formula);
    let input = &head.projections[selected];
    let weights = Qkv::from_fn(|role| {
        let width = head.vectors(role).0.ncols();
        head.projections[role].weight().unwrap_or_else(|| DMatrix::identity(width, width))
    });

    let operand = |name, values| Operand { is_plain: is_alone, ..Operand::new(name, values) };
    let inputs = operand(input.reads.name(), &input.input).rows(tokens, Some(row));
    if shows_inputs(screen) {
        let (height, width) = input.input.shape();
        return draw_inputs(&mut pen.middle((8 * width + 8).max(30), 2 + height), &inputs);
    }
    let wanted = 2 + weights[selected].nrows() + 2 + made.nrows();
    let room = pen.height().saturating_sub(1);
    let upper = (room * (2 + weights[selected].nrows())).div_ceil(wanted).min(room);
    let widths = inputs.full_width().max(10);
    let products = if is_alone { 1 } else { (pen.width() / (widths.min(20) + 1)).clamp(2, 4) - 1 };
    let pen = &mut pen.middle(if is_alone { (2 * widths + 8).max(60) } else { usize::MAX }, usize::MAX);
    let shown = window(Role::ALL.len(), products, selected as usize);
    let width = pen.width() / (shown.len() + 1);
    draw_inputs(&mut pen.part(0, upper, width.saturating_sub(2), room - upper), &inputs);
    // Where there is room, a blank line parts a matrix from its result.
    let height = if is_alone { upper.min(2 + weights[selected].nrows()) } else { upper };
    let top = (upper - height).saturating_sub(1);
    for (&role, x) in Role::ALL[shown].iter().zip((width..).step_by(width.max(1))) {
        let lit = |index| (role == selected).then_some(index);
        let (vectors, tokens) = head.vectors(role);
        let names =
            Qkv { query: ("w_query", t("queries")), key: ("w_key", t("keys")), value: ("w_value", t("values")) }[role];
        // Blank labels keep a matrix's columns over those of its result.
        let blanks: Vec<String> = tokens.iter().map(|token| "\u{a0}".repeat(token.chars().count())).collect();
        let matrix = operand(names.0, &weights[role]).rows(&blanks, None).columns(&[], lit(column));
        let result = Operand { hidden, ..operand(names.1, vectors).rows(tokens, lit(row)).columns(&[], lit(column)) };
        matrix.draw(&mut pen.part(x, top, width.saturating_sub(2), height));
        result.draw(&mut pen.part(x, upper, width.saturating_sub(2), room - upper));
    }

    let number = |value: f32| fixed(value, decimals_for([value].into_iter()).min(2));
    let pairs = input
        .input
        .row(row)
        .iter()
        .zip(weights[selected].column(column).iter())
        .map(|(x, w)| format!("{}×{}", number(*x), number(*w)))
        .collect::<Vec<_>>();
    let result = if hidden { "?".into() } else { number(made[(row, column)]) };
    let selected = t(selected.name());
    let whose = t!("{selected} of {}, number {}: ", quoted(&tokens[row]), column + 1, selected);
    let x = pen.text(0, room, &whose, pen.theme.dim);
    let sums = [format!("{} = {result}", pairs.join(" + ")), t!("lit row · lit column = {result}", result), result];
    pen.first_that_fits(x, room, &sums[if hidden { 1 } else { 0 }..], pen.theme.accent);
}
