//! The phases as a column of boxes, each with its shape, or on the way back with its gradient.

use std::cmp::Ordering;

use ratatui::style::Style;

use super::PhaseBox;
use crate::inspect::{HeadTrace, Phase};
use crate::language::t;
use crate::nn::Point;
use crate::scenario::Hidden;
use crate::text::{brief, grouped};
use crate::ui::labels::clipped;
use crate::ui::words::phases::{Loop, PhaseInfo, Shows};
use crate::ui::{Pen, Screen, window};

/// The lines that a stage takes with a border round it.
const BOXED: usize = 3;

pub fn draw(pen: &mut Pen, screen: Screen, stages: &[PhaseInfo], selected: usize) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let going_back = stages[selected].phase == Phase::Backward;
    let title = if inspection.setup.can.train {
        t!("Step {} → {}", inspection.step, inspection.step + 1)
    } else if inspection.setup.can.are_read_only() {
        t("One pass").into()
    } else {
        t("One head").into()
    };
    let mut inside = pen.frame(&title);
    let pitch = (inside.height() / stages.len()).clamp(1, BOXED);
    let shown = window(stages.len(), inside.height() / pitch, selected);
    for (slot, index) in shown.clone().enumerate() {
        let mut pen = inside.part(0, slot * pitch, usize::MAX, pitch);
        let flows_back = |into: usize| going_back && into < selected;
        if pitch == BOXED {
            let arrow = if flows_back(index) { "▲" } else { "▼" };
            border(&mut pen, if index == selected { theme.accent } else { theme.border }, (index > 0).then_some(arrow));
        } else if pitch == 2 && index + 1 < stages.len() {
            pen.put(5, 1, if flows_back(index + 1) { "↑" } else { "↓" }, theme.border);
        }
        let note = match gradient_size(screen, &stages[index]).filter(|_| going_back) {
            Some(size) => (format!("↑ {}", brief(size.into())), theme.series(1)),
            None if flows_back(index) => ("↑".into(), theme.series(1)),
            None if screen.hides(Hidden::Shapes) => ("?".into(), theme.dim),
            None => (shape(screen, &stages[index]), theme.dim),
        };
        name_and_note(&mut pen, &stages[index], index.cmp(&selected), note);
        side_line(&mut pen, stages, index);
        pen.hit(0, 0, usize::MAX, pitch, PhaseBox(index));
    }

    let end = pen.width().saturating_sub(2);
    pen.right(end, 0, if going_back { t(" |gradient| ") } else { t(" shape ") }, theme.dim);
    let meaning = match stages.iter().find_map(|stage| stage.within) {
        Some(Loop::EachToken) => t(" │ once for each token "),
        Some(Loop::Skip) => t(" │ the residual connection "),
        None => "",
    };
    pen.footer().text(0, 0, meaning, theme.series(2));
    if shown.end < stages.len() {
        pen.right(end, pen.height().saturating_sub(1), " ↓ ", theme.accent);
    }
}

fn border(pen: &mut Pen, style: Style, arrow: Option<&str>) {
    let width = pen.width();
    for (y, [left, line, right]) in [["╭", "─", "╮"], ["│", " ", "│"], ["╰", "─", "╯"]].into_iter().enumerate()
    {
        pen.repeat(3, y, width, line, style);
        pen.put(2, y, left, style);
        pen.put(width.saturating_sub(1), y, right, style);
    }
    if let Some(arrow) = arrow {
        pen.put(width / 2, 0, arrow, style);
    }
}

/// `place` is how the stage stands to the selected one.
fn name_and_note(pen: &mut Pen, stage: &PhaseInfo, place: Ordering, (note, note_style): (String, Style)) {
    let (pointer, style) = match place {
        Ordering::Less => (" ", pen.theme.text),
        Ordering::Equal => ("▸", pen.theme.selected),
        Ordering::Greater => (" ", pen.theme.dim),
    };
    let inset = usize::from(pen.height() == BOXED);
    let name = clipped(&stage.title, pen.width().saturating_sub(note.chars().count() + 5));
    pen.text(2 + inset, inset, &format!("{pointer}{name} "), style);
    pen.right(pen.width().saturating_sub(2 * inset), inset, &note, note_style);
}

/// This stage's part of the line beside a loop or a residual.
fn side_line(pen: &mut Pen, stages: &[PhaseInfo], index: usize) {
    let Some(kind) = stages[index].within else { return };
    let style = pen.theme.series(2);
    let middle = usize::from(pen.height() == BOXED);
    let is_within = |other: Option<&PhaseInfo>| other.is_some_and(|other| other.within == Some(kind));
    let above = is_within(stages[..index].last());
    let below = is_within(stages.get(index + 1));
    for y in (0..pen.height()).filter(|&y| (above && y <= middle) || (below && y >= middle)) {
        pen.put(0, y, "│", style);
    }
    let corner = match (above, below, kind) {
        (false, true, Loop::EachToken) => "╭▶",
        (true, false, Loop::EachToken) => "╰─",
        (false, true, Loop::Skip) => "╭─",
        (true, false, Loop::Skip) => "╰▶",
        _ => return,
    };
    pen.text(0, middle, corner, style);
}

/// The shape of a stage's result for this one example.
fn shape(screen: Screen, stage: &PhaseInfo) -> String {
    let inspection = &screen.snapshot.inspection;
    let size = |(rows, columns): (usize, usize)| format!("{rows}×{columns}");
    let of_head = |pick: fn(&HeadTrace) -> (usize, usize)| screen.head().map(pick).map(size).unwrap_or_default();
    match (&stage.shows, stage.phase) {
        (Shows::Points(points), _) => points
            .last()
            .and_then(|(_, point, _)| inspection.trace.points.get(point))
            .map(|captured| size(captured.values.shape()))
            .unwrap_or_default(),
        (_, Phase::Tokens) => format!("{}, {}", inspection.trace.source.len(), inspection.trace.prefix.len()),
        (_, Phase::Query) => of_head(|head| head.queries.shape()),
        (_, Phase::Scores | Phase::Mask | Phase::Softmax | Phase::Backward) => of_head(|head| head.weights.shape()),
        (_, Phase::Context) => of_head(|head| head.context.shape()),
        (_, Phase::Output) => size(inspection.trace.probabilities.shape()),
        (_, Phase::Loss) => "1".into(),
        _ => grouped(inspection.setup.model.tensors.learned_parameters()),
    }
}

/// The length of the gradient that reaches a stage's result.
fn gradient_size(screen: Screen, stage: &PhaseInfo) -> Option<f32> {
    let of_point = |point| screen.snapshot.inspection.trace.points.get(point)?.gradient_norm;
    match (&stage.shows, stage.phase) {
        (Shows::Points(points), _) => of_point(&points.last()?.1),
        (_, Phase::Scores) => Some(screen.head()?.score_gradients.as_ref()?.norm()),
        (_, Phase::Output) => of_point(&Point::Logits),
        _ => None,
    }
}
