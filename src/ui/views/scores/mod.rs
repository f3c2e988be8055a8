//! Scores: the arithmetic behind one row of a grid, one cell, and one number of q, k or v.

mod arrows;
mod blocks;
mod columns;
mod largest_terms;
mod numbers;
mod plane;
mod product;
mod rotation;
mod row;
mod state;
mod table;
mod terms;
mod working;

pub use state::{Depth, ScoresView};

use super::View;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Cells, Hidden, PanelName, Picture};
use crate::ui::labels::quoted;
use crate::ui::widgets::{grid, map};
use crate::ui::{Landmark, Pen, Screen, split_bottom, split_left};

fn draw(pen: &mut Pen, screen: Screen) {
    let depth = screen.views.scores.depth;
    let Some(head) = screen.head() else { return without_head(pen, screen) };
    if !head.has_scores() {
        return pen.empty_frame(
            t("Scores"),
            t("The arithmetic needs the queries and the keys, and only the weights were recorded."),
        );
    }
    let picture = screen.selection.picture_among(screen.views.scores.pictures(screen.snapshot));
    let as_arrows = picture == Picture::Arrows;
    let main = match picture {
        Picture::Arrows => arrows::draw,
        Picture::Blocks => blocks::draw,
        Picture::Rotation => rotation::draw,
        _ => row_in_context,
    };
    let rest = map::small_beside(pen, screen);
    let pen = &mut pen.at(rest);
    match (depth, screen.snapshot.inspection.setup.typed_numbers()) {
        (Depth::Terms, _) => terms::draw(pen, screen, head),
        (Depth::Product, _) if head.projections.query.input.is_empty() => {
            pen.empty_frame(t("Row × matrix"), t("This needs the model's own matrices, and they were not recorded."));
        }
        (Depth::Product, _) => product::draw(pen, screen, head),
        (_, Some(config)) => {
            let wanted = numbers::height(config);
            let least = if as_arrows { 24 } else { head.keys.nrows() + 5 };
            let has_room = pen.height() >= wanted + least && screen.shows(PanelName::Numbers);
            let rows = if depth == Depth::Numbers || has_room {
                wanted.min(pen.height().saturating_sub(least).max(pen.height() / 2))
            } else {
                0
            };
            let [top, bottom] = split_bottom(pen.area(), pen.height() - rows);
            if rows > 0 {
                numbers::draw(&mut pen.at(top), screen, config);
            }
            main(&mut pen.at(bottom), screen, head);
        }
        _ => main(pen, screen, head),
    }
}

/// A worked example whose numbers overflow must still let them be changed back.
fn without_head(pen: &mut Pen, screen: Screen) {
    let mut rest = pen.area();
    if let Some(config) = screen.snapshot.inspection.setup.typed_numbers() {
        let top;
        [top, rest] = split_bottom(rest, pen.height().saturating_sub(numbers::height(config)).max(5));
        numbers::draw(&mut pen.at(top), screen, config);
    }
    pen.at(rest).empty_frame(t("Scores"), screen.no_head());
}

/// Where there is room, the grid that the row comes from and the cell's dimensions stand below it.
fn row_in_context(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let spare = pen.height().saturating_sub(head.keys.nrows() + 8);
    if spare < (head.queries.nrows() + 3).min(12)
        || screen.selection.maximized.is_some()
        || !screen.shows(PanelName::Attention)
    {
        return row::draw(pen, screen, head);
    }
    let [top, bottom] = split_bottom(pen.area(), spare);
    row::draw(&mut pen.at(top), screen, head);
    let [left, right] = split_left(
        bottom,
        if pen.width() >= 120 && screen.shows(PanelName::Terms) {
            pen.width() - 76.max(pen.width() / 2)
        } else {
            pen.width()
        },
    );
    let weights = screen.grid(head, Cells::Weights);
    pen.at(left).mark(Landmark::Panel(PanelName::Attention));
    grid::panel(&mut pen.at(left), t("The row in its grid"), &weights, screen.selection.cell(head));
    if !right.is_empty() {
        terms::draw(&mut pen.at(right), screen, head);
    }
}

fn formula(screen: Screen, head: &HeadTrace) -> String {
    if screen.hides(Hidden::Formula) { t("score = ?").into() } else { head.formula() }
}

/// The head's name, in as much detail as the model and the room call for.
fn head_name(screen: Screen, head: &HeadTrace, width: usize) -> String {
    match screen.snapshot.inspection.trace.heads.len() {
        1 => String::new(),
        _ if width < 100 => format!("{} ─ ", head.id.short_name()),
        _ => format!("{} ─ ", head.id),
    }
}

/// The selected cell, in words.
fn pair(screen: Screen, head: &HeadTrace) -> String {
    let (query, key) = screen.selection.cell(head);
    t!("{} looking at {}", quoted(&head.query_tokens[query]), quoted(&head.key_tokens[key]))
}
