//! The likeliest tokens for one position: the model's own probabilities, and the chances that sampling makes of them.

use ratatui::style::Style;

use super::Rank;
use crate::generate::probabilities;
use crate::language::t;
use crate::nn::Side;
use crate::text::{Width, percent};
use crate::tokens::Template;
use crate::ui::{Pen, Screen, label_within, window};

const WIDEST_TOKEN: usize = 14;
/// "99.9% "
const FIGURE: usize = 6;

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let view = &screen.views.generate;
    let mut pen = pen.frame(match inspection.setup.tokenizer.template {
        Template::MaskedLm { .. } => t("In the gap"),
        Template::Labels { .. } => t("Label"),
        _ => t("Next token"),
    });
    let Some((tokens, selected)) = view.listed(inspection) else { return };
    let tokenizer = &inspection.setup.tokenizer;
    let generated = &inspection.answer.generated;
    let position = view.position_in(inspection);
    let chosen = generated.ids()[position];
    let decoding = inspection.decoding();
    let own = probabilities(&generated.logits[position]);
    let after = decoding.is_sampling().then(|| decoding.chances(&generated.logits[position], &tokenizer.markers));

    let label = |token| label_within(tokenizer.token(Side::Target, token as usize), WIDEST_TOKEN.min(pen.width() / 4));
    let labels: Vec<String> = tokens.iter().copied().map(label).collect();
    let shown = window(tokens.len(), pen.height().saturating_sub(1), selected);
    let left = 3 + labels[shown.clone()].iter().map(|label| label.width()).max().unwrap_or(0).max(5);
    let width = pen.width().saturating_sub(left + 1) / (1 + usize::from(after.is_some()));
    pen.part(left + 1, 0, width, 1).first_that_fits(
        0,
        0,
        &[t("the model's probability"), t("probability"), t("before")],
        theme.dim,
    );
    if after.is_some() {
        pen.first_that_fits(left + width + 1, 0, &[t("chance to be drawn"), t("its chance"), t("after")], theme.dim);
    }
    for (rank, y) in shown.clone().zip(1..) {
        let token = tokens[rank];
        pen.pointer(y, rank == selected);
        pen.put(1, y, if token == chosen { "●" } else { " " }, theme.accent);
        pen.text(3, y, &labels[rank], if token == chosen { theme.accent } else { theme.text });
        pen.hit(0, y, usize::MAX, 1, Rank(rank));
        bar(&mut pen.part(left, y, width, 1), own[token as usize].1, theme.series(0));
        match after.as_ref().map(|chances| chances.iter().find(|(id, _)| *id == token)) {
            Some(Some((_, chance))) => bar(&mut pen.part(left + width, y, width, 1), *chance, theme.series(1)),
            Some(None) => _ = pen.right(left + width + FIGURE - 1, y, t("out"), theme.dim),
            None => {}
        }
    }
    pen.scroll_marks(pen.width().saturating_sub(1), [1, shown.len()], &shown, tokens.len());
}

/// The figure, and then a bar whose full length is 1.
fn bar(pen: &mut Pen, share: f64, style: Style) {
    const EIGHTHS: [&str; 8] = [" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let figure = if share > 0.0 && share < 0.0005 { "≈0".into() } else { percent(share) };
    pen.right(FIGURE - 1, 0, &figure, if share < 0.005 { pen.theme.dim } else { pen.theme.text });
    let eighths = (share * 8.0 * pen.width().saturating_sub(FIGURE) as f64).round() as usize;
    pen.repeat(FIGURE, 0, eighths / 8, "█", style);
    pen.put(FIGURE + eighths / 8, 0, EIGHTHS[eighths % 8], style);
}
