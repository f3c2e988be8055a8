//! One row's softmax, a block of keys at a time (Milakov and Gimelshein 2018), as FlashAttention computes it.

use itertools::Itertools;
use nalgebra::RowDVector;

use super::working;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{clipped, decimals_for, fixed, quoted, token_label};
use crate::ui::{Hit, Landmark, Pen, Screen};

const MOST_BLOCKS: usize = 6;

/// All that is kept after a block of keys.
struct Running {
    keys: Vec<usize>,
    top: f32,
    /// e^(old top − top), which brings the old sums to the new top. None for the first block.
    shrink: Option<f32>,
    /// Σ e^(score − top)
    total: f32,
    /// Σ e^(score − top) × value
    blend: RowDVector<f32>,
}

fn online_softmax(head: &HeadTrace, query: usize) -> Vec<Running> {
    let seen = (0..head.keys.nrows()).filter(|&key| !head.is_masked(query, key)).collect_vec();
    let mut blocks: Vec<Running> = Vec::new();
    for keys in seen.chunks(seen.len().div_ceil(MOST_BLOCKS).max(2)) {
        let old = blocks.last();
        let score = |key: usize| head.scores[(query, key)];
        let top = keys.iter().map(|&key| score(key)).chain(old.map(|old| old.top)).fold(f32::MIN, f32::max);
        let shrink = old.map(|old| (old.top - top).exp());
        let mut total = old.zip(shrink).map_or(0.0, |(old, shrink)| old.total * shrink);
        let mut blend =
            old.zip(shrink).map_or(RowDVector::zeros(head.values.ncols()), |(old, shrink)| &old.blend * shrink);
        for &key in keys {
            let exp = (score(key) - top).exp();
            total += exp;
            blend += head.values.row(key) * exp;
        }
        blocks.push(Running { keys: keys.into(), top, shrink, total, blend });
    }
    blocks
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    let (query, key) = screen.selection.cell(head);
    let title = t!("{} asks, a block of keys at a time", quoted(&head.query_tokens[query]));
    pen.mark(Landmark::Panel(PanelName::Table));
    let blocks = online_softmax(head, query);
    let why_not = working::exception(head).or(head.is_linear().then_some(t("linear attention has no softmax")));
    if let Some(why) = why_not.or(screen.hides_scores().then_some(t(crate::ui::HIDDEN))) {
        return pen.empty_frame(&title, why);
    }
    // With a key selected, it stops at that key's block.
    let has_it = |block: &Running| screen.selection.key.is_some() && block.keys.last() >= Some(&key);
    let reached = blocks.iter().position(has_it).map_or(blocks.len(), |last| last + 1);
    let mut inside = pen.frame(&title);
    let mut pen = inside.padded();
    let pitch = if 2 * blocks.len() + 5 <= pen.height() { 2 } else { 1 };
    let words = (pen.width() / 5).min(22);
    let ends = [12, 18, 29, 37].map(|end| words + end);
    let room = pen.width().saturating_sub(ends[3] + 3) / 7;
    let spelled = |vector: &RowDVector<f32>| {
        let numbers = vector.iter().take(room).map(|number| format!("{:>6}", fixed(*number, 2))).join(" ");
        numbers + if room < vector.len() { "…" } else { "" }
    };
    pen.text(0, 0, t("block"), theme.dim);
    for (end, title) in ends.into_iter().zip([t("scores"), t("top"), t("shrink by"), t("total")]) {
        pen.right(end, 0, title, theme.dim);
    }
    pen.text(ends[3] + 3, 0, t("blend of values"), theme.dim);
    let decimals = decimals_for(head.scores.row(query).iter().copied()).min(1);
    for (index, block) in blocks.iter().enumerate() {
        let y = pitch * (index + 1);
        let style = theme.line(index + 1 == reached);
        let tokens = block.keys.iter().map(|&key| token_label(&head.key_tokens[key])).join(" ");
        pen.text(0, y, &clipped(&tokens, words), if index < reached { style } else { theme.dim });
        pen.hit(0, y, usize::MAX, 1, Hit::Cell(query, block.keys[0]));
        if index >= reached {
            continue;
        }
        let is_asked = screen.hides(Hidden::Shares) && index + 1 == reached;
        let scores = block.keys.iter().map(|&key| fixed(head.scores[(query, key)], decimals)).join("  ");
        let shrink = block.shrink.map_or(String::new(), |shrink| fixed(shrink, 2));
        let total = if is_asked { "?".into() } else { fixed(block.total, 2) };
        for (end, text) in ends.into_iter().zip([clipped(&scores, 11), fixed(block.top, decimals), shrink, total]) {
            pen.right(end, y, &text, style);
        }
        pen.text(ends[3] + 2, y, &if is_asked { String::new() } else { spelled(&block.blend) }, style);
    }
    let Some(last) = blocks.last().filter(|_| reached == blocks.len() && !screen.hides(Hidden::Shares)) else { return };
    let answers = [
        (t("blend ÷ total"), &last.blend / last.total),
        (t("the context, from the whole row at once"), head.context.row(query).into_owned()),
    ];
    for ((name, vector), y) in answers.into_iter().zip(pitch * blocks.len() + 2..) {
        pen.text(ends[3].saturating_sub(name.width()), y, name, theme.strong);
        pen.text(ends[3] + 2, y, &spelled(&vector), theme.accent);
    }
}
