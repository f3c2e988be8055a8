//! An input and what the model wrote for it, with the wrong tokens marked.

use ratatui::style::{Modifier, Style};
use unicode_width::UnicodeWidthStr;

use crate::studio::Answer;
use crate::task::{Language, SOURCE, TARGET};
use crate::view::Theme;
use crate::view::labels::clipped;

pub type Spans = Vec<(String, Style)>;

pub fn width(spans: &Spans) -> usize {
    spans.iter().map(|(text, _)| text.width()).sum()
}

/// The verdict and the written tokens, in at most about `room` columns.
pub fn written(answer: &Answer, language: &Language, theme: &Theme, room: usize) -> Spans {
    let (tokens, verdict) = (&answer.written.tokens, answer.is_right());
    let agreement = |right: &&Vec<u32>| right.iter().zip(tokens).filter(|(a, b)| a == b).count();
    let nearest = answer.subject.answers.iter().rev().max_by_key(agreement);
    let judged: Vec<(u32, bool)> = tokens
        .iter()
        .enumerate()
        .map(|(at, &id)| (id, verdict != Some(false) || nearest.and_then(|right| right.get(at)) == Some(&id)))
        .collect();
    let (mut spans, mut left) = (Spans::new(), room.saturating_sub(2));
    for run in judged.chunk_by(|a, b| a.1 == b.1) {
        let gap = if spans.is_empty() { "" } else { language.gap(TARGET) };
        let text = clipped(
            &format!("{gap}{}", language.text(TARGET, &run.iter().map(|(id, _)| *id).collect::<Vec<_>>())),
            left,
        );
        left = left.saturating_sub(text.width());
        spans.push((
            text,
            if !run[0].1 {
                theme.bad.add_modifier(Modifier::UNDERLINED)
            } else if verdict.is_some() {
                theme.good
            } else {
                theme.text
            },
        ));
    }
    spans.extend(tokens.is_empty().then(|| ("(nothing)".into(), theme.dim)));
    spans.extend((answer.written.cut && left > 0).then(|| ("…".into(), theme.bad)));
    spans.extend(verdict.map(|right| if right { (" ✓".into(), theme.good) } else { (" ✗".into(), theme.bad) }));
    spans
}

/// `input → written ✗ (right answer)`
pub fn line(answer: &Answer, language: &Language, theme: &Theme, room: usize) -> Spans {
    let example = &answer.subject.example;
    let (input, target) = (language.text(SOURCE, &example.source), language.text(TARGET, &example.target));
    let input = clipped(&input, room.saturating_sub(target.width() + 6).clamp(room * 2 / 5, room * 3 / 5));
    let right = (answer.is_right() == Some(false))
        .then(|| format!(" ({})", clipped(&target, room.saturating_sub(input.width()) * 2 / 5)));
    let left = room.saturating_sub(input.width() + 3 + right.as_ref().map_or(0, |right| right.width()));
    let mut spans = vec![(input, theme.text), (" → ".into(), theme.dim)];
    spans.extend(written(answer, language, theme, left));
    spans.extend(right.map(|right| (right, theme.dim)));
    spans
}
