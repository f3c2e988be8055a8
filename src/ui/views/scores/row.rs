//! One query against every key: the table, the selected cell's terms under it, and the next token.

use super::{largest_terms, table, working};
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::nn::Side;
use crate::scenario::{Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{fixed, label_within, quoted};
use crate::ui::widgets::strip;
use crate::ui::{HIDDEN, Landmark, Pen, Screen, window};

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (query, key) = screen.selection.cell(head);
    let count = head.keys.nrows();
    let name = super::head_name(screen, head, pen.width());
    let token = quoted(&head.query_tokens[query]);
    let asker = if head.is_writing() { t!("writing {token}", token) } else { t!("{token} asks", token) };
    let row = if screen.is_minimal() { String::new() } else { t!(" (row {query})", query) };
    let title = format!("{name}{asker}{row} ─ {}", super::formula(screen, head));
    pen.mark(Landmark::Panel(PanelName::Table));
    let mut inside = pen.frame(&title);
    // The keys and the terms share what the table's other lines and the rule between them leave.
    let room = inside.height().saturating_sub(table::OTHER_LINES + 1);
    let term_lines = match room.checked_sub(count) {
        _ if !screen.shows(PanelName::Terms) => 0,
        Some(spare @ 1..) => spare,
        _ => (room / 4).min(3),
    };
    let below_table = if term_lines > 0 { term_lines + 1 } else { 0 };
    let keys = window(count, inside.height().saturating_sub(table::OTHER_LINES + below_table), key);
    table::draw(&mut inside, screen, head, &keys);

    let rule = 1 + table::OTHER_LINES + keys.len();
    if term_lines > 0 && rule + 1 < pen.height() {
        terms(&mut pen.part(0, rule, usize::MAX, below_table), screen, head);
    }
    if !screen.is_minimal() {
        next_token(&mut pen.footer(), screen, head, query);
    }
}

/// A rule across the frame, and the selected cell's terms under it.
fn terms(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    let width = pen.width();
    pen.mark(Landmark::Panel(PanelName::Terms));
    pen.repeat(0, 0, width, "─", theme.border);
    pen.put(0, 0, "├", theme.border);
    pen.put(width - 1, 0, "┤", theme.border);
    let mut rule = pen.part(0, 0, width - 1, 1);
    let x = rule.text(1, 0, &t!(" {}, term by term ", super::pair(screen, head)), theme.strong);
    if let Some(exception) = working::exception(head)
        && !screen.hides(Hidden::Formula)
        && !screen.hides(Hidden::Model)
    {
        rule.text(x + 1, 0, &format!(" {exception} "), theme.bad);
    } else if head.group.len() > 1 {
        rule.text(x + 1, 0, &t!(" heads {}–{} share k and v ", head.group.start, head.group.end - 1), theme.dim);
    }
    let mut pen = pen.part(2, 1, width.saturating_sub(4), usize::MAX);
    if screen.hides_working() {
        pen.text(0, 0, t(HIDDEN), theme.dim);
    } else {
        largest_terms::draw(&mut pen, head, screen.selection.cell(head));
    }
}

fn next_token(pen: &mut Pen, screen: Screen, head: &HeadTrace, query: usize) {
    const BAR: usize = 16;
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let position = head.output_position(query).filter(|position| *position < inspection.trace.probabilities.nrows());
    let Some(position) = position else { return };
    let mut x = pen.text(0, 0, t(" next token "), theme.strong);
    for (id, chance) in inspection.trace.likeliest(position, 6) {
        let label = label_within(inspection.setup.tokenizer.token(Side::Target, id), 14);
        let cells = (chance * BAR as f32).ceil() as usize;
        if x + label.width() + cells + 9 > pen.width() {
            continue;
        }
        let (style, tick) =
            if inspection.trace.is_given(position, id) { (theme.good, " ✓") } else { (theme.text, "") };
        x = pen.text(x, 0, &format!(" {label} "), style);
        pen.repeat(x, 0, cells, " ", theme.text);
        x = strip::bar(pen, x, 0, BAR, chance, theme.series(0));
        x = pen.text(x, 0, &format!(" {}{tick} ", fixed(chance, 2)), theme.dim);
    }
}
