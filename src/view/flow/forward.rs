//! The real numbers of each forward phase.

use nalgebra::DMatrix;
use unicode_width::UnicodeWidthStr;

use crate::model::{Shows, Stage};
use crate::scenario::{Cells, Hidden, Phase};
use crate::view::labels::{clipped, decimals_for, fixed, token_label};
use crate::view::widgets::{grid, strip};
use crate::view::{GridData, Pen, Scale, Screen, window};

/// A named matrix, its row labels, and the selected row.
type Tensor<'a> = (&'a str, &'a DMatrix<f32>, &'a [String], usize);

pub fn draw(pen: &mut Pen, screen: Screen, stage: &Stage) {
    let (trace, head) = (&screen.scene.look.trace, screen.head());
    let (query, key) = head.map_or((screen.selection.query, 0), |head| screen.selection.cell(head));
    match (&stage.shows, stage.phase, head) {
        (Shows::Taps(taps), ..) => {
            let row = |labels: &[String]| {
                if head.is_some_and(|head| head.key_tokens == labels && head.query_tokens != labels) {
                    key
                } else {
                    query
                }
            };
            let found = taps.iter().filter_map(|(name, tap, rows)| {
                Some((*name, &trace.taps.get(tap)?.values, trace.labels(*rows), row(trace.labels(*rows))))
            });
            tensors(pen, &found.collect::<Vec<_>>());
        }
        (_, Phase::Tokens, _) => tokens(&mut pen.padded(), screen),
        (_, Phase::Query, Some(head)) => {
            tensors(
                pen,
                &[
                    ("queries", &head.queries, &head.query_tokens, query),
                    ("keys", &head.keys, &head.key_tokens, key),
                    ("values", &head.values, &head.key_tokens, key),
                ],
            );
        }
        (_, Phase::Mask, Some(head)) if head.visible.iter().all(|seen| *seen == head.key_tokens.len()) => {
            let (style, can_pad) = (pen.theme.dim, screen.scene.look.setup.task.is_some());
            let y = pen.padded().paragraph(
                0,
                if can_pad {
                    "Nothing is masked here. b follows a padded row of the batch."
                } else {
                    "Nothing is masked here."
                },
                style,
            );
            one_grid(&mut pen.below(y), &GridData::of(head, Cells::Scores).hiding(screen), (query, key));
        }
        (_, Phase::Scores | Phase::Mask, Some(head)) => {
            one_grid(pen, &GridData::of(head, Cells::Scores).hiding(screen), (query, key))
        }
        (_, Phase::Softmax, Some(head)) => {
            one_grid(pen, &GridData::of(head, Cells::Weights).hiding(screen), (query, key))
        }
        (_, Phase::Context, Some(head)) if screen.hides(Hidden::Context) => {
            tensors(pen, &[("values", &head.values, &head.key_tokens, key)])
        }
        (_, Phase::Context, Some(head)) => tensors(
            pen,
            &[("values", &head.values, &head.key_tokens, key), ("context", &head.context, &head.query_tokens, query)],
        ),
        (_, phase, _) => predictions(
            &mut pen.padded(),
            screen,
            phase == Phase::Loss,
            head.and_then(|head| query.checked_sub(head.first_output?)).unwrap_or(query),
        ),
    }
}

/// A grid with no frame, and its legend on the row below.
pub fn one_grid(pen: &mut Pen, data: &GridData, cell: (usize, usize)) {
    let rows = pen.height().saturating_sub(1);
    let notes = grid::draw(&mut pen.part(1, 0, usize::MAX, rows), data, cell);
    grid::footer(&mut pen.below(rows.min(notes.rows)), data, cell, &notes);
}

/// Side by side, a row for each token, with the selected row's first numbers underneath.
fn tensors(pen: &mut Pen, all: &[Tensor]) {
    let (theme, width) = (pen.theme, pen.width() / all.len().max(1));
    let tallest =
        all.iter().map(|(_, values, ..)| values.nrows()).max().unwrap_or(0).min(pen.height().saturating_sub(3));
    for (index, &(name, values, labels, selected)) in all.iter().enumerate() {
        let mut pen = pen.part(1 + index * width, 0, width.saturating_sub(1), usize::MAX);
        let (selected, scale) = (selected.min(values.nrows() - 1), Scale::around_zero(values.iter().copied()));
        let size = format!(" {}×{}", values.nrows(), values.ncols());
        pen.spans(0, 0, &[(clipped(name, pen.width().saturating_sub(size.width())), theme.strong), (size, theme.dim)]);
        let left = labels.iter().map(|token| token_label(token).width()).max().unwrap_or(0).min(pen.width() / 3) + 1;
        let (room, decimals) = (pen.width().saturating_sub(left + 1), decimals_for(values.iter().copied()).min(2));
        let spelled = |row: usize, count: usize| {
            values
                .row(row)
                .iter()
                .take(count)
                .map(|value| format!("{:>1$}", fixed(*value, decimals), decimals + 4 - 2 * usize::from(decimals == 0)))
                .collect::<String>()
        };
        let shown = values.ncols().min(strip::capacity(&pen, room));
        for (row, y) in window(values.nrows(), tallest, selected).zip(1..) {
            let label = labels.get(row).map_or(String::new(), |token| clipped(&token_label(token), left - 1));
            pen.right(left - 1, y, &label, if row == selected { theme.selected } else { theme.text });
            match values.ncols() <= 8 && spelled(row, 8).len() <= room {
                true => _ = pen.text(left, y, &spelled(row, 8), theme.text),
                false => strip::draw(
                    &mut pen,
                    left,
                    y,
                    room,
                    &values.row(row).iter().take(shown).copied().collect::<Vec<_>>(),
                    scale,
                ),
            }
        }
        if values.ncols() > 8 || spelled(selected, 8).len() > room {
            let count = pen.width().saturating_sub(2) / (decimals + 4);
            pen.text(
                0,
                tallest + 1,
                &(spelled(selected, count) + if count < values.ncols() { " …" } else { "" }),
                theme.accent,
            );
            let x = if pen.width() >= 19 { strip::legend(&mut pen, 0, tallest + 2, scale) } else { 0 };
            let cut = format!("first {shown} dims");
            if shown < values.ncols() && x + cut.len() <= pen.width() {
                pen.text(x, tallest + 2, &cut, theme.dim);
            }
        }
    }
}

/// Each token above its id.
fn tokens(pen: &mut Pen, screen: Screen) {
    let (theme, trace, one_sequence) =
        (pen.theme, &screen.scene.look.trace, screen.scene.look.setup.model.spec.is_decoder_only());
    let sequences = [
        ("The encoder reads", &trace.source, &trace.source_ids),
        ("The decoder reads", &trace.prefix, &trace.prefix_ids),
        ("and predicts", &trace.output, &trace.output_ids),
    ];
    let (mut y, roomy) = (0, pen.height() > 15);
    for (title, tokens, ids) in sequences.into_iter().skip(one_sequence.into()) {
        pen.text(0, y, &format!("{title} {} tokens", tokens.len()), theme.strong);
        let (mut x, last) = (0, y + (pen.height() / 3).max(3) - usize::from(roomy));
        y += 1;
        for (token, id) in tokens.iter().zip(ids) {
            let (label, id) = (token_label(token), id.to_string());
            let width = label.width().max(id.len());
            if x + width > pen.width() && x > 0 {
                if y + 4 > last {
                    pen.put(pen.width().saturating_sub(1), y, "…", theme.dim);
                    break;
                }
                (x, y) = (0, y + 2);
            }
            pen.right(x + width, y, &label, if token == "<pad>" { theme.dim } else { theme.text });
            pen.right(x + width, y + 1, &id, theme.series(0));
            x += width + 1;
        }
        y += 2 + usize::from(roomy);
    }
}

/// A line for each output token: its likeliest rivals, or its share of the loss.
fn predictions(pen: &mut Pen, screen: Screen, as_loss: bool, selected: usize) {
    let (theme, look, trace) = (pen.theme, &screen.scene.look, &screen.scene.look.trace);
    let Some(task) = &look.setup.task else { return };
    if as_loss && !trace.given {
        pen.paragraph(
            0,
            "A loss needs the right answer. Press t for the true prefix, or type a target with /.",
            theme.dim,
        );
        return;
    }
    let left = trace.output.iter().map(|token| token_label(token).width()).max().unwrap_or(0).clamp(5, 12) + 1;
    pen.right(left - 1, 0, if trace.given { "right" } else { "wrote" }, theme.dim);
    pen.text(left, 0, if as_loss { "    p   −ln p" } else { "    p   likeliest tokens" }, theme.dim);
    let (rows, worst) = (
        window(trace.output.len(), pen.height().saturating_sub(1 + usize::from(as_loss)), selected),
        trace.losses.iter().copied().fold(1.0, f32::max),
    );
    for (row, y) in rows.clone().zip(1..) {
        pen.right(
            left - 1,
            y,
            &clipped(&token_label(&trace.output[row]), left - 1),
            if row == selected { theme.selected } else { theme.text },
        );
        let mut x = pen.text(left, y, &fixed(trace.probabilities[(row, trace.output_ids[row])], 3), theme.strong) + 3;
        if as_loss {
            pen.right(x + 5, y, &fixed(trace.losses[row], 3), theme.text);
            strip::bar(
                pen,
                x + 6,
                y,
                pen.width().saturating_sub(x + 6).min(40),
                trace.losses[row] / worst,
                theme.series(1),
            );
            continue;
        }
        for (id, chance) in trace.likeliest(row, (pen.width().saturating_sub(x) / (left + 7)).min(6)) {
            let label = clipped(&token_label(task.language.vocabularies[1].token(id as u32)), left - 1);
            pen.right(
                x + left - 1,
                y,
                &label,
                if trace.given && id == trace.output_ids[row] { theme.good } else { theme.text },
            );
            x = pen.text(x + left, y, &fixed(chance, 2), theme.dim) + 3;
        }
    }
    if let Some(loss) = trace.loss().filter(|_| as_loss) {
        pen.text(0, rows.len() + 1, &format!("mean of {}", trace.losses.len()), theme.dim);
        pen.right(left + 13, rows.len() + 1, &fixed(loss, 3), theme.accent);
    }
}
