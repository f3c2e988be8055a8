//! Reads a file by a settled reading. Nothing here guesses, so a saved run's data stays as it was.

use std::borrow::Cow;

use super::columns::Columns;
use super::dialect::{OTHER_SEPARATORS, SAMPLE};
use super::table::{Row, RowStream, Table};
use super::{LeftOut, Sink, json, separated};
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::{Format, MOST_JOINED, Reading};

/// The rows under the header.
pub fn rows<'a>(table: &'a Table, reading: &'a Reading) -> impl Iterator<Item = Result<Row>> {
    let all: RowStream = match &reading.format {
        Format::Lines => Box::new(table.text.split('\n').zip(1..).map(|(text, line)| Ok(Row::new(line, [text])))),
        Format::Separated(dialect) => Box::new(separated::rows(table, dialect).map(Ok)),
        Format::Json(shape) => json::rows(table, *shape),
    };
    all.skip(reading.first_row)
}

pub fn read(table: &Table, reading: &Reading, notices: &mut Vec<String>, sink: Sink) -> Result<()> {
    let dialect = if let Format::Separated(dialect) = &reading.format { Some(dialect) } else { None };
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
        let [source, target] = reading.columns.each_ref().map(|columns| joined(&row, columns));
        if dialect.is_some() && repeats_header(reading, &row) {
            repeated.add(row.line);
        } else if source.is_empty() && target.is_empty() && row.filled() > 0 {
            // Something stands in another column, so this is a row with its sides missing, not a blank one.
            sink(row.line, ["?", ""])?;
        } else {
            sink(row.line, [&source, &target])?;
        }
        if first_rows.len() < SAMPLE {
            first_rows.push(row);
        }
    }
    let columns = Columns { file: table.name, names: &reading.names, rows: &first_rows };
    notices.extend(columns.left_out(&reading.columns));
    notices.extend(repeated.describe("repeating the header", "line"));
    if matches!(reading.format, Format::Json(_)) {
        notices.extend(json::remarks(table).describe("with a comment or a code fence", "line"));
    }
    if let Some(line) = spanning {
        notices.push(format!("a quoted field runs on past line {line}; set `quotes: false` if the quotes are text"));
    }
    Ok(())
}

fn joined<'a>(row: &'a Row, columns: &[usize]) -> Cow<'a, str> {
    if let [only] = columns {
        return row.cell(*only).into();
    }
    let cells = columns.iter().take(MOST_JOINED).map(|&column| row.cell(column)).filter(|cell| !cell.is_empty());
    cells.collect::<Vec<_>>().join(" ").into()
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
    if picked.clone().any(|column| row.nested.contains(column)) {
        let error = table.error(row.line, format!("in {file}, a source or a target must be text"));
        return Err(error.help("write one pair a line, or name two keys that hold text with `columns`"));
    }
    if row.has_other_keys && picked.all(|&column| row.cell(column).is_empty()) {
        let wanted = reading.columns[Side::Target].first().and_then(|&column| reading.names.get(column));
        let wanted = wanted.map_or("", String::as_str);
        return Err(table.error(row.line, format!("this line of {file} has no `{wanted}`, as the first line has")));
    }
    Ok(())
}
