//! What a file says of itself in its first lines: Anki's `#key:value`, and Excel's `sep=;`.

use super::table::Table;
use crate::scenario::Separator;

const ANKI_KEYS: [&str; 7] = ["separator", "html", "tags", "columns", "notetype", "deck", "if matches"];

/// Any other line that starts with `#` may be a row, such as a hashtag and its translation.
fn is_directive(line: &str) -> bool {
    let Some((key, value)) = line.strip_prefix('#').and_then(|rest| rest.split_once(':')) else {
        return line.starts_with("sep=") && line.len() <= 5;
    };
    let key = key.trim().to_lowercase();
    let is_ankis = ANKI_KEYS.contains(&key.as_str()) || key.ends_with(" column");
    is_ankis && (key == "columns" || !value.contains('\t'))
}

#[derive(Default)]
pub struct Directives {
    /// How many lines they take, with any blank ones.
    pub lines: usize,
    pub separator: Option<Separator>,
    /// A header, not yet cut into names.
    pub columns: Option<String>,
    /// The columns that hold a deck, tags, row names or the like.
    pub labels: Vec<usize>,
    pub is_html: bool,
}

impl Directives {
    pub fn of(table: &Table) -> Self {
        let mut found = Self::default();
        for line in table.text.split_terminator('\n') {
            if !line.trim().is_empty() && !is_directive(line.trim()) {
                break;
            }
            found.lines += 1;
            found.obey(line.trim_start());
        }
        found
    }

    fn obey(&mut self, line: &str) {
        if let Some(rest) = line.strip_prefix("sep=") {
            self.separator = rest.get(..1).map(Separator::of);
        }
        let Some((key, value)) = line.strip_prefix('#').and_then(|rest| rest.split_once(':')) else { return };
        let key = key.trim().to_lowercase();
        if key == "separator" {
            self.separator = anki_separator(value);
        } else if key == "html" {
            self.is_html = value.trim().eq_ignore_ascii_case("true");
        } else if key == "columns" {
            self.columns = Some(value.into());
        } else if key.ends_with(" column") {
            // Anki counts from 1.
            let column = value.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            self.labels.extend(column);
        }
    }
}

fn anki_separator(value: &str) -> Option<Separator> {
    let named = [("tab", "\t"), ("comma", ","), ("semicolon", ";"), ("space", " "), ("pipe", "|"), ("colon", ":")];
    let word = if value.len() == 1 { value } else { value.trim() };
    let is_meant = |(name, letter): &(&str, &str)| word.eq_ignore_ascii_case(name) || word == *letter;
    named.into_iter().find(is_meant).map(|(_, letter)| Separator::of(letter))
}
