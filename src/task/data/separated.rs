//! Cuts separated text into rows of cells.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use regex::Regex;

use super::reading::Dialect;
use super::table::{Row, Table};
use crate::scenario::Separator;

/// The text after so many lines.
pub fn body<'a>(table: &'a Table, skipped_lines: usize) -> &'a str {
    let start: usize = table.text.split_inclusive('\n').take(skipped_lines).map(str::len).sum();
    &table.text[start..]
}

/// The rows that are not blank.
pub fn rows<'a>(table: &'a Table, dialect: &'a Dialect) -> Box<dyn Iterator<Item = Row> + 'a> {
    let body = body(table, dialect.skipped_lines);
    let Some(separator) = dialect.separator.byte() else {
        let lines = body.split('\n').zip(dialect.skipped_lines.saturating_add(1)..);
        return Box::new(lines.map(|(text, line)| cut(text, line, &dialect.separator)).filter(|row| row.filled() > 0));
    };
    let text = if dialect.quoting { without_padding(body, separator) } else { body.into() };
    let mut reader = reader(Cursor::new(Text(text)), separator, dialect.quoting);
    let mut record = csv::StringRecord::new();
    let rows = std::iter::from_fn(move || {
        reader.read_record(&mut record).ok()?.then_some(())?;
        // A record's position is where the reader stood before it passed any empty lines.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let empty_lines = reader.get_ref().get_ref().as_ref()[byte..].iter().take_while(|byte| **byte == b'\n').count();
        Some(Row::new(dialect.skipped_lines + line + empty_lines, &record))
    });
    Box::new(rows.filter(|row| row.filled() > 0))
}

/// One line, with no regard for quotes.
pub fn cut(text: &str, line: usize, separator: &Separator) -> Row {
    match separator {
        Separator::Text(separator) => Row::new(line, text.split(separator.as_str())),
        Separator::Space | Separator::Auto => {
            let text = text.trim();
            let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
            Row::new(line, [first].into_iter().chain(Some(rest).filter(|rest| !rest.is_empty())))
        }
    }
}

struct Text<'a>(Cow<'a, str>);

impl AsRef<[u8]> for Text<'_> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

fn reader<R: Read>(bytes: R, separator: u8, quoting: bool) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).terminator(csv::Terminator::Any(b'\n')).quoting(quoting);
    builder.has_headers(false).flexible(true).from_reader(bytes)
}

/// People type `a, "b, c"`, and the csv crate takes a quote for text unless it opens its field.
fn without_padding(text: &str, separator: u8) -> Cow<'_, str> {
    if separator == b' ' || !(text.contains(" \"") || text.contains("\" ")) {
        return text.into();
    }
    let padded = Regex::new(&format!(r#"(^|[\n\x{separator:02X}]) *("(?:[^"]|"")*") *"#)).expect("a fixed pattern");
    padded.replace_all(text, "$1$2")
}

/// The line of the first row that is not spelled as its fields would be written. The csv crate reads on past a quote
/// that does not close as it should, in silence.
pub fn bad_quote(text: &str, separator: u8) -> Option<usize> {
    let text = without_padding(Some(text).filter(|text| text.contains('"'))?, separator);
    let mut records = reader(text.as_bytes(), separator, true).into_records().flatten();
    records.find_map(|record| {
        let row = text[record.position()?.byte() as usize..].trim_start_matches('\n');
        let after = |rest: &'_ str, field: &str| {
            let written =
                if rest.starts_with('"') { format!("\"{}\"", field.replace('"', "\"\"")) } else { field.into() };
            rest.starts_with(&written).then(|| (written.len() + 1).min(rest.len()))
        };
        let end = record.iter().try_fold(0, |at, field| Some(at + after(&row[at..], field)?));
        end.is_none().then(|| text[..text.len() - row.len()].matches('\n').count() + 1)
    })
}
