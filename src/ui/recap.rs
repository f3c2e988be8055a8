//! The card that ends a lesson: what it showed, the score, and the way on.

use super::Pen;
use crate::language::t;
use crate::text::wrap;

pub struct Recap {
    pub lines: Vec<String>,
    pub right: usize,
    pub questions: usize,
    /// The course's next lesson.
    pub next: Option<&'static str>,
    pub exercise: Option<&'static str>,
}

pub fn draw(pen: &mut Pen, recap: &Recap) {
    let theme = pen.theme;
    let mut inside = pen.frame(t("What you have seen"));
    let width = inside.width().saturating_sub(4).min(90);
    let exercise = recap.exercise.map(|name| t!("Write it yourself: attnlab exercise {name}", name));
    let points: Vec<Vec<String>> =
        recap.lines.iter().chain(&exercise).map(|line| wrap(line, width.saturating_sub(2))).collect();
    let text_rows: usize = points.iter().map(Vec::len).sum();
    let gap = usize::from(text_rows + points.len() + 3 <= inside.height());
    let mut card = inside.middle(width, text_rows + gap * points.len() + 3);
    let last = card.height().saturating_sub(1);
    let mut list = card.part(0, 0, width, last.saturating_sub(1));
    let mut y = 0;
    for point in &points {
        list.text(0, y, "•", theme.accent);
        for line in point {
            list.text(2, y, line, theme.text);
            y += 1;
        }
        y += gap;
    }
    if recap.questions > 0 {
        card.text(
            0,
            last.saturating_sub(1),
            &t!("You answered {} of {} right.", recap.right, recap.questions),
            theme.strong,
        );
    }
    let onward = recap.next.map_or(t("n: explore on your own").into(), |next| t!("n: the next lesson, {next}", next));
    card.spans(0, last, &[(onward.as_str(), theme.accent), (t(" · p: back · 0: all lessons"), theme.dim)]);
}
