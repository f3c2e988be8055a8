//! A beam's rounds from left to right, each candidate joined to the answer that it continues.

use ratatui::style::{Modifier, Style};

use super::Position;
use crate::controller::Inspection;
use crate::generate::{Candidate, Fate};
use crate::language::t;
use crate::nn::Side;
use crate::text::{Width, percent};
use crate::ui::widgets::braille::Canvas;
use crate::ui::{Pen, Screen, Theme, label_within, window};

/// Columns for the lines between two rounds.
const GAP: usize = 5;
/// " 99.9% ✓"
const FIGURE: usize = 8;

/// For its frame, with a line between candidates.
pub fn rows(inspection: &Inspection) -> usize {
    2 * inspection.answer.generated.rounds.iter().map(Vec::len).max().unwrap_or(0) + 1
}

/// For each round that the answer reaches, its place there.
fn path(inspection: &Inspection) -> Vec<usize> {
    let generated = &inspection.answer.generated;
    let mut path = Vec::new();
    for (round, token) in generated.rounds.iter().zip(generated.ids()) {
        let parent = path.last().copied().unwrap_or(0);
        path.extend(round.iter().position(|candidate| candidate.parent == parent && candidate.token == token));
    }
    path
}

fn style(theme: &Theme, candidate: &Candidate, is_on_path: bool) -> Style {
    match candidate.fate {
        _ if is_on_path => theme.accent,
        Fate::Dropped => theme.dim,
        Fate::Open | Fate::Finished => theme.text,
    }
}

/// Its token, the probability of all its tokens so far, and its fate.
fn label(inspection: &Inspection, candidate: &Candidate) -> String {
    let token = label_within(inspection.setup.tokenizer.token(Side::Target, candidate.token as usize), 12);
    let probability = candidate.log_probability.exp();
    let figure = percent(probability.max(1e-5));
    let fate = match candidate.fate {
        Fate::Open => "",
        Fate::Finished => " ✓",
        Fate::Dropped => " ✗",
    };
    format!("{token} {figure}{fate}")
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let rounds = &inspection.answer.generated.rounds;
    if rounds.is_empty() {
        return pen.empty_frame(t("Beam"), t("There is no beam. Press Shift+B for one."));
    }
    let mut inside = pen.frame(t("Beam: each answer so far, with its probability"));
    let mut inside = inside.padded();
    let now = screen.views.generate.position_in(inspection);
    let near = rounds.iter().take(now + 8).skip(now.saturating_sub(8)).flatten();
    let width = near.map(|candidate| label(inspection, candidate).width()).fold(FIGURE, usize::max) + GAP;
    let shown = window(rounds.len(), (inside.width() / width).max(1), now);
    let tallest = rounds.iter().map(Vec::len).max().unwrap_or(1);
    let pitch = ((inside.height() + 1) / tallest).clamp(1, 3);
    let mut inside = inside.middle(usize::MAX, pitch * (tallest - 1) + 1);
    let path = path(inspection);

    let mut lines = Canvas::new(inside.width(), inside.height());
    let mut labels = Vec::new();
    for (column, round) in shown.clone().enumerate() {
        // The answer's own line is drawn last, to lie on top.
        let mut candidates: Vec<_> = rounds[round].iter().enumerate().take(inside.height()).collect();
        candidates.sort_by_key(|(place, candidate)| (path.get(round) == Some(place), candidate.fate != Fate::Dropped));
        for (place, candidate) in candidates {
            let style = style(theme, candidate, path.get(round) == Some(&place));
            let x = column * width + GAP;
            let y = place * pitch;
            let line_style = if candidate.fate == Fate::Dropped { theme.border } else { style };
            let parent_y = (candidate.parent * pitch).min(inside.height() - 1);
            if column > 0 {
                let parent_end = x - width + label(inspection, &rounds[round - 1][candidate.parent]).width();
                lines.segment(
                    (2 * parent_end + 2, 4 * parent_y + 2),
                    (2 * (x - GAP) + 2, 4 * parent_y + 2),
                    line_style,
                );
            }
            lines.segment((2 * (x - GAP) + 2, 4 * parent_y + 2), (2 * x - 3, 4 * y + 2), line_style);
            labels.push((x, y, label(inspection, candidate), style));
        }
        inside.hit(column * width + GAP, 0, width - GAP, usize::MAX, Position(round));
    }
    lines.draw(&mut inside);
    for (x, y, label, style) in labels {
        let (token, figures) = label.split_once(' ').unwrap_or_default();
        let end = inside.text(x, y, token, style.add_modifier(Modifier::BOLD));
        inside.text(end + 1, y, figures, theme.dim);
    }
    let more = if shown.end < rounds.len() { t("· → for more ") } else { "" };
    pen.footer().text(0, 0, &t!(" ✓ finished · ✗ dropped {more}", more), theme.dim);
}
