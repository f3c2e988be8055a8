//! One token through multi-head attention: every head reads all of it, and their contexts are joined again.

use nalgebra::DMatrix;

use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Cells, Hidden};
use crate::ui::labels::quoted;
use crate::ui::widgets::map::wires::wire;
use crate::ui::widgets::{strip, thumbnail};
use crate::ui::{Hit, Pen, Scale, Screen, window};

/// All but the heads' grids.
const OTHER_ROWS: usize = 8;

/// `output` is the sublayer's: [tokens, d_model].
pub fn draw(pen: &mut Pen, screen: Screen, selected: &HeadTrace, output: &DMatrix<f32>) {
    let theme = pen.theme;
    let (query, _) = screen.selection.cell(selected);
    let trace = &screen.snapshot.inspection.trace;
    let heads: Vec<&HeadTrace> = trace.heads.iter().filter(|head| head.id.attention == selected.id.attention).collect();
    let row = |matrix: &DMatrix<f32>| matrix.row(query).iter().copied().collect::<Vec<f32>>();
    let joined: Vec<f32> = heads.iter().flat_map(|head| row(&head.context)).collect();
    let scale = Scale::around_zero(joined.iter().copied());
    let shown = window(heads.len(), (pen.width() / 8).max(1), selected.id.head);
    let width = pen.width() / shown.len();
    let middle = pen.width() / 2;
    let grid_rows = pen.height().saturating_sub(OTHER_ROWS).min(width);
    let context_row = 3 + grid_rows;

    for (head, left) in heads[shown.clone()].iter().zip((0..).step_by(width.max(1))) {
        let x = left + width.saturating_sub(2) / 2;
        wire(pen, &[(middle, 0), (middle, 1), (x, 1), (x, 2)], theme.dim);
        wire(
            pen,
            &[(x, context_row), (x, context_row + 1), (middle, context_row + 1), (middle, context_row + 2)],
            theme.dim,
        );
        let mut own = pen.part(left, 2, width.saturating_sub(1), grid_rows + 2);
        own.repeat(0, 0, usize::MAX, " ", theme.text);
        own.centred(x - left, 0, &t!("head {}", head.id.head), theme.label(head.id == selected.id));
        thumbnail::draw(&mut own.part(0, 1, usize::MAX, grid_rows), &screen.grid(head, Cells::Weights));
        own.repeat(0, grid_rows + 1, usize::MAX, " ", theme.text);
        if !screen.hides(Hidden::Context) {
            centred_strip(&mut own, grid_rows + 1, &row(&head.context), scale);
        }
        own.mark(Hit::Head(head.id));
    }
    let token = quoted(&selected.query_tokens[query]);
    vector(pen, 0, &t!("row {token} comes in", token), &row(&selected.projections.query.input));
    let join = if shown.len() < heads.len() {
        t!("all {} side by side", heads.len())
    } else {
        t("contexts side by side").into()
    };
    pen.put(middle, context_row + 3, "▼", theme.dim);
    vector(pen, context_row + 2, &join, &joined);
    pen.text(middle + 2, context_row + 3, t("× Wo mixes them"), theme.dim);
    vector(pen, context_row + 4, t("added to the stream"), &row(output));
}

/// A strip in the middle, with its name on the left and its length on the right.
fn vector(pen: &mut Pen, y: usize, name: &str, values: &[f32]) {
    let side = 22.min(pen.width() / 3);
    let room = pen.width().saturating_sub(2 * side);
    let theme = pen.theme;
    pen.part(0, y, side, 1).text(0, 0, name, theme.text);
    pen.text(pen.width() - side + 1, y, &t!("{} numbers", values.len()), pen.theme.dim);
    centred_strip(&mut pen.part(side, y, room, 1), 0, values, Scale::around_zero(values.iter().copied()));
}

fn centred_strip(pen: &mut Pen, y: usize, values: &[f32], scale: Scale) {
    let shown = values.len().min(strip::capacity(pen, pen.width()));
    let width = if pen.theme.has_colour() { strip::used_width(shown, pen.width()) } else { shown };
    strip::draw(pen, (pen.width() - width) / 2, y, width, &values[..shown], scale);
    if shown < values.len() {
        pen.put(pen.width().saturating_sub(1), y, "…", pen.theme.dim);
    }
}
