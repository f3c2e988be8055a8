//! Scores: the arithmetic behind one row of a grid, one cell, and one number of q, k or v.

pub mod numbers;
mod product;
mod row;
mod terms;
mod working;

use super::{Depth, Pen, Screen, split_bottom};
use crate::model::HeadTrace;
use crate::scenario::{Hidden, ModelSpec};

pub fn draw(pen: &mut Pen, screen: Screen) {
    let (style, depth) = (pen.theme.dim, screen.selection.depth);
    let Some(head) = screen.head() else {
        pen.frame("Scores").padded().paragraph(1, screen.no_head(), style);
        return;
    };
    match (depth, &screen.scene.look.setup.model.spec) {
        (Depth::Terms, _) => terms::draw(pen, screen, head),
        (Depth::Product, _) => product::draw(pen, screen, head),
        (_, ModelSpec::Worked(spec)) => {
            let (wanted, table) = (numbers::height(spec), head.keys.nrows() + 5);
            let rows = if depth == Depth::Numbers || pen.height() >= wanted + table {
                wanted.min(pen.height().saturating_sub(table).max(pen.height() / 2))
            } else {
                0
            };
            let [top, bottom] = split_bottom(pen.area(), pen.height() - rows);
            (rows > 0).then(|| numbers::draw(&mut pen.at(top), screen, spec));
            row::draw(&mut pen.at(bottom), screen, head);
        }
        _ => row::draw(pen, screen, head),
    }
}

fn formula(screen: Screen, head: &HeadTrace) -> String {
    if screen.hides(Hidden::Formula) { "score = ?".into() } else { head.formula() }
}

/// The head's name, in as much detail as the model and the room call for.
fn head_name(screen: Screen, head: &HeadTrace, width: usize) -> String {
    match screen.scene.look.trace.heads.len() {
        1 => String::new(),
        _ if width < 100 => format!("{} ─ ", super::heads::short_name(head.id)),
        _ => format!("{} ─ ", head.id),
    }
}
