//! Every head as a small grid under its caption.

use std::ops::Range;

use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Hidden, PanelName};
use crate::text::{Width, grouped};
use crate::ui::labels::pointed;
use crate::ui::widgets::{strip, thumbnail};
use crate::ui::{Caption, Hit, Landmark, Pen, Scale, Screen, Sort, sorted_heads, window};

/// A caption's three lines, and a grid of three.
const LEAST_TILE: (usize, usize) = (19, 6);
const AXES: &str = " rows: writing or reading · columns: looking at ";

/// No target: it tells the arrow keys how the heads were laid out.
#[derive(Clone, Copy)]
pub struct TilesInRow(pub usize);

pub fn draw(pen: &mut Pen, screen: Screen, selected: &HeadTrace) {
    let heads = &screen.snapshot.inspection.trace.heads;
    let sort = screen.selection.sort;
    let order = sorted_heads(screen.snapshot, sort);
    let per_layer = heads.iter().filter(|head| head.id.attention == selected.id.attention).count();
    let room = (pen.width().saturating_sub(3), pen.height().saturating_sub(2));
    let (columns, rows) = tiling(heads.len(), per_layer, room);
    let at = order.iter().position(|&index| heads[index].id == selected.id).unwrap_or(0);
    let shown_rows = window(heads.len().div_ceil(columns), rows, at / columns);
    let shown = shown_rows.start * columns..heads.len().min(shown_rows.end * columns);

    let title = screen.switched_title(&title(&shown, heads.len(), screen), screen.views.heads.small_cells());
    pen.mark(Landmark::Panel(PanelName::Heads));
    let mut inside = pen.frame(&title);
    let width = room.0 / columns;
    let height = room.1 / rows;
    inside.hit(0, 0, 0, 0, TilesInRow(columns));
    for (slot, &index) in order[shown].iter().enumerate() {
        let x = 1 + slot % columns * width;
        let y = slot / columns * height;
        inside.hit(x, y, width, height, Hit::Head(heads[index].id));
        let mut pen = inside.part(x, y, width.saturating_sub(1), height - usize::from(height > 8));
        tile(&mut pen, screen, index, heads[index].id == selected.id);
    }
    if title.width() + t(AXES).width() + 6 <= pen.width() {
        pen.right(pen.width() - 2, 0, t(AXES), pen.theme.dim);
    }
    legend(&mut pen.footer(), screen);
}

/// Columns and rows of tiles: the largest tiles that show every head, or else as many as fit.
fn tiling(count: usize, per_layer: usize, (width, height): (usize, usize)) -> (usize, usize) {
    let most_columns = (width / LEAST_TILE.0).max(1);
    let most_rows = (height / LEAST_TILE.1).max(1);
    let merit = |columns: &usize| {
        let rows = count.div_ceil(*columns);
        let grid = (width / columns - 1).min(3 * (height / rows).saturating_sub(3));
        // Rows that hold whole layers are easier to read.
        (
            rows <= most_rows,
            columns.is_multiple_of(per_layer) || per_layer.is_multiple_of(*columns),
            if rows <= most_rows { grid } else { *columns },
        )
    };
    let columns = (1..=most_columns.min(count)).max_by_key(merit).unwrap_or(1);
    (columns, count.div_ceil(columns).min(most_rows))
}

fn title(shown: &Range<usize>, count: usize, screen: Screen) -> String {
    let which = if shown.len() < count {
        t!("Heads {}–{} of {count}", shown.start + 1, shown.end, count)
    } else {
        t!("All {count} heads", count)
    };
    match screen.selection.sort {
        Sort::Model => screen
            .snapshot
            .inspection
            .subtraction()
            .map_or(which.clone(), |own| t!("{which}, minus {}", own.minus, which)),
        Sort::By(measure) => t!("{which}, by {}", measure.label(), which),
        Sort::Muted => t!("{which}, the most missed first", which),
    }
}

fn tile(pen: &mut Pen, screen: Screen, index: usize, is_selected: bool) {
    let theme = pen.theme;
    let head = &screen.snapshot.inspection.trace.heads[index];
    let style = if is_selected { theme.selected } else { theme.strong };
    let mut end = pen.text(0, 0, &pointed(head.id.short_name(), is_selected), style);
    if !head.interventions.is_empty() {
        end = pen.text(end + 1, 0, if head.is_muted() { t("off") } else { t("set") }, theme.bad);
    }
    // Where tiles are low and wide, the caption gives a line to the grid.
    let lines = match (screen.shows(PanelName::Measures), pen.height() < 9 && pen.width() >= 34) {
        (false, _) => 1,
        (true, true) => 2,
        (true, false) => 3,
    };
    if lines > 1 {
        pen.hit(0, 1, usize::MAX, lines - 1, crate::ui::Landmark::Panel(PanelName::Measures));
    }
    if lines > 1 && !screen.hides(Hidden::Weights) {
        let Caption { pattern, entropy, muted } = Caption::as_sorted(screen, index);
        let (x, y) = if lines == 2 { (end + 2, 0) } else { (0, 2) };
        let choices = match muted {
            Some(muted) => {
                vec![t!("if muted {muted} · entropy {entropy}", muted, entropy), t!("if muted {muted}", muted)]
            }
            None => vec![t!("entropy {entropy}", entropy)],
        };
        pen.text(0, 1, &pattern, theme.text);
        pen.first_that_fits(x, y, &choices, theme.dim);
    }
    thumbnail::labelled(&mut pen.below(lines), &screen.switched_grid(head, screen.views.heads.small_cells()));
}

fn legend(pen: &mut Pen, screen: Screen) {
    let mut meaning = String::from(t(" if muted: whole answers right without that head "));
    if pen.width() > 130
        && let Some(all) = screen.snapshot.evaluation()
    {
        meaning += &t!("· measured on {} examples at step {} ", grouped(all.total.examples as usize), all.step);
    }
    if screen.snapshot.inspection.subtraction().is_some() {
        pen.text(
            0,
            0,
            t(" moved: the share of a row's weight that went elsewhere · each grid has its own scale "),
            pen.theme.dim,
        );
        return;
    }
    let x = strip::legend(pen, 0, 0, Scale::Share);
    if screen.shows(PanelName::Measures) && screen.snapshot.inspection.setup.trains_whole() {
        pen.text(x, 0, &meaning, pen.theme.dim);
    }
}
