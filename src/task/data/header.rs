//! Which row of a table is its header.

use itertools::Itertools;

use super::columns;
use super::content::Content;
use super::table::{Row, folded, usual_width};
use crate::error::{Error, Result};
use crate::scenario::ReadingKeys;
use crate::text::excerpt;

/// A header is looked for among this many rows.
pub const TOP: usize = 10;

/// These only ever lead to a notice.
const COLUMN_WORDS: &str = "id index text sentence word label front back term definition meaning translation prompt \
    completion response lemma form src trg tgt source target input output question answer original name";
const USUAL_HEADERS: [[&str; 2]; 6] = [
    ["source", "target"],
    ["input", "output"],
    ["input", "target"],
    ["question", "answer"],
    ["q", "a"],
    ["src", "tgt"],
];
/// "English phrases" names the same column as "English".
const FILLERS: &str = "text texts sentence sentences phrase phrases word words term terms translation translations \
    expression expressions vocabulary version";
/// Most two-letter codes are also words, so only these count, and only beside English.
const LANGUAGE_CODES: [&str; 14] =
    ["fr", "de", "es", "ko", "ja", "zh", "ru", "pt", "nl", "fra", "deu", "spa", "kor", "jpn"];

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| letter.is_whitespace() || "_-()#:".contains(letter)).filter(|word| !word.is_empty())
}

/// Without the words that any column might have.
fn core(cell: &str) -> String {
    words(&folded(cell)).filter(|word| FILLERS.split_whitespace().all(|filler| filler != *word)).join(" ")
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
    // `source_text` is only looked for where no column is called `source`.
    let under =
        |name: fn(&str) -> String| usual_names(&row.iter().take(64).map(|cell| name(cell.as_ref())).collect_vec());
    under(folded).or_else(|| under(core))
}

fn usual_names(names: &[String]) -> Option<[usize; 2]> {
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

/// The header's place among the first rows, if there is one.
pub fn find(keys: &ReadingKeys, rows: &[Row], notices: &mut Vec<String>) -> Result<Option<usize>> {
    let top = &rows[..rows.len().min(TOP)];
    let needed = if keys.is_text { 1 } else { 2 };
    let first_full = top.iter().position(|row| row.filled() >= needed);
    if columns::are_named(keys) {
        if keys.header == Some(false) {
            let error = Error::at("columns", "names need a header, but `header` is false");
            return Err(error.help("give positions, such as [0, 1]"));
        }
        return Ok(top.iter().position(|row| columns::resolve(keys, &row.cells).is_ok()).or(first_full));
    }
    let is_as_trained = |row: &Row| columns::by_names(&keys.trained_on, &row.cells).is_some();
    let usual = top.iter().position(|row| usual_header(&row.cells).is_some() || is_as_trained(row));
    // Rows above a later header are a title only if they are set apart from it: by a gap, or by being narrower.
    let set_apart = |index: usize| {
        let gap = index > 0 && top[index].line > top[index - 1].line + 1;
        Some(index) == first_full || gap || top[..index].iter().all(|row| row.filled() < top[index].filled())
    };
    Ok(match (keys.header, usual) {
        (Some(false), _) | (None, None) => None,
        (Some(true), _) => usual.filter(|&index| set_apart(index)).or(first_full),
        (None, Some(index)) if set_apart(index) => {
            notices.push(taken_as_header(&top[index]));
            Some(index)
        }
        (None, Some(index)) => {
            let row = quoted(&top[index]);
            notices.push(format!("{row} looks like a header, but has pairs above it, so it is read as a pair"));
            None
        }
    })
}

fn quoted(row: &Row) -> String {
    format!("line {} ({})", row.line, excerpt(&row.cells.join(", ")))
}

pub fn taken_as_header(row: &Row) -> String {
    format!("{} is taken as a header; set `header: false` if it is data", quoted(row))
}

/// R gives no name to the column of row names, so its header is one field short. It numbers the rows, or else quotes
/// the header. Without either sign, the missing name might as well be the last.
pub fn is_one_short(rows: &[Row], is_quoted: bool) -> bool {
    let Some((header, data)) = rows.split_first() else { return false };
    let width = header.cells.len() + 1;
    let is_even = width > 2 && usual_width(data) == (width, data.len());
    let has_row_names = Content::of(data, 0) == Content::Ids || is_quoted;
    is_even && has_row_names && data.iter().any(|row| !row.cell(width - 1).is_empty())
}

/// A notice, if a first row that is read as data is unlike those under it.
pub fn doubt(rows: &[Row]) -> Option<String> {
    let (first, rest) = rows.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let is_name = |cell: &str| cell.split_whitespace().count() <= 3 && !cell.ends_with(['.', '!', '?']);
    let is_column_word = |cell: &str| COLUMN_WORDS.split(' ').any(|word| word == folded(cell));
    let signs: [&dyn Fn(&str) -> bool; 6] = [
        &is_column_word,
        &str::is_empty,
        &|cell| !cell.contains(char::is_whitespace),
        &|cell| !cell.contains(|letter: char| letter.is_ascii_digit()),
        &|cell| !cell.contains(char::is_lowercase),
        &|cell| cell.contains('_'),
    ];
    let stands_out = |column: usize| {
        let others_with = |sign: &dyn Fn(&str) -> bool| rest.iter().filter(|row| sign(row.cell(column))).count();
        signs.iter().any(|sign| sign(first.cell(column)) && 10 * others_with(sign) < rest.len())
    };
    let width = first.cells.len();
    let is_unlike = rest.len() >= 2 && 2 * (0..width).filter(|&column| stands_out(column)).count() > width;
    let is_telling = |word: &str| is_column_word(word) || language(word).is_some();
    let names_its_column = |cell: &&String| words(&folded(cell)).any(is_telling);
    let is_unlike = is_unlike || (width > 1 && first.cells.iter().take(8).filter(names_its_column).count() >= 2);
    (is_unlike && first.cells.iter().all(|cell| is_name(cell.trim())))
        .then(|| format!("{} looks like a header, but is read as data; set `header: true` if it is one", quoted(first)))
}
