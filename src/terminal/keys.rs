//! Keys as terminals report them, and their names in the table of commands.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

/// The Latin letter on the key that a Korean keyboard sends this jamo from.
fn latin(letter: char) -> char {
    const JAMO: &str = "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ";
    const LATIN: &str = "qwertyuiopasdfghjklzxcvbnmQWERTOP";
    JAMO.chars().zip(LATIN.chars()).find(|(jamo, _)| *jamo == letter).map_or(letter, |(_, latin)| latin)
}

pub fn name(key: KeyEvent) -> String {
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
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

/// Turns what Windows reports into what other terminals do: one press for each key.
#[derive(Default)]
pub struct Keyboard {
    held: Vec<KeyCode>,
}

impl Keyboard {
    pub fn press_for(&mut self, mut key: KeyEvent) -> Option<KeyEvent> {
        let is_letter = matches!(key.code, KeyCode::Char(_));
        if key.kind == KeyEventKind::Release {
            // A key may come up under another name than it went down, once Shift is let go.
            let at = self.held.iter().position(|held| *held == key.code).or(self.held.len().checked_sub(1));
            // An Alt code comes as a release with no press before it.
            let is_alt_code = at.map(|at| self.held.remove(at)).is_none() && is_letter;
            return is_alt_code.then(|| key.code.into());
        }
        if !self.held.contains(&key.code) {
            self.held.push(key.code);
        }
        // AltGr, which many keyboards need for brackets and letters, comes as Control and Alt together.
        if is_letter && key.modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            key.modifiers = KeyModifiers::NONE;
        }
        Some(key)
    }
}

/// The text that these keys spell, if they are all text and there is more than one line of it.
pub fn as_lines(keys: &[KeyEvent]) -> Option<String> {
    let letter = |key: &KeyEvent| match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => Some('\n'),
        (KeyCode::Tab, _) => Some('\t'),
        (KeyCode::Char(letter), false) => Some(letter),
        _ => None,
    };
    keys.iter().map(letter).collect::<Option<String>>().filter(|text| text.trim().contains('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_windows_reports_types_each_letter_once() {
        use KeyEventKind::{Press, Release};
        let alt_gr_shift = KeyModifiers::CONTROL | KeyModifiers::ALT | KeyModifiers::SHIFT;
        let none = KeyModifiers::NONE;
        let reported = [
            ('.', none, Press),
            ('.', none, Release),
            ('!', KeyModifiers::SHIFT, Press),
            ('1', none, Release),
            ('Ą', alt_gr_shift, Press),
            ('Ą', alt_gr_shift, Release),
            ('é', KeyModifiers::ALT, Release),
        ];
        let mut keyboard = Keyboard::default();
        let keys = reported.map(|(letter, held, kind)| KeyEvent::new_with_kind(KeyCode::Char(letter), held, kind));
        let pressed: Vec<KeyEvent> = keys.into_iter().filter_map(|key| keyboard.press_for(key)).collect();
        assert_eq!(pressed.iter().copied().map(name).collect::<String>(), ".!Ąé");
        assert!(pressed[2..].iter().all(|key| key.modifiers == none && key.kind == Press));
    }
}
