//! What a column holds, judged from its first cells.

use std::collections::HashSet;

use super::table::Row;

/// Labels come in at most this many kinds.
const HANDFUL: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Nothing,
    Ids,
    Labels,
    /// As Python or JSON prints them.
    Dictionaries,
    Text,
}

impl Content {
    pub fn of(rows: &[Row], column: usize) -> Self {
        // The first row may be a header that nobody has named.
        let rows = &rows[usize::from(rows.len() > 2)..];
        let cells: Vec<&str> = rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect();
        let nearly_all =
            |holds: fn(&str) -> bool| 10 * cells.iter().filter(|cell| holds(cell)).count() >= 9 * cells.len();
        let kinds = cells.iter().collect::<HashSet<_>>().len();
        if cells.is_empty() {
            Self::Nothing
        } else if nearly_all(is_dictionary) {
            Self::Dictionaries
        } else if nearly_all(is_id) {
            Self::Ids
        } else if kinds <= HANDFUL && 2 * kinds <= cells.len() && nearly_all(is_label) {
            Self::Labels
        } else {
            Self::Text
        }
    }
}

fn is_dictionary(cell: &str) -> bool {
    cell.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['\'', '"'])) && cell.ends_with('}')
}

fn is_id(cell: &str) -> bool {
    let is_plain = cell.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.:#".contains(letter));
    is_plain && cell.contains(|letter: char| letter.is_ascii_digit())
}

/// A sentence that is given several translations is not one.
fn is_label(cell: &str) -> bool {
    cell.split_whitespace().count() <= 3 && !cell.ends_with(['.', '!', '?'])
}

/// Whether the cells are whole numbers that count up, nearly always by one.
pub fn counts_up(rows: &[Row], column: usize) -> bool {
    let numbers: Option<Vec<u64>> = rows.iter().skip(1).map(|row| row.cell(column).parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        let by_one = numbers.windows(2).filter(|pair| pair[0].checked_add(1) == Some(pair[1])).count();
        numbers.len() >= 3 && numbers.is_sorted() && 2 * by_one >= numbers.len()
    })
}
