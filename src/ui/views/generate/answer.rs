//! The input and its answer as running text. What comes after the token being chosen is only a faint outline.

use ratatui::style::Modifier;

use super::Position;
use crate::controller::Inspection;
use crate::language::t;
use crate::nn::Side;
use crate::text::{Width, brief, percent, printable};
use crate::ui::{Pen, Screen, token_label, window};

/// A token, or the arrow after the input.
struct PlacedToken {
    text: String,
    /// None for the input.
    position: Option<usize>,
    line: usize,
    x: usize,
}

fn pieces(inspection: &Inspection, width: usize) -> Vec<PlacedToken> {
    let tokenizer = &inspection.setup.tokenizer;
    let source = inspection.answer.input.example.source.iter();
    let source = source.map(|&id| (tokenizer.token(Side::Source, id as usize), tokenizer.gap(Side::Source), None));
    let arrow =
        (!tokenizer.is_text()).then_some((if tokenizer.gap(Side::Source).is_empty() { " → " } else { "→ " }, "", None));
    let ids = inspection.answer.generated.ids().into_iter().zip(0..);
    let answer =
        ids.map(|(id, at)| (tokenizer.token(Side::Target, id as usize), tokenizer.gap(Side::Target), Some(at)));

    let mut pieces = Vec::new();
    let (mut line, mut x) = (0, 0);
    for (token, gap, position) in source.chain(arrow).chain(answer) {
        let text = if token.chars().all(|letter| letter.is_ascii() && !letter.is_control()) {
            token.into()
        } else {
            spelled(token)
        };
        if x > 0 && x + text.width() > width {
            (line, x) = (line + 1, 0);
        }
        let next = x + text.width() + gap.len();
        pieces.push(PlacedToken { text, position, line, x });
        (line, x) = if token.ends_with('\n') { (line + 1, 0) } else { (line, next) };
    }
    pieces
}

/// As a label, but with its spaces as they are.
fn spelled(token: &str) -> String {
    token
        .split(' ')
        .map(|part| if part.is_empty() { String::new() } else { token_label(part) })
        .collect::<Vec<_>>()
        .join(" ")
}

/// For its frame. Running text gets a fixed share, so that the panels keep still from one sample to the next.
pub fn rows(inspection: &Inspection, width: usize) -> usize {
    if inspection.setup.tokenizer.block().is_some() {
        return usize::MAX;
    }
    2 + pieces(inspection, width.saturating_sub(4)).last().map_or(1, |last| last.line + 1)
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let now = screen.views.generate.position_in(inspection);
    let picked = inspection.answer.input.decoding_options.picked.len();
    let decoding = inspection.decoding();
    let seed = decoding.seed.filter(|_| decoding.is_sampling()).map_or(String::new(), |seed| t!(", seed {seed}", seed));
    let mut inside = pen.frame(&t!("Answer: {}{seed}", decoding.summary(), seed));
    let mut inside = inside.padded();
    let pieces = pieces(inspection, inside.width());
    let count = pieces.last().map_or(0, |last| last.line + 1);
    let line_now = pieces.iter().find(|piece| piece.position == Some(now)).map_or(0, |piece| piece.line);
    let lines = window(count, inside.height(), line_now);
    let tokenizer = &inspection.setup.tokenizer;
    let of_template =
        if tokenizer.is_chat() { tokenizer.markers_in(&inspection.answer.input.example.source) } else { Vec::new() };
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| lines.contains(&piece.line)) {
        let mut style = match piece.position {
            None if of_template.get(index) == Some(&true) => theme.series(2),
            None => theme.text,
            Some(at) if at < now => theme.accent,
            Some(at) if at == now => theme.accent.add_modifier(Modifier::REVERSED),
            Some(_) => theme.dim,
        };
        if picked > 0 && piece.position == Some(picked - 1) {
            style = style.add_modifier(Modifier::UNDERLINED);
        }
        let y = piece.line - lines.start;
        inside.text(piece.x, y, &printable(&piece.text), style);
        if let Some(at) = piece.position {
            inside.hit(piece.x, y, piece.text.width(), 1, Position(at));
        }
    }
    inside.scroll_marks(inside.width().saturating_sub(1), [0, lines.len().saturating_sub(1)], &lines, count);
    footer(&mut pen.footer(), inspection, now);
}

fn footer(pen: &mut Pen, inspection: &Inspection, now: usize) {
    let theme = pen.theme;
    let generated = &inspection.answer.generated;
    let probability = generated.log_probability.exp();
    let chance = match probability {
        0.001.. => percent(probability),
        1e-300.. => brief(probability),
        _ => format!("e^{:.0}", generated.log_probability),
    };
    let x = pen.text(
        0,
        0,
        &t!(" token {} of {} · the model gives the whole answer {chance} ", now + 1, generated.logits.len(), chance),
        theme.dim,
    );
    match inspection.answer.is_right() {
        Some(true) => _ = pen.text(x, 0, t("✓ right "), theme.good),
        Some(false) => _ = pen.text(x, 0, t("✗ wrong "), theme.bad),
        None => {}
    }
}
