//! Flow: one training step, a phase at a time, on the model's own diagram.

mod backward;
mod diagram;
mod forward;
mod tensors;

use std::any::Any;

use super::{Context, Hint, View, ViewName, ZoomDirection, hint};
use crate::controller::{Inspection, Needs, Snapshot};
use crate::inspect::{Phase, PhaseInfo, phases};
use crate::lesson::Page;
use crate::run::InputChoice;
use crate::scenario::Hidden;
use crate::ui::{GETTING_READY, HIDDEN, Pen, Screen, Selection, clamped, split_left};

#[derive(Clone, Debug, PartialEq)]
pub struct FlowView {
    phase: Phase,
    /// Which of the boxes with that phase.
    nth: usize,
}

/// A box of the diagram, by its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhaseBox(pub usize);

impl Default for FlowView {
    fn default() -> Self {
        Self { phase: Phase::Tokens, nth: 0 }
    }
}

impl FlowView {
    /// The selected box.
    pub fn stage(&self, stages: &[PhaseInfo]) -> usize {
        let own = (0..stages.len()).filter(|&index| stages[index].phase == self.phase);
        let next = || stages.iter().position(|stage| stage.phase > self.phase);
        own.take(self.nth + 1).last().or_else(next).unwrap_or(stages.len() - 1)
    }

    fn select(&mut self, stages: &[PhaseInfo], index: usize) {
        let index = index.min(stages.len() - 1);
        self.phase = stages[index].phase;
        self.nth = stages[..index].iter().filter(|stage| stage.phase == self.phase).count();
    }
}

/// The model's phases, with the selected head's attention opened up.
fn stages(selection: &Selection, inspection: &Inspection) -> Vec<PhaseInfo> {
    phases(&inspection.setup.model.config, selection.head_in(&inspection.trace).map(|head| head.id.attention))
}

impl View for FlowView {
    fn about(&self) -> &'static str {
        "Flow: one step, phase by phase"
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        draw(pen, screen);
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        if screen.snapshot.inspection.setup.trains() {
            vec![("↑↓", "phase"), ("←→", "token"), ("b", "a row of the batch"), (".", "take the step"), hint::HEAD]
        } else {
            vec![("↑↓", "phase"), ("←→", "token"), hint::EDIT, ("3", "arithmetic")]
        }
    }

    fn needs(&self, _: &Selection, _: &Snapshot) -> Needs {
        Needs { gradients: self.phase >= Phase::Backward, next_step: self.phase >= Phase::Clip, ..Needs::default() }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, .. }: &mut Context) {
        let trace = &snapshot.inspection.trace;
        let stages = stages(selection, &snapshot.inspection);
        self.select(&stages, clamped(self.stage(&stages), down, stages.len()));
        let queries = selection.head_in(trace).map_or(trace.prefix.len(), |head| head.queries.nrows());
        selection.query = clamped(selection.query, across, queries);
    }

    fn zoom(&mut self, direction: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        Some(if direction == ZoomDirection::In { ViewName::Scores } else { ViewName::Train })
    }

    fn click(&mut self, target: &dyn Any, context: &mut Context) {
        if let Some(&PhaseBox(index)) = target.downcast_ref() {
            self.select(&stages(context.selection, &context.snapshot.inspection), index);
        }
    }

    fn follow(&mut self, page: &Page) {
        *self = Self { phase: page.phase, nth: 0 };
    }
}

fn draw(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    if screen.hides(Hidden::Model) {
        return pen.empty_frame("Flow", HIDDEN);
    }
    if inspection.trace.prefix.is_empty() {
        return pen.empty_frame("Flow", inspection.problem.as_deref().unwrap_or(GETTING_READY));
    }
    let stages = stages(screen.selection, inspection);
    let selected = screen.views.flow.stage(&stages);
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
