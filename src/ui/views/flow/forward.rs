//! The real numbers of each forward phase.

use std::ops::Range;

use super::tensors::{self, LabelledMatrix};
use super::{formula, heads, projections, waves};
use crate::inspect::{HeadTrace, Phase, Rows, Trace};
use crate::language::t;
use crate::nn::{Point, Side};
use crate::scenario::Cells;
use crate::text::Width;
use crate::ui::labels::{fixed, label_within, token_label, widest_label};
use crate::ui::widgets::{grid, strip};
use crate::ui::words::phases::{PhaseInfo, Shows};
use crate::ui::{Pen, Screen, split_bottom, window};

pub fn draw(pen: &mut Pen, screen: Screen, stage: &PhaseInfo) {
    let head = screen.head();
    let (query, key) = head.map_or((screen.selection.query, 0), |head| screen.selection.cell(head));
    let output = head.and_then(|head| head.output_position(query)).unwrap_or(query);
    match (&stage.shows, stage.phase, head) {
        (Shows::Points(points), Phase::Embed, _)
            if let [_, (_, positions @ Point::PositionEmbeddings(_), rows)] = points[..] =>
        {
            let trace = &screen.snapshot.inspection.trace;
            let tall = if pen.height() >= 26 { pen.height() / 3 } else { 0 };
            let [top, bottom] = split_bottom(pen.area(), tall);
            waves::draw(&mut pen.at(top).padded(), &trace.points[&positions].values, trace.labels(rows), query);
            tensors::draw(&mut pen.at(bottom), &captured(screen, points, (query, key)));
        }
        (Shows::Points(points), Phase::Mix, Some(head))
            if let [(_, joined @ Point::SublayerOutput(_), _)] = points[..] =>
        {
            heads::draw(&mut pen.padded(), screen, head, &screen.snapshot.inspection.trace.points[&joined].values);
        }
        (Shows::Points(points), ..) => tensors::draw(pen, &captured(screen, points, (query, key))),
        (_, Phase::Tokens, _) => tokens(&mut pen.padded(), screen, query),
        (_, Phase::Output, _) => probabilities(&mut pen.padded(), screen, output),
        (_, Phase::Loss, _) => losses(&mut pen.padded(), screen, output),
        (_, phase, Some(head)) => attention(pen, screen, phase, head),
        (.., None) => {}
    }
}

fn captured<'a>(
    screen: Screen<'a>,
    points: &[(&'a str, Point, Rows)],
    (query, key): (usize, usize),
) -> Vec<LabelledMatrix<'a>> {
    let trace = &screen.snapshot.inspection.trace;
    let tensor = |&(name, point, rows): &(&'a str, Point, Rows)| {
        let labels = trace.labels(rows);
        let are_keys = screen.head().is_some_and(|head| head.key_tokens == labels && head.query_tokens != labels);
        Some(LabelledMatrix {
            name,
            values: &trace.points.get(&point)?.values,
            labels,
            selected: if are_keys { key } else { query },
        })
    };
    points.iter().filter_map(tensor).collect()
}

/// The phases from the query to the context.
fn attention(pen: &mut Pen, screen: Screen, phase: Phase, head: &HeadTrace) {
    let cell @ (query, key) = screen.selection.cell(head);
    let by_query = |name, values| LabelledMatrix { name, values, labels: &head.query_tokens, selected: query };
    let by_key = |name, values| LabelledMatrix { name, values, labels: &head.key_tokens, selected: key };
    match phase {
        Phase::Query if screen.snapshot.inspection.setup.can.edit_numbers => {
            projections::draw(&mut pen.padded(), screen, head);
        }
        Phase::Query => {
            tensors::draw(
                pen,
                &[
                    by_query(t("queries"), &head.queries),
                    by_key(t("keys"), &head.keys),
                    by_key(t("values"), &head.values),
                ],
            );
        }
        Phase::Mask if !head.masks_anything() => {
            let advice = if screen.snapshot.inspection.setup.can.train {
                t(" Press b for a padded row of the batch.")
            } else {
                ""
            };
            let style = pen.theme.dim;
            let y = pen.padded().paragraph(0, &t!("Nothing is masked here.{advice}", advice), style);
            grid::unframed(&mut pen.below(y), &screen.grid(head, Cells::Scores), cell);
        }
        Phase::Mask => grid::unframed(pen, &screen.grid(head, Cells::Scores), cell),
        _ => formula::draw(&mut pen.padded(), screen, head, phase),
    }
}

/// Each token above its id.
fn tokens(pen: &mut Pen, screen: Screen, selected: usize) {
    let theme = pen.theme;
    let trace = &screen.snapshot.inspection.trace;
    let one_sequence = screen.snapshot.inspection.setup.model.config.is_decoder_only();
    let sequences = [
        (t("The encoder reads"), &trace.source, &trace.source_ids),
        (t("The decoder reads"), &trace.prefix, &trace.prefix_ids),
        (t("and predicts"), &trace.output, &trace.output_ids),
    ];
    // What is predicted stands under what is read.
    let are_paired = trace.prefix.len() == trace.output.len();
    let needs = |(_, tokens, ids): (&str, &Vec<String>, &Vec<usize>), at: usize| {
        token_label(&tokens[at]).width().max(ids[at].to_string().len())
    };
    let mut y = 0;
    let roomy = pen.height() > 15;
    for (index, (title, tokens, ids)) in sequences.into_iter().enumerate().skip(one_sequence.into()) {
        let is_paired = are_paired && index > 0;
        pen.text(0, y, &t!("{title} {} tokens", tokens.len(), title), theme.strong);
        let mut x = 0;
        let last = y + (pen.height() / 3).max(3) - usize::from(roomy);
        y += 1;
        for (at, (token, id)) in tokens.iter().zip(ids).enumerate() {
            let label = token_label(token);
            let id = id.to_string();
            let width = if is_paired {
                needs(sequences[1], at).max(needs(sequences[2], at))
            } else {
                needs(sequences[index], at)
            };
            if x + width > pen.width() && x > 0 {
                if y + 4 > last {
                    pen.put(pen.width().saturating_sub(1), y, "…", theme.dim);
                    break;
                }
                x = 0;
                y += 2;
            }
            let style = if token == "<pad>" { theme.dim } else { theme.text };
            pen.right(x + width, y, &label, if is_paired && at == selected { theme.selected } else { style });
            pen.right(x + width, y + 1, &id, theme.series(0));
            x += width + 1;
        }
        y += 2 + usize::from(roomy);
    }
}

/// The columns that the probability and the gap after it take.
const CHANCE_WIDTH: usize = 8;

/// Starts a line for each of these output tokens, with its probability. Returns the width of the tokens' column.
fn output_lines(pen: &mut Pen, trace: &Trace, rows: Range<usize>, selected: usize, title: &str) -> usize {
    let theme = pen.theme;
    let width = widest_label(&trace.output).clamp(5, 12);
    pen.right(width, 0, if trace.teacher_forced { t("right") } else { t("wrote") }, theme.dim);
    pen.text(width + 1, 0, &format!("    p   {title}"), theme.dim);
    for (row, y) in rows.zip(1..) {
        pen.right(width, y, &label_within(&trace.output[row], width), theme.label(row == selected));
        pen.text(width + 1, y, &fixed(trace.probabilities[(row, trace.output_ids[row])], 3), theme.strong);
    }
    width
}

/// Each output token beside its likeliest rivals.
fn probabilities(pen: &mut Pen, screen: Screen, selected: usize) {
    let theme = pen.theme;
    let trace = &screen.snapshot.inspection.trace;
    let tokenizer = &screen.snapshot.inspection.setup.tokenizer;
    let rows = window(trace.output.len(), pen.height().saturating_sub(1), selected);
    let width = output_lines(pen, trace, rows.clone(), selected, t("likeliest tokens"));
    let start = width + 1 + CHANCE_WIDTH;
    let each = width + CHANCE_WIDTH;
    let count = (pen.width().saturating_sub(start) / each).min(6);
    for (row, y) in rows.zip(1..) {
        for (rank, (id, chance)) in trace.likeliest(row, count).into_iter().enumerate() {
            let end = start + rank * each + width;
            let style = if trace.is_given(row, id) { theme.good } else { theme.text };
            pen.right(end, y, &label_within(tokenizer.token(Side::Target, id), width), style);
            pen.text(end + 1, y, &fixed(chance, 2), theme.dim);
        }
    }
}

/// Each output token's share of the loss.
fn losses(pen: &mut Pen, screen: Screen, selected: usize) {
    let theme = pen.theme;
    let trace = &screen.snapshot.inspection.trace;
    let Some(loss) = trace.loss() else { return needs_right_answer(pen, t("A loss")) };
    let rows = window(trace.output.len(), pen.height().saturating_sub(2), selected);
    let end = output_lines(pen, trace, rows.clone(), selected, "−ln p") + 1 + CHANCE_WIDTH + 5;
    let worst = trace.losses.iter().copied().fold(1.0, f32::max);
    let bar = pen.width().saturating_sub(end + 1).min(40);
    for (row, y) in rows.clone().zip(1..) {
        pen.right(end, y, &fixed(trace.losses[row], 3), theme.text);
        strip::bar(pen, end + 1, y, bar, trace.losses[row] / worst, theme.series(1));
    }
    pen.text(0, rows.len() + 1, &t!("mean of {}", trace.losses.len()), theme.dim);
    pen.right(end, rows.len() + 1, &fixed(loss, 3), theme.accent);
}

pub fn needs_right_answer(pen: &mut Pen, what: &str) {
    let advice = t!("{what} needs the right answer. Press t for teacher forcing, or type a target with /.", what);
    pen.paragraph(0, &advice, pen.theme.dim);
}
