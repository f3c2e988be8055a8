//! An input and what the model wrote for it, with the wrong tokens marked.

use ratatui::style::{Modifier, Style};

use crate::controller::Answer;
use crate::language::t;
use crate::nn::Side;
use crate::text::Width;
use crate::tokens::{Id, Tokenizer};
use crate::ui::Theme;
use crate::ui::labels::clipped;

pub type Spans = Vec<(String, Style)>;

pub fn width(spans: &Spans) -> usize {
    spans.iter().map(|(text, _)| text.width()).sum()
}

/// Each written token, and whether the nearest right answer has it in that place.
fn judged(answer: &Answer) -> Vec<(Id, bool)> {
    let tokens = &answer.generated.tokens;
    let is_wrong = answer.is_right() == Some(false);
    let agreement = |right: &&Vec<Id>| right.iter().zip(tokens).filter(|(a, b)| a == b).count();
    let nearest = answer.input.answers.iter().rev().max_by_key(agreement);
    let agrees = |at: usize| nearest.and_then(|right| right.get(at)) == tokens.get(at);
    tokens.iter().enumerate().map(|(at, &id)| (id, !is_wrong || agrees(at))).collect()
}

/// The verdict and the written tokens, in at most about `room` columns.
pub fn written(answer: &Answer, tokenizer: &Tokenizer, theme: &Theme, room: usize) -> Spans {
    let verdict = answer.is_right();
    let mut spans = Spans::new();
    let mut left = room.saturating_sub(2);
    for run in judged(answer).chunk_by(|a, b| a.1 == b.1) {
        let ids: Vec<Id> = run.iter().map(|(id, _)| *id).collect();
        let starts_a_subword = tokenizer.token(Side::Target, ids[0] as usize).starts_with(' ');
        let text = tokenizer.text(Side::Target, &ids).replace('\n', "↵");
        let gap = if starts_a_subword && !text.starts_with(' ') { " " } else { tokenizer.gap(Side::Target) };
        let text = clipped(&format!("{}{text}", if spans.is_empty() { "" } else { gap }), left);
        let style = match (run[0].1, verdict) {
            (false, _) => theme.bad.add_modifier(Modifier::UNDERLINED),
            (true, Some(_)) => theme.good,
            (true, None) => theme.text,
        };
        left = left.saturating_sub(text.width());
        spans.push((text, style));
    }
    if spans.is_empty() {
        spans.push((t("(nothing)").into(), theme.dim));
    }
    if answer.generated.cut && left > 0 {
        spans.push(("…".into(), if tokenizer.block().is_some() { theme.dim } else { theme.bad }));
    }
    spans.extend(verdict.map(|right| if right { (" ✓".into(), theme.good) } else { (" ✗".into(), theme.bad) }));
    spans
}

/// `input → written ✗ (right answer)`
pub fn line(answer: &Answer, tokenizer: &Tokenizer, theme: &Theme, room: usize) -> Spans {
    let example = &answer.input.example;
    let input = tokenizer.source_text(example).replace('\n', "↵");
    let target = tokenizer.target_text(example);
    let input = clipped(&input, room.saturating_sub(target.width() + 6).clamp(room * 2 / 5, room * 3 / 5));
    let right = (answer.is_right() == Some(false))
        .then(|| format!(" ({})", clipped(&target, room.saturating_sub(input.width()) * 2 / 5)));
    let left = room.saturating_sub(input.width() + 3 + right.as_ref().map_or(0, |right| right.width()));
    let mut spans = vec![(input, theme.text), (" → ".into(), theme.dim)];
    spans.extend(written(answer, tokenizer, theme, left));
    spans.extend(right.map(|right| (right, theme.dim)));
    spans
}
