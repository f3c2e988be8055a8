//! What the model writes for each probe.

use unicode_width::UnicodeWidthStr;

use crate::run::Input;
use crate::studio::Answer;
use crate::task::Language;
use crate::view::widgets::answer;
use crate::view::{Hit, Pen, Screen};

const LEAST_COLUMN: usize = 30;

/// (its probe number, the answer), with an input that is no probe first.
pub fn answers(screen: Screen<'_>) -> Vec<(Option<usize>, &Answer)> {
    let (look, shown) = (&screen.scene.look, &screen.scene.look.answer.subject);
    let mut answers: Vec<_> = look.probes.iter().enumerate().map(|(index, probe)| (Some(index), probe)).collect();
    let is_listed = matches!(look.input, Input::Probe(index) if index < answers.len())
        || look
            .probes
            .iter()
            .any(|probe| probe.subject.example == shown.example && probe.subject.padding == shown.padding);
    if !is_listed && !answers.is_empty() && look.problem.is_none() {
        answers.insert(0, (None, &look.answer));
    }
    answers
}

/// From the input and the right answer, not from what is written, so that columns keep still during training.
fn likely_width(answer: &Answer, language: &Language) -> usize {
    let example = &answer.subject.example;
    language.source_text(example).width() + 2 * language.target_text(example).width() + "▸  →  ✗ ()".width() + 1
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let look = &screen.scene.look;
    let answers = answers(screen);
    let Some(language) = look.setup.task.as_ref().map(|task| &task.language) else { return };
    let framed = pen.height() > 3 || pen.height() == answers.len() + 2;
    let mut pen = if framed { pen.frame("What it writes on its own") } else { pen.below(0) };

    let widest = answers.iter().map(|(_, answer)| likely_width(answer, language)).fold(LEAST_COLUMN, usize::max);
    let columns = (pen.width() / widest).min(answers.len().div_ceil(pen.height().max(1))).max(1);
    let (width, slots) = (pen.width() / columns, columns * pen.height());
    let is_shown = |answer: &Answer| answer.subject.example == look.answer.subject.example;
    let selected = answers.iter().position(|(_, answer)| is_shown(answer)).unwrap_or(0);
    let first = selected / slots.max(1) * slots;
    for (slot, &(probe, answer)) in answers[first..].iter().take(slots).enumerate() {
        let mut line = answer::line(answer, language, theme, pen.width().saturating_sub(3));
        if answer::width(&line) + 3 > width {
            line = answer::line(answer, language, theme, width.saturating_sub(3));
        }
        let mut pen = pen.part(slot % columns * width, slot / columns, width, 1);
        pen.pointer(0, first + slot == selected);
        pen.spans(2, 0, &line);
        if let Some(probe) = probe {
            pen.hit(0, 0, width, 1, Hit::Probe(probe));
        }
    }
}
