//! A slide's words as styled lines of a given width.

use ratatui::style::Style;

use super::LessonPane;
use crate::lesson;
use crate::scenario::{Claim, Question};
use crate::text::{Width, wrap};
use crate::ui::Theme;
use crate::ui::widgets::answer::{self, Spans};

/// A line, and the choices on it as (column, width, choice).
#[derive(Default)]
pub struct PaneLine {
    pub spans: Spans,
    pub choices: Vec<(usize, usize, usize)>,
}

pub fn lines(pane: &LessonPane, width: usize, theme: &Theme) -> Vec<PaneLine> {
    let plain = |text: &str, style| paragraph(("", style), &pane.fill(text), style, width);
    let mut parts: Vec<Vec<PaneLine>> = Vec::new();
    parts.extend(pane.error.map(|error| paragraph(("error: ", theme.bad), error, theme.text, width)));
    let slide = pane.page.map(|page| &page.slide);
    match (slide.and_then(|slide| slide.ask.as_ref()), pane.answer) {
        (Some(ask), None) => {
            let texts: Vec<String> = ask.choices.iter().map(|choice| pane.fill(choice)).collect();
            parts.extend([plain(&ask.question, theme.strong), choices(&texts, width, theme)]);
        }
        (Some(ask), Some(given)) => {
            let (lead, style) = verdict(pane, ask, given, theme);
            parts.push(paragraph((&lead, style), &pane.fill(&ask.because), theme.text, width));
        }
        (None, _) => {}
    }
    if let Some(slide) = slide
        && pane.answer.is_some()
    {
        let line = |(index, claim)| claim_lines(claim, pane.figures.get(index), width, theme);
        parts.extend([plain(&slide.say, theme.text), slide.claims.iter().enumerate().flat_map(line).collect()]);
    }
    parts.into_iter().flatten().collect()
}

/// Wrapped text, after a lead in a style of its own.
fn paragraph((lead, lead_style): (&str, Style), text: &str, style: Style, width: usize) -> Vec<PaneLine> {
    let line = |(index, text): (usize, String)| {
        let spans = match text.strip_prefix(lead.trim_end()) {
            Some(rest) if index == 0 => vec![(lead.trim_end().into(), lead_style), (rest.into(), style)],
            _ => vec![(text, style)],
        };
        PaneLine { spans, choices: Vec::new() }
    };
    wrap(&format!("{lead}{text}"), width).into_iter().enumerate().map(line).collect()
}

fn verdict(pane: &LessonPane, ask: &Question, given: &str, theme: &Theme) -> (String, Style) {
    let right = pane.fill(&lesson::right_answer(ask));
    let right = right.trim_end_matches('.');
    match lesson::is_right(ask, given) {
        Some(true) => (format!("✓ {right}. "), theme.good),
        Some(false) => (format!("✗ The answer: {right}. "), theme.bad),
        None => (format!("The answer: {right}. "), theme.accent),
    }
}

/// `found` is None while the figure is being worked out.
fn claim_lines(claim: &Claim, found: Option<&Result<f64, String>>, width: usize, theme: &Theme) -> Vec<PaneLine> {
    let (sign, shown) = match found {
        Some(Ok(value)) if claim.holds(*value) => (("✓ ", theme.good), figure(claim, *value)),
        Some(Ok(value)) => (("✗ ", theme.bad), figure(claim, *value)),
        Some(Err(problem)) => (("✗ ", theme.bad), problem.clone()),
        None => (("· ", theme.dim), "…".into()),
    };
    paragraph(sign, &format!("{} = {shown} ({})", lesson::describe(claim), bounds(claim)), theme.dim, width)
}

pub fn letter(choice: usize) -> char {
    char::from(b'A' + choice.min(25) as u8)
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

/// Side by side where they fit.
fn choices(choices: &[String], width: usize, theme: &Theme) -> Vec<PaneLine> {
    let mut lines: Vec<PaneLine> = Vec::new();
    for (choice, text) in choices.iter().enumerate() {
        for (index, piece) in wrap(text, width.saturating_sub(4)).into_iter().enumerate() {
            let used = lines.last().map(|line| answer::width(&line.spans));
            let x = used.filter(|used| index == 0 && used + text.width() + 4 <= width).unwrap_or_else(|| {
                lines.push(PaneLine::default());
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
