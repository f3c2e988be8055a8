//! Flow: one training step, a phase at a time, on the model's own diagram.

mod backward;
mod forward;

use super::labels::clipped;
use super::{Hit, Pen, Screen, split_left, window};
use crate::model::{HeadTrace, Loop, Shows, Stage};
use crate::run::Input;
use crate::scenario::{Hidden, Phase};
use crate::text::brief;

pub fn draw(pen: &mut Pen, screen: Screen) {
    let (theme, look) = (pen.theme, &screen.scene.look);
    if look.trace.prefix.is_empty() || screen.hides(Hidden::Model) {
        let why = if screen.hides(Hidden::Model) {
            "Hidden until the question is answered."
        } else {
            look.problem.as_deref().unwrap_or("Getting ready…")
        };
        pen.frame("Flow").padded().paragraph(1, why, theme.dim);
        return;
    }
    let stages = look.setup.model.diagram(screen.head().map(|head| head.id.place));
    let selected = screen.selection.stage(&stages);
    let width = if screen.selection.maximized.is_some() {
        0
    } else {
        (pen.width() * 3 / 10).clamp(if pen.width() < 80 { 24 } else { 31 }, 44)
    };
    let [left, right] = split_left(pen.area(), width);
    diagram(&mut pen.at(left), screen, &stages, selected);

    let (stage, mut pen) = (&stages[selected], pen.at(right));
    let following = match &look.input {
        _ if look.setup.task.is_none() => String::new(),
        Input::Example(row) => format!(" · row {row} of this batch of {}", look.setup.scenario.train.batch),
        _ => format!(
            " · {}",
            look.setup
                .task
                .as_ref()
                .map_or(String::new(), |task| task.language.text(0, &look.answer.subject.example.source))
        ),
    };
    let mut inside = pen.frame(&format!("{}{following}", stage.title));
    let formula = match screen.head() {
        _ if screen.hides(Hidden::Formula) => "?".into(),
        Some(head) if stage.formula.is_empty() => head.formula(),
        Some(head) if stage.phase == Phase::Softmax && head.sums_columns => {
            "weight = exp(score) / Σ exp down its column".into()
        }
        _ => stage.formula.clone(),
    };
    let y = inside.padded().paragraph(0, &formula, theme.accent);
    let y = inside.padded().paragraph(y, &stage.says, theme.text);
    let gap = usize::from(inside.height() > y + 14);
    let mut body = inside.below(y + gap);
    if stage.phase >= Phase::Backward {
        backward::draw(&mut body, screen, stage.phase)
    } else {
        forward::draw(&mut body, screen, stage)
    }
}

/// The shape of a stage's result for this one example.
fn shape(screen: Screen, stage: &Stage) -> String {
    let (look, size) = (&screen.scene.look, |(rows, columns): (usize, usize)| format!("{rows}×{columns}"));
    let of_head = |pick: fn(&HeadTrace) -> (usize, usize)| screen.head().map(pick).map(size).unwrap_or_default();
    match (&stage.shows, stage.phase) {
        (Shows::Taps(taps), _) => taps
            .last()
            .and_then(|(_, tap, _)| look.trace.taps.get(tap))
            .map(|tapped| size(tapped.values.shape()))
            .unwrap_or_default(),
        (_, Phase::Tokens) => format!("{}, {}", look.trace.source.len(), look.trace.prefix.len()),
        (_, Phase::Query) => of_head(|head| head.queries.shape()),
        (_, Phase::Scores | Phase::Mask | Phase::Softmax | Phase::Backward) => of_head(|head| head.weights.shape()),
        (_, Phase::Context) => of_head(|head| head.context.shape()),
        (_, Phase::Output) => size(look.trace.probabilities.shape()),
        (_, Phase::Loss) => "1".into(),
        _ => crate::text::grouped(look.setup.model.tensors.parameters()),
    }
}

/// The length of the gradient that reaches a stage's result.
fn gradient_size(screen: Screen, stage: &Stage) -> Option<f32> {
    let of_tap = |tap| screen.scene.look.trace.taps.get(tap)?.gradient_norm;
    match (&stage.shows, stage.phase) {
        (Shows::Taps(taps), _) => of_tap(&taps.last()?.1),
        (_, Phase::Scores) => Some(screen.head()?.score_gradients.as_ref()?.norm()),
        (_, Phase::Output) => of_tap(&crate::model::Tap::Logits),
        _ => None,
    }
}

fn diagram(pen: &mut Pen, screen: Screen, stages: &[Stage], selected: usize) {
    let (theme, look, going_back) = (pen.theme, &screen.scene.look, stages[selected].phase == Phase::Backward);
    let title =
        if look.setup.task.is_some() { format!("Step {} → {}", look.step, look.step + 1) } else { "One head".into() };
    let mut inside = pen.frame(&title);
    let pitch = (inside.height() / stages.len()).clamp(1, 3);
    let (shown, width) = (window(stages.len(), inside.height() / pitch, selected), inside.width());
    for (slot, index) in shown.clone().enumerate() {
        let (stage, y, lit) = (&stages[index], slot * pitch, index == selected);
        let note = match gradient_size(screen, stage).filter(|_| going_back) {
            Some(size) => format!("↑ {}", brief(size.into())),
            None if going_back && index < selected => "↑".into(),
            None if screen.hides(Hidden::Shapes) => "?".into(),
            None => shape(screen, stage),
        };
        let style = if lit {
            theme.selected
        } else if index < selected {
            theme.text
        } else {
            theme.dim
        };
        let (room, boxed) = (width.saturating_sub(note.chars().count() + 5), pitch == 3);
        let (name, text_y) = (clipped(&stage.title, room), y + usize::from(boxed));
        if boxed {
            let edge = if lit { theme.accent } else { theme.border };
            for (y, [left, line, right]) in [(y, ["╭", "─", "╮"]), (y + 1, ["│", " ", "│"]), (y + 2, ["╰", "─", "╯"])]
            {
                inside.repeat(3, y, width, line, edge);
                inside.put(2, y, left, edge);
                inside.put(width.saturating_sub(1), y, right, edge);
            }
            if index > 0 {
                inside.put(width / 2, y, if going_back && index < selected { "▲" } else { "▼" }, edge);
            }
        } else if pitch == 2 && index + 1 < stages.len() {
            inside.put(5, y + 1, if going_back && index + 1 < selected { "↑" } else { "↓" }, theme.border);
        }
        inside.text(if boxed { 3 } else { 2 }, text_y, &format!("{}{name} ", if lit { "▸" } else { " " }), style);
        inside.right(
            width.saturating_sub(2 * usize::from(boxed)),
            text_y,
            &note,
            if note.starts_with('↑') { theme.series(1) } else { theme.dim },
        );
        inside.hit(0, y, width, pitch, Hit::Stage(index));

        let joined = |other: Option<usize>| {
            stage.within.is_some()
                && other.and_then(|other| stages.get(other)).is_some_and(|other| other.within == stage.within)
        };
        let (above, below) = (joined(index.checked_sub(1)), joined(Some(index + 1)));
        (y..y + pitch)
            .filter(|row| (above && *row <= text_y) || (below && *row >= text_y))
            .for_each(|row| inside.put(0, row, "│", theme.series(2)));
        match (above, below, stage.within) {
            (false, true, Some(kind)) => {
                _ = inside.text(0, text_y, if kind == Loop::EachToken { "╭▶" } else { "╭─" }, theme.series(2))
            }
            (true, false, Some(kind)) => {
                _ = inside.text(0, text_y, if kind == Loop::EachToken { "╰─" } else { "╰▶" }, theme.series(2))
            }
            _ => {}
        }
    }
    let end = pen.width().saturating_sub(2);
    pen.right(end, 0, if going_back { " |gradient| " } else { " shape " }, theme.dim);
    let line = stages
        .iter()
        .find_map(|stage| stage.within)
        .map_or("", |kind| if kind == Loop::EachToken { " │ once for each token " } else { " │ x skips ahead " });
    pen.footer().text(0, 0, line, theme.series(2));
    if shown.end < stages.len() {
        pen.right(end, pen.height().saturating_sub(1), " ↓ ", theme.accent);
    }
}
