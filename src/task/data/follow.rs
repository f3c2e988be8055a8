//! Reads a table by a settled reading. Nothing here guesses.

use std::borrow::Cow;

use super::columns::Columns;
use super::dialect::OTHER_SEPARATORS;
use super::reading::{Format, Reading};
use super::table::{LeftOut, Row, RowStream, SAMPLE, Table};
use super::{html, json, separated};
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::{MOST_JOINED, Rows};

/// The rows under the header.
pub fn rows<'a>(table: &'a Table, reading: &'a Reading) -> impl Iterator<Item = Result<Row>> {
    let all: RowStream = match &reading.format {
        Format::Separated(dialect) => Box::new(separated::rows(table, dialect).map(Ok)),
        Format::Sheet => Box::new(table.sheet_rows().map(Ok)),
        Format::Json(shape) => json::rows(table, *shape),
    };
    let as_text = |mut row: Row| {
        for cell in row.cells.iter_mut().filter(|_| reading.is_html) {
            *cell = html::text_of(cell);
        }
        row
    };
    all.skip(reading.first_row).map(move |row| row.map(as_text))
}

pub fn read(table: &Table, reading: &Reading, joiner: &str, mut notices: Vec<String>) -> Result<Rows> {
    let dialect = if let Format::Separated(dialect) = &reading.format { Some(dialect) } else { None };
    let is_json = matches!(reading.format, Format::Json(_));
    let names =
        |columns: &Vec<usize>| columns.iter().filter_map(|&column| reading.names.get(column).cloned()).collect();
    let mut read = Rows::table(table.name.into(), reading.columns.each_ref().map(names));
    let mut first_rows = Vec::new();
    let mut repeated = LeftOut::default();
    let mut spanning = None;
    for row in rows(table, reading) {
        let row = row?;
        check(table, reading, &row)?;
        if dialect.is_some_and(|dialect| dialect.separator.is_tab()) && row.cells.iter().any(|cell| cell.contains('\n'))
        {
            spanning.get_or_insert(row.line);
        }
        let [source, target] =
            [(0, joiner), (1, " ")].map(|(side, joiner)| joined(&row, &reading.columns[side], joiner));
        if !is_json && repeats_header(reading, &row) {
            repeated.add(row.line);
        } else if source.trim().is_empty() && target.trim().is_empty() && row.filled() > 0 {
            // Something stands in another column, so this is a row with its sides missing, not a blank one.
            read.push(row.line, ["?", ""])?;
        } else if dialect.is_some() && target.starts_with(' ') {
            // `a | b` has one space between its sides, and not two.
            read.push(row.line, [source.trim_end_matches(' '), &target])?;
        } else {
            read.push(row.line, [&source, &target])?;
        }
        if first_rows.len() < SAMPLE {
            first_rows.push(row);
        }
    }
    let columns = Columns { file: table.name, names: &reading.names, rows: &first_rows };
    read.unread = columns.left_out(&reading.columns);
    notices.extend(repeated.describe("repeating the header", "line"));
    if is_json {
        notices.extend(json::remarks(table).describe("with a comment or a code fence", "line"));
    }
    if let Some(line) = spanning {
        notices.push(format!("a quoted field runs on past line {line}; set `quotes: false` if the quotes are text"));
    }
    let is_marked_up = |row: &&Row| row.cells.iter().any(|cell| html::has_markup(cell));
    if let Some(row) = first_rows.iter().find(is_marked_up).filter(|_| dialect.is_some() && !reading.is_html) {
        notices.push(format!(
            "line {} holds HTML, which is read as text; a first line `#html:true` takes it out",
            row.line
        ));
    }
    read.notices = notices;
    Ok(read)
}

/// One cell keeps the space round it, which a pretrained model reads.
fn joined<'a>(row: &'a Row, columns: &[usize], joiner: &str) -> Cow<'a, str> {
    if let [only] = columns {
        return row.cells.get(*only).map_or("", String::as_str).into();
    }
    let cells = columns.iter().take(MOST_JOINED).map(|&column| row.cell(column)).filter(|cell| !cell.is_empty());
    cells.collect::<Vec<_>>().join(joiner).into()
}

/// Files joined end to end have a header each.
fn repeats_header(reading: &Reading, row: &Row) -> bool {
    let is_its_name = |&column: &usize| {
        let name = reading.names.get(column).map_or("", |name| name.trim());
        name == row.cell(column).trim_start_matches('\u{FEFF}')
    };
    reading.first_row > 0 && reading.columns.iter().flatten().all(is_its_name)
}

fn check(table: &Table, reading: &Reading, row: &Row) -> Result<()> {
    let file = table.name;
    let mut picked = reading.columns.iter().flatten();
    if let (Some(width), Format::Separated(dialect)) = (reading.most_fields, &reading.format)
        && row.cells.iter().skip(width).any(|cell| !cell.trim().is_empty())
    {
        let found = row.cells.len();
        let separator = String::from(dialect.separator.clone());
        let error = table.error(row.line, format!("this row of {file} has {found} fields, where others have {width}"));
        return Err(error.help(format!(
            "put quotes round text that holds `{separator}`; {OTHER_SEPARATORS}; for plain lines use `kind: text`"
        )));
    }
    let not_text = picked.clone().find(|column| row.not_text.contains(column));
    if let Some(column) = not_text.filter(|_| table.sheet.is_some()) {
        let error = table.error(row.line, format!("in {file}, column {column} has a formula with no stored value"));
        return Err(error.help("open the workbook in a spreadsheet and save it, so that its formulas are worked out"));
    }
    if not_text.is_some() {
        let error = table.error(row.line, format!("in {file}, a source or a target must be text"));
        return Err(error.help("write one pair a line, or name two keys that hold text with `columns`"));
    }
    if row.has_other_keys && picked.all(|&column| row.cell(column).is_empty()) {
        let wanted = reading.columns[Side::Target].first().and_then(|&column| reading.names.get(column));
        let wanted = wanted.map_or("", String::as_str);
        return Err(table.error(row.line, format!("this line of {file} has no `{wanted}`, as the others have")));
    }
    Ok(())
}
