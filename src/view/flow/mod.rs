//! Flow: one training step, a phase at a time, on the model's own diagram.

mod backward;
mod diagram;
mod forward;
mod tensors;

use super::{GETTING_READY, HIDDEN, Pen, Screen, split_left};
use crate::controller::Inspection;
use crate::inspect::{Phase, PhaseInfo};
use crate::run::InputChoice;
use crate::scenario::Hidden;

pub fn draw(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    if screen.hides(Hidden::Model) {
        return pen.empty_frame("Flow", HIDDEN);
    }
    if inspection.trace.prefix.is_empty() {
        return pen.empty_frame("Flow", inspection.problem.as_deref().unwrap_or(GETTING_READY));
    }
    let stages = screen.selection.diagram(inspection);
    let selected = screen.selection.stage(&stages);
    let least = if pen.width() < 80 { 24 } else { 31 };
    let width = if screen.selection.maximized.is_some() { 0 } else { (pen.width() * 3 / 10).clamp(least, 44) };
    let [left, right] = split_left(pen.area(), width);
    diagram::draw(&mut pen.at(left), screen, &stages, selected);
    explain(&mut pen.at(right), screen, &stages[selected]);
}

/// A stage's formula, its sentence and its numbers.
fn explain(pen: &mut Pen, screen: Screen, stage: &PhaseInfo) {
    let theme = pen.theme;
    let mut inside = pen.frame(&title(&screen.snapshot.inspection, stage));
    let y = inside.padded().paragraph(0, &formula(screen, stage), theme.accent);
    let y = inside.padded().paragraph(y, &stage.says, theme.text);
    let gap = usize::from(inside.height() > y + 14);
    let mut body = inside.below(y + gap);
    if stage.phase >= Phase::Backward {
        backward::draw(&mut body, screen, stage.phase);
    } else {
        forward::draw(&mut body, screen, stage);
    }
}

fn title(inspection: &Inspection, stage: &PhaseInfo) -> String {
    match inspection.input {
        _ if !inspection.setup.trains() => stage.title.clone(),
        InputChoice::Example(row) => {
            format!("{} · row {row} of this batch of {}", stage.title, inspection.setup.scenario.train.batch)
        }
        _ => format!("{} · {}", stage.title, inspection.input_text()),
    }
}

fn formula(screen: Screen, stage: &PhaseInfo) -> String {
    match screen.head() {
        _ if screen.hides(Hidden::Formula) => "?".into(),
        Some(head) if stage.formula.is_empty() => head.formula(),
        Some(head) if stage.phase == Phase::Softmax && head.sums_columns => {
            "weight = exp(score) / Σ exp down its column".into()
        }
        _ => stage.formula.clone(),
    }
}
