//! The terminal's background, which picks the theme. Its answer comes among the keys, at any time or never.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::ui::{Theme, ThemeName};

/// OSC 11. The answer is `ESC ] 11;rgb:RRRR/GGGG/BBBB`, closed by `ESC \` or a bell.
pub const QUESTION: &str = "\x1b]11;?\x07";
const LONGEST_ANSWER: usize = 48;

/// The one asked for, or else by `NO_COLOR` or `COLORFGBG`; and whether the terminal may know better.
pub fn first_theme(asked: Option<ThemeName>) -> (Theme, bool) {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let chosen = asked.or((!variable("NO_COLOR").is_empty()).then_some(ThemeName::Shade));
    let is_light = matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15"));
    let guess = if is_light { ThemeName::Light } else { ThemeName::Dark };
    let true_colour =
        matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit") || !variable("WT_SESSION").is_empty();
    (Theme::new(chosen.unwrap_or(guess), true_colour), chosen.is_none())
}

/// Takes the answer out of the stream of keys.
#[derive(Default)]
pub struct Listener {
    /// What has come of an answer so far.
    answer: Option<String>,
    /// An Esc that may yet turn out to open one.
    held: Option<KeyEvent>,
}

impl Listener {
    /// Adds to `keys` those that are no part of an answer. Returns the theme, once an answer is whole.
    pub fn hear(&mut self, key: KeyEvent, keys: &mut Vec<KeyEvent>) -> Option<ThemeName> {
        let escape = self.held.take();
        // ESC and the letter after it come as Alt and that letter, unless they arrive apart.
        let follows_escape = escape.is_some() || key.modifiers.contains(KeyModifiers::ALT);
        let is_bell = key.code == KeyCode::Char('g') && key.modifiers.contains(KeyModifiers::CONTROL);
        match (&mut self.answer, key.code) {
            (_, KeyCode::Char(']')) if follows_escape => self.answer = Some(String::new()),
            (Some(_), code) if is_bell || code == KeyCode::Char('\\') => return theme_of(&self.answer.take()?),
            (Some(answer), KeyCode::Char(letter)) if can_follow(answer, letter) => answer.push(letter),
            (_, KeyCode::Esc) => {
                keys.extend(escape);
                self.held = Some(key);
            }
            _ => {
                self.answer = None;
                keys.extend(escape.into_iter().chain([key]));
            }
        }
        None
    }

    pub fn is_waiting(&self) -> bool {
        self.held.is_some() && self.answer.is_none()
    }

    /// Nothing has followed, so an Esc was the key.
    pub fn give_up(&mut self, keys: &mut Vec<KeyEvent>) {
        keys.extend(self.held.take_if(|_| self.answer.is_none()));
    }
}

fn can_follow(answer: &str, letter: char) -> bool {
    match answer.len() {
        0 | 1 => letter.is_ascii_digit(),
        2 => letter == ';',
        _ => answer.len() < LONGEST_ANSWER && (letter.is_ascii_hexdigit() || "rgi:/#.".contains(letter)),
    }
}

fn theme_of(answer: &str) -> Option<ThemeName> {
    let colour = xterm_color::Color::parse(answer.strip_prefix("11;")?.as_bytes()).ok()?;
    Some(if colour.perceived_lightness() > 0.5 { ThemeName::Light } else { ThemeName::Dark })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` is Esc by itself, and `~` makes the next letter Alt's.
    fn heard(typed: &str) -> (String, Vec<ThemeName>) {
        let (mut listener, mut keys, mut themes) = (Listener::default(), Vec::new(), Vec::new());
        let mut letters = typed.chars();
        while let Some(letter) = letters.next() {
            let key = match letter {
                '^' => KeyCode::Esc.into(),
                '~' => KeyEvent::new(KeyCode::Char(letters.next().unwrap()), KeyModifiers::ALT),
                '\x07' => KeyEvent::new(KeyCode::Char('g'), KeyModifiers::CONTROL),
                letter => KeyCode::Char(letter).into(),
            };
            themes.extend(listener.hear(key, &mut keys));
        }
        listener.give_up(&mut keys);
        (keys.iter().map(|key| key.code.as_char().unwrap_or('^')).collect(), themes)
    }

    #[test]
    fn an_answer_is_never_keys_and_keys_are_never_lost() {
        assert_eq!(heard("n~]11;rgb:ffff/ffff/ffff~\\q"), ("nq".into(), vec![ThemeName::Light]));
        assert_eq!(heard("^]11;rgb:1e1e/1e1e/2e2e\x07^"), ("^".into(), vec![ThemeName::Dark]));
        assert_eq!(heard("^]11;rgb:00/00/00^\\1"), ("1".into(), vec![ThemeName::Dark]));
        assert_eq!(heard("]^^n~]q"), ("]^^nq".into(), vec![]));
    }
}
