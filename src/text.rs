//! Text as people bring it, and as it is safe to show.

use ratatui::buffer::CellWidth;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// NFC, trimmed, and with every run of white space as one space.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        tidied.push_str(word);
    }
    // Files joined end to end leave byte-order marks in the middle.
    if tidied.contains('\u{FEFF}') { tidy(&tidied.replace('\u{FEFF}', "")) } else { composed(tidied) }
}

/// Whether every code point is a whole letter, already composed. Most text is, and can skip Unicode's slow rules.
pub fn is_simple(text: &str) -> bool {
    // Combining marks start at U+0300, whose first byte is 0xCC. With no early exit, this loop is vectorized.
    text.bytes().fold(0, u8::max) < 0xCC
        || text.chars().all(|letter| matches!(letter, ..'\u{300}' | 'Ѐ'..='ҁ' | '‐'..='‧' | '一'..='鿿' | '가'..='힣'))
}

pub fn is_chinese(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

/// Chinese characters, kana, Thai, Lao, Tibetan, Burmese and Khmer.
pub fn is_written_without_spaces(letter: char) -> bool {
    is_chinese(letter) || matches!(letter, '\u{3040}'..='\u{30FF}' | '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
}

pub fn composed(text: String) -> String {
    if is_simple(&text) || unicode_normalization::is_nfc(&text) { text } else { text.nfc().collect() }
}

/// Control characters as symbols, so that a user's text never commands the terminal.
pub fn printable(text: &str) -> String {
    let symbol = |letter: char| match letter {
        '\0'..='\x1F' => char::from_u32(0x2400 + letter as u32).unwrap_or('\u{FFFD}'),
        '\x7F' => '␡',
        '\u{80}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => '\u{FFFD}',
        other => other,
    };
    text.chars().map(symbol).collect()
}

/// Enough of a value to recognise it in a message.
pub fn excerpt(text: &str) -> String {
    excerpt_of(text, 60)
}

pub fn excerpt_of(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The columns that text takes as ratatui draws it, which is a grapheme at a time.
pub trait Width {
    fn width(&self) -> usize;
}

impl Width for str {
    fn width(&self) -> usize {
        if self.is_ascii() {
            return self.len();
        }
        let drawn = self.graphemes(true).filter(|letter| !letter.contains(char::is_control));
        drawn.map(|letter| usize::from(letter.cell_width())).sum()
    }
}

/// Lines of at most `width` columns. A line break in the text is kept.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let width = width.max(2);
    let mut lines = Vec::new();
    for paragraph in text.trim_end().lines().map(|line| printable(&line.replace('\t', " "))) {
        let words: Vec<WrapWord> =
            paragraph.split_inclusive(' ').flat_map(|word| WrapWord::pieces(word, width)).collect();
        let wrapped = textwrap::wrap_algorithms::wrap_first_fit(&words, &[width as f64]);
        lines.extend(wrapped.iter().map(|line| line.iter().map(|word| word.0).collect::<String>().trim_end().into()));
    }
    lines
}

/// A word and the space after it, measured by [`Width`] and not by textwrap's own rule.
#[derive(Debug)]
struct WrapWord<'a>(&'a str);

impl<'a> WrapWord<'a> {
    /// A word too long for a line may break after any letter.
    fn pieces(word: &'a str, width: usize) -> Vec<Self> {
        if word.trim_end().width() > width { word.graphemes(true).map(Self).collect() } else { vec![Self(word)] }
    }
}

impl textwrap::core::Fragment for WrapWord<'_> {
    fn width(&self) -> f64 {
        self.0.trim_end().width() as f64
    }

    fn whitespace_width(&self) -> f64 {
        f64::from(self.0.ends_with(' '))
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// 54895 → "54,895"
pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// "1 row", "2 rows"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// 1536 → "1.50 KiB"
pub fn bytes(count: usize) -> String {
    indicatif::HumanBytes(count as u64).to_string()
}

/// About three significant digits, in at most eight letters.
pub fn brief(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !size.is_finite() => value.to_string(),
        100.0..1e6 => format!("{value:.0}"),
        10.0..100.0 => format!("{value:.1}"),
        1.0..10.0 => format!("{value:.2}"),
        0.01..1.0 => format!("{value:.3}"),
        0.001..0.01 => format!("{value:.4}"),
        _ => format!("{value:.1e}"),
    }
}

/// A share from 0 to 1. Only all is 100%, and only none is 0%.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        whole if whole > 99.5 && whole < 100.0 - 1e-4 => format!("{:.1}%", whole.min(99.9)),
        whole if whole > 1e-4 && whole < 0.05 => "<0.1%".into(),
        whole if whole > 1e-4 && whole < 0.5 => format!("{whole:.1}%"),
        whole => format!("{whole:.0}%"),
    }
}

/// No shell stands between the prompt and the program, so `~` is expanded here.
pub fn typed_path(argument: &str) -> std::path::PathBuf {
    match (std::path::Path::new(argument).strip_prefix("~"), directories::BaseDirs::new()) {
        (Ok(rest), Some(folders)) => folders.home_dir().join(rest),
        _ => argument.into(),
    }
}

#[cfg(test)]
mod tests {
    use ratatui::buffer::Buffer;
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn text_is_as_wide_as_it_is_drawn_and_wraps_within_its_width() {
        for text in ["سلام لا لا", "ﾍﾟﾝｷﾞﾝ ｶﾞﾗｽﾍﾟﾝｷﾞﾝﾍﾟﾝｷﾞﾝ", "किताब पानी", "한글 👩‍🔬 e\u{301}"]
        {
            let (end, _) = Buffer::empty(Rect::new(0, 0, 60, 1)).set_stringn(0, 0, text, 60, Style::new());
            assert_eq!(text.width(), usize::from(end), "{text}");
            let lines = wrap(text, 7);
            assert!(lines.iter().all(|line| line.width() <= 7), "{lines:?}");
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn any_word_can_be_capitalized() {
        assert_eq!(["한글", "élan", ""].map(capitalized), ["한글", "Élan", ""]);
    }
}
