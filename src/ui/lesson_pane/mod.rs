//! The lesson pane: a slide's text, its question, and a mark for its claims.

mod text;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{Hit, Pen, Recap, Theme, split_bottom};
use crate::inspect::Measure;
use crate::language::t;
use crate::lesson::{Page, glossary};
use crate::scenario::Claim;
pub use text::letter;
use text::{claims, words};

#[derive(Clone, Copy, Default)]
pub struct LessonPane<'a> {
    /// None where only an error is to be shown.
    pub page: Option<&'a Page>,
    pub number: usize,
    pub count: usize,
    /// None while the question is open. Empty if it was only revealed, or there is none.
    pub answer: Option<&'a str>,
    /// Some in homework, with the answer that has been given, if any.
    pub homework: Option<&'a str>,
    pub figures: &'a [Result<f64, String>],
    /// Why the file's newest version is not in use.
    pub error: Option<&'a str>,
    pub scroll: usize,
    /// Those that hold, too.
    pub shows_claims: bool,
    pub presenting: bool,
    /// In place of the slide and its picture.
    pub recap: Option<&'a Recap>,
    /// The screen no longer shows what the slide is about, so its words are put away.
    pub away: Option<Away>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Away {
    /// At another step, with the curve and the grid on screen.
    Watching,
    Exploring,
}

impl Away {
    /// A title and a text that hold at any step.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Watching => [
                t("Training"),
                t(
                    "The curve shows how wrong the model is, and the grid shows where it looks. Press n to go back to the slide.",
                ),
            ],
            Self::Exploring => {
                [t("On your own"), t("This is no longer what the slide describes. Press n to bring it back.")]
            }
        }
    }
}

impl LessonPane<'_> {
    /// With the figures that are known so far in place of each `${name}`.
    fn fill(&self, text: &str) -> String {
        let values: Vec<Option<f64>> = self.figures.iter().map(|figure| figure.as_ref().ok().copied()).collect();
        self.page.map_or(text.into(), |page| page.fill(text, &values))
    }
}

/// The view's area and the pane's. The pane is as tall as its slide will ever need, so that the picture keeps its size
/// when an answer or a figure comes in.
pub fn split(area: Rect, pane: &LessonPane, theme: &Theme) -> [Rect; 2] {
    let most = if area.height < 17 { 2 } else { (usize::from(area.height) * 2 / 7).clamp(5, 9) };
    let width = text_width(area.width.into());
    let ask = pane.page.and_then(|page| page.slide.ask.as_ref());
    let mut answers = vec![Some(""), pane.answer];
    answers.extend(
        ask.iter().flat_map(|ask| ask.choices.iter().map(|choice| Some(choice.as_str())).chain([None, Some("-0.123")])),
    );
    let figures: Vec<_> = pane.page.iter().flat_map(|page| &page.figures).map(|figure| Ok(widest(figure))).collect();
    let rows = |answer| words(&LessonPane { answer, figures: &figures, ..*pane }, width, theme).len();
    let for_words = answers.into_iter().map(rows).max().unwrap_or(0).clamp(2, most);
    split_bottom(area, (for_words + claims(pane, width, theme).len()).min(most.max(usize::from(area.height) / 2)) + 2)
}

/// A value that takes as many letters as this figure is likely to.
fn widest(figure: &Claim) -> f64 {
    match figure.measure {
        Measure::Parameters | Measure::TrainedParameters | Measure::TopScore | Measure::StreamLength => 10_000_000.0,
        Measure::Bleu => 100.0,
        measure if measure.is_share() => 0.999,
        _ => 0.001,
    }
}

/// Longer lines are hard to read.
fn text_width(pane_width: usize) -> usize {
    pane_width.saturating_sub(4).min(116)
}

pub fn draw(pen: &mut Pen, pane: &LessonPane) {
    let theme = pen.theme;
    let title = pane.page.map(|page| glossary::unmarked(&pane.fill(&page.slide.title))).unwrap_or_default();
    let title = pane.away.map_or(title, |away| away.words()[0].into());
    let width = text_width(pen.width());
    let mut inside = pen.frame(if title.is_empty() { t("Lesson") } else { &title });
    let mut inside = inside.part(1, 0, width, usize::MAX);
    let mut lines = words(pane, width, theme);
    lines.extend(claims(pane, width, theme));
    let most = lines.len().saturating_sub(inside.height());
    let scroll = pane.scroll.min(most);
    inside.hit(0, 0, usize::MAX, usize::MAX, Hit::Lesson(most));
    for (y, line) in lines.iter().skip(scroll).enumerate() {
        inside.spans(0, y, &line.spans);
        for &(x, width, target) in &line.targets {
            inside.hit(x, y, width, 1, target);
        }
    }
    footer(&mut pen.footer(), pane, scroll, most);
}

fn footer(footer: &mut Pen, pane: &LessonPane, scroll: usize, most: usize) {
    let theme = footer.theme;
    let end = footer.width().saturating_sub(1);
    let end = if scroll < most {
        footer.right(end, 0, t(" ▼ J: more "), theme.dim)
    } else if most > 0 {
        footer.right(end, 0, t(" ▲ K: up "), theme.dim)
    } else {
        end
    };
    let Some(page) = pane.page else { return };
    let next = match (&page.slide.ask, pane.answer) {
        _ if pane.away.is_some() => t("n: back to the slide").into(),
        (Some(ask), None) if pane.homework.is_some() && ask.takes_text() => t("Enter: write · n: next").into(),
        (Some(ask), None) if pane.homework.is_some() && ask.takes_number() => t("type a number · n: next").into(),
        (Some(ask), None) if pane.homework.is_some() => t!("A–{}: answer · n: next", letter(ask.choices.len() - 1)),
        (Some(ask), None) if ask.takes_text() => t("Enter: write · n: reveal").into(),
        (Some(ask), None) if ask.takes_number() => t("type a number · n: reveal").into(),
        (Some(ask), None) => t!("A–{}: answer · n: reveal", letter(ask.choices.len().saturating_sub(1))),
        _ if pane.number + 1 == pane.count => t("n: recap").into(),
        _ => t("n: next").to_string(),
    };
    let end = if pane.presenting { footer.right(end, 0, t(" P: leave "), theme.dim) } else { end };
    let end = claims_mark(pane, theme).map_or(end, |(mark, style)| footer.right(end, 0, mark, style));
    let place = format!(" {}/{} · ", pane.number + 1, pane.count);
    footer.part(0, 0, end, 1).spans(0, 0, &[(place, theme.dim), (next + " ", theme.accent)]);
}

/// One mark for all of a slide's claims.
fn claims_mark(pane: &LessonPane, theme: &Theme) -> Option<(&'static str, Style)> {
    let claims = &pane.page?.slide.claims;
    let holds =
        |(claim, figure): (&Claim, &Result<f64, String>)| figure.as_ref().is_ok_and(|value| claim.holds(*value));
    if claims.is_empty() || pane.answer.is_none() || pane.away.is_some() {
        None
    } else if !claims.iter().zip(pane.figures).all(holds) {
        Some((t(" ✗ a check failed "), theme.bad))
    } else if pane.figures.len() < claims.len() {
        Some((t(" checking… "), theme.dim))
    } else {
        Some((t(" numbers checked · Shift+C shows how "), theme.dim))
    }
}
