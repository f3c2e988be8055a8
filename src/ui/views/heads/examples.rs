//! One head's strongest cell in each line of a file, and where it looks over them all.

use itertools::Itertools;

use crate::controller::Snapshot;
use crate::inspect::{HeadExamples, HeadTrace};
use crate::language::{counted, t};
use crate::nn::Side;
use crate::text::percent;
use crate::ui::words::examples::{Piece, pieces};
use crate::ui::{GETTING_READY, Pen, Screen, Selection, split_bottom, token_label, window};

/// Where the text starts, after the weight and the line.
const LEFT: usize = 14;
const LISTED: usize = 8;

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace, selected: usize) {
    let theme = pen.theme;
    let Some(sightings) = &screen.snapshot.details.examples else {
        return pen.empty_frame(&head.full_name(), t(GETTING_READY));
    };
    let (prompts, found) = (&sightings.asked.prompts, &sightings.found);
    let lines = if sightings.done() < prompts.rows.len() {
        t!("{} of {}", found.inputs, counted(prompts.rows.len(), "line"))
    } else {
        counted(found.inputs, "line")
    };
    let [top, bottom] = split_bottom(pen.area(), 3);
    let mut own = pen.at(top);
    let mut inside = own.frame(&t!("{}, in {lines} of {}", head.id.short_name(), prompts.file, lines));
    inside.text(2, 0, t("weight line"), theme.dim);
    let gap = screen.snapshot.inspection.setup.tokenizer.gap(Side::Source);
    let around = (inside.width().saturating_sub(LEFT) / 24).max(1);
    let [query, key] = [theme.accent, theme.series(1).add_modifier(ratatui::style::Modifier::UNDERLINED)];
    let selected = selected.min(found.strongest.len().saturating_sub(1));
    for (index, y) in window(found.strongest.len(), inside.height().saturating_sub(1), selected).zip(1..) {
        let cell = &found.strongest[index];
        inside.pointer(y, index == selected);
        inside.right(8, y, &format!("{:.2}", cell.weight), theme.label(index == selected));
        inside.right(LEFT - 1, y, &prompts.rows[cell.input].line.to_string(), theme.dim);
        let styled = |(text, piece): (String, Piece)| match piece {
            Piece::Plain => (text, theme.text),
            Piece::Key => (text, key),
            Piece::Query => (format!("[{text}]"), query),
            Piece::Both => (format!("[{text}]"), key),
        };
        inside.spans(LEFT, y, &pieces(cell, gap, around).into_iter().map(styled).collect_vec());
    }
    let left_out = if sightings.left_out > 0 { t!(" · {} left out", sightings.left_out) } else { String::new() };
    let legend = [
        (" ", theme.dim),
        (t("[query]"), query),
        (" → ", theme.dim),
        (t("key"), key),
        (t(" · no first token or markers"), theme.dim),
        (&left_out, theme.dim),
        (" ", theme.dim),
    ];
    own.footer().spans(0, 0, &legend);
    summary(&mut pen.at(bottom), found);
}

fn summary(pen: &mut Pen, found: &HeadExamples) {
    let tokens = |shares: Vec<(&String, f64)>| {
        shares.into_iter().map(|(token, share)| (token_label(token), share)).collect_vec()
    };
    let distances =
        found.distances(LISTED).into_iter().map(|(distance, share)| (format!("{distance}:"), share)).collect();
    let lines = [
        (t("looks from"), tokens(found.looks_from(LISTED))),
        (t("looks at"), tokens(found.looks_at(LISTED))),
        (t("tokens back"), distances),
    ];
    for (y, (name, shares)) in lines.into_iter().filter(|(_, shares)| !shares.is_empty()).enumerate() {
        pen.text(1, y, name, pen.theme.dim);
        let spans = shares
            .into_iter()
            .flat_map(|(label, share)| [(label, pen.theme.text), (format!(" {}  ", percent(share)), pen.theme.dim)])
            .collect_vec();
        pen.spans(LEFT, y, &spans);
    }
}

/// Selects its line and its cell. False if there is no such example yet.
pub fn open(index: usize, selection: &mut Selection, snapshot: &Snapshot) -> bool {
    let Some(sightings) = &snapshot.details.examples else { return false };
    let Some(cell) = sightings.found.strongest.get(index).or(sightings.found.strongest.last()) else { return false };
    selection.wanted_input = Some(sightings.asked.prompts.rows[cell.input].probe());
    (selection.query, selection.key, selection.head) = (cell.query, Some(cell.key), Some(sightings.asked.head));
    selection.switches.whole_words = false;
    true
}
