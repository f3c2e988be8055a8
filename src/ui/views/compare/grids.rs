//! Each variant's answer and grid for the same input.

use std::cmp::Reverse;

use crate::controller::Compared;
use crate::language::t;
use crate::scenario::Cells;
use crate::ui::widgets::{answer, chart, grid, strip, thumbnail};
use crate::ui::{Hit, Pen, Scale, Screen, window};

/// A name, and a grid of three lines.
const LEAST_TILE: (usize, usize) = (7, 4);

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let compared = &screen.snapshot.inspection.compared;
    let input = snapshot.inspection.input_text();
    // Recordings hold whatever inputs their scripts chose.
    let is_shared = !input.is_empty() && compared.iter().all(|one| one.trace.recorded_at.is_none());
    let mut inside = pen.frame(&if is_shared { t!("Same input: {input}", input) } else { t("Attention").into() });
    let (columns, rows) = tiling(compared.len().max(1), inside.width(), inside.height());
    let width = inside.width().saturating_sub(1) / columns;
    let height = inside.height() / rows;
    let selected = compared.iter().position(|other| snapshot.branches[other.branch].name == snapshot.branch().name);
    for (slot, index) in window(compared.len(), rows * columns, selected.unwrap_or(0)).enumerate() {
        let x = 1 + slot % columns * width;
        let y = slot / columns * height;
        tile(&mut inside.part(x, y, width.saturating_sub(1), height), screen, &compared[index]);
    }
    let mut footer = pen.footer();
    let x = strip::legend(&mut footer, 0, 0, Scale::Share);
    let verb = screen.head().map_or(t("writing"), |head| head.row_verb());
    let axes = [t!(" rows: {verb} · columns: looking at ", verb), t!(" ↓ {verb} → looking at ", verb)];
    footer.first_that_fits(x, 0, &axes, theme.dim);
}

/// The columns and rows that give the largest grids.
fn tiling(count: usize, width: usize, height: usize) -> (usize, usize) {
    let grid_size = |rows: usize| (width / count.div_ceil(rows)).min(3 * (height / rows).saturating_sub(1));
    let rows = (1..=(height / LEAST_TILE.1).max(1)).min_by_key(|&rows| Reverse(grid_size(rows))).unwrap_or(1);
    (count.div_ceil(rows).min((width / LEAST_TILE.0).max(1)), rows)
}

fn tile(pen: &mut Pen, screen: Screen, compared: &Compared) {
    let series = screen.snapshot.series(compared.branch);
    let theme = pen.theme;
    let branch = &screen.snapshot.branches[compared.branch];
    let trace = &compared.trace;
    let has_read = !trace.prefix.is_empty();
    pen.hit(0, 0, usize::MAX, 1, Hit::Branch(compared.branch));
    let name = [(chart::mark(series), theme.series(series)), (" ", theme.text), (&branch.name, theme.strong)];
    let end = pen.spans(0, 0, &name);
    let (x, y) = if pen.height() > 5 && pen.width() < end + 20 { (0, 1) } else { (end + 1, 0) };
    if let Some(task) = &branch.setup.task
        && has_read
        && pen.width() >= x + 5
    {
        pen.spans(x, y, &answer::written(&compared.answer, &task.tokenizer, theme, pen.width() - x));
    }

    let mut pen = pen.below(y + 1);
    let Some(head) = screen.selection.head_in(trace) else {
        let why = match pen.width() {
            _ if !has_read && !branch.setup.can.run => t("no weights yet"),
            _ if !has_read => t("cannot read this input"),
            ..9 => t("no grid"),
            _ => t("no attention"),
        };
        pen.paragraph(0, why, theme.dim);
        return;
    };
    let weights = screen.grid(head, Cells::Weights);
    if pen.width() >= 8 + head.key_tokens.len() && pen.height() > head.query_tokens.len() {
        grid::draw(&mut pen, &weights, screen.selection.cell(head));
    } else {
        thumbnail::labelled(&mut pen, &weights);
    }
}
