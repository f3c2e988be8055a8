//! The row times the matrix that made one number of a query, a key or a value.

use super::working::row_of;
use crate::model::HeadTrace;
use crate::view::labels::{decimals_for, fixed, quoted};
use crate::view::widgets::strip;
use crate::view::{Pen, Scale, Screen, window};

/// The width of the sum's table; the matrix gets the rest.
const TABLE: usize = 42;

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (theme, which, (query, key)) = (pen.theme, screen.selection.vector, screen.selection.cell(head));
    let (name, made, token, label) = match which {
        0 => ("q", &head.queries, query, &head.query_tokens[query]),
        1 => ("k", &head.keys, key, &head.key_tokens[key]),
        _ => ("value", &head.values, key, &head.key_tokens[key]),
    };
    let (projection, dim) = (&head.projections[which], screen.selection.dimension.min(made.ncols() - 1));
    let (input, result) = (projection.input_name, made[(token, dim)]);
    let Some(weight) = projection.weight.as_ref().filter(|_| !head.scrambled) else {
        let why = match head.scrambled {
            true => {
                "The projections were reshaped across tokens, so this vector was not made from this token's row.".into()
            }
            false => {
                format!("No matrix is involved: {name} is the {input} itself. {name}[{dim}] = {}", fixed(result, 3))
            }
        };
        pen.frame(&format!("{name} of {}", quoted(label))).padded().paragraph(1, &why, theme.text);
        return;
    };
    let (x, bias) = (row_of(&projection.input, token), projection.bias.as_ref().map(|bias| bias[dim]));
    let title = format!(
        "{name}[{dim}] of {} = {input} · column {dim} of W{}",
        quoted(label),
        if bias.is_some() { " + bias" } else { "" }
    );
    let mut inside = pen.frame(&title);
    let products: Vec<f32> = x.iter().zip(weight.column(dim).iter()).map(|(x, w)| x * w).collect();
    let decimals = if decimals_for(x.iter().chain(weight.iter()).copied()) == 0 { 0 } else { 3 };
    let selected = screen.selection.term.min(x.len() - 1);
    let rows = window(x.len(), inside.height().saturating_sub(if bias.is_some() { 4 } else { 3 }), selected);
    for (end, title) in [(5, "i".into()), (15, "row[i]".into()), (27, format!("W[i, {dim}]")), (39, "product".into())] {
        inside.right(end, 0, &title, theme.dim);
    }
    for (row, y) in rows.clone().zip(1..) {
        let style = if row == selected { theme.accent } else { theme.text };
        inside.right(5, y, &format!("{}{row}", if row == selected { "▸" } else { "" }), style);
        let line = format!(
            "{:>9} × {:>9} = {:>9}",
            fixed(x[row], decimals),
            fixed(weight[(row, dim)], decimals),
            fixed(products[row], decimals)
        );
        inside.right(39, y, &line, style);
    }
    let totals = [
        Some((format!("Σ of all {}", x.len()), products.iter().sum())),
        bias.map(|bias| ("+ bias".into(), bias)),
        Some((format!("= {name}[{dim}]"), result)),
    ];
    for ((label, value), y) in totals.into_iter().flatten().zip(rows.len() + 1..) {
        inside.right(29, y, &label, theme.dim);
        inside.right(39, y, &fixed(value, decimals), theme.strong);
    }

    let (mut matrix, scale) =
        (inside.part(TABLE, 0, usize::MAX, usize::MAX), Scale::around_zero(weight.iter().copied()));
    let spelled = weight.ncols() * 7 < matrix.width();
    let each = if spelled { 7 } else { (matrix.width().saturating_sub(1) / weight.ncols()).clamp(1, 3) };
    let columns = window(weight.ncols(), matrix.width().saturating_sub(1) / each, dim);
    matrix.put((dim.saturating_sub(columns.start)) * each + each / 2, 0, "▼", theme.accent);
    let result_row = rows.len() + 2 + usize::from(bias.is_some());
    let made_row = row_of(made, token);
    let lines = rows
        .clone()
        .map(|row| (row_of(weight, row), scale))
        .zip(1..)
        .chain([((made_row.clone(), Scale::around_zero(made_row.into_iter())), result_row)]);
    for ((numbers, scale), y) in lines {
        for (slot, column) in columns.clone().enumerate() {
            let (letter, style) = theme.cell(scale, numbers[column]);
            matrix.repeat(slot * each, y, each, letter, style);
            if spelled {
                matrix.right((slot + 1) * each - 1, y, &fixed(numbers[column], decimals.min(2)), style);
            }
        }
    }
    matrix.text(
        0,
        rows.len() + 1,
        &format!("↑ W, {} × {}   ↓ all of {name}", weight.nrows(), weight.ncols()),
        theme.dim,
    );
    let mut footer = pen.footer();
    let x = footer.text(TABLE - 1, 0, " W", theme.dim);
    strip::legend(&mut footer, x, 0, scale);
}
