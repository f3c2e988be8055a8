//! Settles how a table is read: its format, its header and its columns.

use super::columns::{self, Columns};
use super::content::Content;
use super::dialect::{self, OTHER_SEPARATORS, Sampled};
use super::directives::Directives;
use super::reading::{Format, JsonShape, Picked, Reading};
use super::table::{Row, SAMPLE, Table, used_columns, usual_width};
use super::{follow, header, json, prose, separated};
use crate::error::Result;
use crate::scenario::{ReadingKeys, Separator};
use crate::text::counted;

/// A pick is judged on this many rows. A sorted file may open with few sources, each given many times.
const JUDGED: usize = 2000;

pub fn reading(
    table: &Table,
    shape: Option<JsonShape>,
    keys: &ReadingKeys,
    notices: &mut Vec<String>,
) -> Result<Reading> {
    let mut reading = match shape {
        Some(shape) => of_json(table, keys, shape, notices)?,
        None if table.sheet.is_some() => of_sheet(table, keys, notices)?,
        None => of_separated(table, keys, notices)?,
    };
    if let Some(columns) = columns::by_names(&keys.trained_on, &reading.names) {
        reading.columns = columns;
        return Ok(reading);
    }
    let rows = follow::rows(table, &reading).take(JUDGED).collect::<Result<Vec<Row>>>()?;
    let columns = Columns { file: table.name, names: &reading.names, rows: &rows };
    notices.extend(columns.check_sides(&reading.columns, &keys.trained_on)?);
    if keys.columns.is_none() {
        // Advice that names the columns also settles that the first row is a header.
        if reading.names.is_empty() && keys.header.is_none() && header::doubt(&rows).is_some() {
            Columns { names: &rows[0].cells, rows: &rows[1..], ..columns }.check_sense(&reading.columns)?;
        }
        columns.check_sense(&reading.columns)?;
        notices.extend(columns.row_numbers(&reading.columns));
    }
    Ok(reading)
}

fn of_json(table: &Table, keys: &ReadingKeys, shape: JsonShape, notices: &mut Vec<String>) -> Result<Reading> {
    let mut names = json::names(table, shape);
    let mut first_row = 0;
    if let Some(first) = json::rows(table, shape).next().transpose()?
        && shape == JsonShape::Records
        && names.is_empty()
        && keys.header.unwrap_or_else(|| columns::are_named(keys) || header::usual_header(&first.cells).is_some())
    {
        notices.push(header::taken_as_header(&first));
        names = first.cells;
        first_row = 1;
    }
    let columns = match keys.columns {
        Some(_) => columns::resolve(keys, &names)?,
        None if keys.is_text => [vec![], vec![names.iter().position(|name| name == "text").unwrap_or(0)]],
        None => header::usual_header(&names).unwrap_or([0, 1]).map(|column| vec![column]),
    };
    Ok(Reading { format: Format::Json(shape), first_row, names, columns, most_fields: None, is_html: false })
}

fn of_sheet(table: &Table, keys: &ReadingKeys, notices: &mut Vec<String>) -> Result<Reading> {
    let rows: Vec<Row> = table.sheet_rows().take(SAMPLE).collect();
    if !keys.is_text && used_columns(&rows).count() == 1 {
        let error = table.error(rows[0].line, format!("{} has only one column", table.name));
        return Err(error.help("for plain lines use `kind: text`"));
    }
    of_rows(table, keys, Format::Sheet, &rows, Directives::default(), notices)
}

fn of_separated(table: &Table, keys: &ReadingKeys, notices: &mut Vec<String>) -> Result<Reading> {
    let directives = Directives::of(table);
    let sampled = dialect::choose(table, keys, &directives, notices)?;
    check_for_dictionaries(table, keys, &sampled)?;
    sampled.check(table, keys)?;
    let Sampled { dialect, rows, .. } = sampled;
    let is_tab = dialect.separator.is_tab();
    let separator = String::from(dialect.separator.clone());
    let is_a_guess = keys.separator == Separator::Auto && directives.separator.is_none() && !is_tab && !keys.is_text;
    let reading = of_rows(table, keys, Format::Separated(dialect), &rows, directives, notices)?;
    if is_a_guess && rows[reading.first_row..].iter().any(|row| row.cells.len() == 1) {
        notices.push(format!("it is cut at `{separator}`, which some lines lack; {OTHER_SEPARATORS}"));
    }
    if is_a_guess && prose::is_prose(table) {
        notices
            .push(format!("it looks like prose, but is cut into pairs at `{separator}`; for prose use `kind: text`"));
    }
    // An unquoted comma may have split a text. A tab is never part of one.
    let is_strict = !is_tab && (keys.columns.is_none() || reading.first_row > 0);
    let width = if reading.first_row > 0 { reading.names.len() } else { usual_width(&rows).0 };
    Ok(Reading { most_fields: is_strict.then_some(width), ..reading })
}

/// From a table's first rows.
pub fn of_rows(
    table: &Table,
    keys: &ReadingKeys,
    format: Format,
    rows: &[Row],
    mut directives: Directives,
    notices: &mut Vec<String>,
) -> Result<Reading> {
    let (first_row, names) = match (&directives.columns, &format) {
        (Some(line), Format::Separated(dialect)) if keys.header != Some(true) => {
            (0, separated::cut(line, 0, &dialect.separator).cells)
        }
        _ => find_names(table, keys, rows, &mut directives, notices)?,
    };
    let data = &rows[first_row..];
    let columns = match keys.columns {
        Some(_) => columns::resolve(keys, &names)?,
        None => pick(keys, &names, data, &directives),
    };
    if keys.columns.is_some() && columns::by_names(&keys.trained_on, &names).is_none() {
        Columns { file: table.name, names: &names, rows: data }.check_exist(&columns)?;
    }
    Ok(Reading { format, first_row, names, columns, most_fields: None, is_html: directives.is_html })
}

/// A lone column of dictionaries would otherwise only be called a lone column.
pub fn check_for_dictionaries(table: &Table, keys: &ReadingKeys, sampled: &Sampled) -> Result<()> {
    let columns = Columns { file: table.name, names: &[], rows: &sampled.rows };
    if !keys.is_text && sampled.has_one_column() && columns.content(0) == Content::Dictionaries {
        return Err(columns.dictionary_error(0));
    }
    Ok(())
}

/// The first row of data, and the columns' names.
fn find_names(
    table: &Table,
    keys: &ReadingKeys,
    rows: &[Row],
    directives: &mut Directives,
    notices: &mut Vec<String>,
) -> Result<(usize, Vec<String>)> {
    if keys.header != Some(false) && header::is_one_short(rows, table.text.starts_with('"')) {
        notices.push(header::taken_as_header(&rows[0]) + "; it is one field short, so column 0 holds row names");
        directives.labels.push(0);
        return Ok((1, [vec![String::new()], rows[0].cells.clone()].concat()));
    }
    let Some(index) = header::find(keys, rows, notices)? else {
        notices.extend(header::doubt(rows).filter(|_| keys.header.is_none()));
        return Ok((0, Vec::new()));
    };
    if index > 0 {
        notices.push(format!("skipped {} above the header, from line {}", counted(index, "row"), rows[0].line));
    }
    Ok((index + 1, rows[index].cells.clone()))
}

/// A usual header's two columns, or else the first two that may hold data.
fn pick(keys: &ReadingKeys, names: &[String], data: &[Row], directives: &Directives) -> Picked {
    // A spreadsheet whose table does not start in column A leaves empty columns.
    let mut usable = used_columns(data).filter(|column| !directives.labels.contains(column));
    if keys.is_text {
        return [vec![], vec![usable.next().unwrap_or(0)]];
    }
    let first_two = || Some([usable.next()?, usable.next()?]);
    header::usual_header(names).or_else(first_two).unwrap_or([0, 1]).map(|column| vec![column])
}
