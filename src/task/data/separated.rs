//! Cuts separated text into rows of cells.

use std::borrow::Cow;
use std::io::Cursor;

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
    let tight = dialect.quoting.then(|| tight_quotes(body, char::from(separator)).ok()).flatten();
    let bytes: Cow<[u8]> = match tight {
        Some(Cow::Owned(tight)) => tight.into_bytes().into(),
        _ => body.as_bytes().into(),
    };
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .terminator(csv::Terminator::Any(b'\n'))
        .quoting(dialect.quoting)
        .has_headers(false)
        .flexible(true);
    let mut reader = builder.from_reader(Cursor::new(bytes));
    let mut record = csv::StringRecord::new();
    let rows = std::iter::from_fn(move || {
        reader.read_record(&mut record).ok()?.then_some(())?;
        // A record's position is where the reader stood before it passed any empty lines.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let empty_lines = reader.get_ref().get_ref()[byte..].iter().take_while(|byte| **byte == b'\n').count();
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

/// Checks that each field that opens with a quote is well formed, and removes spaces before such a quote.
/// The error is the offset of the first that is not. The csv crate would read on in silence.
pub fn tight_quotes(text: &str, separator: char) -> Result<Cow<'_, str>, usize> {
    let is_padding = |letter: char| letter == ' ' && separator != ' ';
    let mut at = 0;
    let mut copied = 0;
    let mut tight = String::new();
    while at < text.len()
        && let Some(next) = text[at..].find('"')
    {
        let open = at + next;
        let field_start = text[..open].trim_end_matches(is_padding).len();
        at = open + 1;
        if field_start > 0 && !text[..field_start].ends_with([separator, '\n']) {
            continue;
        }
        loop {
            at += text[at..].find('"').ok_or(open)? + 1;
            if !text[at..].starts_with('"') {
                break;
            }
            at += 1;
        }
        if text[at..].trim_start_matches(is_padding).starts_with(|after| after != separator && after != '\n') {
            return Err(open);
        }
        if field_start < open {
            tight.push_str(&text[copied..field_start]);
            copied = open;
        }
    }
    Ok(if copied == 0 { text.into() } else { (tight + &text[copied..]).into() })
}
