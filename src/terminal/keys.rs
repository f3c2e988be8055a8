//! The names of keys, as the table of commands has them.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The Latin letter on the key that a Korean keyboard sends this jamo from.
fn latin(letter: char) -> char {
    const JAMO: &str = "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ";
    const LATIN: &str = "qwertyuiopasdfghjklzxcvbnmQWERTOP";
    JAMO.chars().zip(LATIN.chars()).find(|(jamo, _)| *jamo == letter).map_or(letter, |(_, latin)| latin)
}

pub fn name(key: KeyEvent) -> String {
    // Windows reports AltGr, which some keyboards need for brackets, as Control and Alt together.
    let control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(letter) if control => format!("Ctrl-{}", latin(letter).to_ascii_uppercase()),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(letter) => latin(letter).into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        other => format!("{other:?}"),
    }
}
