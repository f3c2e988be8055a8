//! Rotary positions for one cell: each pair of dimensions as a dial, on which the query and the key have been turned.

use std::f32::consts::TAU;

use ratatui::style::{Modifier, Style};

use super::working;
use crate::inspect::{HeadTrace, Rotation};
use crate::language::{counted, t};
use crate::scenario::PanelName;
use crate::ui::labels::{fixed, quoted};
use crate::ui::widgets::braille::{Canvas, Dot};
use crate::ui::{Hit, Landmark, Pen, Screen};

/// Lines of text for each dial: its name above it, and its numbers below.
const CAPTION: usize = 4;
const NARROWEST: usize = 18;

/// One pair of a query or a key.
struct Hand {
    before: [f32; 2],
    after: [f32; 2],
    /// In radians.
    turn: f32,
    name: &'static str,
    style: Style,
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    pen.mark(Landmark::Panel(PanelName::Rotation));
    let Some(rotation) = &head.rotation else {
        return pen.empty_frame(t("Rotation"), t("Only self-attention is turned. Press } or { for another head."));
    };
    let (query, key) = screen.selection.cell(head);
    let mut inside =
        pen.frame(&t!("{}Pairs of dimensions, turned by position", super::head_name(screen, head, pen.width())));
    let heading = [
        (t!("q: {} at position {query}", quoted(&head.query_tokens[query]), query), theme.series(1)),
        (t!("   k: {} at position {key}", quoted(&head.key_tokens[key]), key), theme.series(0)),
        (t!("   {} apart", query.abs_diff(key)), theme.strong),
    ];
    inside.spans(1, 0, &heading);
    inside.hit(0, 0, usize::MAX, 1, Hit::Cell(query, key));

    let pairs = rotation.angles.len();
    let mut field = inside.below(1 + usize::from(inside.height() >= 16));
    let columns = (field.width() / NARROWEST).clamp(1, pairs);
    let rows = pairs.div_ceil(columns).min((field.height() / (CAPTION + 5)).max(1));
    let columns = columns.min(pairs.div_ceil(rows));
    let [width, height] = [field.width() / columns, field.height() / rows];
    let terms = working::terms(head, query, key);
    let shown = (rows * columns).min(pairs);
    // Where they do not all fit, they are taken from across the range, fast to slow.
    for slot in 0..shown {
        let pair = slot * pairs / shown;
        let added = if screen.hides_working() { "?".into() } else { fixed(terms[pair] + terms[pair + pairs], 2) };
        let hands = hands(&field, head, rotation, (query, key), pair);
        let mut tile = field.part(slot % columns * width, slot / columns * height, width, height);
        dial(&mut tile, &hands, pair, rotation, &added);
    }
    let sum = if screen.hides_working() { "?".into() } else { fixed(terms.iter().sum(), 2) };
    let some = if shown < pairs { t!(" ({shown} shown)", shown) } else { String::new() };
    let unturned = terms.len() - 2 * pairs;
    let some = if unturned > 0 { t!("{some} and {unturned} dims that do not turn", some, unturned) } else { some };
    let x =
        pen.footer().text(0, 0, &t!(" q·k = {sum}, over {}{some} ", counted(pairs, "pair"), sum, some), theme.accent);
    pen.footer().first_that_fits(
        x + 1,
        0,
        &[t(" dotted: before turning · solid: after "), t(" dotted: before ")],
        theme.dim,
    );
}

fn hands(pen: &Pen, head: &HeadTrace, rotation: &Rotation, (query, key): (usize, usize), pair: usize) -> [Hand; 2] {
    let dimensions = [pair, pair + rotation.angles.len()];
    let parts = [("q", &rotation.queries, &head.queries, query, 1), ("k", &rotation.keys, &head.keys, key, 0)];
    parts.map(|(name, before, after, position, series)| Hand {
        before: dimensions.map(|dimension| before[(position, dimension)]),
        after: dimensions.map(|dimension| after[(position, dimension)]),
        turn: (position as f64 * rotation.angles[pair]) as f32,
        name,
        style: pen.theme.series(series),
    })
}

fn degrees(radians: f32) -> String {
    let degrees = radians.to_degrees();
    format!(
        "{}°",
        fixed(
            degrees,
            if degrees >= 10.0 || degrees == 0.0 {
                0
            } else if degrees >= 0.1 {
                1
            } else {
                3
            }
        )
    )
}

/// Each dial has its own scale: the longer hand reaches the rim.
fn dial(pen: &mut Pen, hands: &[Hand; 2], pair: usize, rotation: &Rotation, added: &str) {
    let theme = pen.theme;
    let rows = pen
        .height()
        .saturating_sub(CAPTION + usize::from(pen.height() > CAPTION + 6))
        .min((pen.width() / 2).saturating_sub(1))
        .max(1);
    let mut pen = pen.middle(usize::MAX, rows + CAPTION);
    let middle = pen.width() / 2;
    pen.centred(middle, 0, &t!("dims {pair} and {}", pair + rotation.angles.len(), pair), theme.strong);
    pen.centred(middle, rows + 1, &t!("{} a position", degrees(rotation.angles[pair] as f32)), theme.dim);
    let turns = hands.each_ref().map(|hand| (format!("{} {} ", hand.name, degrees(hand.turn)), hand.style));
    let width: usize = turns.iter().map(|(text, _)| text.chars().count()).sum();
    pen.spans((middle + 1).saturating_sub(width / 2), rows + 2, &turns);
    pen.centred(middle, rows + 3, &t!("adds {added}", added), theme.text);

    let mut face = pen.part(0, 1, usize::MAX, rows);
    let radius = 2.0 * rows as f32 - 1.0;
    let longest = hands.iter().map(|hand| hand.after[0].hypot(hand.after[1])).fold(f32::MIN_POSITIVE, f32::max);
    let dot = |[x, y]: [f32; 2]| -> Dot {
        let across = 2.0 * middle as f32 + x / longest * radius;
        let down = 2.0 * rows as f32 - 0.5 - y / longest * radius;
        (across.round() as usize, down.round() as usize)
    };
    let mut canvas = Canvas::new(face.width(), rows);
    for angle in (0..36).map(|part| TAU * part as f32 / 36.0) {
        let rim = dot([longest * angle.cos(), longest * angle.sin()]);
        canvas.segment(rim, rim, theme.border);
    }
    for hand in hands {
        canvas.dotted(dot([0.0; 2]), dot(hand.before), 3, hand.style);
    }
    for hand in hands {
        canvas.segment(dot([0.0; 2]), dot(hand.after), hand.style);
    }
    canvas.draw(&mut face);
    for hand in hands {
        let (x, y) = dot(hand.after);
        face.put(x / 2, y / 4, hand.name, hand.style.add_modifier(Modifier::BOLD));
    }
}
