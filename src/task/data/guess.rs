//! Settles how a file is read: its format, its header and its columns.

use super::columns::{self, Columns, Picked};
use super::content::{self, Content};
use super::dialect::{self, OTHER_SEPARATORS, SAMPLE, Sampled};
use super::directives::Directives;
use super::table::{Row, Table, used_columns, usual_width};
use super::{follow, header, json, separated};
use crate::error::Result;
use crate::scenario::{Files, Format, Guesses, JsonShape, PairsSpec, Reading, ReadingKeys, Separator};
use crate::text::counted;

/// A pick is judged on this many rows. A sorted file may open with few sources, each given many times.
const JUDGED: usize = 2000;

pub fn reading(table: &Table, keys: &ReadingKeys, guesses: Guesses, notices: &mut Vec<String>) -> Result<Reading> {
    let is_current = guesses == Guesses::Current;
    let reading = match json::shape(table, keys, guesses)? {
        Some(shape) => of_json(table, keys, shape, notices)?,
        None if keys.is_text && keys.columns.is_none() && !table.is_sheet => {
            let columns = [vec![], vec![0]];
            return Ok(Reading { format: Format::Lines, first_row: 0, names: Vec::new(), columns, most_fields: None });
        }
        None => of_separated(table, keys, guesses, notices)?,
    };
    if keys.columns.is_none() && is_current {
        let rows = follow::rows(table, &reading).take(JUDGED).collect::<Result<Vec<Row>>>()?;
        let columns = Columns { file: table.name, names: &reading.names, rows: &rows };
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
    Ok(Reading { format: Format::Json(shape), first_row, names, columns, most_fields: None })
}

fn of_separated(table: &Table, keys: &ReadingKeys, guesses: Guesses, notices: &mut Vec<String>) -> Result<Reading> {
    let mut directives = Directives::of(table, guesses);
    let sampled = dialect::choose(table, keys, &directives, guesses)?;
    check_for_dictionaries(table, keys, &sampled)?;
    sampled.check(table, keys)?;
    let (first_row, names) = find_names(table, keys, &sampled, &mut directives, guesses, notices)?;
    let Sampled { dialect, rows, .. } = sampled;
    let data = &rows[first_row..];
    let columns = match keys.columns {
        Some(_) => columns::resolve(keys, &names)?,
        None => pick(keys, &names, data, &directives),
    };
    if keys.columns.is_some() {
        Columns { file: table.name, names: &names, rows: data }.check_exist(&columns)?;
    }
    let was_guessed = keys.separator == Separator::Auto && directives.separator.is_none();
    if was_guessed && !keys.is_text && !dialect.separator.is_tab() && data.iter().any(|row| row.cells.len() == 1) {
        let separator = String::from(dialect.separator.clone());
        notices.push(format!("it is cut at `{separator}`, which some lines lack; {OTHER_SEPARATORS}"));
    }
    // An unquoted comma may have split a text. A tab is never part of one.
    let is_strict = !dialect.separator.is_tab() && (keys.columns.is_none() || first_row > 0);
    let width = if first_row > 0 { names.len() } else { usual_width(&rows).0 };
    Ok(Reading {
        format: Format::Separated(dialect),
        first_row,
        names,
        columns,
        most_fields: is_strict.then_some(width),
    })
}

/// A lone column of dictionaries would otherwise only be called a lone column.
fn check_for_dictionaries(table: &Table, keys: &ReadingKeys, sampled: &Sampled) -> Result<()> {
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
    Sampled { dialect, rows, .. }: &Sampled,
    directives: &mut Directives,
    guesses: Guesses,
    notices: &mut Vec<String>,
) -> Result<(usize, Vec<String>)> {
    if let Some(line) = directives.columns.as_ref().filter(|_| keys.header != Some(true)) {
        return Ok((0, separated::cut(line, 0, &dialect.separator).cells));
    }
    let is_quoted = table.text.starts_with('"') && !table.is_sheet;
    if guesses == Guesses::Current && keys.header != Some(false) && header::is_one_short(rows, is_quoted) {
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

/// What must be known of a bare file before a scenario is written for it.
#[derive(PartialEq)]
pub enum BareLayout {
    Pairs,
    /// With no header, and row numbers in column 0.
    NumberedPairs,
    OneColumn,
}

pub fn bare_layout(name: &str, spec: &PairsSpec, files: &mut Files) -> Result<BareLayout> {
    let table = Table::load(name, files)?;
    let keys = spec.reading_keys(name, false);
    if let Some(shape) = json::shape(&table, &keys, Guesses::Current)? {
        let rows = json::rows(&table, shape).take(SAMPLE).collect::<Result<Vec<Row>>>()?;
        let is_one_column = !rows.is_empty() && rows.iter().all(|row| row.cells.len() == 1 && row.nested.is_empty());
        return Ok(if is_one_column { BareLayout::OneColumn } else { BareLayout::Pairs });
    }
    let mut directives = Directives::of(&table, Guesses::Current);
    let sampled = dialect::choose(&table, &keys, &directives, Guesses::Current)?;
    check_for_dictionaries(&table, &keys, &sampled)?;
    let is_one_column =
        if table.is_sheet { used_columns(&sampled.rows).count() == 1 } else { sampled.has_one_column() };
    if is_one_column && keys.separator == Separator::Auto {
        return Ok(BareLayout::OneColumn);
    }
    let (_, names) = find_names(&table, &keys, &sampled, &mut directives, Guesses::Current, &mut Vec::new())?;
    let rows = &sampled.rows;
    let is_numbered = names.is_empty() && usual_width(rows).0 > 2 && content::counts_up(rows, 0);
    let has_pair = !is_numbered || usual_width(rows).0 == 3 || Content::of(rows, 1) == Content::Text;
    Ok(if is_numbered && has_pair && directives.labels.is_empty() {
        BareLayout::NumberedPairs
    } else {
        BareLayout::Pairs
    })
}
