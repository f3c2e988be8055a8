//! Attention as lines between two rows of tokens. The selected query's lines are as strong as its weights.

use super::braille::Canvas;
use super::grid;
use super::token_row::TokenRow;
use crate::language::t;
use crate::ui::{GridData, Hit, Landmark, Pen};

/// Another query's line is drawn, faintly, from this weight on.
const WORTH_A_LINE: f32 = 0.3;

pub fn panel(pen: &mut Pen, title: &str, data: &GridData, (query, key): (usize, usize)) {
    let theme = pen.theme;
    let head = data.head;
    let weights = data.row(query);
    let mut inside = pen.frame(title);
    let columns = 1..inside.width().saturating_sub(1);
    let queries = TokenRow::new(&head.query_tokens, columns.clone(), 2, query);
    let keys = TokenRow::new(&head.key_tokens, columns, 2, key);
    let heading = usize::from(inside.height() >= 9);
    let key_row = inside.height().saturating_sub(2 + heading);
    if heading > 0 {
        inside.text(1, 0, head.row_verb(), theme.dim);
        inside.text(1, key_row + 2, t("looking at"), theme.dim);
    }
    queries.draw_labels(&mut inside, heading, |index| theme.label(index == query));
    keys.draw_labels(&mut inside, key_row, |index| theme.line(index == key && !data.hidden));
    keys.draw_weights(&mut inside, key_row + 1, data, query);
    for index in queries.shown.clone() {
        inside.hit(queries.start(index), heading, queries.pitch, 1, Hit::Query(index));
    }
    let mut between = inside.part(0, heading + 1, usize::MAX, key_row.saturating_sub(heading + 1));
    draw_lines(&mut between, data, &queries, &keys, query);
    for index in keys.shown.clone() {
        inside.hit(keys.start(index), key_row.saturating_sub(1), keys.pitch, 3, Hit::Cell(query, index));
        inside.hit(keys.start(index), key_row, keys.pitch, 2, Landmark::Key(index));
    }
    if let Some(note) = keys.weight_out_of_sight(&weights) {
        pen.right(pen.width().saturating_sub(2), 0, &note, theme.dim);
    }
    grid::footer(&mut pen.footer(), data, Some((query, key)), &[]);
}

fn draw_lines(pen: &mut Pen, data: &GridData, queries: &TokenRow, keys: &TokenRow, selected: usize) {
    let bottom = (4 * pen.height()).saturating_sub(1);
    let ends = |query: usize, key: usize| ((2 * queries.x(query) + 1, 0), (2 * keys.x(key) + 1, bottom));
    let mut canvas = Canvas::new(pen.width(), pen.height());
    // With no colour, they could not be told from the selected query's.
    for query in queries.shown.clone().filter(|&query| query != selected && pen.theme.has_colour()) {
        for key in keys.shown.clone().filter(|&key| data.get(query, key).is_some_and(|weight| weight >= WORTH_A_LINE)) {
            let (from, to) = ends(query, key);
            canvas.dotted(from, to, 3, pen.theme.border);
        }
    }
    canvas.draw(pen);

    // A cell has one colour, so the strongest line goes on last.
    let mut canvas = Canvas::new(pen.width(), pen.height());
    let mut own: Vec<(usize, f32)> =
        keys.shown.clone().filter_map(|key| Some((key, data.get(selected, key)?))).collect();
    own.sort_by(|a, b| a.1.total_cmp(&b.1));
    for (key, weight) in own.into_iter().filter(|(_, weight)| *weight >= 0.015) {
        let (from, to) = ends(selected, key);
        canvas.weighted(from, to, weight, pen.theme.wire(weight));
    }
    canvas.draw(pen);
}
