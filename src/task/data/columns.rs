//! Which row is a header, and which columns hold the source and the target.

use crate::error::{Error, Result};
use crate::text::tidy;

const USUAL_HEADERS: [[&str; 2]; 5] =
    [["source", "target"], ["input", "output"], ["question", "answer"], ["q", "a"], ["src", "tgt"]];
/// Most two-letter codes are also words, so only these count, and only beside English.
const LANGUAGE_CODES: [&str; 14] =
    ["fr", "de", "es", "ko", "ja", "zh", "ru", "pt", "nl", "fra", "deu", "spa", "kor", "jpn"];

fn folded(cell: &str) -> String {
    tidy(&cell[..cell.floor_char_boundary(256)]).to_lowercase()
}

fn language(name: &str) -> Option<isolang::Language> {
    let is_named = |language: &isolang::Language| {
        let names = [Some(language.to_name()), language.to_autonym()].into_iter().flatten();
        names
            .flat_map(|names| names.split([',', '(', ')']))
            .any(|known| known.trim().to_lowercase().trim_start_matches("modern ") == name)
    };
    (!name.is_empty())
        .then(|| isolang::languages().filter(|language| language.to_639_1().is_some()).find(is_named))
        .flatten()
}

/// The source and target columns, if this row is a usual header.
pub fn usual_header<S: AsRef<str>>(row: &[S]) -> Option<[usize; 2]> {
    let names: Vec<String> = row.iter().take(64).map(|cell| folded(cell.as_ref())).collect();
    let find = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&name.as_str()));
    let in_file_order = |a: usize, b: usize| [a.min(b), a.max(b)];
    for (index, [source, target]) in USUAL_HEADERS.into_iter().enumerate() {
        if let Some((source, target)) = find(&[source]).zip(find(&[target])) {
            return Some(if index == 0 { [source, target] } else { in_file_order(source, target) });
        }
    }
    if let Some((english, other)) = find(&["en", "eng"]).zip(find(&LANGUAGE_CODES)) {
        return Some(in_file_order(english, other));
    }
    let mut languages = names.iter().enumerate().filter_map(|(column, name)| Some((column, language(name)?)));
    let (first, one) = languages.next()?;
    // "Korean, 한국어" is a pair to learn, not a header.
    languages.find(|(_, other)| *other != one).map(|(second, _)| [first, second])
}

pub fn has_names(columns: &[String]) -> bool {
    columns.iter().any(|column| column.trim().parse::<usize>().is_err())
}

/// The positions that `columns` means under this header. One column serves as both sides.
pub fn resolve<S: AsRef<str>>(file: &str, columns: &[String], header: &[S]) -> Result<[usize; 2]> {
    let position = |index: usize| {
        let wanted = &columns[index];
        let names = || header.iter().map(|name| tidy(name.as_ref()));
        let named = || {
            names()
                .position(|name| name == tidy(wanted))
                .or_else(|| names().position(|name| folded(&name) == folded(wanted)))
        };
        wanted.trim().parse().ok().or_else(named).ok_or_else(|| {
            Error::at(&format!("columns.{index}"), format!("{file} has no column `{wanted}`")).suggest(wanted, names())
        })
    };
    Ok([position(0)?, position(columns.len() - 1)?])
}

/// Whether the cells are whole numbers that count up, nearly always by one.
pub fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u64>> = cells.map(|cell| cell.trim().parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        let by_one = numbers.windows(2).filter(|pair| pair[0].checked_add(1) == Some(pair[1])).count();
        numbers.len() >= 3 && numbers.is_sorted() && 2 * by_one >= numbers.len()
    })
}

pub fn row_numbers_notice(column: &str) -> String {
    format!("column {column} looks like row numbers; if it is, name the right columns with `columns`")
}
