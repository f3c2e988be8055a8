//! What the model writes for each probe.

use crate::controller::Answer;
use crate::language::t;
use crate::run::InputChoice;
use crate::text::Width;
use crate::tokens::Tokenizer;
use crate::ui::widgets::answer;
use crate::ui::{Hit, Pen, Screen};

const LEAST_COLUMN: usize = 30;
const TEXT_COLUMN: usize = 90;

/// (its probe number, the answer), with an input that is no probe first.
pub fn answers(screen: Screen<'_>) -> Vec<(Option<usize>, &Answer)> {
    let inspection = &screen.snapshot.inspection;
    let shown = &screen.snapshot.inspection.answer.input;
    let mut answers: Vec<_> = inspection.probes.iter().enumerate().map(|(index, probe)| (Some(index), probe)).collect();
    let is_listed = matches!(inspection.input, InputChoice::Probe(index) if index < answers.len())
        || inspection
            .probes
            .iter()
            .any(|probe| probe.input.example == shown.example && probe.input.padding == shown.padding);
    if !is_listed && !answers.is_empty() && inspection.problem.is_none() {
        answers.insert(0, (None, &inspection.answer));
    }
    answers
}

/// From the input and the right answer, not from what is written, so that columns keep still during training.
fn likely_width(answer: &Answer, tokenizer: &Tokenizer) -> usize {
    if answer.input.is_open_ended {
        return TEXT_COLUMN;
    }
    let example = &answer.input.example;
    tokenizer.source_text(example).width() + 2 * tokenizer.target_text(example).width() + "▸  →  ✗ ()".width() + 1
}

/// On a minimal slide, its foot says what the colours mean.
fn frame<'a>(pen: &'a mut Pen, screen: Screen, is_judged: bool) -> Pen<'a> {
    let theme = pen.theme;
    pen.frame(t("What it writes on its own"));
    if is_judged && screen.is_minimal() && theme.has_colour() {
        pen.footer().spans(0, 0, &[(t(" ■ right "), theme.good), (t(" ■ wrong "), theme.bad)]);
    }
    pen.inside()
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let answers = answers(screen);
    let Some(tokenizer) = inspection.setup.task.as_ref().map(|task| &task.tokenizer) else { return };
    let framed = pen.height() > 3 || pen.height() == answers.len() + 2;
    let is_judged = answers.iter().any(|(_, answer)| answer.is_right().is_some());
    let mut pen = if framed { frame(pen, screen, is_judged) } else { pen.below(0) };

    let widest = answers.iter().map(|(_, answer)| likely_width(answer, tokenizer)).fold(LEAST_COLUMN, usize::max);
    // With the screen to themselves, they stand in its middle with a line between them.
    let pitch = if pen.height() >= 2 * answers.len() + 2 { 2 } else { 1 };
    let mut pen = if pitch == 2 { pen.middle(widest + 24, 2 * answers.len()) } else { pen.below(0) };
    let columns = (pen.width() / widest).min(answers.len().div_ceil(pen.height().max(1))).max(1);
    let width = pen.width() / columns;
    let slots = columns * pen.height();
    let is_shown = |answer: &Answer| answer.input.example == inspection.answer.input.example;
    let selected = answers.iter().position(|(_, answer)| is_shown(answer)).unwrap_or(0);
    let first = selected / slots.max(1) * slots;
    for (slot, &(probe, answer)) in answers[first..].iter().take(slots).enumerate() {
        let mut line = answer::line(answer, tokenizer, theme, pen.width().saturating_sub(3));
        if answer::width(&line) + 3 > width {
            line = answer::line(answer, tokenizer, theme, width.saturating_sub(3));
        }
        let mut pen = pen.part(slot % columns * width, slot / columns * pitch, width, 1);
        pen.pointer(0, first + slot == selected);
        pen.spans(2, 0, &line);
        if let Some(probe) = probe {
            pen.hit(0, 0, width, 1, Hit::Probe(probe));
        }
    }
}
