//! Tokens side by side at an even pitch: as many round the selected one as fit.

use std::ops::Range;

use ratatui::style::Style;

use crate::text::Width;
use crate::ui::labels::{label_within, marker_sign, short_weight, sign_if_too_wide, widest_label};
use crate::ui::{GridData, Pen, window};

pub struct TokenRow<'a> {
    tokens: &'a [String],
    pub shown: Range<usize>,
    pub pitch: usize,
    left: usize,
}

impl<'a> TokenRow<'a> {
    /// Within these columns, and at least `least` apart.
    pub fn new(tokens: &'a [String], columns: Range<usize>, least: usize, selected: usize) -> Self {
        const WIDEST: usize = 16;
        let word = widest_label(tokens.iter().filter(|token| marker_sign(token).is_none()));
        let room = columns.len();
        // A long word is cut short before the row is.
        let pitch = (room / tokens.len().max(1)).min(WIDEST).max(least).max((word + 1).min(6));
        let shown = window(tokens.len(), (room / pitch).max(1), selected);
        Self { tokens, left: columns.start + room.saturating_sub(shown.len() * pitch) / 2, shown, pitch }
    }

    /// The first column of a shown token's place.
    pub fn start(&self, index: usize) -> usize {
        self.left + (index - self.shown.start) * self.pitch
    }

    /// Its middle column.
    pub fn x(&self, index: usize) -> usize {
        self.start(index) + (self.pitch - 1) / 2
    }

    pub fn draw_labels(&self, pen: &mut Pen, y: usize, style: impl Fn(usize) -> Style) {
        let room = self.pitch.max(2) - 1;
        for index in self.shown.clone() {
            let token = &self.tokens[index];
            pen.centred(
                self.x(index),
                y,
                &label_within(sign_if_too_wide(token, room).unwrap_or(token), room),
                style(index),
            );
        }
        if self.shown.start > 0 {
            pen.put(self.left.saturating_sub(1), y, "…", pen.theme.dim);
        }
        if self.shown.end < self.tokens.len() {
            pen.put(self.start(self.shown.end), y, "…", pen.theme.dim);
        }
    }

    pub fn draw_weights(&self, pen: &mut Pen, y: usize, data: &GridData, query: usize) {
        let weights = data.row(query);
        draw_weights(pen, data, self.shown.clone().map(|index| (self.x(index), y, weights[index])).collect(), 1);
    }

    /// What the tokens that are out of sight get together, if that is anything to speak of.
    pub fn weight_out_of_sight(&self, weights: &[f32]) -> Option<String> {
        let hidden: f32 = weights[..self.shown.start].iter().chain(&weights[self.shown.end..]).sum();
        (hidden >= 0.005).then(|| t!(" {} more is out of sight ", short_weight(hidden)))
    }
}

/// Writes each (middle column, row, weight), the largest first, where it would not touch another:
/// on its own row or, with several `rows`, on one below.
pub fn draw_weights(pen: &mut Pen, data: &GridData, mut weights: Vec<(usize, usize, f32)>, rows: usize) {
    if data.hidden {
        return;
    }
    weights.sort_by(|a, b| b.2.total_cmp(&a.2));
    let mut taken: Vec<(usize, usize)> = Vec::new();
    // Among many, the tiny ones would only be clutter.
    let least = if weights.len() <= 8 { 0.0 } else { 0.015 };
    // Twice an even share stands out.
    let heavy = (2.0 / weights.len() as f32).clamp(0.15, 0.4);
    for (x, top, weight) in weights.into_iter().take_while(|(.., weight)| *weight >= least) {
        let text = short_weight(weight);
        let is_free = |y: usize| taken.iter().all(|&(at, row)| row != y || at.abs_diff(x) > text.width());
        if let Some(y) = (top..top + rows).find(|&y| is_free(y)) {
            pen.centred(x, y, &text, if weight >= heavy { pen.theme.strong } else { pen.theme.dim });
            taken.push((x, y));
        }
    }
}
