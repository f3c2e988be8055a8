//! The lesson pane: a slide's text, its question, and each claim with its live figure.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::pen::wrap;
use super::widgets::answer::Spans;
use super::{Hit, Pen, Theme, split_bottom, split_left};
use crate::lesson::{self, Page};
use crate::scenario::Claim;

/// From this width on, the pane stands beside the view.
const BESIDE_FROM: u16 = 150;

pub struct LessonPane<'a> {
    /// None where only an error is to be shown.
    pub page: Option<&'a Page>,
    pub number: usize,
    pub count: usize,
    /// None while the question is open. Empty if it was only revealed, or there is none.
    pub answer: Option<&'a str>,
    pub figures: &'a [Result<f64, String>],
    /// Why the file's newest version is not in use.
    pub error: Option<&'a str>,
    pub scroll: usize,
}

/// A line, and the choices on it as (column, width, choice).
#[derive(Default)]
struct Line {
    spans: Spans,
    choices: Vec<(usize, usize, usize)>,
}

/// The view's area and the pane's.
pub fn split(area: Rect, pane: &LessonPane, theme: &Theme) -> [Rect; 2] {
    if area.width >= BESIDE_FROM {
        return split_left(area, usize::from(area.width - (area.width / 4).clamp(42, 56)));
    }
    let most = (usize::from(area.height).saturating_sub(17)).clamp(if area.height < 17 { 2 } else { 4 }, 10);
    split_bottom(
        area,
        lines(pane, usize::from(area.width).saturating_sub(4), theme, false).len().clamp(most.min(4), most) + 2,
    )
}

pub fn draw(pen: &mut Pen, pane: &LessonPane) {
    let (theme, values) = (pen.theme, values(pane));
    let title = pane.page.map_or("Lesson".into(), |page| page.fill(&page.slide.title, &values));
    let mut inside = pen.frame(if title.is_empty() { "Lesson" } else { &title });
    let mut inside = inside.padded();
    let lines = lines(pane, inside.width(), theme, inside.height() > 12);
    let most = lines.len().saturating_sub(inside.height());
    let scroll = pane.scroll.min(most);
    inside.hit(0, 0, usize::MAX, usize::MAX, Hit::Lesson(most));
    for (y, line) in lines.iter().skip(scroll).enumerate() {
        inside.spans(0, y, &line.spans);
        line.choices.iter().for_each(|&(x, width, choice)| inside.hit(x, y, width, 1, Hit::Choice(choice)));
    }
    let mut footer = pen.footer();
    let end = footer.width().saturating_sub(1);
    let end = if scroll < most {
        footer.right(end, 0, " ▼ J: more ", theme.dim)
    } else if most > 0 {
        footer.right(end, 0, " ▲ K: up ", theme.dim)
    } else {
        end
    };
    let Some(page) = pane.page else { return };
    let next = match (&page.slide.ask, pane.answer) {
        (Some(ask), None) if ask.number.is_some() => "=: answer · n: reveal".into(),
        (Some(ask), None) => format!("A–{}: answer · n: reveal", letter(ask.choices.len().saturating_sub(1))),
        _ if pane.number + 1 == pane.count => "the end · p: back".into(),
        _ => "n: next".to_string(),
    };
    footer.part(0, 0, end, 1).spans(
        0,
        0,
        &[(format!(" {}/{} · ", pane.number + 1, pane.count), theme.dim), (next + " ", theme.accent)],
    );
}

fn letter(choice: usize) -> char {
    char::from(b'A' + choice.min(25) as u8)
}

fn values(pane: &LessonPane) -> Vec<Option<f64>> {
    pane.figures.iter().map(|figure| figure.as_ref().ok().copied()).collect()
}

/// With `airy`, a blank line stands between the parts.
fn lines(pane: &LessonPane, width: usize, theme: &Theme, airy: bool) -> Vec<Line> {
    let mut parts: Vec<Vec<Line>> = Vec::new();
    // A paragraph whose first `lead.len()` bytes have a style of their own.
    let paragraph = |(lead, lead_style): (&str, _), text: &str, style| -> Vec<Line> {
        let line = |(index, text): (usize, String)| match text.strip_prefix(lead.trim_end()).filter(|_| index == 0) {
            Some(rest) => {
                Line { spans: vec![(lead.trim_end().into(), lead_style), (rest.into(), style)], ..Line::default() }
            }
            None => Line { spans: vec![(text, style)], ..Line::default() },
        };
        wrap(&format!("{lead}{text}"), width).into_iter().enumerate().map(line).collect()
    };
    parts.extend(pane.error.map(|error| paragraph(("error: ", theme.bad), error, theme.text)));
    if let Some(page) = pane.page {
        let (values, plain) = (values(pane), ("", theme.text));
        let fill = |text: &str| page.fill(text, &values);
        match (&page.slide.ask, pane.answer) {
            (Some(ask), None) => {
                parts.push(paragraph(plain, &fill(&ask.question), theme.strong));
                parts.push(choices(
                    &ask.choices.iter().map(|choice| fill(choice)).collect::<Vec<_>>(),
                    width,
                    theme,
                    airy,
                ));
            }
            (Some(ask), Some(given)) => {
                let right = fill(&lesson::right_answer(ask));
                let right = right.trim_end_matches('.');
                let (lead, style) = match lesson::is_right(ask, given) {
                    Some(true) => (format!("✓ {right}. "), theme.good),
                    Some(false) => (format!("✗ The answer: {right}. "), theme.bad),
                    None => (format!("The answer: {right}. "), theme.accent),
                };
                parts.extend(airy.then(|| paragraph(plain, &fill(&ask.question), theme.dim)));
                parts.push(paragraph((&lead, style), &fill(&ask.because), theme.text));
            }
            (None, _) => {}
        }
        if pane.answer.is_some() {
            parts.push(paragraph(plain, &fill(&page.slide.say), theme.text));
            let claims = page.slide.claims.iter().enumerate().flat_map(|(index, claim)| {
                let (sign, style, shown) = match pane.figures.get(index) {
                    Some(Ok(value)) if claim.holds(*value) => ("✓ ", theme.good, figure(claim, *value)),
                    Some(Ok(value)) => ("✗ ", theme.bad, figure(claim, *value)),
                    Some(Err(problem)) => ("✗ ", theme.bad, problem.clone()),
                    None => ("· ", theme.dim, "…".into()),
                };
                paragraph(
                    (sign, style),
                    &format!("{} = {shown} ({})", lesson::describe(claim), bounds(claim)),
                    theme.dim,
                )
            });
            parts.push(claims.collect());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.into_iter().flat_map(|part| airy.then(Line::default).into_iter().chain(part)).collect()
}

/// With more digits where the usual few would make it look equal to a bound.
fn figure(claim: &Claim, value: f64) -> String {
    let usual = claim.measure.format(value);
    let blurred = [claim.above, claim.below].into_iter().flatten().any(|bound| claim.measure.format(bound) == usual);
    if blurred { in_full(claim, value) } else { usual }
}

fn in_full(claim: &Claim, value: f64) -> String {
    let (value, unit) = if claim.measure.is_share() { (100.0 * value, "%") } else { (value, "") };
    if value != 0.0 && value.abs() < 1e-4 {
        format!("{value:.0e}{unit}")
    } else {
        format!("{}{unit}", (value * 1e5).round() / 1e5)
    }
}

fn bounds(claim: &Claim) -> String {
    let bound = |sign: &str, value: Option<f64>| value.map(|value| format!("{sign} {}", in_full(claim, value)));
    [bound(">", claim.above), bound("<", claim.below)].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Side by side where they fit, unless there is room for a line each.
fn choices(choices: &[String], width: usize, theme: &Theme, airy: bool) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (choice, text) in choices.iter().enumerate() {
        for (index, piece) in wrap(text, width.saturating_sub(4)).into_iter().enumerate() {
            let used = lines.last().map(|line| super::widgets::answer::width(&line.spans));
            let x = used.filter(|used| !airy && index == 0 && used + text.width() + 4 <= width).unwrap_or_else(|| {
                lines.push(Line::default());
                0
            });
            let Some(line) = lines.last_mut() else { continue };
            line.choices.push((x, piece.width() + 4, choice));
            line.spans.push(if index == 0 {
                (format!(" {} ", letter(choice)), theme.selected)
            } else {
                ("   ".into(), theme.text)
            });
            let gap = width.saturating_sub(x + 4 + piece.width()).min(3);
            line.spans.push((format!(" {piece}{}", " ".repeat(gap)), theme.text));
        }
    }
    lines
}
