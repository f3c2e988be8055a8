//! Tokens and numbers as they are shown.

use std::fmt::Display;

use unicode_segmentation::UnicodeSegmentation;

use crate::text::{Width, printable};

/// A token that can be seen, and that takes the columns that it says: a space is `␣`, a line end `↵`, and a lone jamo stands alone.
pub fn token_label(token: &str) -> String {
    let label: String = printable(&token.replace('\n', "↵"))
        .chars()
        .map(|letter| if letter == ' ' { '␣' } else { standing_jamo(letter) })
        .collect();
    match label.graphemes(true).next().map_or(0, Width::width) {
        0 if label.chars().all(unicode_normalization::char::is_combining_mark) => format!("◌{label}"),
        0 if label.width() == 0 => format!("U+{:X}", label.chars().next().map_or(0, u32::from)),
        _ => label,
    }
}

/// A token's label in at most `width` columns.
pub fn label_within(token: &str, width: usize) -> String {
    clipped(&token_label(token), width)
}

pub fn widest_label<'a>(tokens: impl IntoIterator<Item = &'a String>) -> usize {
    tokens.into_iter().map(|token| token_label(token).width()).max().unwrap_or(0)
}

pub fn quoted(token: &str) -> String {
    format!("\"{}\"", label_within(token, 16))
}

/// With a pointer in front, if it is the selected one.
pub fn pointed(name: impl Display, selected: bool) -> String {
    format!("{}{name}", if selected { "▸" } else { "" })
}

/// Joining jamo have no width of their own, and terminals disagree about them. These are their free-standing twins.
fn standing_jamo(letter: char) -> char {
    let (twins, first) = match letter {
        '\u{1100}'..='\u{1112}' => ("ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ", 0x1100),
        '\u{1161}'..='\u{1175}' => ("ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ", 0x1161),
        '\u{11A8}'..='\u{11C2}' => ("ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ", 0x11A8),
        _ => return letter,
    };
    twins.chars().nth(letter as usize - first).unwrap_or(letter)
}

/// One letter for a marker, where a column has no room for its name.
pub fn marker_sign(token: &str) -> Option<&'static str> {
    [("<eos>", "¶"), ("<sos>", "»"), ("<pad>", "∅"), ("<unk>", "¿")]
        .into_iter()
        .find(|(name, _)| *name == token)
        .map(|(_, sign)| sign)
}

pub fn sign_if_too_wide(token: &str, width: usize) -> Option<&'static str> {
    marker_sign(token).filter(|_| token.len() > width)
}

/// At most `width` columns, with `…` where it was cut.
pub fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let fits = |letter: &&str| {
        used += letter.width();
        used < width
    };
    text.graphemes(true).take_while(fits).chain((width > 0).then_some("…")).collect()
}

/// With so many decimals, and never `-0.00`.
pub fn fixed(value: f32, decimals: usize) -> String {
    let text = if value.abs() >= 1e5 { format!("{value:.1e}") } else { format!("{value:.decimals$}") };
    if text.bytes().all(|byte| b"-0.".contains(&byte)) { text.trim_start_matches('-').into() } else { text }
}

/// With two decimals, and its sign.
pub fn signed(value: f32) -> String {
    let text = fixed(value, 2);
    if text.starts_with('-') { text } else { format!("+{text}") }
}

/// The decimals that a set of numbers needs: none if all are whole, more if all are small.
pub fn decimals_for(values: impl Iterator<Item = f32>) -> usize {
    let (whole, most) =
        values.fold((true, 0.0_f32), |(whole, most), value| (whole && value.fract() == 0.0, most.max(value.abs())));
    match most {
        _ if whole => 0,
        ..0.03 => 4,
        ..0.3 => 3,
        _ => 2,
    }
}

/// A weight in three letters: `.63`.
pub fn short_weight(weight: f32) -> String {
    if weight >= 0.995 { "1.0".into() } else { format!("{weight:.2}").trim_start_matches('0').into() }
}
