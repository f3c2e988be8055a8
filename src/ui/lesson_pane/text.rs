//! A slide's words as styled lines of a given width.

use ratatui::style::{Modifier, Style};

use super::LessonPane;
use crate::language::t;
use crate::lesson;
use crate::lesson::glossary::{self, Term, unmarked};
use crate::scenario::{Claim, Question};
use crate::text::{Width, printable, wrap};
use crate::ui::widgets::answer::{self, Spans};
use crate::ui::{Hit, Theme};

/// A line, and what can be clicked on it as (column, width, target).
#[derive(Default)]
pub struct PaneLine {
    pub spans: Spans,
    pub targets: Vec<(usize, usize, Hit)>,
}

/// All but the claims.
pub fn words(pane: &LessonPane, width: usize, theme: &Theme) -> Vec<PaneLine> {
    let mut lines = Vec::new();
    if let Some(error) = pane.error {
        lines = paragraph(&[(t("error: ").into(), theme.bad), (error.into(), theme.text)], width);
    }
    if let Some(away) = pane.away {
        lines.extend(paragraph(&[(away.words()[1].into(), theme.text)], width));
        return lines;
    }
    let Some(slide) = pane.page.map(|page| &page.slide) else { return lines };
    match (&slide.ask, pane.answer) {
        (Some(ask), None) => {
            let texts: Vec<String> = ask.choices.iter().map(|choice| unmarked(&pane.fill(choice))).collect();
            lines.extend(paragraph(&[(pane.fill(&ask.question), theme.strong)], width));
            lines.extend(choices(&texts, width, theme));
            if let Some(given) = pane.homework {
                let said =
                    if given.is_empty() { t("No answer yet.").into() } else { t!("Your answer: {given}", given) };
                lines.extend(paragraph(&[(said, theme.accent)], width));
            }
        }
        (Some(ask), Some(given)) => lines.extend(paragraph(&verdict(pane, ask, given, theme), width)),
        (None, _) => {}
    }
    if pane.answer.is_some() {
        lines.extend(paragraph(&[(pane.fill(&slide.say), theme.text)], width));
    }
    lines
}

/// Those that fail, or all if they have been asked for.
pub fn claims(pane: &LessonPane, width: usize, theme: &Theme) -> Vec<PaneLine> {
    let claims = pane
        .page
        .filter(|_| pane.answer.is_some() && pane.away.is_none())
        .into_iter()
        .flat_map(|page| &page.slide.claims);
    let mut lines = Vec::new();
    for (index, claim) in claims.enumerate() {
        let found = pane.figures.get(index);
        let fails = found.is_some_and(|found| !found.as_ref().is_ok_and(|value| claim.holds(*value)));
        if fails || pane.shows_claims {
            lines.extend(claim_lines(claim, found, width, theme));
        }
    }
    lines
}

/// Wrapped as one text. The glossary's terms are underlined, and can be clicked.
fn paragraph(parts: &[(String, Style)], width: usize) -> Vec<PaneLine> {
    let mut text = String::new();
    // Wrapping moves only white space, so every other letter keeps its place in this list.
    let mut looks = Vec::new();
    for (part, style) in parts {
        for (piece, term) in glossary::marked(part) {
            let style = if term.is_some() { style.add_modifier(Modifier::UNDERLINED) } else { *style };
            let letters = piece.split_whitespace().map(|word| printable(word).chars().count()).sum();
            looks.extend(std::iter::repeat_n((style, term), letters));
            text += piece;
        }
    }
    let mut looks = looks.into_iter().peekable();
    let mut styled = |text: String| {
        let mut runs: Vec<(String, Look)> = Vec::new();
        for letter in text.chars() {
            let own = if letter.is_whitespace() { looks.peek().copied() } else { looks.next() }.unwrap_or_default();
            match runs.last_mut() {
                Some((run, look)) if *look == own => run.push(letter),
                _ if letter.is_whitespace() => runs.push((letter.into(), Look::default())),
                _ => runs.push((letter.into(), own)),
            }
        }
        let mut line = PaneLine::default();
        for (run, (style, term)) in runs {
            line.targets.extend(term.map(|term| (answer::width(&line.spans), run.width(), Hit::Term(term))));
            line.spans.push((run, style));
        }
        line
    };
    wrap(&text, width).into_iter().map(&mut styled).collect()
}

type Look = (Style, Option<&'static Term>);

/// A wrong answer is repeated, with what is wrong with it.
fn verdict(pane: &LessonPane, ask: &Question, given: &str, theme: &Theme) -> Vec<(String, Style)> {
    let sentence = |text: &str| format!("{}. ", pane.fill(text).trim_end_matches('.'));
    let right = sentence(&lesson::right_answer(ask));
    let because = (pane.fill(&ask.because), theme.text);
    if ask.takes_text() {
        let own = (!given.is_empty()).then(|| (t!("Your answer: {given}", given) + "\n", theme.accent));
        return own.into_iter().chain([because]).collect();
    }
    let answer = (t!("The answer: {right}", right), theme.accent);
    match (lesson::is_right(ask, given), ask.objection(given)) {
        (Some(true), _) => vec![(format!("✓ {right}"), theme.good), because],
        (None, _) => vec![answer, because],
        (Some(false), objection) => {
            let chosen = (t!("✗ You said: {}", sentence(given)), theme.bad);
            match objection {
                Some(why) => vec![chosen, (sentence(why), theme.text), answer],
                None => vec![chosen, answer, because],
            }
        }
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
    let text = format!("{} = {shown} ({})", claim.in_words(), bounds(claim));
    paragraph(&[(sign.0.into(), sign.1), (text, theme.dim)], width)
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
            line.targets.push((x, piece.width() + 4, Hit::Choice(choice)));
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
